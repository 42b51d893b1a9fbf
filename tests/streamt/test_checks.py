"""streamt test, against real Kafka and a real registry."""

import json
import time

import jsonschema
import pytest
from google.protobuf import duration_pb2, wrappers_pb2

from tests.streamt.support import as_avro, as_json, avro_record, columns, register

pytestmark = pytest.mark.xdist_group("kafka")

SECRET = "4111-marker-1111"


def results(streamt, *args, expect=0):
    return {result["name"]: result for result in streamt.data("test", *args, expect=expect)["results"]}


def places(result):
    return sorted(
        (found["partition"], found["offset"], found["column"] or "", found["assertion"])
        for found in result["violations"]
    )


def aged(seconds, partition=0):
    return {"value": b"{}", "timestamp": int((time.time() - seconds) * 1000), "partition": partition}


def test_freshness_is_that_of_the_newest_record_of_any_partition(streamt, kafka, runtime):
    ages = {"fresh": [9000, 10, 9000], "slow": [9000, 9000, 2000], "stale": [5000, 9000], "empty": []}
    sources = [{"name": "absent", "topic": "absent"}]
    for name, seconds in ages.items():
        sources.append({"name": name, "topic": kafka.create_topic(partitions=3)})
        kafka.produce(sources[-1]["topic"], [aged(age, partition) for partition, age in enumerate(seconds)])
    limits = {"freshness": {"warn_after_seconds": 1000, "max_lag_seconds": 4000}}
    lenient = sources[-1] | {"name": "lenient", "freshness": {"warn_after_seconds": 1}}
    streamt.project(runtime=runtime, sources=[source | limits for source in sources] + [lenient])

    found = {result["model"]: result for result in results(streamt, expect=1).values()}
    statuses = {
        "fresh": "passed",
        "slow": "warned",
        "stale": "failed",
        "empty": "failed",
        "absent": "failed",
        "lenient": "warned",
    }
    assert {name: result["status"] for name, result in found.items()} == statuses
    assert 5000 <= found["stale"]["lag_seconds"] < 5500
    assert found["empty"]["message"] == "the topic is empty"
    assert streamt("test", "--model", "slow").stdout.startswith("WARN  slow.freshness")


def test_aborted_messages_and_markers_make_nothing_fresh(streamt, kafka, runtime, unique):
    topic = kafka.create_topic()
    producer = kafka.producer(transactional_id=unique)
    producer.init_transactions()
    for messages, end in [([aged(5000)], producer.commit_transaction), ([aged(0)] * 200, producer.abort_transaction)]:
        producer.begin_transaction()
        for message in messages:
            producer.produce(topic, **message)
        producer.flush()
        end()
    streamt.project(runtime=runtime, sources=[{"name": "s", "topic": topic, "freshness": {"max_lag_seconds": 1000}}])
    assert results(streamt, expect=1)["s.freshness"]["lag_seconds"] >= 5000


def sample_test(*assertions, name="t", **keys):
    return {"name": name, "model": "orders", "type": "sample", "assertions": list(assertions)} | keys


def test_each_assertion_names_the_place_of_each_violation_and_no_sensitive_value(streamt, kafka, runtime):
    topic = kafka.create_topic(partitions=2)
    good = {"status": "paid", "total": 2**53, "card": "none", "user": {"age": 30}}
    kafka.produce(
        topic, as_json(good | {"id": 1}, good | {"id": None}, good, good | {"id": 2, "status": "lost", "card": SECRET})
    )
    second = as_json(good | {"id": 1, "total": 2**53 + 1}, good | {"id": 3, "user": {"age": SECRET}, "total": -0.5})
    kafka.produce(topic, [*second, None, f"not json {SECRET}".encode()], partition=1)
    declared = [{"name": "status"}, {"name": "card", "classification": "highly_sensitive"}]
    test = sample_test(
        {"not_null": {"columns": ["id"]}},
        {"accepted_values": {"column": "status", "values": ["paid"]}},
        {"accepted_values": {"column": "card", "values": ["none"]}},
        {"range": {"column": "total", "min": 0, "max": 2**53}},
        {"unique_key": {"key": "id"}},
        {"accepted_types": {"types": {"user.age": "INT", "status": "string"}}},
    )
    streamt.project(runtime=runtime, sources=[{"name": "orders", "topic": topic, "columns": declared}], tests=[test])
    groups = {group.group_id for group in kafka.admin.list_consumer_groups().result().valid}

    assert places(results(streamt, expect=1)["t"]) == [
        (0, 1, "id", "not_null"),
        (0, 2, "id", "not_null"),
        (0, 3, "card", "accepted_values"),
        (0, 3, "status", "accepted_values"),
        (1, 0, "id", "unique_key"),
        (1, 0, "total", "range"),
        (1, 1, "total", "range"),
        (1, 1, "user.age", "accepted_types"),
        (1, 3, "", "format"),
    ]
    text, as_envelope = streamt("test", expect=1), streamt("-o", "json", "test", expect=1)
    assert "partition 0, offset 3, column 'status': 'lost' is not an accepted value" in text.stdout
    assert "marker" not in text.stdout + text.stderr + as_envelope.stdout + as_envelope.stderr
    assert {group.group_id for group in kafka.admin.list_consumer_groups().result().valid} <= groups


