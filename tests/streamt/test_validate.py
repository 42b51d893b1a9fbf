"""Reading a project, offline."""

import pytest

from tests.streamt.support import assert_lines, columns

ORDERS = {"name": "orders", "topic": "orders.v1", "columns": columns(id="STRING", email="STRING")}


def model(name="clean", sql='SELECT id FROM {{ source("orders") }}', **keys):
    return {"name": name, "sql": sql} | keys


def test_init_writes_a_project_that_works_and_never_replaces_it(streamt):
    streamt("init", "-p", "my shop")
    assert streamt.data("validate", "--strict", "--project-dir", "my shop")["project_name"] == "my shop"
    assert streamt.data("-p", "my shop", "compile")["flink_jobs"] == 1
    streamt.write("my shop/sources/orders.yml", "# mine")
    before = streamt.files()
    assert_lines(streamt.errors("init", "-p", "my shop"), "replaces nothing")
    assert streamt.files() == before


def test_the_envelope_and_the_counts(streamt):
    streamt.project(sources=[ORDERS], models=[model()])
    counts = {"sources": 1, "models": 1, "tests": 0, "exposures": 0}
    data = {"valid": True, "project_name": "shop", "environment": "default"} | counts
    assert streamt.json("validate") == {
        "status": "ok",
        "command": "validate",
        "data": data,
        "errors": [],
        "warnings": [],
    }


def test_outside_a_project_it_says_how_to_start(streamt):
    assert "streamt init" in streamt("validate", expect=1).stderr


def test_all_errors_come_at_once_each_with_its_line(streamt):
    streamt.project()
    streamt.write("sources/broken.yaml", "sources:\n  - name: [\n")
    streamt.write("sources/misplaced.yml", "models: []\n")
    streamt.write(
        "sources/orders.yml",
        """
        sources:
          - name: orders
            topic: orders v1
            ownr: me
            freshness: {max_lag_seconds: soon}
            columns:
              - {name: id, classification: secret}
              - {name: n, type: LONG}
              - {name: id}
          - name: orders
            topic: other
          - topic: nameless
        """,
    )
    streamt.write(
        "models/all.yml",
        """
        models:
          - name: a
            sql: |
              SELECT id
              FROM {{ source("order") }}
          - name: b
            sql: SELECT * FROM {{ ref('c') }}
          - name: c
            sql: SELECT * FROM {{ ref("b") }} JOIN {{ ref("orders") }}
          - name: d
            sql: SELECT {{ var("x") }}
          - name: e
        """,
    )
    streamt.write("tests/t.yml", "tests:\n  - {name: t, model: nothing, type: sample}\n")
    assert_lines(
        streamt.errors("validate"),
        ("E501", "sources/broken.yaml:", "not valid YAML"),
        ("E501", "sources/misplaced.yml:1 unknown key 'models'"),
        ("E501", "sources/orders.yml:3 ", "cannot name a topic"),
        ("E501", "sources/orders.yml:4 ", "Did you mean 'owner'?"),
        ("E501", "sources/orders.yml:5 ", "whole number"),
        ("E501", "sources/orders.yml:7 ", "highly_sensitive"),
        ("E501", "sources/orders.yml:8 ", "Did you mean 'BIGINT'?"),
        ("E501", "sources/orders.yml:9 ", "listed twice"),
        ("E103", "sources/orders.yml:10 ", "sources/orders.yml:2"),
        ("E501", "sources/orders.yml:12 ", "'name'"),
        ("E101", "models/all.yml:5 ", "Did you mean 'orders'?"),
        ("E104", "models/all.yml:9 ", "b -> c -> b"),
        ("E102", "models/all.yml:9 ", "use source()"),
        ("E105", "models/all.yml:11 "),
        ("E501", "models/all.yml:12 ", "'sql'"),
        ("E107", "tests/t.yml:2 "),
    )


