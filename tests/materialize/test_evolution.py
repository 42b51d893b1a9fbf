"""Schemas that change: a message reads as Confluent's deserializers read it with the newest one."""

import hashlib
import json

import pytest
from confluent_kafka.schema_registry import Schema
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory, text_format

from tests.materialize.test_registry_formats import context, payloads
from tests.materialize.test_stored_formats import commit

pytestmark = pytest.mark.xdist_group("kafka")


@pytest.fixture
def scene_of(new_scene, registry):
    return lambda name, **source: new_scene(format=name, schema_registry={"url": registry.url}, **source)


def record(name, *fields):
    return {"type": "record", "name": name, "fields": list(fields)}


def field(name, type_, **more):
    return {"name": name, "type": type_} | more


def address(*fields):
    return ["null", record("Address", *fields)]


OLD = record(
    "Order",
    field("id", "int"),
    field("mail", "string"),
    field("dropped", "string"),
    field("raw", "bytes"),
    field("address", address(field("town", "string"))),
    field("lines", {"type": "array", "items": record("Line", field("sku", "string"))}),
)
NEW = record(
    "Order",
    field("email", "string", aliases=["mail"]),
    field("id", "double"),
    field("raw", "string"),
    field("address", address(field("city", "string", aliases=["town"]), field("zip", "string", default="?"))),
    field("lines", {"type": "array", "items": record("Line", field("sku", "string"), field("n", "int", default=1))}),
    field("channel", {"type": "enum", "name": "Channel", "symbols": ["SHOP", "WEB"]}, default="WEB"),
    field("note", ["null", "string"], default=None),
    field("limits", {"type": "map", "values": "long"}, default={"day": -5}),
    field("by", record("Clerk", field("on", "boolean"), field("rate", "double")), default={"on": True, "rate": 0.5}),
)
ORDER = {"id": 1, "mail": "a@b", "dropped": "x", "raw": b"text", "address": {"town": "Ulm"}, "lines": [{"sku": "s"}]}


def test_avro(scene_of, registry, kafka):
    scene, client = scene_of("avro"), registry.client()
    old = AvroSerializer(client, json.dumps(OLD))
    messages = [old(row, context(scene)) for row in (ORDER, ORDER | {"address": None, "lines": []})]
    read = AvroDeserializer(client, json.dumps(NEW))
    newer = read(messages[0], context(scene)) | {"note": "n"}
    messages.append(AvroSerializer(client, json.dumps(NEW))(newer, context(scene)))
    kafka.produce(scene.topic, messages)
    scene.run()

    expected = [read(message, context(scene)) for message in messages]
    assert [{key: row[key] for key in expected[0]} for row in scene.records()] == expected
    # A pipeline that still has the earlier names goes on as well.
    assert [(row["mail"], row.get("dropped")) for row in scene.records()] == [("a@b", "x")] * 2 + [("a@b", None)]
    origins = [row["_kafka"] for row in scene.records()]
    assert [(each["type"], each["schema_id"]) for each in origins] == [
        ("Order", int.from_bytes(message[1:5])) for message in messages
    ]


def proto_class(name, messages):
    pool = descriptor_pool.DescriptorPool()
    text = f'name: "order.proto" package: "shop" syntax: "proto3" {messages}'
    pool.Add(text_format.Parse(text, descriptor_pb2.FileDescriptorProto()))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(f"shop.{name}"))


def proto_file(money, order):
    def fields(listed):
        return " ".join(
            f'field {{ name: "{name}" number: {number} {kind} }}' for number, (name, kind) in listed.items()
        )

    return f'message_type {{ name: "Money" {fields(money)} }} message_type {{ name: "Order" {fields(order)} }}'


TEXT, MONEY = "type: TYPE_STRING", 'type_name: ".shop.Money"'
OLD_PROTO = proto_file({1: ("cents", "type: TYPE_INT32")}, {1: ("mail", TEXT), 2: ("total", MONEY), 3: ("gone", TEXT)})
NEW_PROTO = proto_file(
    {1: ("minor_units", "type: TYPE_INT32"), 2: ("currency", TEXT)},
    {1: ("email", TEXT), 2: ("total", MONEY), 4: ("tags", f"{TEXT} label: LABEL_REPEATED"), 5: ("note", TEXT)},
)


