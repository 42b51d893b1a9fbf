"""Reaching the broker, and losing it."""

import pytest

from tests.materialize.login_cutter import cutting_logins
from tests.materialize.scene import QUICK_GROUP, Scene
from tests.support import certificates
from tests.support.kafka import PASSWORD, USER, Kafka

shared_broker = pytest.mark.xdist_group("kafka")


@pytest.fixture
def secure_scene(new_scene, kafka, tmp_path):
    (tmp_path / "user").write_text(f"{USER}\n")
    scene = new_scene(
        brokers=kafka.secure_address,
        security_protocol="SASL_SSL",
        sasl_mechanism="PLAIN",
        ssl_ca_location=str(kafka.ca_file),
        credentials={"sasl_username": f"secrets:{tmp_path}/user", "sasl_password": "env:KAFKA_PASSWORD"},
    )
    scene.send(3)
    return scene


@shared_broker
def test_sasl_over_tls_shows_no_secret_even_when_debugging(secure_scene):
    secure_scene.configure(librdkafka=QUICK_GROUP | {"debug": "security,conf,broker"})
    result = secure_scene.run(env={"KAFKA_PASSWORD": PASSWORD})
    secure_scene.assert_each_message_once()

    assert "kafka.client" in result.stderr
    written = b"".join(path.read_bytes() for path in secure_scene.folder.rglob("*") if path.is_file())
    assert PASSWORD not in result.stdout + result.stderr + written.decode("latin-1")


@shared_broker
def test_a_wrong_password_is_named_as_such(secure_scene):
    error = secure_scene.run(env={"KAFKA_PASSWORD": "not-the-password"}, expect=1).stderr
    assert "Invalid username or password" in error
    assert "not-the-password" not in error


@shared_broker
def test_a_connection_that_drops_during_the_login_is_no_wrong_password(secure_scene, kafka):
    with cutting_logins(kafka, cuts=3) as cutter:
        secure_scene.configure(brokers=cutter.address, librdkafka=QUICK_GROUP | {"debug": "broker"})
        result = secure_scene.run(env={"KAFKA_PASSWORD": PASSWORD})
    assert cutter.cuts_left == 0
    assert "SASL authentication error" in result.stderr
    secure_scene.assert_each_message_once()


@shared_broker
def test_the_watched_directory_is_made_though_nothing_lands(new_scene):
    scene = new_scene()
    scene.run()
    assert list(scene.landing.iterdir()) == []


@shared_broker
def test_a_broker_with_an_unknown_certificate_is_refused(secure_scene, tmp_path):
    secure_scene.configure(ssl_ca_location=str(certificates.self_signed(tmp_path, "stranger")[0]))
    assert "certificate verify failed" in secure_scene.run(env={"KAFKA_PASSWORD": PASSWORD}, expect=1).stderr


@shared_broker
def test_a_missing_topic_fails_at_once(new_scene):
    scene = new_scene(trigger="continuous")
    scene.configure(topic="no-such-topic")
    assert "there is no topic 'no-such-topic'" in scene.run(expect=1).stderr


def test_a_broker_restart(tmp_path):
    (tmp_path / "broker").mkdir()
    with (
        Kafka(tmp_path / "broker") as kafka,
        Scene(tmp_path / "a", kafka, partitions=2, trigger="continuous", batch_timeout_seconds=0.1) as following,
        Scene(tmp_path / "b", kafka, batch_size=3, retry_seconds=240) as draining,
    ):
        following.send(5)
        draining.send(10)
        follower = following.start()
        following.wait_until_caught_up()
        drain = draining.start(pause_at="land.synced").wait_until_paused()

        kafka.stop()
        drain.resume()
        next(line for line in drain.stderr if "outage.retry" in line)
        kafka.start()

        following.send(5)
        following.wait_until_caught_up()
        follower.terminate()
        follower.finish()
        drain.finish()
        for scene in (following, draining):
            scene.assert_ranges_join_up()
            scene.assert_each_message_once()


def test_a_broker_that_falls_silent_just_before_a_commit(tmp_path):
    (tmp_path / "broker").mkdir()
    with (
        Kafka(tmp_path / "broker") as kafka,
        Scene(tmp_path / "a", kafka, retry_seconds=240) as patient,
        Scene(tmp_path / "b", kafka, retry_seconds=0) as impatient,
    ):
        for scene in (patient, impatient):
            # Long enough that the commit is sent, not held back for a lapsed membership.
            scene.configure(librdkafka=QUICK_GROUP | {"session.timeout.ms": 20_000})
            scene.send(5)
        waiting, leaving = (scene.start(pause_at="kafka.before_commit") for scene in (patient, impatient))
        waiting.wait_until_paused()
        leaving.wait_until_paused()

        with kafka.frozen():
            waiting.resume()
            assert "cannot commit offsets" in leaving.resume().finish(expect=1).stderr
            assert "cannot commit offsets" in next(line for line in waiting.stderr if "outage.retry" in line)

        waiting.finish()
        impatient.configure(retry_seconds=240)
        impatient.run()
        for scene in (patient, impatient):
            scene.assert_ranges_join_up()
            scene.assert_each_message_once()
