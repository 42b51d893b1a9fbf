"""verify: manifest = Audit DB = ledger = table = directory."""

import shutil

import pytest

from tests.loading.site import changes, csv_of
from tests.proof.support import VERIFY, drop_range, findings, follow_remedy, load_two, verify


def test_a_sound_pipeline_is_clean_and_nothing_is_written(every_site):
    load_two(every_site)
    every_site.drop("bad.csv", "id,name\nx,y\n")
    every_site.run(expect=1)
    events = every_site.audit.query("SELECT * FROM etl_file_events")

    report = verify(every_site, "--dir", "in")
    assert (report["ok"], report["findings"]) == (True, [])
    assert [report[key] for key in ("loaded_files", "failed_files", "table_rows", "files_hashed")] == [2, 1, 5, 3]
    assert "Everything adds up" in every_site.program(*VERIFY).stdout
    assert every_site.audit.query("SELECT * FROM etl_file_events") == events


@pytest.mark.parametrize(
    ("damage", "kind"),
    [("DELETE FROM t WHERE id = 4", "rows_missing"), ("INSERT INTO t SELECT * FROM t WHERE id = 4", "rows_surplus")],
)
def test_a_deleted_or_duplicated_row_is_found_and_the_remedy_mends_it(every_site, damage, kind):
    load_two(every_site)
    every_site.destination.query(damage)
    assert findings(every_site) == [(kind, "b.csv")]
    follow_remedy(every_site)
    every_site.run()
    assert every_site.ids() == [1, 2, 3, 4, 5]
    verify(every_site)


def test_rows_that_no_file_brought_are_found(every_site):
    load_two(every_site)
    every_site.destination.query("INSERT INTO t SELECT 9, name, 'by hand', _ingested_at FROM t WHERE id = 1")
    [finding] = verify(every_site, expect=1)["findings"]
    assert (finding["kind"], finding["content_hash"]) == ("unknown_rows", "by hand")


def test_a_dropped_table_is_found_and_the_remedy_mends_it(every_site):
    load_two(every_site)
    every_site.destination.query("DROP TABLE t")
    assert sorted(findings(every_site)) == [("not_in_ledger", "a.csv"), ("not_in_ledger", "b.csv")]
    follow_remedy(every_site)
    every_site.run()
    assert verify(every_site)["table_rows"] == 5


@pytest.mark.parametrize(
    ("edit", "finding"),
    [
        ("UPDATE etl_file_audit SET row_count = 7", ("count_mismatch", "b.csv")),
        ("UPDATE etl_file_audit SET state = 'PENDING'", ("audit_behind", "b.csv")),
        ("DELETE FROM etl_file_audit", ("not_in_audit_db", None)),
    ],
)
def test_an_audit_db_at_odds_with_the_ledger_is_found(shared_site, edit, finding):
    load_two(shared_site)
    shared_site.audit.query(edit + " WHERE filename = 'b.csv'")
    assert findings(shared_site) == [finding]


def test_a_manifest_that_promises_more_rows_is_found(site):
    drop_range(site, 0, 4)
    site.run()
    # `run` refuses such a File, but earlier releases loaded it.
    site.audit.query("UPDATE etl_file_audit SET manifest_record_count = 9")
    [finding] = verify(site, expect=1)["findings"]
    assert finding["kind"] == "manifest_mismatch"
    assert "9 records, but 5 rows loaded" in finding["problem"]


def test_an_altered_file_is_found_in_the_directory_and_in_an_archive(site):
    load_two(site)
    (site.inbox / "a.csv").unlink()
    verify(site, "--dir", "in")
    site.drop("b.csv", csv_of([4, 6]))
    shutil.copytree(site.inbox, site.folder / "archive")
    verify(site)
    assert findings(site, "--dir", "in") == findings(site, "--dir", "archive") == [("file_altered", "b.csv")]


def test_truncate_expects_the_latest_file_alone(every_site):
    every_site.configure(write_mode="truncate")
    every_site.drop("1.csv", csv_of([1, 2, 3]))
    every_site.run()
    every_site.drop("2.csv", csv_of([7]))
    every_site.drop("3.csv", csv_of([8, 9]))
    every_site.run()
    assert verify(every_site)["table_rows"] == 2
    every_site.destination.query("DELETE FROM t WHERE id = 9")
    assert findings(every_site) == [("rows_missing", "3.csv")]


