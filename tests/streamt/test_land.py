"""What `streamt land` writes, and what the contract then holds a pipeline to. No server is needed."""

import json
import stat
import subprocess

import pytest

from tests.streamt.landing import NOWHERE, PIPELINE, SOURCES, TABLE, column
from tests.streamt.support import assert_lines, avro_record
from tests.support.programs import BUILD

COLUMNS = [
    column("order_id", "BIGINT", required=True),
    column("email", classification="sensitive"),
    column("card", "BIGINT", "highly_sensitive"),
    column("customer", "ROW<name STRING, phone STRING>"),
    column("customer.phone", classification="sensitive"),
    column("amount", "DECIMAL(10, 2)", "confidential"),
]
LAND = ("land", "orders", "--envelope", "none")  # which spares it a look at the topic
HASH = {"hash": {"algorithm": "hmac-sha256", "key": "env:KEY"}}


@pytest.fixture
def orders(landed):
    landed.declare(*COLUMNS)
    landed.streamt(*LAND)
    landed.filedge.env["KEY"] = "A" * 43 + "="
    return landed


def with_column(orders, source, **keys):
    orders.edit_pipeline(columns=[{"source": source, "dest": "it", "type": "string"} | keys])


def test_the_files_refer_to_the_contract(orders):
    (source,) = orders.read(SOURCES)["sources"]
    assert source["contract"] == orders.read(PIPELINE)["contract"] == {"project": "../..", "source": "orders"}
    for copied in ("127.0.0.1", "orders.v1", "checkout-team"):
        assert copied not in (orders.folder / SOURCES).read_text() + (orders.folder / PIPELINE).read_text()
    orders.declare(*COLUMNS, topic="orders.v2")
    assert "topic 'orders.v2' into data/orders/landing" in orders.materialize("--dry-run").stdout


def test_the_materializer_refuses_to_run_in_another_folder(orders):
    command = [BUILD / "bin/filedge-materialize", "--config", "sources.yaml", "--source", "orders", "--dry-run"]
    result = subprocess.run(command, cwd=(orders.folder / SOURCES).parent, capture_output=True, text=True)
    assert result.returncode != 0
    assert f"Run this in '{orders.folder}'" in result.stderr


def test_columns_are_typed_and_protected(orders):
    assert orders.types() == {
        "order_id": "integer",
        "email": "string#",
        "card": "string*",
        "customer": "string*",
        "customer.phone": "string#",
        "amount": "decimal(10,2)",
    }
    required = [entry["dest"] for entry in orders.read(PIPELINE)["columns"] if entry.get("required", True)]
    assert required == ["order_id", "kafka_partition", "kafka_offset"]


def test_nothing_is_replaced(orders):
    (orders.folder / SOURCES).unlink()
    before = orders.streamt.files()
    assert_lines(orders.streamt.errors(*LAND), ("E710", PIPELINE))
    assert "dest_table: orders" in orders.streamt(*LAND, "--dry-run").stdout
    assert orders.streamt.files() == before

    created = orders.streamt.data(*LAND, "--name", "again")["created_files"]
    assert created == ["pipelines/again/sources.yaml", "pipelines/again/pipeline.yaml"]
    assert before.items() <= orders.streamt.files().items()
    assert orders.read(created[0])["sources"][0]["consumer_group"] == "filedge.shop.again"


def test_keys_and_data_stay_out_of_git(orders):
    assert [len(orders.key(name)) for name in ("hash", "encrypt")] == [32, 32]
    assert orders.key("hash") != orders.key("encrypt")
    assert stat.S_IMODE((orders.folder / ".streamt/keys/hash.key").stat().st_mode) == 0o600
    orders.streamt.write("data/orders/landing/a.ndjson", "{}")
    subprocess.run(["git", "init", "-q"], cwd=orders.folder, check=True)
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=orders.folder, text=True)
    assert seen.split() == [PIPELINE, SOURCES, "sources/orders.yml", "stream_project.yml"]


def test_keys_of_ones_own(landed):
    landed.declare(*COLUMNS)
    assert "hunter2" not in landed.streamt(*LAND, "--hash-key", "hunter2", expect=2).stderr
    landed.streamt(*LAND, "--hash-key", "env:HASHING", "--encrypt-key", "env:SEALING")
    assert not (landed.folder / ".streamt").exists()
    assert "'HASHING' is not set" in landed.run(expect=1).stderr


