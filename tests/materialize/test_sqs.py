import itertools
import json
import math
import signal
import time

import pytest

from tests.materialize.aws_scenes import calling, clock_ahead
from tests.support.fault_proxy import Reply
from tests.support.programs import wait_for

pytestmark = pytest.mark.xdist_group("sqs")


@pytest.fixture
def broker():
    return "sqs"


def calls(scene, action):
    return list(filter(calling(action), scene.proxy.requests))


def test_equal_bodies_are_different_messages_and_attributes_are_headers(new_scene, sqs):
    scene = new_scene(headers=["kind", "raw"])
    attributes = {
        "kind": {"DataType": "String", "StringValue": "é"},
        "raw": {"DataType": "Binary", "BinaryValue": b"\xff"},
    }
    send = sqs.client.send_message
    ids = {
        send(QueueUrl=scene.url, MessageBody='{"id": 1}', MessageAttributes=attributes)["MessageId"] for _ in range(2)
    }
    # The File is made again from the journal.
    scene.run(crash_at="materialize.intent_committed")
    scene.wipe("staging")
    scene.drain()
    assert {record["_sqs"]["message_id"] for record in scene.records()} == ids
    headers = {"kind": "é", "raw": None, "raw_base64": "/w=="}
    assert [(record["_sqs"]["queue"], record["_sqs"]["headers"]) for record in scene.records()] == [
        (scene.topic, headers)
    ] * 2
    assert [row[2] for row in scene.load()] == [1, 1]
    assert (scene.folder / "state" / "orders.journal").stat().st_mode & 0o077 == 0
    assert not any('\\"id\\"' in path.read_text() for path in (scene.folder / "state").rglob("*.json"))


def test_nothing_is_deleted_before_its_file_is_durable(new_scene):
    scene = new_scene()
    scene.send(3)
    process = scene.start(pause_at="land.synced").wait_until_paused()
    assert calls(scene, "DeleteMessageBatch") == []
    process.resume().finish()
    assert scene.server.counts(scene.url) == (0, 0)


@pytest.mark.parametrize("is_kept_hidden", [True, False])
def test_a_message_that_waits_for_its_batch_lands_once(new_scene, is_kept_hidden):
    scene = new_scene(trigger="continuous", batch_timeout_seconds=3600)
    if not is_kept_hidden:
        scene.ignore("ChangeMessageVisibilityBatch")
    deliveries = []

    def count(request, connection):
        reply = scene.proxy.forward(request)
        deliveries.extend(json.loads(reply.body).get("Messages", []))
        connection.reply(reply)

    scene.proxy.add("count", count, calling("ReceiveMessage"), times=math.inf)
    scene.send(3)
    process = scene.start()
    wait_for(lambda: deliveries)
    time.sleep(4.5)  # twice the visibility timeout
    process.send_signal(signal.SIGTERM)
    process.finish()
    assert (len(deliveries) == 3) == is_kept_hidden
    scene.assert_each_message_once()


def test_entries_that_fail_in_a_batch_delete(new_scene):
    scene = new_scene()
    scene.send(4)

    def fail_two(request, connection):
        asked = json.loads(request.body)
        passing, stale, *others = asked["Entries"]
        scene.server.client.delete_message_batch(QueueUrl=scene.url, Entries=others)
        failed = [
            {"Id": passing["Id"], "SenderFault": False, "Code": "InternalError"},
            {"Id": stale["Id"], "SenderFault": True, "Code": "ReceiptHandleIsInvalid"},
        ]
        connection.reply(Reply(200, [], json.dumps({"Failed": failed}).encode()))

    scene.proxy.add("partial", fail_two, calling("DeleteMessageBatch"))
    assert "did not delete 1 message" in scene.run().stderr
    assert sum(scene.server.counts(scene.url)) == 1
    scene.drain()
    scene.assert_each_message_once()


