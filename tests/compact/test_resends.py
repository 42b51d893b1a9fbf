"""Files that come again: packed, grown, rewritten, or after a run has loaded them by themselves."""

import contextlib
import gzip
import hashlib
import shutil
import sqlite3

import pytest
import zstandard

from tests.compact.conftest import kafka_manifest, lines_of, manifest_of

PACKERS = {"": bytes, ".gz": gzip.compress, ".zst": zstandard.compress}


def drop_only(scene, name, text):
    for path in scene.small.iterdir():
        path.unlink()
    scene.drop(name, PACKERS[name.partition(".ndjson")[2]](text))


def ids_in_table(scene):
    with contextlib.closing(sqlite3.connect(scene.folder / "dest.db")) as database:
        return [number for (number,) in database.execute("SELECT id FROM orders ORDER BY id")]


@pytest.mark.parametrize("first", ["a.ndjson", "a.ndjson.gz"])
def test_equal_after_unpacking_is_equal(scene, first):
    drop_only(scene, first, lines_of([1]))
    scene.drop("twin.ndjson.gz", gzip.compress(lines_of([1]), mtime=1))
    scene.compact()
    for name in ["a.ndjson.zst", "b.ndjson", "c.ndjson.gz"]:
        drop_only(scene, name, lines_of([1]))
        assert scene.compact("--delete-source", "--json").json["deleted"] == 1
    assert scene.text() == lines_of([1])


def test_the_manifest_says_what_a_packed_and_grown_file_was(scene):
    for ids in [[1], [1, 2, 3]]:
        drop_only(scene, "a.ndjson.gz", lines_of(ids))
        scene.compact()
    assert manifest_of(scene.batches()[1])["inputs"][0]["facets"]["_filedgeInput"] == {
        "name": "a.ndjson.gz",
        "content_sha256": hashlib.sha256((scene.small / "a.ndjson.gz").read_bytes()).hexdigest(),
        "record_count": 2,
        "text_sha256": hashlib.sha256(lines_of([1, 2, 3])).hexdigest(),
        "text_bytes": 27,
        "skipped_records": 1,
    }


@pytest.mark.parametrize("suffixes", [("", "", ""), ("", ".gz", ".zst"), (".gz", "", ".gz")])
@pytest.mark.parametrize(
    "pieces",
    [
        (lines_of([1, 2]), lines_of([2]), lines_of([3])),
        (b'\xef\xbb\xbf{"id":1}\r\n\r\n{"id":2}', b'\r\n{"id":2}\r\n', b'\r\n{"id":3}'),
        (lines_of([1, 2, 2]), b"\n", lines_of([3])),
    ],
)
def test_only_the_new_lines_of_a_file_that_grew(scene, suffixes, pieces):
    for count, suffix in enumerate(suffixes, 1):
        drop_only(scene, f"a.ndjson{suffix}", b"".join(pieces[:count]))
        scene.compact()
    assert scene.compact("--json").json["batches"] == []
    scene.run()
    assert ids_in_table(scene) == [1, 2, 2, 3]


def test_a_large_file_and_its_longer_self_in_one_run(scene):
    scene.drop("a.ndjson", lines_of(range(400_000)))
    scene.drop("a.ndjson.gz", gzip.compress(lines_of(range(400_005)), 1))
    scene.compact("--delete-source")
    assert (scene.text(), scene.left()) == (lines_of(range(400_005)), [])