def test_a_lost_key_is_not_replaced(orders):
    (orders.folder / ".streamt/keys/encrypt.key").unlink()
    before = orders.streamt.files()
    assert_lines(orders.streamt.errors(*LAND, "--name", "again"), (PIPELINE, "Restore it", "--encrypt-key"))
    assert orders.streamt.files() == before


def test_two_sources_cannot_share_a_watched_directory(orders):
    orders.streamt.write("sources/more.yml", {"sources": [{"name": "more", "topic": "more", "columns": [column("a")]}]})
    errors = orders.streamt.errors("land", "more", "--envelope", "none", "--name", "orders", "--output-dir", "other")
    assert_lines(errors, ("E710", "holds another source"))
    assert not (orders.folder / "other").exists()


@pytest.mark.parametrize("path", ["items[0]", "items[].email", "$.items[*].email", "$.items"])
def test_other_ways_of_writing_a_path_protect_too(landed, path):
    landed.declare(column("items", "ARRAY<STRING>"), column(path, classification="sensitive"))
    landed.streamt(*LAND)
    assert landed.types()["items"] == ("string#" if path == "$.items" else "string*")
    with_column(landed, "items", type="json")
    assert "classifies as sensitive" in landed.run(expect=1).stderr


@pytest.mark.parametrize("quarantines", [False, True])
@pytest.mark.parametrize("line", ['{"email":"MARKER","order_id":"x"}', '{"email":"MARKER","order_id":', '"MARKER"'])
def test_a_sensitive_column_that_is_left_out_stays_out_of_errors_and_quarantine(orders, line, quarantines):
    with_column(orders, "order_id", type="integer")
    quarantine = {"enabled": quarantines, "dir": "bad", "max_invalid_rows": 1}
    orders.edit_pipeline(quarantine=quarantine, source_manifest="optional")
    landing = orders.folder / "data/orders/landing"
    landing.mkdir(parents=True, exist_ok=True)
    (landing / "orders.v1.0.0-1.ndjson").write_text('{"order_id":1}\n' + line + "\n")

    result = orders.run(expect=0 if quarantines else 1)
    assert ("setting 1 bad row aside" if quarantines else "row 2") in result.stderr
    assert "MARKER" not in result.stdout + result.stderr
    ours = [path for path in orders.folder.rglob("*") if path.is_file() and path.parent != landing]
    assert [path for path in ours if b"MARKER" in path.read_bytes()] == []


def test_duckdb_and_a_folder_elsewhere(landed):
    landed.declare(column("Order, Id: #1"), column("_id"), column("ID"), column("kafka_offset"))
    landed.streamt(*LAND, "--connector", "duckdb", "--output-dir", "a b/c/d")
    config = "a b/c/d/pipeline.yaml"
    assert [entry["dest"] for entry in landed.read(config)["columns"]][:4] == [
        "order_id_num_1",
        "id",
        "id_2",
        "kafka_offset_2",
    ]
    landed.filedge("run", "--dir", "data/orders/landing", "--config", config)
    assert (landed.folder / "data/orders/tables.duckdb").exists()
    assert "orders (table)" in landed.streamt("lineage", "--pipeline", config).stdout


def test_what_cannot_be_landed(landed):
    streamt = landed.streamt
    landed.declare()
    assert_lines(streamt.errors("land", "order"), ("E101", "Did you mean 'orders'?"))
    assert_lines(streamt.errors(*LAND), ("E123", "no columns"))
    definition = json.dumps(avro_record(email="string"))
    landed.declare(column("emial", classification="sensitive"), schema={"definition": definition})
    assert_lines(streamt.errors(*LAND), ("E124", "would protect nothing", "Did you mean 'email'?"))
    landed.declare(schema={"definition": definition})
    streamt.project(runtime={"kafka": NOWHERE["kafka"]})
    assert_lines(streamt.errors(*LAND), ("E208", "schema_registry"))
    assert set(streamt.files()) == {"sources/orders.yml", "stream_project.yml"}


def test_types_from_a_json_schema(landed):
    properties = {
        "n": {"type": ["integer", "null"]},
        "price": {"type": "number"},
        "day": {"type": "string"},
        "at": {"type": "string", "format": "date-time"},
        "tags": {"type": "array"},
        "either": {"oneOf": [{"type": "integer"}, {"type": "string"}]},
    }
    schema = {"format": "json", "definition": json.dumps({"type": "object", "properties": properties})}
    landed.declare(column("price", "DECIMAL(8, 2)"), column("day", "DATE"), schema=schema)
    landed.streamt(*LAND)
    expected = {"n": "integer", "price": "decimal(8,2)", "day": "date", "at": "timestamp"}
    assert landed.types() == expected | {"tags": "json", "either": "json"}


