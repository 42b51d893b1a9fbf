"""import and validate --check-schemas, against real Kafka and a real registry."""

import pytest
import yaml

from tests.streamt.support import assert_lines, avro_record, columns, register

pytestmark = pytest.mark.xdist_group("kafka")

ORDER = avro_record(
    id="string",
    total=["null", "long"],
    price={"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2},
    at={"type": "long", "logicalType": "timestamp-micros"},
    opens={"type": "int", "logicalType": "time-millis"},
    address=avro_record("Address", city="string"),
    no="boolean",
)
CLICK = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "type": "object",
    "properties": {
        "n": {"type": "integer"},
        "at": {"type": "string", "format": "date-time"},
        'odd: "name"': {"type": ["null", "number"], "description": "two\nlines"},
    },
    "required": ["n"],
}
PROTO = 'syntax = "proto3";\nmessage Ping { string id = 1; }\n'


def imported(streamt, name="imported.kafka.yml"):
    return {
        source["topic"]: source for source in yaml.safe_load((streamt.folder / "sources" / name).read_text())["sources"]
    }


def test_import_pins_versions_and_takes_columns(streamt, kafka, registry, runtime, proxy, unique):
    orders, clicks, pings, plain = (
        kafka.create_topic(f"{unique}.{name}") for name in ("Orders-v1", "clicks", "pings", "plain")
    )
    register(registry, f"{orders}-value", avro_record(id="string"))
    register(registry, f"{orders}-value", ORDER)
    register(registry, f"{clicks}-value", CLICK, "JSON")
    register(registry, f"{pings}-value", PROTO, "PROTOBUF")
    streamt.project(runtime=runtime)

    preview = streamt("import", "--include", f"{unique}.*", "--dry-run").stdout
    assert not (streamt.folder / "sources").exists()
    data = streamt.data("import", "--include", f"{unique}.*")
    assert (data["written"], data["imported_count"], data["created_files"]) == (True, 4, ["sources/imported.kafka.yml"])
    sources = imported(streamt)
    assert yaml.safe_load(preview)["sources"] == list(sources.values())

    assert sources[orders] == {
        "name": f"{unique}_Orders_v1",
        "topic": orders,
        "ownership": {"mode": "external"},
        "schema": {"registry": "confluent", "subject": f"{orders}-value", "version": 2, "format": "avro"},
        "columns": columns(
            id="STRING",
            total="BIGINT",
            price="DECIMAL(9, 2)",
            at="TIMESTAMP(6)",
            opens="INT",
            address="ROW<`city` STRING>",
            no="BOOLEAN",
        ),
    }
    assert sorted(sources[clicks]["columns"], key=lambda column: column["name"]) == [
        {"name": "at", "type": "TIMESTAMP(3)"},
        {"name": "n", "type": "INT", "required": True},
        {"name": 'odd: "name"', "type": "DOUBLE", "description": "two\nlines"},
    ]
    assert (sources[pings]["schema"]["format"], "columns" in sources[pings]) == ("protobuf", False)
    assert set(sources[plain]) == {"name", "topic", "ownership"}
    assert streamt.data("validate", "--strict", "--check-schemas")["schemas_checked"] == 3
    assert proxy.methods_for("/") == {"GET"}


def test_import_is_additive_and_never_overwrites(streamt, kafka, runtime, proxy, unique):
    mine, first = (kafka.create_topic(f"{unique}.{name}") for name in ("mine", "first"))
    kafka.create_topic(f"{unique}.unwanted")
    waiting = {"name": "m", "sql": f'SELECT id FROM {{{{ source("{unique}_first") }}}}'}
    streamt.project(runtime=runtime, sources=[{"name": "mine", "topic": mine}], models=[waiting])
    command = ["import", "--no-schemas", "--include", f"{unique}.*", "--include", "__*", "--exclude", "*.unwanted"]
    dispositions = {entry["topic"]: entry["disposition"] for entry in streamt.data(*command)["resources"]}
    assert dispositions == {first: "imported", mine: "already_declared"}
    assert not streamt.data(*command)["written"]

    second = kafka.create_topic(f"{unique}.second")
    before = streamt.files()
    assert_lines(streamt.errors(*command), "E702")
    assert_lines(streamt.warnings(*command, "--dry-run"), "W108")
    for outside in ("more.yml", "sources/deep/more.yml", "sources/../more.yml", "sources/more.txt"):
        assert_lines(streamt.errors(*command, "--output-file", outside), "E704")
    assert streamt.files() == before
    streamt(*command, "--output-file", "sources/more.yml")
    assert list(imported(streamt, "more.yml")) == [second]
    assert proxy.requests == []


def test_a_collision_or_a_broken_rule_imports_nothing(streamt, kafka, runtime, unique):
    for name in ("a.b", "a-b", "taken"):
        kafka.create_topic(f"{unique}.{name}")
    streamt.project(runtime=runtime, sources=[{"name": f"{unique}_taken", "topic": "elsewhere"}])
    assert_lines(streamt.errors("import", "--include", f"{unique}.*"), ("E703", "_a_b"), ("E703", "_taken"))
    streamt.project(runtime=runtime, rules={"sources": {"require_schema": True}})
    assert_lines(streamt.errors("import", "--include", f"{unique}.taken"), ("E705", "require_schema"))
    assert not (streamt.folder / "sources").exists()


def test_trouble_with_the_registry_only_warns(streamt, kafka, runtime, proxy, unique):
    topic = kafka.create_topic(unique)
    streamt.project(runtime=runtime)
    proxy.answers["/subjects"] = (200, {"not": "a registry"})
    assert_lines(streamt.warnings("import", "--include", topic), "W107")
    assert list(imported(streamt)) == [topic]


def test_check_schemas_finds_each_kind_of_fault_and_only_reads(streamt, registry, runtime, proxy, unique):
    register(registry, f"{unique}-address", avro_record("Address", city="string"))
    register(
        registry,
        unique,
        avro_record(id="string", total="long", address="Address"),
        references=[("Address", f"{unique}-address", 1)],
    )

    def source(name, declared=(), **schema):
        return {
            "name": name,
            "topic": name,
            "schema": {"registry": "confluent", "subject": unique} | schema,
            "columns": list(declared),
        }

    good = source("good", columns(id="STRING", address="ROW<city STRING>"), version=1, format="avro")
    streamt.project(runtime=runtime, sources=[good])
    streamt("validate", "--strict")
    assert proxy.requests == []
    streamt("validate", "--strict", "--check-schemas")

    proxy.answers[f"/subjects/{unique}-address/versions/1?deleted=true"] = (404, {"error_code": 40402})
    assert_lines(
        streamt.errors("validate", "--check-schemas"), ("E122", f"version 1 of the subject '{unique}-address'")
    )

    drifted = source("drifted", columns(idd="STRING", total="INT"))
    faulty = [source("a", subject=f"{unique}-absent"), source("b", version=7), source("c", format="json"), drifted]
    streamt.project(runtime=runtime, sources=faulty)
    errors = streamt.errors("validate", "--check-schemas")
    assert_lines(
        errors, "is not in the registry", "has no version 7; its latest is 1", "is avro in the registry, not json"
    )
    warnings = streamt.warnings("validate", "--check-schemas", expect=1)
    assert_lines(warnings, ("W102", "no field 'idd'. Did you mean 'id'?"), ("W301", "declared INT, but is BIGINT"))
    assert proxy.methods_for("/") == {"GET"}
