"""Keys, headers and several topics in one source; a compacted topic as a table; and reading a topic again."""

import json
import uuid

import pytest
import yaml
from confluent_kafka import admin

from tests.materialize.scene import AUDIT, facets_of
from tests.materialize.test_log_shapes import COMPACTED, offsets_in_log
from tests.support.databases import Sqlite
from tests.support.programs import wait_for

pytestmark = pytest.mark.xdist_group("kafka")


def origins(scene):
    return [record["_kafka"] for record in scene.records()]


def without_topic(scene, **keys):
    del scene.source["topic"]
    scene.configure(**keys)


def test_keys_and_headers(new_scene, kafka):
    scene = new_scene(key_format="json", headers=["ce_type", "raw", "absent"], on_poison="dead_letter")
    headers = [("ce_type", b"stale"), ("ce_type", b"paid"), ("raw", b"\xff"), ("other", b"unwanted")]
    keys = ['{"id": 1.50}', "7", None, "not json"]
    kafka.produce(scene.topic, [{"key": key, "value": "{}", "headers": headers} for key in keys])
    assert scene.run("--json").json["dead_letters"] == 1
    assert [origin["key_json"] for origin in origins(scene)] == [{"id": 1.5}, 7, None]
    assert '"key_json":{"id":1.50}' in scene.lines()[0]
    assert origins(scene)[0]["headers"] == {"ce_type": "paid", "raw": None, "raw_base64": "/w==", "absent": None}


def test_an_intent_is_finished_with_the_keys_and_headers_that_it_was_made_with(new_scene, kafka):
    scene = new_scene(key_format="json", headers=["h"])
    kafka.produce(scene.topic, [{"key": "1", "value": "{}", "headers": [("h", b"x")]}])
    scene.run(crash_at="materialize.intent_committed")
    scene.wipe("staging")
    del scene.source["key_format"]
    scene.configure(headers=["other"])
    scene.run()
    assert [(origin["key_json"], origin["headers"]) for origin in origins(scene)] == [(1, {"h": "x"})]


def test_several_topics_land_once_through_a_crash(new_scene, kafka):
    scene = new_scene(partitions=2, batch_size=2)
    first, second = scene.topic, kafka.create_topic(partitions=2)
    without_topic(scene, topics=[first, second])
    for scene.topic in (first, second):
        scene.send(3)
    scene.run(crash_at="materialize.intent_committed")
    summary = scene.run("--json", "--metrics-file", "m.prom").json
    assert {(each["topic"], each["lag"]) for each in summary["partitions"]} == {(first, 0), (second, 0)}
    assert all(f'topic="{topic}"' in (scene.folder / "m.prom").read_text() for topic in (first, second))
    scene.assert_each_message_once()


def test_a_pattern_must_match_a_whole_name(new_scene, kafka):
    scene, prefix = new_scene(), uuid.uuid4().hex
    without_topic(scene, topic_pattern=rf"{prefix}\.[a-z]")
    assert "no topic matches" in scene.run(expect=1).stderr
    kafka.produce(kafka.create_topic(f"{prefix}.too-long"), ['{"id": -1}'])
    for name in "ab":
        scene.topic = kafka.create_topic(f"{prefix}.{name}")
        scene.send(2)
    scene.run()
    scene.assert_each_message_once()


def test_continuous_notices_a_new_partition_and_a_new_topic(new_scene, kafka):
    scene = new_scene(trigger="continuous", batch_timeout_seconds=0, librdkafka={})
    without_topic(scene, topic_pattern=f"{scene.topic}.*")
    scene.send(1)
    process = scene.start()
    scene.wait_until_caught_up()

    kafka.admin.create_partitions([admin.NewPartitions(scene.topic, 2)])[scene.topic].result()
    wait_for(lambda: kafka.is_served(scene.topic, 2))
    kafka.produce(scene.topic, [scene.next_message(1)])
    kafka.produce(kafka.create_topic(f"{scene.topic}-more"), [scene.next_message(0)])
    wait_for(lambda: len(scene.files()) == 3, timeout=30)
    process.terminate()
    process.finish()
    scene.assert_each_message_once()