def test_types_from_protobuf(landed):
    definition = """syntax = "proto3";
        import "google/protobuf/timestamp.proto";
        import "google/protobuf/wrappers.proto";
        message Order {
          int64 id = 1; uint64 big = 2; string email = 3; repeated int32 sizes = 4; Order parent = 5;
          google.protobuf.Timestamp at = 6; google.protobuf.BoolValue paid = 7; double rate = 8;
        }"""
    landed.declare(column("email", classification="sensitive"), schema={"format": "protobuf", "definition": definition})
    landed.streamt(*LAND)
    assert list(landed.types().values()) == [
        *("integer", "decimal(20,0)", "string#", "json", "json", "timestamp", "boolean", "float"),
    ]


@pytest.mark.parametrize(
    ("source", "keys", "complaint"),
    [
        ("email", {}, "'email', which sources/orders.yml:"),
        ("EMAIL", {}, "classifies as sensitive"),
        ("email.domain", {}, "'email'"),
        ("card", {"type": "integer"}, "classifies as highly_sensitive"),
        ("customer", {"type": "json"}, "inside 'customer'"),
        ("customer", {}, "inside 'customer'"),
        ("customer.phone", {}, "'customer.phone'"),
        ("_kafka.key", {}, "say what the keys hold"),
        ("_kafka.key_base64", {}, "say what the keys hold"),
        ("_kafka", {"type": "json"}, "may hold 'card'"),
        ("_kafka.key_json.id", {}, "say what the keys hold"),
        ("_kafka.headers.trace", {}, "may hold 'card'"),
        ("_unknown_fields", {}, "may hold 'card'"),
    ],
)
def test_run_refuses_to_store_a_sensitive_column_unprotected(orders, source, keys, complaint):
    with_column(orders, source, **keys)
    error = orders.run(expect=1).stderr
    assert f"{PIPELINE}:" in error
    assert complaint in error
    assert not orders.database.path.exists()
    with_column(orders, source, **HASH)
    orders.run()


@pytest.mark.parametrize("source", ["customer.name", "emails", "amount", "_kafka.timestamp", "_kafka.type"])
def test_run_takes_what_lies_beside_one(orders, source):
    with_column(orders, source)
    assert "Failed: 0" in orders.run().stdout


def test_a_source_can_say_what_its_keys_hold(orders):
    with_column(orders, "_kafka.key")
    orders.declare(*COLUMNS, key="order_id")
    orders.run()
    orders.declare(*COLUMNS, key=["order_id", "email"])
    assert "they hold 'email'" in orders.run(expect=1).stderr
    orders.declare(*COLUMNS, key="emial")
    assert "Did you mean 'email'?" in orders.run(expect=1).stderr


def test_a_column_that_is_classified_later_stops_the_next_run(orders):
    orders.run()
    orders.declare(*COLUMNS[:-1], column("amount", classification="sensitive"))
    assert "the column 'amount' would store" in orders.run(expect=1).stderr
    assert "amount (sensitive, unprotected)" in orders.streamt("lineage").stdout


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"contract": None}, "'contract' needs a value"),
        ({"contract": {"project": "../..", "source": "order"}}, "Did you mean 'orders'?"),
        ({"contract": {"project": ".", "source": "orders"}}, "no stream_project.yml"),
        ({"format": "csv"}, "needs format: ndjson"),
    ],
)
def test_a_contract_that_cannot_be_checked_stops_the_run(orders, changes, complaint):
    orders.edit_pipeline(**changes)
    assert complaint in orders.run(expect=1).stderr


def test_only_the_sources_own_faults_stop_the_run(orders):
    orders.streamt.project(runtime={"kafka": {"bootstrap_servers": "${NOT_SET_FOR_THE_LOADER}"}})
    orders.streamt.write("models/broken.yml", "models: [")
    orders.streamt.write("sources/other.yml", {"sources": [{"name": "other", "topik": "x"}]})
    orders.run()
    orders.streamt.write("sources/other.yml", {"sources": [{"name": "orders", "topic": "x"}]})
    assert "is also declared at" in orders.run(expect=1).stderr
    (orders.folder / "sources/other.yml").unlink()
    orders.declare(column("email", clasification="sensitive"))
    assert "Did you mean 'classification'?" in orders.run(expect=1).stderr