def test_known_keys_that_are_not_acted_on_warn_and_strict_refuses_them(streamt):
    streamt.project(
        runtime={"connect": {"default": "${UNSET}"}, "conduktor": {"gateway": {}}},
        sources=[ORDERS],
        models=[{"name": "to_s3", "from": [{"source": "orders"}], "sink": {"connector": "s3"}}],
        exposures=[{"name": "dashboard", "type": "dashboard"}],
    )
    wanted = [(f"'{key}' is not acted on", "W130") for key in ("connect", "conduktor", "from", "sink")]
    assert_lines(streamt.warnings("validate"), *wanted)
    assert_lines(streamt.errors("validate", "--strict"), *wanted)
    assert streamt.data("compile")["topics"] == 0


def test_a_model_may_not_write_to_the_topic_of_a_source(streamt):
    streamt.project(sources=[ORDERS], models=[model(topic={"name": "orders.v1"})])
    assert_lines(streamt.errors("validate"), ("E111", "'orders.v1'"))


@pytest.mark.parametrize(
    ("format_", "good", "bad"),
    [
        (
            "avro",
            '{"type": "record", "name": "A", "fields": []}',
            '{"type": "record", "name": "A", "fields": [{"name": "a", "type": "text"}]}',
        ),
        ("JSON", '{"type": "object"}', '{"properties": {"a": {"type": "text"}}}'),
        ("json", "{}", '{"type": '),
        ("protobuf", 'syntax = "proto3"; message A { string a = 1; }', 'syntax = "proto3"; message A { text a = 1; }'),
    ],
)
def test_declared_schemas_must_parse(streamt, format_, good, bad):
    sources = [
        {"name": name, "topic": name, "schema": {"format": format_, "definition": text}}
        for name, text in [("good", good), ("bad", bad)]
    ]
    streamt.project(sources=sources[:1])
    streamt.write("sources/bad.yml", {"sources": sources[1:]})
    assert_lines(streamt.errors("validate"), ("E121", "sources/bad.yml:3 "))


@pytest.mark.parametrize(
    ("group", "rule", "value", "good", "bad"),
    [
        ("models", "require_description", True, {"description": "x"}, {}),
        ("models", "require_owner", True, {"owner": "a"}, {}),
        ("models", "valid_owners", ["a"], {"owner": "a"}, {"owner": "b"}),
        ("models", "require_tests", True, {}, {"name": "untested"}),
        ("models", "max_dependencies", 0, {"sql": "SELECT 1 AS id"}, {}),
        ("topics", "min_partitions", 2, {"topic": {"partitions": 2}}, {}),
        ("topics", "max_partitions", 2, {"topic": {"partitions": 2}}, {"topic": {"partitions": 3}}),
        ("topics", "min_replication_factor", 3, {"topic": {"replication_factor": 3}}, {}),
        ("topics", "max_replication_factor", 1, {}, {"topic": {"replication_factor": 2}}),
        (
            "topics",
            "max_retention_ms",
            9,
            {"topic": {"config": {"retention.ms": 9}}},
            {"topic": {"config": {"retention.ms": 10}}},
        ),
        ("topics", "max_retention_ms", 9, {}, {"topic": {"config": {"retention.ms": -1}}}),
        ("topics", "required_config", ["a.b"], {"topic": {"config": {"a.b": 1}}}, {}),
        ("topics", "naming_pattern", r"[a-z]+\.v\d$", {"topic": {"name": "a.v1"}}, {"topic": {"name": "A.a.v1"}}),
        ("topics", "forbidden_prefixes", ["tmp"], {}, {"topic": {"name": "tmp1"}}),
        ("topics", "forbidden_suffixes", ["_old"], {}, {"topic": {"name": "a_old"}}),
        ("data_residency", "allowed_regions", ["eu"], {"region": "eu"}, {"region": "us"}),
    ],
)
def test_rules_for_models_and_topics(streamt, group, rule, value, good, bad):
    keys = {"rules": {group: {rule: value}}, "sources": [ORDERS]}
    streamt.project(**keys, models=[model(**good)], tests=[{"name": "t", "model": "clean", "type": "schema"}])
    streamt("validate")
    streamt.project(**keys, models=[model(**bad)])
    assert_lines(streamt.errors("validate"), ("E120", f"rules.{group}.{rule}"))


