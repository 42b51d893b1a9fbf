"""No offset is committed ahead of the Files that a power cut would leave."""

import json

import pytest

from tests.materialize.scene import FILE_NAME, facets_of, lines_of
from tests.materialize.test_crashes import assert_all_accounted_for, troubled_scene
from tests.support.power_loss import Disk

pytestmark = pytest.mark.xdist_group("kafka")

FOLDERS = ("staging", "state", "landing", "landing-dead-letters")
POINTS = [
    "materialize.cut:3",
    "materialize.intent_committed",
    "land.sidecar_promoted:3",
    "land.data_promoted:2",
    "land.synced",
    "materialize.committed:2",
]


def assert_committed_offsets_are_on_disk(scene):
    lines = [line for path in scene.files() for line in lines_of(path)]
    lines += [line for path in scene.folder.glob("landing-dead-letters/*") for line in lines_of(path)]
    on_disk = {(origin["partition"], origin["offset"]) for origin in (json.loads(line)["_kafka"] for line in lines)}
    committed = {(partition, offset) for partition, end in enumerate(scene.offsets()) for offset in range(end)}
    assert committed <= on_disk
    for path in scene.files():
        assert facets_of(path)[0] == len(lines_of(path)) > 0


def metadata_of(commit):
    """Confluent's client reads on past the end of the metadata."""
    try:
        text = commit.metadata
    except UnicodeDecodeError as error:
        text = error.object.decode("latin-1")
    return json.JSONDecoder().raw_decode(text)[0]


def assert_promised_files_are_on_disk(scene):
    names = [path.name.removesuffix(".tmp") for path in scene.folder.glob("*/**/*") if path.stat().st_size]
    on_disk = {tuple(map(int, match.group(2, 3, 4))) for match in map(FILE_NAME.fullmatch, names) if match}
    for partition, commit in scene.kafka.committed(scene.group).items():
        for start, end, _ in metadata_of(commit).get("intent", {}).get("files", []):
            assert (partition, start, end) in on_disk


def test_no_offset_is_committed_ahead_of_durable_data(new_scene, side_by_side, sync_logger):
    def story(point, names_survive):
        scene = troubled_scene(new_scene, on_tombstone="keep")
        disk = Disk(scene.folder, FOLDERS, sync_logger)
        scene.run(crash_at=point, env=disk.env)
        disk.lose_power(names_survive)
        assert_committed_offsets_are_on_disk(scene)
        assert_promised_files_are_on_disk(scene)

        scene.sent.append((1, None))
        scene.send(2)
        scene.run()
        assert_all_accounted_for(scene)
        scene.assert_ranges_join_up()

    side_by_side(story, [(point, names_survive) for point in POINTS for names_survive in (False, True)])


def test_recovery_syncs_the_files_that_a_killed_run_promoted(new_scene, sync_logger):
    scene = troubled_scene(new_scene, on_tombstone="keep")
    disk = Disk(scene.folder, FOLDERS, sync_logger)
    scene.run(crash_at="land.data_promoted:4", env=disk.env)
    scene.run(env=disk.env)
    disk.lose_power(names_survive=False)
    assert scene.offsets() == [5, 5]
    assert_committed_offsets_are_on_disk(scene)


@pytest.mark.parametrize("ignore", ["files", "folders"])
def test_this_check_notices_a_missing_sync(new_scene, sync_logger, ignore):
    scene = troubled_scene(new_scene, on_tombstone="keep")
    disk = Disk(scene.folder, FOLDERS, sync_logger, ignore)
    scene.run(env=disk.env)
    disk.lose_power(names_survive=False)
    with pytest.raises(AssertionError):
        assert_committed_offsets_are_on_disk(scene)