@pytest.mark.parametrize("trigger", ["drain", "continuous"])
def test_a_fifo_queue_keeps_its_order_without_waiting_for_the_timeout(new_scene, trigger):
    scene = new_scene(fifo=True, batch_timeout_seconds=3600)
    scene.send(70, keys=2)
    scene.run(crash_at="materialize.intent_committed:2")
    scene.configure(trigger=trigger)
    process = scene.start()
    if trigger == "continuous":
        wait_for(lambda: len(scene.ids()) > 60)
        wait_for(lambda: scene.server.counts(scene.url)[0] == 0)
        process.send_signal(signal.SIGTERM)
    process.finish()
    assert {record["_sqs"]["key"] for record in scene.records()} == {"key-0", "key-1"}
    scene.assert_each_key_in_order()
    scene.assert_each_message_once()


def test_a_fifo_queue_after_its_messages_have_timed_out(new_scene):
    # Not their order: moto, unlike SQS, then gives a group's later messages first.
    scene = new_scene(fifo=True)
    scene.send(30, keys=2)
    scene.run(crash_at="materialize.cut:2")
    scene.run()
    scene.assert_each_message_once()


def test_new_messages_of_other_groups_do_not_end_a_fifo_drain_before_its_old_ones(new_scene):
    scene = new_scene(fifo=True, batch_timeout_seconds=3600)
    scene.send(15, keys=1)
    groups = (f"new-{number}" for number in itertools.count())
    scene.proxy.before(lambda _: scene.put([(next(groups), '{"id": -1}')]), when=calling("ReceiveMessage"), times=10)
    scene.run()
    assert [number for number in scene.ids() if number >= 0] == list(range(15))


@pytest.mark.parametrize("redrives", [True, False])
def test_a_stop_at_poison_says_what_a_redrive_policy_does_to_the_messages_behind_it(new_scene, sqs, redrives):
    scene = new_scene()
    if redrives:
        target = sqs.client.get_queue_attributes(QueueUrl=sqs.create_queue(), AttributeNames=["QueueArn"])
        policy = {"deadLetterTargetArn": target["Attributes"]["QueueArn"], "maxReceiveCount": 5}
        sqs.client.set_queue_attributes(QueueUrl=scene.url, Attributes={"RedrivePolicy": json.dumps(policy)})
    scene.put([("", "not json")])
    assert ("redrive policy" in scene.run(expect=1).stderr) == redrives


def test_ids_are_kept_for_as_long_as_the_queue_retains_messages(new_scene):
    scene = new_scene()
    scene.send(3)
    scene.ignore("DeleteMessageBatch", times=1)
    scene.run()
    remembered = scene.folder / "state" / "orders.ids"
    # The retention is four days.
    wait_for(lambda: scene.server.counts(scene.url) == (3, 0))
    scene.run(env=clock_ahead(4 * 24))
    assert scene.server.counts(scene.url) == (0, 0)
    assert len(list(remembered.iterdir())) == 1
    scene.run(env=clock_ahead(5 * 24 + 1))
    assert list(remembered.iterdir()) == []
    scene.assert_each_message_once()


def test_poison_that_is_taken_out_of_the_queue_stops_no_more(new_scene, sqs):
    scene = new_scene()
    scene.put([("", "not json")])
    scene.send(2)
    scene.run(expect=1)
    waiting = sqs.client.receive_message(QueueUrl=scene.url, MaxNumberOfMessages=10, VisibilityTimeout=0)["Messages"]
    (poison,) = [message for message in waiting if message["Body"] == "not json"]
    sqs.client.delete_message(QueueUrl=scene.url, ReceiptHandle=poison["ReceiptHandle"])
    scene.run()
    scene.assert_each_message_once()


def test_what_would_share_or_reread_a_queue_is_refused(new_scene):
    scene = new_scene()
    assert "load the Files again" in scene.run("--replay", "v2", expect=1).stderr
    sources = [scene.source, scene.source | {"name": "second"}]
    (scene.folder / "sources.yaml").write_text(json.dumps({"version": 1, "sources": sources}))
    assert "'second' reads this queue too" in scene.run(expect=1).stderr
