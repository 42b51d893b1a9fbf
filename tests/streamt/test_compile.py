"""compile and lineage."""

import datetime
import decimal
import io
import json

import fastavro
import jsonschema
import pytest

from tests.streamt.support import assert_lines, avro_record, columns

ORDERS = {
    "name": "orders",
    "topic": "orders.v1",
    "owner": "checkout",
    "columns": [*columns(id="STRING", amount="DECIMAL(10, 2)"), {"name": "email", "classification": "sensitive"}],
}
FROM = 'FROM {{ source("orders") }}'
TYPED = columns(
    n="SMALLINT", big="BIGINT", price="DECIMAL", at="TIMESTAMP", day="DATE", ok="BOOLEAN", tags="ARRAY<STRING>"
)


def output_of(streamt, name):
    (model,) = [model for model in streamt.generated("manifest.json")["models"] if model["name"] == name]
    return {column["name"]: column["type"] for column in model["columns"]}


def schema_of(streamt, format_, declared):
    streamt.project(sources=[{"name": "my-orders.2", "topic": "t", "schema": {"format": format_}, "columns": declared}])
    streamt("compile")
    return streamt.generated("schemas/t-value.json")


def test_generated_avro_carries_typed_values(streamt):
    schema = schema_of(streamt, "avro", TYPED)["schema"]
    assert schema["name"] == "my_orders_2"
    assert [field["type"][1] for field in schema["fields"][:4]] == [
        "int",
        "long",
        {"type": "bytes", "logicalType": "decimal", "precision": 38, "scale": 18},
        {"type": "long", "logicalType": "timestamp-millis"},
    ]
    at = datetime.datetime(2026, 1, 2, tzinfo=datetime.UTC)
    row = {
        "n": 1,
        "big": 2**60,
        "price": decimal.Decimal("1.25"),
        "at": at,
        "day": at.date(),
        "ok": None,
        "tags": ["a"],
    }
    encoded = io.BytesIO()
    fastavro.schemaless_writer(encoded, schema, row)
    assert fastavro.schemaless_reader(io.BytesIO(encoded.getvalue()), schema) == row


def test_format_json_generates_a_json_schema(streamt):
    artifact = schema_of(streamt, "json", [*TYPED, {"name": "id", "required": True}])
    assert artifact["schema_type"] == "JSON"
    jsonschema.Draft7Validator.check_schema(artifact["schema"])
    validator = jsonschema.Draft7Validator(artifact["schema"])
    assert validator.is_valid({"id": "a", "n": 1, "big": None, "tags": ["x"]})
    assert not any(map(validator.is_valid, [{"n": 1}, {"id": None}, {"id": "a", "n": "1"}, {"id": "a", "tags": [1]}]))


def test_format_protobuf_generates_a_proto_file_that_parses(streamt):
    artifact = schema_of(streamt, "protobuf", TYPED)
    assert artifact["schema_type"] == "PROTOBUF"
    assert "optional int64 big = 2;" in artifact["schema"]
    assert "repeated string tags = 7;" in artifact["schema"]
    streamt.project(
        sources=[{"name": "a", "topic": "t", "schema": {"format": "protobuf", "definition": artifact["schema"]}}]
    )
    streamt("compile")
    assert streamt.generated("schemas/t-value.json")["schema"] == artifact["schema"]


@pytest.mark.parametrize(
    ("keys", "schema_type", "flink_format"),
    [
        ({}, "JSON", "json"),
        ({"schema": {"subject": "orders.v1-value"}}, "AVRO", "avro-confluent"),
        ({"schema": {"format": "json"}}, "JSON", "json"),
        ({"schema": {"registry": "confluent"}}, None, "avro-confluent"),
    ],
)
def test_the_format_decides_the_schema_and_the_table(streamt, keys, schema_type, flink_format):
    streamt.project(sources=[ORDERS | keys], models=[{"name": "m", "sql": f"SELECT id {FROM}"}])
    streamt("compile")
    assert f"'format' = '{flink_format}'" in streamt.generated("flink/m.sql")
    found = [json.loads(text)["schema_type"] for text in streamt.files("generated/schemas").values()]
    assert found == ([schema_type] if schema_type else [])


def test_a_definition_gives_a_source_its_columns(streamt):
    definition = json.dumps(avro_record(id="string", total=["null", "long"], tags={"type": "array", "items": "int"}))
    source = {"name": "orders", "topic": "t", "schema": {"definition": definition}, "columns": [{"name": "total"}]}
    streamt.project(sources=[source], models=[{"name": "m", "sql": f"SELECT * {FROM}"}])
    streamt("compile")
    assert output_of(streamt, "m") == {"total": "BIGINT", "id": "STRING", "tags": "ARRAY<INT>"}


