"""What every store must do: a local folder, S3 and GCS."""

import gzip
import io

import pyarrow
import pyarrow.parquet

from tests.loading.site import counts, csv_of
from tests.loading.test_manifests import manifest


def test_files_load_once_in_natural_order(any_site):
    for number in (10, 9, 100):
        any_site.drop(f"{number}.csv", csv_of([number]))
    any_site.drop("copy.csv", csv_of([9]))
    assert counts(any_site.run(), "committed", "duplicates") == (3, 1)
    assert [record[0] for record in any_site.records()] == ["9.csv", "10.csv", "100.csv"]
    any_site.drop("1.csv.gz", gzip.compress(csv_of([1]).encode()))
    assert counts(any_site.run(), "files_scanned", "committed", "duplicates") == (5, 1, 0)
    assert any_site.ids() == [1, 9, 10, 100]


def test_any_name_is_a_name(any_site):
    names = ["a b.csv", "a+b.csv", "a%20b.csv", "été 日本.csv", "q?x=1&y#z.csv", "<a>'\".csv", "k=v;~(1).csv"]
    hashes = {name: any_site.drop(name, csv_of([number])) for number, name in enumerate(names)}
    any_site.run()
    assert dict(any_site.audit.query("SELECT filename, content_hash FROM etl_file_audit")) == hashes
    assert any_site.ids() == list(range(len(names)))


def test_only_the_directorys_own_files_are_chosen(any_site):
    any_site.drop("a.csv", csv_of([1]))
    for number, name in enumerate(["b.csv.tmp", ".c.csv", "_SUCCESS", "deep/d.csv", "e.txt"], 2):
        any_site.drop(name, csv_of([number]))
    any_site.bucket.put("inside.csv", csv_of([8]).encode())
    any_site.bucket.put("in-too/f.csv", csv_of([9]).encode())
    warnings = [line["message"] for line in any_site.run().logs if line["level"] == "WARNING"]
    assert any_site.ids() == [1]
    assert len(warnings) == 1
    # Arrow's listing of GCS leaves out folders.
    assert "'deep' (a folder" in warnings[0]
    assert "'e.txt' (not named" in warnings[0]


def test_patterns_look_inside_folders(any_site):
    for number, name in enumerate(["a.csv", "x/b.csv", "x/y/c.csv", "x/y/z/d.csv", "w/e.csv", "x/.hidden/f.csv"]):
        any_site.drop(name, csv_of([number]))
    for pattern, ids in [("*/b.csv", [1]), ("x/**/*.csv", [1, 2, 3]), ("**/*.csv", [0, 1, 2, 3, 4])]:
        any_site.configure(file_pattern=pattern)
        any_site.run()
        assert any_site.ids() == ids


def test_manifests(any_site):
    any_site.configure(source_manifest="required")
    any_site.drop("a.csv.manifest.json", manifest())
    any_site.drop("a.csv", csv_of([1, 2]))
    any_site.drop("b.csv", csv_of([3, 4]))
    any_site.run(expect=1)
    assert any_site.error().startswith("manifest_missing")
    lineage = any_site.program("lineage", "a.csv", "--json").json
    assert lineage["source_manifest"]["source_range"]["start_offset"] == 10
    any_site.drop("b.csv.manifest.json", manifest())
    assert counts(any_site.run(), "retried", "committed") == (1, 1)
    assert any_site.ids() == [1, 2, 3, 4]


def test_a_replacement_of_the_same_size_is_seen_however_soon_it_comes(any_site):
    any_site.configure(write_mode="truncate")
    for number in (1, 2, 3, 1):
        any_site.drop("a.csv", csv_of([number]))
        any_site.run()
        assert any_site.ids() == [number]


