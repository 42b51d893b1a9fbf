"""plan, apply and adopt, against real Kafka and a real registry."""

import json

import pytest
from confluent_kafka import admin

from tests.streamt.support import assert_lines, avro_record, columns, register
from tests.support import kafka as broker
from tests.support.programs import wait_for

pytestmark = pytest.mark.xdist_group("kafka")


class Shop:
    """A project with one managed source and one model. Change `source`, `model` or `keys`, then `save`."""

    def __init__(self, streamt, runtime, unique):
        self.streamt, self.subject, self.topic = streamt, f"{unique}.orders-value", f"{unique}.clean"
        self.keys = {"runtime": runtime}
        self.source = {
            "name": "orders",
            "topic": f"{unique}.orders",
            "ownership": {"mode": "managed"},
            "schema": {"format": "avro"},
            "columns": columns(id="STRING", total="BIGINT"),
        }
        self.model = {
            "name": "clean",
            "sql": 'SELECT id FROM {{ source("orders") }}',
            "topic": {"name": self.topic, "partitions": 2, "config": {"retention.ms": 86_400_000}},
        }
        self.save()

    def save(self):
        self.streamt.project(**{"sources": [self.source], "models": [self.model]} | self.keys)


@pytest.fixture
def shop(streamt, runtime, unique):
    return Shop(streamt, runtime, unique)


@pytest.fixture
def live(kafka, registry, shop):
    """Gives the subject's versions, and the topic's partitions and retention, as other clients see them."""

    def look():
        client = registry.client()
        versions = client.get_versions(shop.subject) if shop.subject in client.get_subjects() else []
        topic = kafka.admin.list_topics(timeout=30).topics.get(shop.topic)
        if topic is None:
            return versions, None, None
        (config,) = kafka.admin.describe_configs([admin.ConfigResource("topic", shop.topic)]).values()
        return versions, len(topic.partitions), int(config.result()["retention.ms"].value)

    return look


def applied(streamt, *args):
    return [(change["kind"], change["action"]) for change in streamt.data("apply", *args)["applied"]]


def test_import_validate_plan_apply_and_apply_again(streamt, shop, live, kafka, registry, proxy, unique):
    payments = kafka.create_topic(f"{unique}.payments")
    register(registry, f"{payments}-value", avro_record(id="string", cents="long"))
    streamt("import", "--include", f"{unique}.*")
    shop.model["sql"] = f'SELECT id, cents FROM {{{{ source("{unique}_payments") }}}}'
    shop.save()
    streamt("validate", "--strict", "--check-schemas")

    assert streamt.actions() == {
        ("schema", "orders"): "create",
        ("topic", "clean"): "create",
        ("flink_job", "clean"): "skip",
    }
    streamt("apply", "--dry-run")
    assert live() == ([], None, None)
    assert not (streamt.folder / ".streamt").exists()

    result = streamt("apply")
    assert [line.split()[:2] for line in result.stdout.splitlines()[:3]] == [
        ["created", "schema"],
        ["created", "topic"],
        ["left", "flink_job"],
    ]
    assert "1 job not started" in result.stderr
    assert live() == ([1], 2, 86_400_000)
    registered = registry.client().get_latest_version(shop.subject).schema.schema_str
    assert json.loads(registered) == streamt.generated(f"schemas/{shop.subject}.json")["schema"]
    assert shop.source["topic"] not in kafka.admin.list_topics(timeout=30).topics

    state = streamt.state
    assert {key: state[key] for key in ("state_version", "project", "environment")} == {
        "state_version": 1,
        "project": "shop",
        "environment": "default",
    }
    assert list(state["resources"]) == ["streamt://shop/default/schema/orders", "streamt://shop/default/topic/clean"]
    record = state["resources"]["streamt://shop/default/topic/clean"]
    assert record.pop("artifact_checksum").startswith("sha256:")
    assert record == {"physical_name": shop.topic, "ownership": "managed", "backend": "direct-kafka"}

    before = streamt.files()
    proxy.requests.clear()
    assert applied(streamt) == []
    assert ("POST", f"/subjects/{shop.subject}/versions") not in proxy.requests
    assert (streamt.files(), live()) == (before, ([1], 2, 86_400_000))
    assert streamt.data("import", "--include", f"{unique}.*")["skipped_count"] == 2


def test_an_incompatible_schema_changes_nothing_and_a_compatible_one_goes_first(streamt, shop, live, registry):
    streamt("apply")
    registry.client().set_compatibility(shop.subject, "BACKWARD")
    shop.model["topic"]["partitions"] = 3
    shop.source["columns"] = columns(id="STRING", total="BOOLEAN")
    shop.save()
    state = streamt.state
    plan = streamt.data("plan")
    assert (plan["is_apply_blocked"], [entry["name"] for entry in plan["safety_blockers"]]) == (True, ["orders"])
    assert_lines(streamt.errors("apply", "--force"), ("E417", shop.subject, "incompatible with version 1"))
    assert (live(), streamt.state) == (([1], 2, 86_400_000), state)

    shop.source["columns"] = columns(id="STRING", total="BIGINT", note="STRING")
    shop.save()
    assert applied(streamt) == [("schema", "update"), ("topic", "update")]
    assert live() == ([1, 2], 3, 86_400_000)


