"""Avro, JSON Schema and Protobuf, as Confluent's serializers write them through a real registry."""

import base64
import datetime
import decimal
import http.server
import importlib
import itertools
import json
import pkgutil
import ssl
import threading
import urllib.error
import urllib.request
import uuid

import google.type
import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory, text_format

from tests.support import certificates

pytestmark = pytest.mark.xdist_group("kafka")


@pytest.fixture
def scene_of(new_scene, registry):
    return lambda name, **source: new_scene(**{"format": name, "schema_registry": {"url": registry.url}} | source)


def context(scene):
    return SerializationContext(scene.topic, MessageField.VALUE)


def record(name, **fields):
    return json.dumps(
        {"type": "record", "name": name, "fields": [{"name": key, "type": fields[key]} for key in fields]}
    )


def payloads(scene):
    """With every number exactly as it was written."""
    records = [json.loads(line, parse_float=decimal.Decimal) for line in scene.lines()]
    return [{key: value for key, value in entry.items() if key != "_kafka"} for entry in records]


def test_avro_with_references_logical_types_and_two_versions_in_one_batch(scene_of, registry, kafka):
    scene, client = scene_of("avro"), registry.client()
    amount = {"type": "bytes", "logicalType": "decimal", "precision": 38, "scale": 10}
    client.register_schema(f"{scene.topic}-money", Schema(record("shop.Money", amount=amount), "AVRO"))
    references = [SchemaReference("shop.Money", f"{scene.topic}-money", 1)]
    fields = {
        "id": "long",
        "total": "shop.Money",
        "day": {"type": "int", "logicalType": "date"},
        "at": {"type": "long", "logicalType": "timestamp-micros"},
    }
    old = AvroSerializer(client, Schema(record("shop.Order", **fields), "AVRO", references))
    new = AvroSerializer(client, Schema(record("shop.Order", **fields, note=["null", "string"]), "AVRO", references))
    exact = "-1234567890123456789012345678.0123456789"
    order = {
        "id": 2**63 - 1,
        "total": {"amount": decimal.Decimal(exact)},
        "day": datetime.date(1969, 12, 31),
        "at": datetime.datetime(2026, 3, 1, 12, 0, 0, 123456, datetime.UTC),
    }
    with decimal.localcontext(prec=50):
        kafka.produce(scene.topic, [old(order, context(scene)), new(order | {"note": "é\n"}, context(scene))])
    scene.run()

    assert scene.ranges() == [(0, 0, 1)]
    scene.declare(id="integer", day="date", at="timestamp", note="string", total="json")
    row = (2**63 - 1, "1969-12-31", "2026-03-01T12:00:00.123456+00:00")
    total = f'{{"amount":{exact}}}'
    assert scene.load() == [(0, 0, *row, None, total), (0, 1, *row, "é\n", total)]


def test_json_schema(scene_of, registry, kafka):
    scene = scene_of("json_schema")
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "Order", "type": "object"}
    serializer = JSONSerializer(json.dumps(schema), registry.client())
    kafka.produce(scene.topic, [serializer({"id": 5, "big": 10**30}, context(scene))])
    scene.run()
    assert payloads(scene) == [{"id": 5, "big": 10**30}]
    assert scene.load() == [(0, 0, 5)]


