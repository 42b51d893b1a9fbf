import datetime
import hashlib
import json
import math
import signal
import time

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from tests.materialize.aws_scenes import KinesisScene, calling, clock_ahead
from tests.materialize.scene import facets_of
from tests.support.aws import Kinesis
from tests.support.fault_proxy import Reply
from tests.support.programs import wait_for

pytestmark = pytest.mark.xdist_group("kinesis")


@pytest.fixture
def broker():
    return "kinesis"


def aggregate(records):
    """(key, data) pairs in the Kinesis Producer Library's format, written by Google's Protobuf library."""
    field = descriptor_pb2.FieldDescriptorProto
    record = [field(name="key", number=1, type="TYPE_UINT64"), field(name="data", number=3, type="TYPE_BYTES")]
    whole = [
        field(name="keys", number=1, type="TYPE_STRING", label="LABEL_REPEATED"),
        field(name="records", number=3, type_name="Record", label="LABEL_REPEATED"),
    ]
    pool = descriptor_pool.DescriptorPool()
    types = [{"name": "Record", "field": record}, {"name": "Aggregate", "field": whole}]
    pool.Add(descriptor_pb2.FileDescriptorProto(name="kpl.proto", message_type=types))
    keys = sorted({key for key, _ in records})
    body = message_factory.GetMessageClass(pool.FindMessageTypeByName("Aggregate"))(
        keys=keys, records=[{"key": keys.index(key), "data": data.encode()} for key, data in records]
    ).SerializeToString()
    return bytes.fromhex("f3899ac2") + body + hashlib.md5(body).digest()


def give_empty_pages(scene, count):
    """As Kinesis does where a shard has a long time without records."""

    def empty(request, connection):
        iterator = json.loads(request.body)["ShardIterator"]
        page = {"Records": [], "MillisBehindLatest": 1000, "NextShardIterator": iterator}
        connection.reply(Reply(200, [], json.dumps(page).encode()))

    return scene.proxy.add("empty", empty, calling("GetRecords"), times=count)


def test_a_line_says_what_kinesis_says_of_its_record(new_scene, kinesis):
    scene = new_scene()
    arn = kinesis.client.describe_stream_summary(StreamName=scene.topic)["StreamDescriptionSummary"]["StreamARN"]
    put = kinesis.client.put_record(StreamName=scene.topic, PartitionKey='k"é', Data='{"id": 1}')
    scene.run()
    (record,) = scene.records()
    arrived = datetime.datetime.fromisoformat(record["_kinesis"].pop("timestamp"))
    assert abs(arrived.timestamp() - time.time()) < 60
    assert len(put["SequenceNumber"]) == 56
    place = {"shard_id": put["ShardId"], "sequence_number": put["SequenceNumber"], "sub_sequence_number": 0}
    assert record == {"id": 1, "_kinesis": {"stream": scene.topic, **place, "offset": 0, "key": 'k"é'}}
    assert facets_of(scene.files()[0])[2]["last_position"] == put["SequenceNumber"] + "/0"

    scene.configure(stream=arn)
    scene.refuse("DescribeStreamSummary", "AccessDeniedException")
    scene.run(expect=1)
    assert json.loads(scene.proxy.requests[-1].body) == {"StreamARN": arn}


def test_parents_land_before_their_children_while_the_stream_is_resharded(new_scene, kinesis):
    scene = new_scene(trigger="continuous", batch_timeout_seconds=0.2, batch_size=7)
    process = scene.start()
    for reshard in (kinesis.split, kinesis.split, kinesis.merge, kinesis.merge):
        scene.send(20)
        reshard(scene.topic)
        scene.send(20)
        if reshard == kinesis.merge:
            wait_for(lambda: len(scene.ids()) == len(scene.sent))
    process.send_signal(signal.SIGTERM)
    process.finish()
    scene.assert_each_key_in_order()
    landed = {}
    for path in scene.files():
        landed.setdefault(f"shardId-{facets_of(path)[1]['partition']:012}", []).append(path.stat().st_ctime_ns)
    for shard in kinesis.client.list_shards(StreamName=scene.topic)["Shards"]:
        for parent in (shard.get("ParentShardId"), shard.get("AdjacentParentShardId")):
            assert max(landed.get(parent, [0])) < min(landed.get(shard["ShardId"], [2**63]))
    scene.assert_each_message_once()


