"""The samples are as release 1.0 stores them. Never edit one: every later release has to read it."""

import json
import pathlib

import confluent_kafka
import pytest

pytestmark = pytest.mark.xdist_group("kafka")

SAMPLES = pathlib.Path(__file__).parent / "samples"
NOON = 1_583_064_000_000  # on 2020-03-01, in milliseconds


def commit(scene, metadata):
    consumer = confluent_kafka.Consumer(scene.kafka.settings(group_id=scene.group))
    consumer.commit(offsets=[confluent_kafka.TopicPartition(scene.topic, 0, 0, metadata)], asynchronous=False)
    consumer.close()


def write_state(scene, **changes):
    state = json.loads((SAMPLES / "orders.offsets.v1.json").read_text()) | {"topic": scene.topic} | changes
    (scene.folder / "state").mkdir()
    (scene.folder / "state/orders.offsets.json").write_text(json.dumps(state))


def test_an_intent_of_version_1_is_finished_with_the_same_bytes(new_scene, kafka):
    scene = new_scene(gzip=True)
    scene.topic = kafka.create_topic("kept-intent", retention_ms=-1)
    scene.configure(topic=scene.topic)
    messages = [
        {"value": '{"id": 0, "amount": 1.50}', "key": "a", "timestamp": NOON + 123},
        {"value": '{"id": 1}', "key": b"\xff", "timestamp": NOON},
        {"value": '{"id": 2}'},
    ]
    kafka.produce(scene.topic, messages)
    commit(scene, (SAMPLES / "intent.v1.json").read_text().strip())
    scene.run()
    assert scene.ranges() == [(0, 0, 1), (0, 2, 2)]
    assert scene.files()[0].read_bytes() == (SAMPLES / "range.v1.ndjson").read_bytes()


def test_a_state_of_version_1_says_where_to_go_on(new_scene):
    scene = new_scene()
    scene.send(5)
    write_state(scene)
    assert "--start landed" in scene.run(expect=1).stderr
    scene.run("--start", "landed")
    assert scene.ranges() == [(0, 2, 4)]


@pytest.mark.parametrize(
    "store", [lambda s: commit(s, '{"filedge":3}'), lambda s: write_state(s, version=3)], ids=["intent", "state"]
)
def test_a_newer_version_is_refused(new_scene, store):
    scene = new_scene()
    scene.send(1)
    store(scene)
    error = scene.run(expect=1).stderr
    assert "has format 3" in error
    assert "Upgrade" in error
    assert scene.files() == []