def message_class(name, *files):
    """From FileDescriptorProtos in text format, since there is no protoc here."""
    pool = descriptor_pool.Default()
    for text in files:
        pool.Add(text_format.Parse(text, descriptor_pb2.FileDescriptorProto()))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def test_protobuf_with_references_nested_types_and_well_known_types(scene_of, registry, kafka):
    from confluent_kafka.schema_registry.confluent.types import decimal_pb2
    from google.protobuf import struct_pb2, timestamp_pb2, wrappers_pb2
    from google.type import date_pb2

    imports = [module.DESCRIPTOR.name for module in (decimal_pb2, struct_pb2, timestamp_pb2, wrappers_pb2, date_pb2)]
    order_class = message_class(
        "shop.Outer.Order",
        """name: "customer.proto" package: "shop" syntax: "proto3"
           message_type { name: "Customer" field { name: "full_name" number: 1 type: TYPE_STRING } }
           enum_type { name: "State" value { name: "NEW" number: 0 } value { name: "PAID" number: 1 } }""",
        f"""name: "order.proto" package: "shop" syntax: "proto3" dependency: {["customer.proto", *imports]}
            message_type {{ name: "First" }}
            message_type {{ name: "Outer" nested_type {{ name: "Order"
              field {{ name: "id" number: 1 type: TYPE_INT64 }}
              field {{ name: "big" number: 2 type: TYPE_UINT64 }}
              field {{ name: "customer" number: 3 type_name: ".shop.Customer" }}
              field {{ name: "states" number: 4 type_name: ".shop.State" label: LABEL_REPEATED }}
              field {{ name: "at" number: 5 type_name: ".google.protobuf.Timestamp" }}
              field {{ name: "day" number: 6 type_name: ".google.type.Date" }}
              field {{ name: "total" number: 7 type_name: ".confluent.type.Decimal" }}
              field {{ name: "note" number: 8 type_name: ".google.protobuf.StringValue" }}
              field {{ name: "extra" number: 9 type_name: ".google.protobuf.Struct" }}
              field {{ name: "raw" number: 10 type: TYPE_BYTES }}
            }} }}""",
    )
    order = order_class(id=-5, big=2**64 - 1, customer={"full_name": "Ada"}, states=[1, 7], raw=b"\xff", note={})
    order.at.FromJsonString("2026-03-01T12:00:00.000000005Z")
    order.day.year, order.day.month, order.day.day = 2024, 2, 29
    order.total.value, order.total.scale = (-(10**25) - 10).to_bytes(12, signed=True), 2
    order.extra.update({"b": [1.5, None], "a": "x"})
    scene = scene_of("protobuf")
    serializer = ProtobufSerializer(order_class, registry.client())
    kafka.produce(scene.topic, [serializer(message, context(scene)) for message in (order, order_class())])
    scene.run()

    full, empty = payloads(scene)
    assert full == {
        "id": -5,
        "big": 2**64 - 1,
        "customer": {"full_name": "Ada"},
        "states": ["PAID", 7],
        "at": "2026-03-01T12:00:00.000000005+00:00",
        "day": "2024-02-29",
        "total": decimal.Decimal("-100000000000000000000000.10"),
        "note": "",
        "extra": {"a": "x", "b": [1.5, None]},
        "raw": "/w==",
    }
    assert empty == dict.fromkeys(full) | {"id": 0, "big": 0, "states": [], "raw": ""}
    assert scene.load() == [(0, 0, -5), (0, 1, 0)]


def fill(message):
    """Give each scalar field a value that is not its default."""
    for field in message.DESCRIPTOR.fields:
        if field.type == field.TYPE_MESSAGE:
            continue
        value = field.name if field.type == field.TYPE_STRING else 100 + field.number
        getattr(message, field.name).append(value) if field.is_repeated else setattr(message, field.name, value)
    return message


def test_googles_common_types_are_known_without_being_registered(scene_of, registry, kafka):
    names = [module.name for module in pkgutil.iter_modules(google.type.__path__)]
    files = [importlib.import_module(f"google.type.{name}").DESCRIPTOR for name in names]
    types = [kind for file in files for kind in file.message_types_by_name.values()]
    enums = [kind for file in files for kind in file.enum_types_by_name.values()]
    fields = [f'field {{ name: "f{n}" number: {n} type_name: ".{kind.full_name}" }}' for n, kind in enumerate(types, 1)]
    fields += [
        f'field {{ name: "f{n}" number: {n} type_name: ".{kind.full_name}" label: LABEL_REPEATED }}'
        for n, kind in enumerate(enums, 100)
    ]
    everything = message_class(
        "Everything",
        f'name: "all.proto" syntax: "proto3" dependency: {[file.name for file in files]} '
        f'message_type {{ name: "Everything" {" ".join(fields)} }}',
    )()
    for number in range(1, len(types) + 1):
        fill(getattr(everything, f"f{number}")).SetInParent()
    for number, kind in enumerate(enums, 100):
        getattr(everything, f"f{number}").extend(kind.values_by_number)
    scene = scene_of("protobuf")
    kafka.produce(scene.topic, [ProtobufSerializer(type(everything), registry.client())(everything, context(scene))])
    scene.run()

    (payload,) = payloads(scene)
    assert len(payload) > 15
    assert json_format.ParseDict(payload, type(everything)()) == everything