@pytest.mark.parametrize("format_", ["json", "protobuf"])
def test_the_registry_takes_the_other_generated_formats(streamt, shop, registry, format_):
    shop.source["schema"]["format"] = format_
    shop.keys["models"] = []
    shop.save()
    assert applied(streamt) == [("schema", "create")]
    assert registry.client().get_latest_version(shop.subject).schema.schema_type == format_.upper()
    assert applied(streamt) == []


@pytest.mark.parametrize("mode", [None, "external", "adopted", "managed"])
def test_a_subject_that_is_not_ours_sees_only_reads(streamt, shop, live, registry, proxy, mode):
    register(registry, shop.subject, avro_record("orders", id="string"))
    shop.source |= {"owner": "us", "ownership": mode and {"mode": mode}}
    shop.save()
    streamt("validate", "--check-schemas")
    streamt("plan")
    if mode in (None, "external"):
        assert applied(streamt) == [("topic", "create")]
        assert list(streamt.state["resources"]) == ["streamt://shop/default/topic/clean"]
    else:
        assert_lines(streamt.errors("apply", "--force"), ("E410", "streamt adopt --kind schema --name orders"))
        assert live() == ([1], None, None)
    assert live()[0] == [1]
    assert proxy.methods_for(shop.subject) == {"GET"}


def test_adopting_grants_the_right_to_change(streamt, shop, live, kafka, registry):
    adopt = ["adopt", "--kind", "topic", "--name", "clean"]
    confirmed = [*adopt, "--confirm-resource", shop.topic, "--confirm-env", "default"]
    assert_lines(streamt.errors(*confirmed), "E412")
    shop.model["ownership"] = shop.source["ownership"] = {"mode": "adopted"}
    shop.save()
    assert_lines(streamt.errors(*confirmed), "E413")
    assert_lines(streamt.errors("apply"), *[("E410", "does not exist")] * 2)

    kafka.create_topic(shop.topic, retention_ms=1000)
    register(registry, shop.subject, avro_record("orders", id="string"))
    for flags in (
        [],
        ["--confirm-resource", shop.topic, "--confirm-env", "prod"],
        ["--confirm-resource", "clean", "--confirm-env", "default"],
    ):
        assert_lines(streamt.errors(*adopt, *flags), "E414")
    for error in streamt.errors("apply"):
        streamt(*error.split("run: streamt ")[1].split())
    assert (streamt.state["serial"], live()) == (2, ([1], 1, 1000))
    assert not streamt.data(*confirmed)["changed"]
    assert streamt.state["serial"] == 2

    assert applied(streamt) == [("schema", "update"), ("topic", "update")]
    wait_for(lambda: live() == ([1, 2], 2, 86_400_000))

    # The record is of one topic, under one name.
    shop.model["name"] = "renamed"
    shop.save()
    assert_lines(streamt.errors("adopt", "--kind", "topic", "--name", "renamed", *confirmed[5:]), "E415")
    shop.model |= {"name": "clean", "topic": {"name": kafka.create_topic()}}
    shop.save()
    assert streamt.actions()["topic", "clean"] == "requires_adoption"


def test_nothing_is_deleted_and_losing_messages_needs_force(streamt, shop, live):
    streamt("apply")
    shop.model["topic"]["partitions"] = 1
    shop.save()
    assert_lines(streamt.errors("apply", "--force"), ("E417", "from 2 partitions to 1"))
    shop.model["topic"] |= {"partitions": 2, "config": {"retention.ms": 1000}}
    shop.save()
    assert_lines(streamt.errors("apply"), ("E417", "--force"))
    streamt("apply", "--force")
    wait_for(lambda: live() == ([1], 2, 1000))

    shop.keys |= {"sources": [], "models": []}
    shop.save()
    assert applied(streamt) == []
    assert (live(), len(streamt.state["resources"])) == (([1], 2, 1000), 2)


@pytest.mark.parametrize("setting", [{"replication_factor": 3}, {"config": {"retension.ms": 1}}])
def test_a_topic_that_kafka_would_refuse_stops_the_schema_too(streamt, shop, live, setting):
    shop.model["topic"] |= setting
    shop.save()
    assert_lines(streamt.errors("apply"), ("E407", "Kafka will not create"))
    assert live() == ([], None, None)


CRASHES = [
    "state.intended",
    "apply.schema_changed",
    "state.recorded",
    "state.intended:2",
    "apply.topic_changed",
    "state.recorded:2",
]


def test_the_crashes_cover_every_point(streamt, shop, tmp_path):
    streamt("apply", trace=tmp_path / "trace")
    assert (tmp_path / "trace").read_text().split() == [point.split(":")[0] for point in CRASHES]