def test_columns_pass_through_refs_whatever_the_order_of_the_files(streamt):
    totals = {
        "name": "totals",
        "sql": "SELECT id, SUM(amount) AS total, COUNT(*) n FROM {{ ref('clean') }} GROUP BY id;",
    }
    clean = {"name": "clean", "topic": {"name": "clean.v1"}, "sql": f"SELECT orders.* {FROM} -- {{{{ ref('no') }}}}"}
    streamt.project(sources=[ORDERS], models=[totals, clean])
    streamt("compile")
    assert output_of(streamt, "totals") == {"id": "STRING", "total": "DECIMAL(38, 2)", "n": "BIGINT"}
    assert "SELECT `orders.v1`.* FROM `orders.v1`;" in streamt.generated("flink/clean.sql")
    sql = streamt.generated("flink/totals.sql")
    assert "FROM `clean.v1` GROUP BY id;\n" in sql
    assert "PRIMARY KEY (`id`) NOT ENFORCED" in sql
    assert "email" not in sql


@pytest.mark.parametrize(
    ("sql", "asked", "answer"),
    [
        (f"SELECT my_udf(id) AS x {FROM}", ("E123", "the type of 'x'"), True),
        (
            f"SELECT x {FROM} MATCH_RECOGNIZE (MEASURES A.id AS x PATTERN (A) DEFINE A AS TRUE)",
            ("E123", "'columns'"),
            True,
        ),
        (f"SELECT UPPER(id) {FROM}", ("E123", "AS"), False),
        (f"SELECT id, id {FROM}", ("E123", "twice"), False),
        (f"SELECT id {FROM} WHERE amout > 0", ("E124", "Did you mean 'amount'?"), False),
        ('SELECT * FROM {{ source("bare") }}', ("E123", "'bare', which declares none"), False),
    ],
)
def test_columns_are_asked_for_when_they_cannot_be_worked_out(streamt, sql, asked, answer):
    sources = [ORDERS, {"name": "bare", "topic": "bare"}]
    streamt.project(sources=sources, models=[{"name": "m", "sql": sql}])
    assert_lines(streamt.warnings("validate"), "cannot be compiled")
    assert_lines(streamt.errors("compile"), asked)
    assert streamt.files("generated") == {}
    if answer:
        streamt.project(sources=sources, models=[{"name": "m", "sql": sql, "columns": columns(x="INT")}])
        streamt("compile")
        assert output_of(streamt, "m") == {"x": "INT"}


def mask(column, method):
    return {"security": {"policies": [{"mask": {"column": column, "method": method}}]}}


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [
        (mask("emial", "hash"), ("E124", "Did you mean 'email'?")),
        (mask("email", "redact") | {"primary_key": ["email"]}, ("E211", "would merge them")),
        ({"key": "nothing"}, "E211"),
        ({"contract": {"columns": columns(id="INT")}}, ("E125", "declared INT, but the SQL gives STRING")),
        ({"contract": {"columns": columns(gone="INT")}}, ("E125", "'gone'")),
    ],
)
def test_what_a_model_declares_must_match_its_sql(streamt, keys, wanted):
    streamt.project(sources=[ORDERS], models=[{"name": "m", "sql": f"SELECT id, email {FROM}"} | keys])
    assert_lines(streamt.errors("validate"), wanted)


def test_masks_are_in_the_sql(streamt):
    streamt.project(sources=[ORDERS], models=[{"name": "m", "sql": f"SELECT * {FROM}"} | mask("amount", "hash")])
    streamt("compile")
    assert "SHA256(CAST(`amount` AS STRING)) AS `amount`" in streamt.generated("flink/m.sql")
    assert output_of(streamt, "m")["amount"] == "STRING"


def test_a_protobuf_source_cannot_feed_a_job(streamt):
    streamt.project(
        sources=[ORDERS | {"schema": {"format": "protobuf"}}], models=[{"name": "m", "sql": f"SELECT id {FROM}"}]
    )
    assert_lines(streamt.errors("compile"), ("E126", "Protobuf"))