def test_a_bad_file_is_tried_up_to_the_cap_and_missed_when_it_goes(any_site):
    any_site.configure(retry_cap=2)
    any_site.drop("bad.csv", "id,name\nx,y\n")
    any_site.run(expect=1)
    any_site.run(expect=1)
    assert counts(any_site.run(), "skipped") == (1,)
    any_site.bucket.delete("in/bad.csv")
    any_site.run()
    assert any_site.records() == [("bad.csv", "FAILED", 2)]
    assert any_site.events("bad.csv")[-1] == "gone"


def test_a_reload_reads_the_file_again(any_site):
    any_site.drop("a.csv", "id,name\n1,x \n")
    any_site.run()
    any_site.configure(trim=True)
    any_site.program("requeue", "a.csv", "--reload")
    any_site.run()
    assert any_site.rows("id, name") == [(1, "x")]


def test_a_killed_run_is_finished_by_the_next(any_site):
    for number, point in enumerate(["run.hashed", "audit.registered", "dest.rows_written", "dest.committed"]):
        any_site.drop(f"{number}.csv", csv_of([number]))
        any_site.run(crash_at=point)
        any_site.run()
    assert any_site.ids() == [0, 1, 2, 3]
    assert {record[1:] for record in any_site.records()} == {("COMMITTED", 0)}


def test_a_lost_audit_db_does_not_bring_back_an_older_file(any_site):
    any_site.configure(write_mode="truncate")
    for name, number in [("b.csv", 1), ("a.csv", 2)]:
        any_site.drop(name, csv_of([number]))
        any_site.run()
    any_site.audit.path.unlink()
    assert counts(any_site.run(), "already_loaded", "rows_committed") == (2, 0)
    assert any_site.ids() == [2]


def test_the_directory_has_one_identity_however_it_is_spelled(any_site):
    any_site.drop("a.csv", csv_of([1]))
    any_site.run()
    again = any_site.program("run", "--dir", any_site.directory.rstrip("/"), "--config", "pipeline.yaml", "--json")
    assert counts(again, "files_scanned", "duplicates", "committed") == (1, 0, 0)


def test_validate_preview_and_inspect_take_a_file(any_site):
    any_site.drop("a.csv", csv_of([1, 2]))
    any_site.drop("bad.csv", "id,name\nx,y\n")
    any_site.drop("empty.csv", "")
    table = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"colour": ["teal"]}), table)
    any_site.drop("a.parquet", table.getvalue())

    def run(command, name, *flags, **options):
        return any_site.program(command, any_site.directory + name, *flags, **options)

    run("validate", "a.csv", "--config", "pipeline.yaml")
    assert "integer" in run("validate", "bad.csv", "--config", "pipeline.yaml", expect=1).stderr
    assert "name 2" in run("preview", "a.csv").stdout
    assert "teal" in run("preview", "a.parquet").stdout
    assert "type: integer" in run("inspect", "a.csv").stdout
    assert "no columns" in run("inspect", "empty.csv", expect=1).stderr
    missing = run("preview", "nowhere.csv", expect=None)
    assert missing.returncode != 0
    assert "nowhere.csv': No such file" in missing.stderr


def test_verify_reads_the_directory(any_site):
    any_site.drop("a.csv", csv_of([1]))
    any_site.run()
    verify = ("verify", "--config", "pipeline.yaml", "--dir", any_site.directory)
    any_site.program(*verify)
    any_site.drop("a.csv", csv_of([2]))
    assert "no longer has the bytes" in any_site.program(*verify, expect=1).stdout


def test_grown_packed_and_resent_files_repeat_no_row(any_site):
    any_site.drop("a.csv", csv_of([1]))
    any_site.run()
    any_site.drop("a.csv", csv_of([1, 2]))
    any_site.run()
    any_site.drop("b.csv.gz", gzip.compress(csv_of([1, 2]).encode()))
    assert counts(any_site.run(), "committed", "duplicates") == (0, 1)
    any_site.drop("a.csv", csv_of([2, 3]))
    any_site.run(expect=1)
    assert any_site.ids() == [1, 2]
    any_site.configure(resend="replace")
    any_site.run()
    assert any_site.ids() == [2, 3]