@pytest.mark.parametrize("point", CRASHES)
def test_an_interrupted_apply_resumes(streamt, shop, live, point):
    streamt("apply", crash_at=point)
    streamt("apply")
    assert live() == ([1], 2, 86_400_000)
    assert (len(streamt.state["resources"]), streamt.state["serial"]) == (2, 2)
    assert set(streamt.files(".streamt/state")) == {"default.json", "default.columns.json", "default.lock"}


def test_an_intent_does_not_claim_what_someone_else_made_since(streamt, shop, registry):
    streamt("apply", crash_at="state.intended")
    register(registry, shop.subject, avro_record("theirs", id="string"))
    assert_lines(streamt.errors("apply"), "E410")


def test_one_apply_at_a_time(streamt, shop, live):
    first = streamt.start("apply", pause_at="apply.schema_changed").wait_until_paused()
    assert_lines(streamt.errors("apply"), "E422")
    first.resume().finish()
    assert live() == ([1], 2, 86_400_000)


@pytest.mark.parametrize(
    ("name", "contents", "code"),
    [
        ("default.json", '{"state_version": 1, "proj', "E411"),
        ("default.json", '{"state_version": 2}', "E411"),
        ("default.json", '{"state_version": 1, "project": "other", "environment": "default"}', "E411"),
        ("default.control.json", '{"status": "in_progress"}', "E419"),
    ],
)
def test_state_that_cannot_be_trusted_stops_the_apply(streamt, shop, live, name, contents, code):
    streamt.write(f".streamt/state/{name}", contents)
    assert_lines(streamt.errors("apply"), code)
    assert live() == ([], None, None)


def test_a_protected_environment_takes_only_a_confirmed_plan_that_still_holds(streamt, shop, live, kafka):
    streamt.write(
        "environments/prod.yml",
        {"environment": {"name": "prod", "protected": True}, "runtime": shop.keys.pop("runtime")},
    )
    streamt.env["STREAMT_ENV"] = "prod"
    shop.save()
    assert_lines(streamt.errors("apply", "--confirm"), "E418")
    streamt("plan", "--offline", "--out", "plan.json")
    assert_lines(streamt.errors("apply", "--plan", "plan.json", "--confirm"), "E408")
    streamt("plan", "--out", "plan.json")
    assert_lines(streamt.errors("apply", "--plan", "plan.json"), "--confirm-env prod")
    assert_lines(streamt.errors("apply", "--plan", "plan.json", "--confirm-env", "dev"), "'dev'")
    shop.model["topic"]["config"]["retention.ms"] = 5000
    shop.save()
    assert_lines(streamt.errors("apply", "--plan", "plan.json", "--confirm"), "E409")
    assert live() == ([], None, None)

    streamt("plan", "--out", "plan.json")
    streamt("apply", "--plan", "plan.json", "--confirm-env", "prod")
    assert live() == ([1], 2, 5000)
    streamt("plan", "--out", "plan.json")
    kafka.delete_topic(shop.topic)
    assert_lines(streamt.errors("apply", "--plan", "plan.json", "--confirm"), "E409")


def test_a_selection_takes_in_what_it_reads(streamt, shop):
    others = [
        {"name": "next", "tags": ["gold"], "sql": "SELECT id FROM {{ ref('clean') }}"},
        {"name": "apart", "sql": "SELECT 1 AS n"},
    ]
    shop.keys["models"] = [shop.model, *others]
    shop.save()
    assert {name for _, name in streamt.actions("--offline", "--select", "tag:gold")} == {"orders", "clean", "next"}
    assert applied(streamt, "--target", "clean") == [("schema", "create"), ("topic", "create")]
    assert_lines(streamt.errors("apply", "--select", "tag:silver"), "'silver'")


def test_sasl_over_tls(streamt, shop, live, kafka):
    shop.keys["runtime"]["kafka"] = {
        "bootstrap_servers": kafka.secure_address,
        "security_protocol": "SASL_SSL",
        "sasl_username": broker.USER,
        "sasl_password": "${PASSWORD}",
        "ssl_ca_location": str(kafka.ca_file),
    }
    shop.save()
    refused = streamt("apply", env={"PASSWORD": "wrong-password"}, expect=1)
    assert "authentication" in refused.stderr
    assert "wrong-password" not in refused.stderr
    streamt("apply", env={"PASSWORD": broker.PASSWORD})
    assert live() == ([1], 2, 86_400_000)
    assert broker.PASSWORD.encode() not in b"".join(streamt.files().values())


def test_a_flink_that_cannot_be_asked_stops_the_apply(streamt, shop, live, proxy):
    shop.keys["runtime"]["flink"] = {"clusters": {"main": {"rest_url": proxy.url}}}
    shop.save()
    assert_lines(streamt.errors("apply"), "E206")
    shop.keys["runtime"]["flink"]["clusters"]["main"]["sql_gateway_url"] = proxy.url
    shop.save()
    assert_lines(streamt.errors("apply"), "did not answer like Flink")
    assert live() == ([], None, None)