def mirror_by_key(scene):
    pipeline = yaml.safe_load((scene.folder / "pipeline.yaml").read_text())
    columns = [{"source": "_kafka.key", "dest": "key", "type": "string"}, pipeline["columns"][-1]]
    pipeline |= {"write_mode": "cdc", "cdc": {"envelope": "kafka", "keys": ["_kafka.key"]}, "columns": columns}
    (scene.folder / "pipeline.yaml").write_text(yaml.safe_dump(pipeline))
    scene.columns = "key, id"


def put(scene, **values):
    messages = [{"key": key, "value": value and json.dumps({"id": value})} for key, value in values.items()]
    scene.kafka.produce(scene.topic, messages)


def test_a_compacted_topic_is_mirrored_also_after_it_was_made_again(new_scene, kafka):
    scene = new_scene(topic_config=COMPACTED, on_tombstone="keep")
    mirror_by_key(scene)
    put(scene, a=1, b=2, c=3)
    scene.run()
    assert scene.load() == [("a", 1), ("b", 2), ("c", 3)]
    put(scene, a=4, b=5)
    put(scene, a=6, b=None)
    wait_for(lambda: put(scene, z=9) or 3 not in offsets_in_log(scene))
    scene.run()
    assert scene.load() == [("a", 6), ("c", 3), ("z", 9)]

    kafka.delete_topic(scene.topic)
    kafka.create_topic(scene.topic)
    put(scene, a=7)
    scene.run("--accept-new-topic")
    assert scene.load() == [("a", 7), ("c", 3), ("z", 9)]
    assert scene.findings() == []


def test_a_mirror_refuses_files_whose_tombstones_were_skipped(new_scene):
    scene = new_scene()
    mirror_by_key(scene)
    put(scene, a=1, b=None)
    scene.run()
    error = scene.filedge("run", "--dir", "landing", "--config", "pipeline.yaml", *AUDIT, expect=1).stderr
    assert "on_tombstone: keep" in error


def test_start_earliest_is_refused_where_it_would_do_nothing(new_scene):
    scene = new_scene()
    scene.send(2)
    scene.run("--start", "earliest")
    assert "--replay NAME" in scene.run("--start", "earliest", expect=1).stderr


@pytest.mark.parametrize(
    ("start", "ids"),
    [("earliest", range(8)), ("0:2,1:2", range(4, 8)), ("3", [1, 3, 5, 6, 7]), ("1970-01-01T00:00:06Z", [5, 6, 7])],
)
def test_a_replay_fills_a_new_table_and_leaves_the_usual_run_alone(new_scene, kafka, start, ids):
    scene = new_scene(partitions=2, topic_config={"retention_ms": -1})
    kafka.produce(scene.topic, [scene.next_message(n % 2) | {"timestamp": 1000 * (n + 1)} for n in range(8)])
    scene.run()
    pipeline = scene.folder / "pipeline.yaml"
    pipeline.write_text(pipeline.read_text().replace("dest_table: orders", "dest_table: ${TABLE:-orders}"))
    files = scene.files()
    scene.assert_each_message_once()

    scene.run("--replay", "again", "--from", start, crash_at="materialize.intent_committed")
    assert "was begun with --from" in scene.run("--replay", "again", "--from", "1", expect=1).stderr
    scene.run("--replay", "again", "--from", start)
    for command in ("run", "verify"):
        scene.filedge(command, "--dir", "landing-again", "--config", "pipeline.yaml", env={"TABLE": "again"})
    assert Sqlite(scene.folder / "table.db").query("SELECT id FROM again ORDER BY id") == [(n,) for n in ids]
    assert (scene.files(), scene.offsets()) == (files, [4, 4])
    assert facets_of(files[0])[2]["consumer_group"] == scene.group