def test_messages_that_the_registry_cannot_explain_are_poison(scene_of, registry, kafka):
    scene, client = scene_of("avro", on_poison="dead_letter"), registry.client()

    def framed(schema, kind, body):
        return b"\0" + client.register_schema(uuid.uuid4().hex, Schema(schema, kind)).to_bytes(4) + body

    reasons = {
        b'{"id":1}': "not in the schema registry's wire format",
        b"\0\0": "ends too soon",
        b"\0\x7f\xff\xff\xff": "schema 2147483647, which the registry does not have",
        framed('syntax = "proto3"; message A {}', "PROTOBUF", b"\0"): "PROTOBUF, not AVRO",
        framed(record("A", id="long"), "AVRO", b"\2\2"): "goes on after its last field",
        framed(record("B", _kafka="long"), "AVRO", b"\2"): "a key '_kafka' of its own",
        framed('{"type":"array","items":"long"}', "AVRO", b"\0"): "not a JSON object",
    }
    kafka.produce(scene.topic, list(reasons))
    assert scene.run("--json").json["dead_letters"] == len(reasons)
    (path,) = (scene.folder / "landing-dead-letters").iterdir()
    for line, reason in zip(path.open(), reasons.values(), strict=True):
        assert reason in json.loads(line)["error"]


class Gateway(http.server.BaseHTTPRequestHandler):
    """Stands before the registry: asks for a password, fails on demand, and adds the GUIDs that Apicurio lacks."""

    def do_GET(self):
        status, body = self.server.failures.pop() if self.server.failures else 200, b"trouble"
        if self.headers["Authorization"] != "Basic " + base64.b64encode(b"reader:hunter2").decode():
            status = 401
        if status == 200:
            guid = self.path.removeprefix("/schemas/guids/")
            path = self.path if guid == self.path else f"/schemas/ids/{uuid.UUID(guid).int}"
            try:
                body = urllib.request.urlopen(self.server.upstream + path).read()
            except urllib.error.HTTPError as refusal:
                status, body = refusal.code, refusal.read()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class GatewayServer(http.server.HTTPServer):
    tls = None

    def get_request(self):
        connection, address = super().get_request()
        return self.tls.wrap_socket(connection, server_side=True) if self.tls else connection, address


@pytest.fixture
def gateway(registry):
    with GatewayServer(("127.0.0.1", 0), Gateway) as server:
        server.upstream, server.failures = registry.url, []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def guarded_scene(scene_of, gateway):
    credentials = {"username": "env:READER", "password": "env:WORD"}
    settings = {"url": f"http://127.0.0.1:{gateway.server_port}", "credentials": credentials}
    scene = scene_of("avro", on_poison="dead_letter", schema_registry=settings)
    scene.materializer.env |= {"READER": "reader", "WORD": "hunter2"}
    return scene


def test_a_registry_outage_is_never_poison(guarded_scene, gateway, registry, kafka):
    scene = guarded_scene
    kafka.produce(scene.topic, [AvroSerializer(registry.client(), record("C", id="long"))({"id": 3}, context(scene))])

    scene.configure(retry_seconds=0, librdkafka={})
    # From the last: the subject's latest version is asked for, and then the message's schema.
    for status, earlier in itertools.product((503, 404), ([], [200])):
        gateway.failures = [status, *earlier]
        assert f"answered {status}" in scene.run(expect=1).stderr
    error = scene.run(expect=1, env={"WORD": "hunter3"}).stderr
    assert "check its credentials" in error
    assert "hunter" not in error
    assert (scene.files(), scene.offsets()) == ([], [0])

    scene.configure(retry_seconds=60)
    gateway.failures = [503, 429, 500, 200]
    assert scene.run("--json").json["dead_letters"] == 0
    assert scene.load() == [(0, 0, 3)]


def test_the_registrys_certificate_is_checked(guarded_scene, gateway, registry, kafka, tmp_path):
    scene = guarded_scene
    kafka.produce(scene.topic, [AvroSerializer(registry.client(), record("C", id="long"))({"id": 3}, context(scene))])
    certificate, key = certificates.self_signed(tmp_path, "gateway")
    gateway.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    gateway.tls.load_cert_chain(certificate, key)
    settings = scene.source["schema_registry"] | {"url": f"https://127.0.0.1:{gateway.server_port}"}

    scene.configure(schema_registry=settings)
    assert "certificate" in scene.run(expect=1).stderr
    scene.configure(schema_registry=settings | {"ssl_ca_location": str(certificate)})
    scene.run()
    assert scene.load() == [(0, 0, 3)]


def test_a_schema_named_by_guid_in_a_header(guarded_scene, registry, kafka):
    scene = guarded_scene
    schema_id = registry.client().register_schema(scene.topic, Schema(record("D", id="long"), "AVRO"))
    headers = [("__value_schema_id", b"stale"), ("__value_schema_id", b"\1" + schema_id.to_bytes(16))]
    kafka.produce(scene.topic, [{"value": b"\x54", "headers": headers}])
    scene.run()
    assert scene.load() == [(0, 0, 42)]
