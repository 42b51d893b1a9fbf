"""SCRAM and mutual TLS, for the materializer and for streamt, on a broker of their own."""

import pytest
from confluent_kafka import admin

from tests.materialize.scene import Scene
from tests.streamt.support import Streamt
from tests.support import certificates, java
from tests.support.kafka import PASSWORD, USER, Kafka

pytestmark = pytest.mark.xdist_group("sign-in")
MECHANISMS = {"SCRAM-SHA-256": admin.ScramMechanism.SCRAM_SHA_256, "SCRAM-SHA-512": admin.ScramMechanism.SCRAM_SHA_512}


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("broker")
    certificate, _ = certificates.self_signed(folder, "client")
    kafka = Kafka(folder)
    kafka.mutual_address = f"127.0.0.1:{java.free_port()}"
    login = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
    kafka.configure(
        {
            "listeners": f"{kafka.properties['listeners']},SSL://{kafka.mutual_address}",
            "listener.security.protocol.map": f"{kafka.properties['listener.security.protocol.map']},SSL:SSL",
            "listener.name.ssl.ssl.client.auth": "required",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": certificate,
            "sasl.enabled.mechanisms": ",".join(MECHANISMS),
        }
        | {f"listener.name.sasl_ssl.{name.lower()}.sasl.jaas.config": login for name in MECHANISMS}
    )
    with kafka:
        for mechanism in MECHANISMS.values():
            user = admin.UserScramCredentialUpsertion(
                USER, admin.ScramCredentialInfo(mechanism, 4096), PASSWORD.encode()
            )
            kafka.admin.alter_user_scram_credentials([user])[USER].result()
        yield kafka


@pytest.fixture
def scene(tmp_path, broker):
    with Scene(tmp_path, broker, ssl_ca_location=str(broker.ca_file)) as scene:
        scene.send(2)
        yield scene


def status(scene, expect=0, **kafka):
    with Streamt(scene.folder) as streamt:
        runtime = {"kafka": kafka | {"ssl_ca_location": str(scene.kafka.ca_file)}}
        streamt.project(runtime=runtime, sources=[{"name": "orders", "topic": scene.topic}])
        return streamt("status", expect=expect)


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_scram(scene, broker, mechanism):
    secure = {"security_protocol": "SASL_SSL", "sasl_mechanism": mechanism}
    credentials = {"sasl_username": "env:WHO", "sasl_password": "env:WORD"}
    scene.configure(brokers=broker.secure_address, credentials=credentials, **secure)
    assert "Authentication failed" in scene.run(env={"WHO": USER, "WORD": "wrong"}, expect=1).stderr
    scene.run(env={"WHO": USER, "WORD": PASSWORD})
    scene.assert_each_message_once()
    login = {"sasl_username": USER, "sasl_password": PASSWORD}
    assert "2 offsets" in status(scene, bootstrap_servers=broker.secure_address, **secure, **login).stdout


def test_mutual_tls(scene, broker):
    scene.configure(brokers=broker.mutual_address, security_protocol="SSL")
    assert "certificate" in scene.run(expect=1).stderr
    ours = {
        "ssl_certificate_location": f"{broker.folder}/client.crt",
        "ssl_key_location": f"{broker.folder}/client.key",
    }
    scene.configure(**ours)
    scene.run()
    scene.assert_each_message_once()
    assert "2 offsets" in status(scene, bootstrap_servers=broker.mutual_address, security_protocol="SSL", **ours).stdout


def test_tokens_without_their_settings_are_named_as_the_cause(scene, broker):
    secure = {"security_protocol": "SASL_SSL", "sasl_mechanism": "OAUTHBEARER"}
    scene.configure(brokers=broker.secure_address, **secure)
    for result in (scene.run(expect=1), status(scene, expect=1, bootstrap_servers=broker.secure_address, **secure)):
        assert "sasl.oauthbearer.token.endpoint.url" in result.stderr