def test_poison_in_a_parent_holds_back_its_children(new_scene):
    scene = new_scene()
    scene.send_trouble()
    scene.run(expect=1)
    assert scene.ids() == [0, 1, 2, 3]


@pytest.mark.parametrize("batch_size", [2, 4])
def test_verify_finds_that_a_parents_last_file_is_missing_also_past_an_empty_shard(new_scene, kinesis, batch_size):
    scene = new_scene(batch_size=batch_size)
    scene.send(4)
    kinesis.split(scene.topic)
    kinesis.merge(scene.topic)
    scene.send(1)
    scene.run()
    scene.files()[-2].unlink()
    scene.load()
    (finding,) = scene.findings()
    assert f"No File has offsets {4 - batch_size}-3 of topic '{scene.topic}', partition 0" in finding["problem"]


def test_aggregates_are_unpacked_and_a_kill_inside_one_repeats_nothing(new_scene):
    scene = new_scene(batch_size=1)
    scene.sent = [(None, number) for number in range(50)]
    scene.put([("a", aggregate([(f"key-{number % 3}", json.dumps({"id": number})) for number in range(50)]))])
    # A round has at most 32 Files.
    scene.run(crash_at="materialize.committed:2")
    assert 0 < len(scene.files()) < 50
    scene.run()
    parts = [(record["_kinesis"]["sub_sequence_number"], record["_kinesis"]["key"]) for record in scene.records()]
    assert parts == [(number, f"key-{number % 3}") for number in range(50)]
    scene.assert_each_message_once()

    scene.put([("a", aggregate([("a", "{}")])[:-1] + b"?")])
    assert "cannot be decoded" in scene.run(expect=1).stderr


@pytest.mark.parametrize(("choice", "landed"), [("skip_aggregate", []), ("skip_part", [0]), ("keep", [0, 1])])
def test_a_part_that_belongs_to_another_shard_is_asked_about(new_scene, choice, landed):
    scene = new_scene(partitions=2)
    # Their MD5 sums start with 0c and 92.
    scene.put([("a", aggregate([("a", '{"id": 0}'), ("b", '{"id": 1}')]))])
    assert "on_misrouted" in scene.run(expect=1).stderr
    scene.configure(on_misrouted=choice)
    scene.run()
    assert scene.ids() == landed


def test_a_stream_that_chooses_shards_itself_needs_no_keys(new_scene):
    scene = new_scene(partitions=2)
    scene.put([("a", aggregate([("a", '{"id": 0}'), ("b", '{"id": 1}')])), ("a", '{"id": 2}')])

    def as_auto(request, connection):
        reply = scene.proxy.forward(request)
        reply.body = reply.body.replace(b'"PartitionKey":"a",', b"")
        reply.body = reply.body.replace(b'"StreamStatus"', b'"RecordDistributionStrategy":"AUTO","StreamStatus"')
        connection.reply(reply)

    scene.proxy.add("auto", as_auto, times=math.inf)
    scene.run()
    assert [record["_kinesis"]["key"] for record in scene.records()] == ["a", "b", None]


def test_empty_pages_before_the_tip_do_not_end_a_drain(new_scene):
    scene = new_scene()
    scene.send(3)
    give_empty_pages(scene, 3)
    scene.run()
    scene.assert_each_message_once()


# At five calls a second, the larger number outlasts the minute that a broker may be silent.
@pytest.mark.parametrize("pages", [3, pytest.param(330, marks=pytest.mark.heavy)])
def test_a_file_is_made_again_past_empty_pages(new_scene, pages):
    scene = new_scene()
    scene.send(3)
    scene.run(crash_at="materialize.intent_committed")
    scene.wipe("staging")
    fault = give_empty_pages(scene, pages)
    assert "trying again" not in scene.run().stderr
    assert fault.spent
    scene.assert_each_message_once()


def test_an_idle_shard_leaves_most_of_its_calls_to_other_readers(new_scene):
    scene = new_scene(trigger="continuous")
    asked_at = []
    scene.proxy.before(lambda _: asked_at.append(time.monotonic()), when=calling("GetRecords"), times=math.inf)
    process = scene.start()
    wait_for(lambda: len(asked_at) >= 3)
    process.send_signal(signal.SIGTERM)
    process.finish()
    assert asked_at[2] - asked_at[0] >= 2


