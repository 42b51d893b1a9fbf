"""The records of what was compacted: Python Filedge's, earlier releases', and ones that cannot be trusted."""

import os
import pathlib
import shutil
import subprocess
import sys
import time

import pytest

from tests.compact.conftest import lines_of

SAMPLES = pathlib.Path(__file__).with_name("samples")


def test_python_filedges_list_is_honoured(scene):
    old = scene.drop("old.ndjson", lines_of([1]))
    scene.output.mkdir()
    python_filedge = [sys.executable, "-c", "from filedge.cli import cli; cli()"]
    subprocess.run([*python_filedge, *scene.arguments()], cwd=scene.folder, check=True)
    scene.drop("new.ndjson", lines_of([2]))
    result = scene.compact("--delete-source")
    assert (result.stdout, result.stderr) == ("Batches written: 1  Files compacted: 1\n", "")
    assert (scene.text(), scene.left()) == (b'{"id": 1}\n{"id":2}\n', ["old.ndjson"])
    os.utime(old, (time.time() + 60,) * 2)
    assert "this one was written since" in scene.compact(expect=1).stderr


def test_version_1_records_of_a_landed_and_an_interrupted_batch(scene):
    scene.drop_ranges(2, 0, 1, 3, 1)
    shutil.copytree(SAMPLES / "v1", scene.output / ".filedge/compact")
    scene.compact()
    assert [path.read_bytes() for path in scene.batches()] == [lines_of([3, 4, 5, 6]), lines_of([7])]


@pytest.mark.parametrize("batch_is_there", [False, True])
def test_a_file_of_a_version_1_record_that_grows_or_is_rewritten(scene, batch_is_there):
    shutil.copytree(SAMPLES / "v1", scene.output / ".filedge/compact", ignore=shutil.ignore_patterns("*2.json"))
    if batch_is_there:
        (scene.output / "20261225T103954816661_0001.ndjson").write_bytes(lines_of([0, 1]))
    scene.drop("orders-0.ndjson", lines_of([1, 5]))
    assert ("repeats 1 line" if batch_is_there else "which is gone") in scene.compact(expect=1).stderr
    scene.drop("orders-0.ndjson", lines_of([0, 1, 2]))
    (name,) = scene.compact("--json").json["batches"]
    assert (scene.output / name).read_bytes() == lines_of([2])


def test_an_old_file_is_not_read_again(scene):
    scene.drop_ranges(1)
    path = scene.small / "orders-0.ndjson"
    time.sleep(2.1)  # until its stamp is proof
    scene.compact()
    # Reading it would find this manifest unreadable.
    manifest = pathlib.Path(f"{path}.manifest.json")
    manifest.unlink()
    manifest.mkdir()
    assert scene.compact("--json").json["already_compacted"] == 1


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"version": 3}', "has format 3, and this Filedge knows only 2. Upgrade Filedge."),
        ('{"version": 1, "stem": "', "damaged"),
        (None, "missing"),
    ],
)
def test_a_record_that_cannot_be_trusted_stops_the_run(scene, text, complaint):
    scene.drop_ranges(1, 1, 1)
    scene.compact("--max-files", 1)
    record = scene.output / ".filedge/compact/00000002.json"
    record.write_text(text) if text else record.unlink()
    error = scene.compact("--delete-source", expect=1).stderr
    assert "00000002.json" in error
    assert complaint in error
    assert (len(scene.batches()), len(scene.left())) == (3, 6)


def test_the_oldest_records_may_be_deleted(scene):
    scene.drop_ranges(1, 1)
    scene.compact("--max-files", 1, "--delete-source")
    for path in scene.output.glob(".filedge/compact/00000001.*"):
        path.unlink()
    scene.drop_ranges(1)
    scene.compact()
    scene.assert_each_line_once()