def test_output_is_deterministic_free_of_secrets_and_tidied(streamt):
    kafka = {
        "bootstrap_servers": "b",
        "security_protocol": "sasl_ssl",
        "sasl_username": "me",
        "sasl_password": "${SECRET}",
        "ssl_key_password": "${SECRET}",
    }
    runtime = {
        "kafka": kafka,
        "schema_registry": {"url": "https://r.example", "username": "me", "password": "${SECRET}"},
    }
    sources = [ORDERS | {"schema": {"subject": "../a/b"}}]
    models = [{"name": name, "sql": f"SELECT id {FROM}"} for name in "ab"]
    streamt.project(runtime=runtime, sources=sources, models=models)
    assert len(streamt.data("compile", "--dry-run", env={"SECRET": "x"})["files"]) == 8
    assert not (streamt.folder / "generated").exists()

    streamt("compile", env={"SECRET": "hunter2"})
    streamt("compile", "--output-dir", "other", env={"SECRET": "changed"})
    assert streamt.files("generated") == streamt.files("other")
    assert b"hunter2" not in b"".join(streamt.files("generated").values())
    assert "<runtime.kafka.sasl_password>" in streamt.generated("flink/a.sql")

    streamt.write("generated/flink/mine.sql", "SELECT 1")
    streamt.project(sources=sources, models=models[:1])
    streamt("compile")
    kept = {
        "flink/a.json",
        "flink/a.sql",
        "flink/mine.sql",
        "topics/a.json",
        "schemas/..%2fa%2fb.json",
        "manifest.json",
    }
    assert set(streamt.files("generated")) == kept | {".streamt-files"}


@pytest.fixture
def chain(streamt):
    streamt.project(
        sources=[ORDERS, {"name": "other", "topic": "other"}],
        models=[
            {"name": "clean", "owner": 'data "A"', "sql": f"SELECT id, LOWER(email) AS contact {FROM}"},
            {"name": "shared", "sql": "SELECT * FROM {{ ref('clean') }}"} | mask("contact", "hash"),
        ],
    )
    return streamt


def test_lineage_as_json_follows_classifications(chain):
    graph = chain("lineage", "--format", "json").json
    assert graph == chain.data("lineage")
    assert graph["edges"] == [{"from": "orders", "to": "clean"}, {"from": "clean", "to": "shared"}]
    nodes = {node["name"]: node for node in graph["nodes"]}
    assert (nodes["orders"]["owner"], nodes["orders"]["classification"]) == ("checkout", "sensitive")
    contact = {"name": "contact", "type": "STRING", "classification": "sensitive"}
    assert nodes["clean"]["columns"][1] == contact | {"origins": ["orders.email"]}
    assert nodes["shared"]["columns"][1] == contact | {"origins": ["clean.contact"], "masked": True}


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ([], ["orders", "clean", "shared"]),
        (["--upstream"], ["orders", "clean"]),
        (["--downstream"], ["clean", "shared"]),
    ],
)
def test_lineage_of_one_model(chain, flags, names):
    assert [node["name"] for node in chain.data("lineage", "--model", "clean", *flags)["nodes"]] == names


def test_lineage_as_text_and_mermaid(chain):
    assert chain("lineage", "-m", "clean", "--upstream").stdout.splitlines() == [
        "orders (source)",
        "  topic      orders.v1",
        "  owner      checkout",
        "  feeds      clean",
        "  classified email (sensitive)",
        "",
        "clean (model)",
        "  topic      clean",
        '  owner      data "A"',
        "  reads      orders",
        "  classified contact (sensitive)",
    ]
    assert "contact STRING (sensitive, masked) <- clean.contact" in chain("lineage", "--columns").stdout
    assert chain("lineage", "-m", "clean", "--upstream", "--format", "mermaid").stdout.splitlines() == [
        "graph LR",
        '  n0[("orders<br/>owner: checkout<br/>email (sensitive)")]',
        '  n2["clean<br/>owner: data #34;A#34;<br/>contact (sensitive)"]',
        "  n0 --> n2",
    ]


def test_the_users_own_files_are_not_replaced(streamt):
    streamt.project(runtime={"kafka": {"bootstrap_servers": "127.0.0.1:1"}}, sources=[ORDERS])
    streamt.write("site/manifest.json", "{}")
    before = streamt.files()
    assert_lines(streamt.errors("compile", "--output-dir", "site"), "streamt did not write it")
    assert_lines(streamt.errors("plan", "--offline", "--out", "stream_project.yml"), "Name another with --out")
    assert streamt.files() == before
    for _ in range(2):
        streamt("plan", "--offline", "--out", "plan.json")
