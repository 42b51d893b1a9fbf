"""Poison and tombstones."""

import base64
import json

import pytest

from tests.materialize.scene import facets_of
from tests.support.programs import wait_for

pytestmark = pytest.mark.xdist_group("kafka")

POISON = {
    b'{"secret": ': "it is not valid JSON",
    b'{"a":1}{"b":2}': "it is not valid JSON",
    b"[1]": "it is not a JSON object",
    b"null": "it is not a JSON object",
    b"": "it is empty",
    b'{"a":"\xff"}': "it is not UTF-8",
    b'{"\\u005fkafka":1}': "it has a key '_kafka' of its own",
}


def test_poison_stops_its_own_partition_after_what_came_before(new_scene, kafka):
    scene = new_scene(partitions=2)
    scene.send(2)
    kafka.produce(scene.topic, [b'{"secret": '])
    scene.send(2)

    for _ in range(2):
        result = scene.run("--json", expect=1)
        (error,) = result.json["errors"]
        assert f"partition 0 of '{scene.topic}' stops at offset 2" in error
        assert error in result.stderr
        assert "secret" not in result.stdout + result.stderr
        assert (scene.ranges(), scene.offsets(), result.json["lag"]) == ([(0, 0, 1), (1, 0, 3)], [2, 4], 3)

    scene.configure(on_poison="dead_letter")
    scene.run()
    scene.run("--dismiss-dead-letters", "cut short")
    scene.assert_ranges_join_up()
    scene.assert_each_message_once()


def test_continuous_goes_on_beside_poison_and_exits_1(new_scene, kafka):
    scene = new_scene(partitions=2, trigger="continuous", batch_timeout_seconds=0)
    kafka.produce(scene.topic, [b"?"])
    process = scene.start()
    next(line for line in process.stderr if "materialize.poison" in line)
    scene.send(2)
    wait_for(lambda: scene.offsets() == [0, 2])

    kafka.produce(scene.topic, [b"?"], partition=1)
    process.finish(1)


def test_dead_letters_are_kept_raw_outside_the_watched_directory(new_scene, kafka):
    scene = new_scene(on_poison="dead_letter", dead_letter_dir="rejects")
    scene.send(1)
    kafka.produce(scene.topic, [{"value": value, "key": "k", "headers": [("h", b"\xff")]} for value in POISON])
    scene.send(1)
    assert "put 7 dead letters into rejects" in scene.run().stdout

    (path,) = (scene.folder / "rejects").iterdir()
    assert path.name == f"{scene.topic}.0.0000000000-0000000008.dead-letters.ndjson"
    assert path.stat().st_mode & 0o077 == 0
    letters = [json.loads(line) for line in path.open()]
    assert {base64.b64decode(letter["value_base64"]): letter["error"] for letter in letters} == POISON
    assert [(letter["_kafka"]["offset"], letter["_kafka"]["key"]) for letter in letters] == [
        (n, "k") for n in range(1, 8)
    ]
    assert letters[0]["headers"] == [{"name": "h", "value_base64": "/w=="}]
    assert facets_of(scene.files()[0])[2]["dead_letters"] == 7
    scene.run("--dismiss-dead-letters", "no orders")
    scene.assert_ranges_join_up()
    scene.assert_each_message_once()


def test_tombstones_are_counted_even_in_ranges_that_hold_nothing_else(new_scene, kafka):
    scene = new_scene(batch_size=2)
    kafka.produce(scene.topic, [{"key": "k", "value": None}] * 5)
    scene.send(1)
    assert "skipped 5 tombstones" in scene.run().stdout
    assert [facets_of(path)[2]["tombstones_skipped"] for path in scene.files()] == [2, 2, 1]
    scene.assert_ranges_join_up()
    scene.assert_each_message_once()


def test_tombstones_can_be_kept(new_scene, kafka):
    scene = new_scene(on_tombstone="keep")
    kafka.produce(scene.topic, [{"key": "k", "value": None, "timestamp": 1000}])
    scene.run()
    origin = {"topic": scene.topic, "partition": 0, "offset": 0, "timestamp": "1970-01-01T00:00:01+00:00", "key": "k"}
    assert scene.records() == [{"_kafka": origin | {"tombstone": True}}]
    assert facets_of(scene.files()[0])[2]["tombstones_kept"] == 1
    assert scene.load() == [(0, 0, None)]