def test_a_models_column_is_as_sensitive_as_its_origin(streamt, kafka, runtime):
    topic = kafka.create_topic()
    kafka.produce(topic, as_json({"contact": SECRET}))
    streamt.project(
        runtime=runtime,
        sources=[{"name": "users", "topic": "users", "columns": [{"name": "email", "classification": "sensitive"}]}],
        models=[
            {"name": "orders", "topic": {"name": topic}, "sql": "SELECT TRIM(email) contact FROM {{ source('users') }}"}
        ],
        tests=[sample_test({"accepted_values": {"column": "contact", "values": ["x"]}})],
    )
    (violation,) = results(streamt, "--model", "orders", expect=1)["t"]["violations"]
    assert violation["message"] == "the value is not an accepted value"


def test_sample_size_severity_and_tests_that_cannot_run(streamt, kafka, runtime):
    topic = kafka.create_topic()
    kafka.produce(topic, as_json({"n": 1}, {"n": 1}, {"n": 2}, {"n": 99}))
    small = {"range": {"column": "n", "max": 9}}
    tests = [
        sample_test(small, name="first", sample_size=3),
        sample_test(small, name="mild", on_failure={"severity": "warning"}),
        sample_test({"unique_key": {"key": "n", "tolerance": 0.25}}, name="tolerant"),
        sample_test({"range": {"column": "m", "max": 9}}, name="misspelt"),
        sample_test(small, name="always", type="continuous"),
        sample_test(small, name="empty", model="empty"),
    ]
    sources = [{"name": "orders", "topic": topic}, {"name": "empty", "topic": kafka.create_topic()}]
    streamt.project(runtime=runtime, sources=sources, tests=tests)
    statuses = {
        "first": "passed",
        "mild": "warned",
        "tolerant": "passed",
        "misspelt": "failed",
        "always": "skipped",
        "empty": "failed",
    }
    assert {name: result["status"] for name, result in results(streamt, expect=1).items()} == statuses
    assert places(results(streamt, "--newest", expect=1)["first"]) == [(0, 3, "n", "range")]


def test_a_schema_test_needs_no_server(streamt):
    types = {"accepted_types": {"types": {"n": "number", "s": "BIGINT"}}}
    test = sample_test({"not_null": {"columns": ["n", "gone"]}}, types, type="schema")
    streamt.project(sources=[{"name": "orders", "topic": "t", "columns": columns(n="INT", s="STRING")}], tests=[test])
    violations = results(streamt, "--type", "schema", expect=1)["t"]["violations"]
    assert [violation["column"] for violation in violations] == ["gone", "s"]


def contract_of(streamt, runtime, topic, **keys):
    streamt.project(runtime=runtime, sources=[{"name": "orders", "topic": topic} | keys])
    return [place[1:3] for place in places(results(streamt, expect=1)["orders.contract"])]


def test_json_messages_against_the_declared_columns(streamt, kafka, runtime):
    topic = kafka.create_topic()
    good = {"id": "a", "n": 1, "at": "2026-01-02T03:04:05.678Z", "any": 1, "extra": []}
    kafka.produce(topic, as_json(good, {"n": 1}, good | {"n": 2**31}, good | {"at": "noon"}, good | {"id": 7}, [1]))
    declared = [
        {"name": "id", "type": "STRING", "required": True},
        *columns(n="INT", at="TIMESTAMP(3)"),
        {"name": "any"},
    ]
    assert contract_of(streamt, runtime, topic, columns=declared) == [
        (1, "id"),
        (2, "n"),
        (3, "at"),
        (4, "id"),
        (5, ""),
    ]


def test_avro_messages_against_the_registered_schema(streamt, kafka, registry, runtime, proxy, unique):
    topic = kafka.create_topic()
    good = as_avro(registry, topic, avro_record(id="string", total="long"), [{"id": "a", "total": 1}])
    changed = as_avro(registry, topic, avro_record(id="string", total="string"), [{"id": "a", "total": "1"}])
    foreign = as_avro(registry, unique, avro_record("Other", total="long"), [{"total": 1}])
    kafka.produce(topic, [*good, *changed, *foreign, good[0][:-1], b"{}"])
    found = contract_of(streamt, runtime, topic, schema={"registry": "confluent", "version": 1})
    assert found == [(1, "total"), (2, ""), (2, "id"), (3, ""), (4, "")]
    assert proxy.methods_for("/") == {"GET"}


