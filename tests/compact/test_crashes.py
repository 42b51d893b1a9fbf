"""Killed anywhere, compaction still gets each line into the table once."""

import collections
import shutil

import pytest

from tests.support.power_loss import Disk

POINTS = [
    "compact.staged",
    "compact.recorded",
    "land.sidecar_promoted",
    "land.data_promoted",
    "land.synced",
    "compact.marked_landed",
    "compact.manifest_deleted",
    "compact.input_deleted",
]
DELETING = ("--max-files", 2, "--delete-source")


def archive(scene):
    scene.run()
    for path in scene.output.glob("2*"):
        path.unlink()


def test_these_are_all_the_points(scene):
    scene.drop_ranges(1)
    scene.compact(*DELETING, trace=scene.folder / "trace")
    assert list(collections.Counter((scene.folder / "trace").read_text().split())) == POINTS


@pytest.mark.parametrize("visit", [1, 2])
@pytest.mark.parametrize("point", POINTS)
def test_a_kill_while_deleting_then_other_files_and_flags(scene, point, visit):
    scene.drop_ranges(2, 0, 1, 3, 1)
    scene.compact(*DELETING, crash_at=f"{point}:{visit}")
    scene.run()
    scene.drop_ranges(2)
    scene.compact("--max-files", 3, "--compress", "--delete-source")
    scene.assert_each_line_once()
    assert scene.left() == list(scene.output.glob(".filedge/staging/*/*")) == []


@pytest.mark.parametrize("point", POINTS[:6])
def test_a_kill_then_a_load_that_archives_and_a_lost_staging_folder(scene, point):
    scene.drop_ranges(2, 1, 3)
    scene.compact("--max-files", 2, "--compress", crash_at=point)
    archive(scene)
    shutil.rmtree(scene.output / ".filedge/staging")
    scene.drop_ranges(2)
    scene.compact()
    scene.assert_each_line_once()


@pytest.mark.parametrize("point", POINTS[2:])
def test_a_kill_while_finishing_after_a_kill(scene, point):
    scene.drop_ranges(2, 1, 3)
    scene.compact(*DELETING, crash_at="compact.recorded")
    scene.compact(*DELETING, crash_at=point)
    scene.compact("--delete-source")
    scene.assert_each_line_once()
    assert scene.left() == []


@pytest.mark.parametrize("names_survive", [False, True])
@pytest.mark.parametrize("point", POINTS[1:])
def test_a_power_cut_that_keeps_the_deletions(scene, sync_logger, point, names_survive):
    disk = Disk(scene.folder, ("staging", "state", "landing"), sync_logger)
    scene.drop_ranges(2, 1, 3)
    scene.compact(*DELETING, crash_at=point, env=disk.env)
    scene.run()
    disk.lose_power(names_survive)
    scene.compact("--delete-source")
    scene.assert_each_line_once()


def test_a_recorded_batch_lands_from_staging_when_its_files_are_gone(scene):
    scene.drop_ranges(2, 1)
    scene.compact(crash_at="compact.recorded")
    shutil.rmtree(scene.small)
    scene.compact()
    scene.assert_each_line_once()


@pytest.mark.parametrize("answer", [("--resolve-intent", "landed"), ("--audit-db-url", "sqlite:///elsewhere/audit.db")])
def test_a_loaded_batch_that_can_be_neither_found_nor_rebuilt(scene, answer):
    scene.drop_ranges(2, 1)
    scene.compact(crash_at="land.data_promoted")
    archive(scene)
    (scene.small / "orders-0.ndjson").unlink()
    scene.drop_ranges(1)
    default, elsewhere = (scene.small.with_name(name) for name in (".filedge", "elsewhere"))
    default.rename(elsewhere)
    assert "--resolve-intent" in scene.compact(expect=1).stderr
    scene.compact(*answer)
    elsewhere.rename(default)
    scene.assert_each_line_once()


def test_a_lost_batch_can_be_made_anew(scene):
    scene.drop_ranges(2, 1)
    scene.compact(crash_at="compact.recorded")
    shutil.rmtree(scene.output / ".filedge/staging")
    for suffix in ("", ".manifest.json"):
        (scene.small / f"orders-0.ndjson{suffix}").rename(scene.small / f"renamed.ndjson{suffix}")
    scene.compact(expect=1)
    scene.compact("--resolve-intent", "redo")
    assert scene.compact().stdout == "Batches written: 0  Files compacted: 0\n"
    scene.assert_each_line_once()


@pytest.mark.parametrize("point", POINTS)
def test_a_second_compactor_overtakes_the_first(scene, point):
    scene.drop_ranges(2, 1, 3)
    first = scene.filedge.start(*scene.arguments(), *DELETING, pause_at=point).wait_until_paused()
    # It would keep the second waiting for five seconds.
    (scene.output / ".filedge/staging/compact.flock").unlink(missing_ok=True)
    scene.compact("--delete-source")
    result = first.resume().finish(None)
    assert result.returncode == 0 or "another `filedge compact`" in result.stderr
    scene.assert_each_line_once()
    assert scene.left() == []