def test_cdc_allows_fewer_rows_than_changes_but_not_more(site):
    site.use_cdc()
    site.drop("1.ndjson", changes(("c", 1, 1, "a"), ("c", 2, 1, "b")))
    site.drop("2.ndjson", changes(("u", 1, 2, "c")))
    site.run()
    assert verify(site)["table_rows"] == 2
    site.destination.query("INSERT INTO t SELECT 3, seq, name, _source_file_hash, _ingested_at FROM t WHERE id = 1")
    assert findings(site) == [("rows_surplus", "2.ndjson")]


def test_pipelines_that_share_a_table_do_not_accuse_each_other(site):
    load_two(site)
    site.configure(name="other", file_pattern="c.csv")
    site.drop("c.csv", csv_of([6]))
    site.run()
    assert verify(site)["notes"] == ["The table also has 2 Files of other pipelines."]


@pytest.mark.parametrize("point", ["verify.records_read", "verify.table_read"])
def test_a_run_that_works_meanwhile_causes_no_finding(shared_site, point):
    load_two(shared_site)
    verifying = shared_site.program.start(*VERIFY, pause_at=point).wait_until_paused()
    shared_site.drop("c.csv", csv_of([6]))
    shared_site.program("requeue", "a.csv", "--reload")
    shared_site.run()
    verifying.resume().finish()


def test_nothing_to_verify_is_no_success(site):
    assert "nothing to verify" in site.program(*VERIFY, expect=2).stderr
    assert sorted(path.name for path in site.folder.iterdir()) == ["in", "pipeline.yaml"]
    load_two(site)
    assert "does not exist" in site.program(*VERIFY, "--dir", "nowhere", expect=2).stderr


def test_a_file_name_cannot_drive_the_terminal(site):
    site.drop("a\x1b[2J.csv", csv_of([1, 2]))
    site.run()
    site.destination.query("DELETE FROM t WHERE id = 1")
    output = site.program(*VERIFY, expect=1).stdout
    assert "[2J.csv" in output
    assert "\x1b" not in output


def test_an_altered_file_is_still_found_after_it_has_loaded_too(shared_site):
    load_two(shared_site)
    shared_site.drop("b.csv", csv_of([14, 15, 16]))
    shared_site.run()
    assert findings(shared_site, "--dir", "in") == [("file_altered", "b.csv")]
    verify(shared_site, "--dir", "in", "--allow-reused-names")
    follow_remedy(shared_site, "--dir", "in", adding=["--yes"])
    assert verify(shared_site, "--dir", "in")["table_rows"] == 6


def test_the_next_snapshot_under_the_same_name_is_no_finding(site):
    site.configure(write_mode="truncate")
    site.drop("today.csv", csv_of([1]))
    site.run()
    site.drop("today.csv", csv_of([2]))
    assert verify(site, "--dir", "in")["notes"] == [
        "'in' has 1 File that no run has seen yet.",
        "1 loaded File was not read there.",
    ]


@pytest.mark.parametrize(
    "edits",
    [
        ["DELETE FROM t WHERE id > 3", "DELETE FROM _filedge_ledger", "DELETE FROM etl_file_audit"],
        [
            "DELETE FROM t WHERE id > 4",
            "UPDATE _filedge_ledger SET row_count = 1",
            "UPDATE etl_file_audit SET row_count = 1",
        ],
    ],
)
def test_edits_that_agree_with_each_other_contradict_the_history(shared_site, edits):
    load_two(shared_site)
    shared_site.destination.query(edits[0])
    shared_site.destination.query(edits[1] + " WHERE filename = 'b.csv'")
    shared_site.audit.query(edits[2] + " WHERE filename = 'b.csv'")
    assert findings(shared_site, "--counts-only") == [("history_mismatch", "b.csv")]
    assert ("history_mismatch", "b.csv") in findings(shared_site)


def test_quarantined_rows_count_towards_the_manifest(site):
    site.configure(quarantine={"enabled": True, "dir": "quarantine", "max_invalid_rows": 1})
    drop_range(site, 0, 1)
    site.drop("p0-0-1.csv", "id,name\n0,a\nx,b\n")
    site.run()
    report = verify(site)
    assert [report[key] for key in ("manifests_checked", "table_rows", "quarantined_rows", "notes")] == [1, 1, 1, []]
    shutil.rmtree(site.folder / "quarantine")
    assert "is not here" in verify(site)["notes"][0]
    site.destination.query("UPDATE _filedge_ledger SET quarantined_count = 0")
    assert findings(site) == [("count_mismatch", "p0-0-1.csv")]