def test_an_expired_iterator_is_renewed_where_it_was(new_scene):
    scene = new_scene()
    scene.send(3)
    fault = scene.refuse("GetRecords", "ExpiredIteratorException", skip=1)
    assert "trying again" not in scene.run().stderr
    assert fault.spent
    scene.assert_each_message_once()


def test_a_replay_begins_at_a_time(new_scene):
    scene = new_scene()
    scene.send(2)
    time.sleep(1.1)
    start = datetime.datetime.now(datetime.UTC).isoformat()
    time.sleep(1.1)
    scene.send(2)
    scene.run("--replay", "v2", "--from", start)
    scene.landing = scene.folder / "landing-v2"
    assert scene.ids() == [2, 3]


def test_a_stream_that_was_made_again_stops_the_run(new_scene, kinesis):
    scene = new_scene()
    scene.send(2)
    scene.run()
    kinesis.client.delete_stream(StreamName=scene.topic)
    wait_for(lambda: scene.topic not in kinesis.client.list_streams(Limit=10000)["StreamNames"])
    time.sleep(1.1)
    kinesis.create_stream(name=scene.topic)
    scene.send(2)
    for _ in range(2):
        assert "--accept-new-topic" in scene.run(expect=1).stderr
    scene.run("--accept-new-topic")
    kinesis.split(scene.topic)
    scene.send(4)
    scene.run()
    scene.assert_each_message_once()


def test_records_that_retention_may_have_taken_stop_the_run(tmp_path):
    with Kinesis(tmp_path) as server, KinesisScene(tmp_path / "scene", server) as scene:

        def run_after(hours, *flags, **options):
            server.set_clock_ahead(hours)
            return scene.run(*flags, env=clock_ahead(hours), **options)

        scene.send(2)
        scene.run()
        # Idle for longer than the retention of 24 hours, but never unread for so long.
        run_after(20)
        run_after(40)
        scene.send(1)
        run_after(40)

        # Raised in time: the last record that landed is still there, behind some empty pages.
        server.client.increase_stream_retention_period(StreamName=scene.topic, RetentionPeriodHours=48)
        scene.send(1)
        give_empty_pages(scene, 3)
        run_after(70)
        scene.assert_each_message_once()

        scene.put([("key-0", '{"id": "expires"}')])
        server.set_clock_ahead(130)
        scene.send(1)
        for _ in range(2):
            assert "--accept-lost-offsets" in run_after(130, expect=1).stderr
        run_after(130, "--accept-lost-offsets")
        run_after(131)
        assert scene.ids() == [0, 1, 2, 3, 4]
        scene.load()
        assert [finding["kind"] for finding in scene.findings()] == ["offset_gap"]


def test_a_first_run_that_lands_nothing_still_notes_how_old_the_records_are(tmp_path):
    with Kinesis(tmp_path) as server, KinesisScene(tmp_path / "scene", server) as scene:
        scene.put([("key-0", "not json")])
        scene.send(2)
        for hours, complaint in ((20, "cannot be decoded"), (26, "--accept-lost-offsets")):
            server.set_clock_ahead(hours)
            assert complaint in scene.run(env=clock_ahead(hours), expect=1).stderr


def test_records_that_expire_while_their_shard_waits_for_its_parent_leave_a_gap(tmp_path):
    with Kinesis(tmp_path) as server, KinesisScene(tmp_path / "scene", server) as scene:
        scene.put([("a", "not json")])
        server.split(scene.topic)
        # Their MD5 sums start with 0c and 92, so each child gets one.
        scene.put([("a", '{"id": "expires"}'), ("b", '{"id": "expires"}')])
        server.set_clock_ahead(20)
        assert "cannot be decoded" in scene.run(env=clock_ahead(20), expect=1).stderr

        server.set_clock_ahead(26)
        scene.put([("a", '{"id": 0}'), ("b", '{"id": 1}')])
        scene.run("--accept-lost-offsets", env=clock_ahead(26))
        assert scene.ids() == [0, 1]
        scene.load()
        problems = " ".join(finding["problem"] for finding in scene.findings())
        assert "partition 1" in problems
        assert "partition 2" in problems