def test_protobuf(scene_of, registry, kafka):
    scene, client = scene_of("protobuf"), registry.client()
    old, new = proto_class("Order", OLD_PROTO), proto_class("Order", NEW_PROTO)
    orders = [old(mail="a@b", total={"cents": 5}, gone="x"), new(email="c@d", total={"currency": "EUR"}, tags=["t"])]
    messages = [ProtobufSerializer(type(order), client)(order, context(scene)) for order in orders]
    kafka.produce(scene.topic, messages)
    scene.run()

    read = ProtobufDeserializer(new)
    options = {"preserving_proto_field_name": True, "always_print_fields_with_no_presence": True}
    expected = [json_format.MessageToDict(read(message, context(scene)), **options) for message in messages]
    assert [{key: row[key] for key in expected[0]} for row in scene.records()] == expected
    assert (scene.records()[0]["gone"], scene.records()[0]["_kafka"]["type"]) == ("x", "shop.Order")


def test_a_message_of_another_type_is_poison(scene_of, registry, kafka):
    scene = scene_of("protobuf", message="Order")
    sent = [proto_class("Order", OLD_PROTO)(mail="a"), proto_class("Money", OLD_PROTO)(cents=1)]
    kafka.produce(scene.topic, [ProtobufSerializer(type(one), registry.client())(one, context(scene)) for one in sent])
    assert "it is a 'shop.Money', not a 'Order'" in scene.run(expect=1).stderr
    assert payloads(scene) == [{"mail": "a", "total": None, "gone": ""}]


@pytest.mark.parametrize("name", ["avro", "protobuf"])
def test_keys_in_a_registrys_format(scene_of, registry, kafka, name):
    scene, client = scene_of("json", key_format=name), registry.client()
    money = proto_class("Money", OLD_PROTO)
    serializer, key = {
        "avro": (AvroSerializer(client, json.dumps(record("Key", field("cents", "int")))), {"cents": 5}),
        "protobuf": (ProtobufSerializer(money, client), money(cents=5)),
    }[name]
    framed = serializer(key, SerializationContext(scene.topic, MessageField.KEY))
    kafka.produce(scene.topic, [{"key": framed, "value": "{}"}])
    scene.run()
    assert scene.records()[0]["_kafka"]["key_json"] == {"cents": 5}


def test_an_intent_keeps_the_schema_that_it_was_read_with(scene_of, registry, kafka):
    scene, client = scene_of("avro"), registry.client()
    kafka.produce(scene.topic, [AvroSerializer(client, json.dumps(OLD))(ORDER, context(scene))])
    scene.run(crash_at="materialize.intent_committed")
    scene.wipe("staging")
    client.register_schema(f"{scene.topic}-value", Schema(json.dumps(NEW), "AVRO"))
    scene.run()
    assert list(payloads(scene)[0]) == list(ORDER)


def test_an_avro_intent_of_version_1_is_finished_as_that_release_spelled_it(scene_of, registry, kafka):
    scene, client = scene_of("avro"), registry.client()
    day = field("day", {"type": "int", "connect.name": "io.debezium.time.Date"})
    message = AvroSerializer(client, json.dumps(record("Row", day)))({"day": 1}, context(scene))
    newer = record("Row", day, field("added", "int", default=0))
    client.register_schema(f"{scene.topic}-value", Schema(json.dumps(newer), "AVRO"))
    kafka.produce(scene.topic, [{"value": message, "timestamp": 4 * 10**12 // 3}] * 2)
    origin = f'"topic":"{scene.topic}","partition":0,"offset":0,"timestamp":"2012-04-02T02:22:13.333+00:00","key":null'
    line = f'{{"day":1,"_kafka":{{{origin}}}}}'
    files = [[0, 0, hashlib.sha256(f"{line}\n".encode()).hexdigest()]]
    intent = {"format": "avro", "gzip": False, "keep_tombstones": False, "files": files}
    commit(scene, json.dumps({"filedge": 1, "topic_id": "", "offset": 0, "range_start": 0, "intent": intent}))
    scene.run()
    assert scene.lines()[0] == line
    assert payloads(scene)[1] == {"day": "1970-01-02", "added": 0}