def test_json_messages_against_a_registered_json_schema(streamt, kafka, registry, runtime):
    topic = kafka.create_topic()
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "definitions": {"code": {"type": "string", "pattern": "^[A-Z]+$", "maxLength": 3}},
        "properties": {
            "n": {"type": "integer", "exclusiveMinimum": 0},
            "code": {"$ref": "#/definitions/code"},
            "tags": {"type": "array", "items": {"enum": ["a", 1]}, "minItems": 1},
            "either": {"oneOf": [{"type": "null"}, {"type": "number"}, {"type": "object", "required": ["x"]}]},
        },
        "required": ["n"],
        "additionalProperties": False,
    }
    values = {"n": [0, 1.0, 1.5, "1", None, 2**40], "code": ["EUR", "eur", "EURO"], "tags": [["a", 1], [], ["b"]]}
    values |= {"either": [None, 1, {"x": 1}, {}, "a"], SECRET: [1]}
    rows = [{}] + [{"n": 1, key: value} for key in values for value in values[key]]
    prefix = b"\0" + register(registry, f"{topic}-value", schema, "JSON").to_bytes(4)
    kafka.produce(topic, [prefix + json.dumps(row).encode() for row in rows])

    found = contract_of(streamt, runtime, topic, schema={"registry": "confluent"})
    validator = jsonschema.Draft7Validator(schema)
    assert [offset for offset, _ in found] == [offset for offset, row in enumerate(rows) if not validator.is_valid(row)]
    assert SECRET not in str(found)


def test_protobuf_messages_against_their_subject(streamt, kafka, registry, runtime):
    topic = kafka.create_topic()
    ours = register(registry, f"{topic}-value", 'syntax = "proto3"; message Count { int64 value = 1; }', "PROTOBUF")
    theirs = register(registry, f"{topic}-other", 'syntax = "proto3"; message Span { int64 seconds = 1; }', "PROTOBUF")
    bodies = [(ours, wrappers_pb2.Int64Value(value=7)), (theirs, duration_pb2.Duration(seconds=7))]
    messages = [b"\0" + id_.to_bytes(4) + b"\0" + body.SerializeToString() for id_, body in bodies]
    kafka.produce(topic, [*messages, messages[0][:-1]])
    schema = {"registry": "confluent", "format": "protobuf"}
    assert contract_of(streamt, runtime, topic, schema=schema, columns=columns(value="BIGINT")) == [(1, ""), (2, "")]


KEYWORDS = {
    "either": ({"oneOf": [{"multipleOf": 3}, {"multipleOf": 5}]}, [9, 15, 7]),
    "even": ({"multipleOf": 2}, [3, 4, 4.0]),
    "three": ({"pattern": "^.{3}$"}, ["äöü", "ab"]),
    "long": ({"pattern": "^a+$"}, ["a" * 2001, "a" * 2000 + "b"]),
    "set": ({"uniqueItems": True, "contains": {"const": 1}}, [[1, 2], [1, 1.0], [2]]),
    "named": ({"propertyNames": {"maxLength": 1}, "dependencies": {"a": ["b"]}}, [{"a": 1}, {"b": 1}, {"cc": 1}]),
    "pair": ({"items": [{"type": "string"}], "additionalItems": False}, [["a"], ["a", 1], [1]]),
}


def test_json_schema_keywords_agree_with_another_validator(streamt, kafka, runtime):
    schema = {"type": "object", "properties": {name: rule for name, (rule, _) in KEYWORDS.items()}}
    rows = [{name: value} for name, (_, values) in KEYWORDS.items() for value in values]
    topic = kafka.create_topic()
    kafka.produce(topic, as_json(*rows))
    found = contract_of(streamt, runtime, topic, schema={"format": "json", "definition": json.dumps(schema)})
    validator = jsonschema.Draft7Validator(schema)
    assert [offset for offset, _ in found] == [offset for offset, row in enumerate(rows) if not validator.is_valid(row)]


@pytest.mark.parametrize("rule", [{"pattern": "(?=a)"}, {"$ref": "elsewhere.json"}])
def test_what_cannot_be_checked_does_not_pass(streamt, kafka, runtime, rule):
    topic = kafka.create_topic()
    kafka.produce(topic, as_json({"a": "a"}))
    schema = {"format": "json", "definition": json.dumps({"properties": {"a": {"not": rule}}})}
    streamt.project(runtime=runtime, sources=[{"name": "orders", "topic": topic, "schema": schema}])
    assert "cannot be checked" in streamt("test", expect=1).stdout