def test_the_new_lines_are_rebuilt_after_a_kill(scene):
    scene.drop("a.ndjson", lines_of([1]))
    scene.compact()
    scene.drop("a.ndjson", lines_of([1, 2]))
    scene.compact(crash_at="compact.recorded")
    shutil.rmtree(scene.output / ".filedge/staging")
    scene.compact()
    assert scene.text() == lines_of([1, 2])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ndjson", lines_of([3, 9])),
        ("a.ndjson", lines_of([4])),
        ("a.ndjson", lines_of([1, 2, 9])),
        ("a.ndjson", b'{"id":3}\r\n{"id":4}\r\n'),
        ("a.ndjson.gz", lines_of([9, 3, 4])),
        ("rotated.ndjson", lines_of([3, 4, 9])),
    ],
)
def test_a_file_that_repeats_lines_in_another_way_is_refused(scene, name, text):
    for ids in [[1, 2], [3, 4]]:
        scene.drop("0.ndjson", lines_of([ids[0] + 100]))
        scene.drop("a.ndjson", lines_of(ids))
        scene.compact("--delete-source")
    for path in scene.output.glob("2*"):
        path.unlink()
    drop_only(scene, name, text)
    assert "--resend append" in scene.compact("--delete-source", expect=1).stderr
    assert (scene.batches(), scene.left()) == ([], [name])
    scene.compact("--resend", "append")
    assert scene.text() == text


def test_equal_lines_under_other_names_or_with_offsets_are_new(scene):
    for name, ids, manifest in [
        ("a.ndjson", [1], None),
        ("b.ndjson", [1, 2], None),
        ("a.ndjson", [1, 3], kafka_manifest(0, 1, 2)),
    ]:
        scene.drop(name, lines_of(ids), manifest)
        scene.compact("--delete-source")
    assert scene.text() == lines_of([1, 1, 2, 1, 3])


def test_a_file_that_a_run_loaded_before_it_was_packed_grew_or_was_rewritten(scene):
    for name, ids in [("a", [1]), ("b", [2]), ("c", [4, 5])]:
        scene.drop(f"{name}.ndjson", lines_of(ids))
    scene.run("small")
    drop_only(scene, "a.ndjson.gz", lines_of([1]))
    scene.drop("b.ndjson", lines_of([2, 3]))
    scene.drop("c.ndjson", lines_of([4, 6]))
    assert "c.ndjson: a run has loaded other bytes" in scene.compact(expect=1).stderr
    scene.run()
    assert ids_in_table(scene) == [1, 2, 3, 4, 5]


@contextlib.contextmanager
def audit_db_hidden(scene):
    (scene.folder / ".filedge").rename(scene.folder / "hidden")
    yield
    (scene.folder / "hidden").rename(scene.folder / ".filedge")


@pytest.mark.parametrize("crash_at", [None, "compact.recorded", "land.data_promoted", "compact.marked_landed"])
def test_a_batch_that_holds_loaded_files_is_repacked_without_them(scene, crash_at):
    scene.drop_ranges(2, 1, 0, 3, 1)
    (scene.folder / "early").mkdir()
    for path in [*scene.small.glob("orders-0.*"), *scene.small.glob("orders-4.*")]:
        shutil.copy(path, scene.folder / "early")
    scene.run("early")
    with audit_db_hidden(scene):
        (name,) = scene.compact("--delete-source", "--compress", "--json").json["batches"]
        assert "--audit-db-url" in scene.compact("--repack", name, expect=1).stderr
    assert "--repack" in scene.run(expect=1).stderr
    if crash_at:
        scene.compact("--repack", name, crash_at=crash_at)
    scene.compact("--repack", name)
    assert scene.text() == lines_of([2, 7])
    scene.filedge("dismiss", name, "--reason", "repacked")
    scene.assert_each_line_once()
    scene.filedge("status", "--check")


def test_a_batch_that_needs_no_repacking_stays(scene):
    scene.drop_ranges(1, 1)
    scene.compact()
    scene.run()
    scene.drop_ranges(1, 1)
    scene.compact()
    loaded, sound = scene.batches()
    assert "a run has loaded it" in scene.compact("--repack", loaded, expect=1).stderr
    assert "none of its Files" in scene.compact("--repack", sound, expect=1).stderr
    assert "there is no 'typo'" in scene.compact("--repack", "typo", expect=1).stderr
    scene.assert_each_line_once()
