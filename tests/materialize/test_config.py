"""The Sources Config and the command line. No broker is needed."""

import socket

import pytest
import yaml

from tests.support.programs import ROOT, Program

SOURCE = {
    "name": "orders",
    "type": "kafka",
    "brokers": "127.0.0.1:1, 127.0.0.1:2",
    "topic": "orders",
    "consumer_group": "filedge-orders",
    "staging_dir": "./staging",
    "watched_directory": "./landing",
    "state_dir": "./state",
}
SASL = {"security_protocol": "sasl_ssl", "sasl_mechanism": "PLAIN"}
REGISTRY = "http://127.0.0.1:1"


@pytest.fixture
def materialize(tmp_path):
    def run(changes, *flags, source="orders", **options):
        sources = [{"name": "api", "type": "http", "anything": 1}, SOURCE | changes]
        (tmp_path / "sources.yaml").write_text(yaml.safe_dump({"version": 1, "sources": sources}))
        return program("--config", "sources.yaml", "--source", source, *flags, **options)

    with Program("filedge-materialize", tmp_path) as program:
        yield run


def test_the_shipped_example(tmp_path):
    with Program("filedge-materialize", tmp_path) as program:
        result = program("--config", ROOT / "examples/sources.yaml", "--source", "orders", "--dry-run")
    assert result.stdout == "[dry-run] orders: would drain topic 'orders' into ./landing\n"
    assert list(tmp_path.iterdir()) == []


def test_a_dry_run_needs_no_secret_but_a_run_does(materialize):
    changes = SASL | {"credentials": {"sasl_username": "env:UNSET_NAME", "sasl_password": "secrets:/no/such/file"}}
    assert materialize(changes, "--dry-run", "--json").json["dry_run"] is True
    assert "/no/such/file" in materialize(changes, expect=1).stderr


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        (SASL | {"credentials": {"sasl_password": "hunter2"}}, "env:NAME"),
        ({"librdkafka": {"sasl.password": "hunter2"}}, "env:NAME"),
        ({"librdkafka": {"sasl.oauthbearer.client.secret": "hunter2"}}, "env:NAME"),
        ({"schema_registry": {"url": REGISTRY, "credentials": {"password": "hunter2"}}}, "env:NAME"),
        ({"schema_registry": {"url": "http://user:hunter2@127.0.0.1:1"}}, "must not hold credentials"),
        ({"credentials": {"sasl_password": "env:X"}}, "security_protocol"),
        ({"librdkafka": {"enable.auto.commit": True}}, "exactly-once depends on it"),
        ({"librdkafka": {"isolation.level": "read_uncommitted"}}, "exactly-once depends on it"),
        ({"librdkafka": {"no.such.thing": 1}}, "no setting 'no.such.thing'"),
        ({"librdkafka": {"session.timeout.ms": "soon"}}, "session.timeout.ms"),
        ({"batch_sise": 1}, "Did you mean 'batch_size'?"),
        ({"batch_size": 0}, "from 1"),
        ({"trigger": "continous"}, "Did you mean 'continuous'?"),
        ({"format": "avro"}, "schema_registry"),
        ({"topic": "^orders.*"}, "not a topic name"),
        ({"topic": None}, "needs a value"),
        ({"brokers": " , "}, "at least one"),
        ({"state_dir": "landing/state"}, "outside watched_directory"),
        ({"dead_letter_dir": "landing"}, "outside watched_directory"),
    ],
)
def test_a_mistake_is_refused_with_its_line(materialize, changes, complaint):
    error = materialize(changes, "--dry-run", expect=1).stderr
    assert error.startswith("Error: sources.yaml:")
    assert complaint in error
    assert "hunter2" not in error


def test_the_wrong_source(materialize):
    assert "Did you mean 'orders'?" in materialize({}, source="order", expect=1).stderr
    assert "reads only 'kafka'" in materialize({}, source="api", expect=1).stderr


def test_a_broker_that_cannot_be_reached_is_not_waited_for(materialize):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        result = materialize({"brokers": address, "trigger": "continuous"}, "--json", expect=1)
    assert address in result.stderr
    assert "Connection refused" in result.json["errors"][0]


@pytest.mark.parametrize(
    ("changes", "code"),
    [({}, 1), ({"watched_directory": "landing"}, 0), ({"topic": "refunds"}, 0), ({"consumer_group": "own"}, 0)],
)
def test_two_sources_cannot_share_a_groups_messages_between_two_places(tmp_path, changes, code):
    other = SOURCE | {"name": "copy", "watched_directory": "./archive"} | changes
    (tmp_path / "sources.yaml").write_text(yaml.safe_dump({"version": 1, "sources": [SOURCE, other]}))
    with Program("filedge-materialize", tmp_path) as program:
        result = program("--config", "sources.yaml", "--source", "orders", "--dry-run", expect=code)
    assert ("the source 'copy' reads this topic with the same consumer_group" in result.stderr) == bool(code)


def test_variables_are_expanded(materialize):
    changes = {"topic": "orders.${STAGE}"}
    assert "topic 'orders.prod'" in materialize(changes, "--dry-run", env={"STAGE": "prod"}).stdout
    assert "'STAGE' is not set" in materialize(changes, "--dry-run", expect=1).stderr
