"""What goes into a batch, and what comes out."""

import gzip
import hashlib
import json
import re
import shutil

import pytest
import zstandard

from tests.compact.conftest import kafka_manifest, lines_of, manifest_of

AUDIT_DB = ("--audit-db-url", "sqlite:///.filedge/audit.db")


def test_lines_are_copied_byte_for_byte_in_the_loaders_order(scene):
    odd = ' { "id" : 1, "n":[1.10,1E400,123456789012345678901234567890], "t":"é\\u00e9\u2028" }\r\n\n'.encode()
    scene.drop("9.ndjson", odd)
    scene.drop("10.JSONL", b'\xef\xbb\xbf{"id":2}')
    scene.drop("11.ndjson.gz", gzip.compress(b'{"id":3}\n'))
    scene.drop("12.ndjson.zst", zstandard.compress(b'{"id":4}'))
    large = lines_of(range(5, 500_000))
    scene.drop("13.ndjson", large)
    assert scene.compact().stdout == "Batches written: 1  Files compacted: 5\n"
    assert scene.text() == odd + b'{"id":2}\n{"id":3}\n{"id":4}\n' + large
    assert manifest_of(scene.batches()[0])["run"]["facets"]["_filedgeManifest"]["record_count"] == 499_999
    assert len(scene.left()) == 5


@pytest.mark.parametrize("flags", [(), ("--compress",)])
def test_the_same_files_give_the_same_bytes(scene, flags):
    scene.drop_ranges(2, 2, 2, 2, 2)
    assert scene.compact("--max-files", 2, *flags).stdout == "Batches written: 3  Files compacted: 5\n"
    pattern = r"\d{8}T\d{12}_000(\d)\.ndjson" + (r"\.gz" if flags else "")
    assert [re.fullmatch(pattern, path.name)[1] for path in scene.batches()] == ["1", "2", "3"]
    first = [path.read_bytes() for path in scene.batches()]
    shutil.rmtree(scene.output)
    scene.compact("--max-files", 2, *flags)
    assert [path.read_bytes() for path in scene.batches()] == first
    scene.assert_each_line_once()


def test_files_are_remembered_by_their_bytes(scene):
    scene.drop("a.ndjson", lines_of([1]))
    scene.drop("a-resent.ndjson", lines_of([1]))
    assert scene.compact("--json").json["files_compacted"] == 1
    assert scene.compact().stdout == "Batches written: 0  Files compacted: 0\n"
    scene.drop("renamed.ndjson", lines_of([1]))
    scene.drop("a-resent.ndjson", lines_of([2]))
    scene.compact("--delete-source")
    assert (scene.text(), scene.left()) == (lines_of([1, 2]), [])
    scene.drop("again.ndjson", lines_of([2]))
    assert scene.compact("--delete-source", "--json").json["batches"] == scene.left() == []


def test_the_manifest_carries_each_inputs_range(scene):
    scene.drop_ranges(2, 0)
    plain = scene.drop("plain.ndjson", lines_of([9]))
    scene.compact()
    first, empty, other = manifest_of(scene.batches()[0])["inputs"]
    assert first["facets"] == kafka_manifest(0, 1, 2)["inputs"][0]["facets"] | {
        "_filedgeInput": {
            "name": "orders-0.ndjson",
            "content_sha256": hashlib.sha256(lines_of([0, 1])).hexdigest(),
            "record_count": 2,
            "producer": "a-materializer",
            "run_id": "run-0",
        }
    }
    assert empty["facets"]["_sourceRange"]["start_offset"] == 2
    assert other["facets"]["_filedgeInput"]["content_sha256"] == hashlib.sha256(plain.read_bytes()).hexdigest()


def test_files_without_records_keep_their_ranges(scene):
    for counts in [(1, 0, 0), (0,), (0,), (2,)]:
        scene.drop_ranges(*counts)
        assert scene.compact("--json").json["files_compacted"] == len(counts)
    scene.assert_each_line_once()


def test_verify_finds_a_range_that_never_reached_the_compactor(scene):
    scene.drop_ranges(2, 3, 2)
    (scene.small / "orders-2.ndjson").unlink()
    scene.compact()
    scene.run()
    assert "offsets 2-4" in scene.verify(expect=1).stdout


def test_batches_can_be_compacted_again(scene):
    scene.drop_ranges(1, 2, 0, 3)
    scene.compact("--max-files", 2, "--compress")
    scene.filedge("compact", "--watched-dir", "landing", "--output", "larger", "--delete-source")
    scene.assert_each_line_once("larger")


def test_a_batch_ends_before_its_manifest_is_too_large_to_load(scene):
    scene.drop_ranges(*[1] * 12)
    for path in scene.small.glob("*.json"):
        manifest = json.loads(path.read_text())
        manifest["inputs"][0]["facets"]["notes"] = ["x"] * 30_000
        path.write_text(json.dumps(manifest))
    assert scene.compact().stdout == "Batches written: 2  Files compacted: 12\n"
    scene.assert_each_line_once()


ALTERED = kafka_manifest(7, 7, 1)
ALTERED["run"]["facets"]["_filedgeManifest"]["content_sha256"] = "0" * 64