def test_the_contract_is_found_from_any_folder(orders):
    orders.filedge.folder = orders.folder / "data"
    with_column(orders, "email")
    assert "classifies as sensitive" in orders.filedge("run", *TABLE[:3], f"../{PIPELINE}", expect=1).stderr


def test_the_loader_starts_without_kafka_or_the_schema_libraries():
    libraries = subprocess.check_output(["ldd", BUILD / "bin/filedge"], text=True)
    assert "yaml-cpp" in libraries
    assert [name for name in ("rdkafka", "protobuf", "absl") if name in libraries] == []


@pytest.mark.parametrize("key", ["brokers", "topic", "schema_registry", "security_protocol"])
def test_a_source_entry_cannot_contradict_its_contract(orders, key):
    orders.edit_source(**{key: "other"})
    assert f"'{key}' comes from the contract" in orders.materialize("--dry-run", expect=1).stderr


def test_environments_and_their_variables(landed):
    landed.declare(*COLUMNS)
    flink = {"clusters": {"main": {"rest_url": "${FLINK_URL}"}}}
    runtime = {"kafka": {"bootstrap_servers": "${BROKERS}"}, "flink": flink}
    landed.streamt.write("environments/prod.yml", {"runtime": runtime})
    landed.streamt(*LAND, "-e", "prod", env={"BROKERS": "127.0.0.1:1", "FLINK_URL": "http://127.0.0.1:1"})
    assert landed.read(SOURCES)["sources"][0]["contract"]["environment"] == "prod"
    landed.run()
    landed.materialize("--dry-run")
    assert "'BROKERS' is not set" in landed.materialize(expect=1).stderr
    landed.edit_source(contract={"project": "../..", "source": "orders"})
    assert "STREAMT_ENV, to one of: prod" in landed.materialize("--dry-run", expect=1).stderr


def test_lineage_continues_to_the_table(orders):
    streamt = orders.streamt
    assert streamt("lineage").stdout.split("\n\n")[1].splitlines() == [
        "orders (table)",
        f"  pipeline   {PIPELINE}",
        "  reads      orders",
        "  classified email (sensitive, hashed), card (highly_sensitive, encrypted), customer (sensitive, encrypted), "
        "customer_phone (sensitive, hashed), amount (confidential)",
    ]
    assert "kafka_offset integer <- orders._kafka.offset" in streamt("lineage", "--columns").stdout
    assert "n0 --> n1" in streamt("lineage", "--format", "mermaid").stdout
    graph = streamt.data("lineage", "--model", "orders", "--downstream")
    table = graph["nodes"][1]
    assert (table["type"], table["table"], table["classification"]) == ("table", "orders", "highly_sensitive")
    assert graph["edges"] == [{"from": "orders", "to": table["name"]}]
    assert table["name"] != "orders"
    assert len(streamt.data("lineage", "--model", "orders", "--upstream")["nodes"]) == 1

    orders.edit_pipeline(dest_tabel="x")
    assert_lines(streamt.warnings("lineage"), ("W135", PIPELINE, "dest_tabel"))


def test_a_field_that_is_named_like_a_variable_stays_text(landed):
    definition = '{"type": "object", "properties": {"${UNSET}": {"type": "string"}}}'
    landed.declare(schema={"format": "json", "definition": definition})
    landed.streamt(*LAND)
    assert landed.types() == {"$${UNSET}": "string"}


def test_a_project_that_is_moved_still_finds_its_keys(orders, tmp_path_factory):
    assert str(orders.folder) not in (orders.folder / PIPELINE).read_text()
    orders.filedge.folder = tmp_path_factory.mktemp("elsewhere") / "shop"
    orders.folder.rename(orders.filedge.folder)
    assert "Failed: 0" in orders.run().stdout


@pytest.mark.parametrize("source", ["_debezium.before.email", "_debezium.payload.after.email", "_debezium.after"])
def test_no_side_of_a_change_gets_past_the_contract(orders, source):
    columns = [{"source": path, "dest": name, "type": "string"} for path, name in [("order_id", "id"), (source, "it")]]
    orders.edit_pipeline(write_mode="cdc", cdc={"envelope": "debezium", "keys": ["order_id"]}, columns=columns)
    assert "classifies as sensitive" in orders.run(expect=1).stderr