def test_rules_for_security(streamt):
    levels = ["public", "internal", "confidential", "sensitive", "highly_sensitive"]
    source = ORDERS | {"columns": [{"name": "id"}] + [{"name": level, "classification": level} for level in levels]}
    sql = 'SELECT `sensitive`, UPPER(`sensitive`) AS loud FROM {{ source("orders") }}'
    streamt.project(
        rules={"security": {"require_classification": True, "sensitive_columns_require_masking": True}},
        sources=[source],
        models=[model(sql=sql, security={"policies": [{"mask": {"column": "sensitive", "method": None}}]})],
    )
    assert_lines(
        streamt.errors("validate"), ("'id'", "require_classification"), ("'highly_sensitive'", "require_masking")
    )
    assert_lines(streamt.warnings("validate", expect=1), ("W132", "'loud'"))


def test_model_narrows_the_checks(streamt):
    streamt.project(rules={"models": {"require_owner": True}}, sources=[ORDERS], models=[model(owner="a"), model("b")])
    streamt("validate", "--model", "clean")
    assert_lines(streamt.errors("validate", "--model", "b"), "require_owner")
    assert_lines(streamt.errors("validate", "--model", "claen"), "Did you mean 'clean'?")


def brokers_in_sql(streamt, *args, **options):
    streamt("compile", *args, **options)
    return streamt.generated("flink/clean.sql").split("'properties.bootstrap.servers' = '")[1].split("'")[0]


def test_variables_come_from_the_process_then_the_environments_file_then_the_shared_one(streamt):
    streamt.project(sources=[ORDERS | {"description": "${NOT_EXPANDED}"}], models=[model()])
    streamt.write("environments/dev.yml", {"runtime": {"kafka": {"bootstrap_servers": "${A},${B},${C},${D:-d}"}}})
    assert_lines(
        streamt.errors("validate", "-e", "dev"), *[("E502", "environments/dev.yml:3 ", f"'{name}'") for name in "ABC"]
    )

    streamt.write(".env", "\ufeff# shared\r\nA=shared\r\nexport B='shared'\r\nC = \"sha#red\" # a remark\r\n")
    streamt.write(".env.dev", "A=dev\nB=dev # a remark\n")
    assert brokers_in_sql(streamt, "-e", "dev", env={"A": "process"}) == "process,dev,sha#red,d"


def test_an_environment_must_be_chosen_where_there_are_some(streamt):
    streamt.project(sources=[ORDERS], models=[model()])
    assert_lines(streamt.errors("validate", "--env", "prod"), "E503")
    for name in ("dev", "prod"):
        streamt.write(
            f"environments/{name}.yml",
            {"environment": {"name": name}, "runtime": {"kafka": {"bootstrap_servers": name}}},
        )
    assert_lines(streamt.errors("validate"), ("E503", "dev, prod"))
    assert brokers_in_sql(streamt, env={"STREAMT_ENV": "dev"}) == "dev"
    assert brokers_in_sql(streamt, "--env", "prod", env={"STREAMT_ENV": "dev"}) == "prod"

    assert streamt.data("validate", "--all-envs")["environments"] == ["dev", "prod"]
    streamt.write("environments/qa.yml", "environment:\n  name: test\n")
    assert_lines(streamt.errors("validate", "--all-envs"), "environments/qa.yml:2 ")


def test_a_url_with_a_password_is_refused_and_not_repeated(streamt):
    streamt.project(runtime={"schema_registry": {"url": "https://me:hunter2@registry.example"}})
    result = streamt("validate", expect=1)
    assert "'username' and 'password'" in result.stderr
    assert "hunter2" not in result.stderr + result.stdout


def test_online_commands_say_what_they_lack(streamt):
    streamt.project(
        sources=[ORDERS | {"schema": {"registry": "confluent"}, "freshness": {"max_lag_seconds": 1}}], models=[model()]
    )
    for command in ("plan", "apply", "import", "test"):
        assert_lines(streamt.errors(command), ("E208", "runtime.kafka"))
    assert_lines(streamt.errors("validate", "--check-schemas"), ("E208", "runtime.schema_registry"))