@pytest.mark.parametrize(
    ("data", "manifest", "complaint"),
    [
        (b'{"id":7}\n{"id":8,"card":"secret', None, "line 2"),
        (b'[{"id":7}]\n', None, "not one valid JSON object"),
        (b'{"id":7}{"id":8}\n', None, "not one valid JSON object"),
        (b'{"id":7,"t":"\xe9"}\n', None, "UTF-8"),
        (gzip.compress(lines_of(range(99)))[:-9], None, "cut short"),
        (lines_of([7]), kafka_manifest(7, 8, 2), "manifest_record_count_mismatch"),
        (lines_of([7]), {"job": {}}, "manifest_missing_required_field"),
        (lines_of([7]), ALTERED, "not those that its manifest describes"),
    ],
)
def test_a_bad_file_stays_and_the_others_go_on(scene, data, manifest, complaint):
    scene.drop_ranges(1, 1)
    bad = scene.drop("orders-0b.ndjson", data, manifest)
    result = scene.compact("--delete-source", expect=1)
    assert result.stdout == "Batches written: 1  Files compacted: 2  Failed: 1\n"
    assert "orders-0b.ndjson" in result.stderr
    assert complaint in result.stderr
    assert "secret" not in result.stderr
    assert bad.read_bytes() == data
    scene.assert_each_line_once()


def test_other_names_are_never_touched(scene):
    names = [".hidden.ndjson", "a.ndjson.filepart", "a.ndjson.tmp", "b.csv", "c.json"]
    for number, name in enumerate(names):
        scene.drop(name, lines_of([number]))
    (scene.small / "folder.ndjson").mkdir()
    assert "such as 'b.csv'" in scene.compact("--delete-source").stderr
    assert scene.left() == [*names, "folder.ndjson"]
    scene.compact("--pattern", "*.json")
    assert scene.text() == lines_of([4])


def test_a_file_that_is_still_being_written_waits(scene):
    with open(scene.small / "a.ndjson", "wb", buffering=0) as writer:
        writer.write(lines_of([1]))
        assert scene.compact("--delete-source").stdout == "Batches written: 0  Files compacted: 0  Put off: 1\n"
        writer.write(lines_of([2]))
    scene.compact("--delete-source")
    assert scene.text() == lines_of([1, 2])


def test_a_file_replaced_after_it_was_read_is_not_deleted(scene):
    scene.drop("a.ndjson", lines_of([1]))
    process = scene.filedge.start(*scene.arguments(), "--delete-source", pause_at="compact.marked_landed")
    process.wait_until_paused()
    scene.drop("a.ndjson", lines_of([22]))
    process.resume().finish()
    scene.compact("--delete-source")
    assert (scene.text(), scene.left()) == (lines_of([1, 22]), [])


def test_files_that_are_loaded_already_are_left_out(scene):
    scene.drop_ranges(2, 0)
    scene.drop("bad.ndjson", b'{"id":"x"}\n')
    scene.run("small", expect=1)
    scene.drop_ranges(0, 3)
    result = scene.compact(*AUDIT_DB, "--delete-source")
    assert result.stdout == "Batches written: 1  Files compacted: 3  Already loaded: 1  Put off: 1\n"
    assert scene.left() == ["bad.ndjson", "orders-0.ndjson", "orders-0.ndjson.manifest.json"]
    scene.filedge("run", "--config", "pipeline.yaml", "--dir", "landing")
    assert scene.text() == lines_of([4, 5, 6])
    scene.assert_each_line_once()


def test_a_file_that_a_killed_run_may_have_loaded_is_left_out(scene):
    scene.drop_ranges(2)
    scene.filedge("run", "--config", "pipeline.yaml", "--dir", "small", crash_at="dest.committed")
    scene.drop_ranges(1)
    assert "PROCESSING" in scene.compact(env={"FILEDGE_AUDIT_DB_URL": AUDIT_DB[1]}).stderr
    scene.assert_each_line_once()


def test_a_mistyped_or_forgotten_audit_db_repeats_nothing(scene):
    scene.drop_ranges(2)
    scene.run("small")
    assert scene.compact(*AUDIT_DB, "--pipeline-name", "orders", "--json").json["already_loaded"] == 1
    assert "no pipeline named" in scene.compact(*AUDIT_DB, "--pipeline-name", "typo", expect=1).stderr
    assert "no Audit DB" in scene.compact("--audit-db-url", "sqlite:///typo.db", expect=1).stderr
    (scene.small.parent / ".filedge").rename(scene.small.parent / "elsewhere")
    assert "--audit-db-url again" in scene.compact(expect=1).stderr
    assert scene.batches() == []


def test_the_default_audit_db_counts_too(scene):
    scene.drop_ranges(2)
    scene.run("small")
    assert scene.compact("--json").json["already_loaded"] == 1
    assert scene.batches() == []


def test_equal_bytes_of_other_offsets_are_not_taken_for_a_copy(scene):
    for offset in (0, 1):
        scene.drop(f"{offset}.ndjson", lines_of([7]), kafka_manifest(offset, offset, 1))
    for _ in range(2):
        assert "other offsets" in scene.compact("--delete-source", expect=1).stderr
        assert scene.left() == ["1.ndjson", "1.ndjson.manifest.json"]


def test_a_file_that_a_writer_opens_after_it_was_read_is_not_deleted(scene):
    path = scene.drop("a.ndjson", lines_of([1]))
    process = scene.filedge.start(*scene.arguments(), "--delete-source", pause_at="compact.marked_landed")
    process.wait_until_paused()
    with open(path, "ab"):
        process.resume().finish()
    assert scene.left() == ["a.ndjson"]


def test_the_output_may_not_be_the_source(scene, filedge):
    assert "must differ" in filedge("compact", "--watched-dir", "small", "--output", "./small/", expect=1).stderr
    assert scene.left() == []


def test_the_output_is_made_though_nothing_lands(scene):
    scene.compact()
    assert scene.output.is_dir()
    scene.run()
