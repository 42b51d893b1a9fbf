"""Apache Kafka itself: one KRaft node on loopback."""

import base64
import contextlib
import os
import signal
import socket
import subprocess
import uuid

import confluent_kafka
import pytest
from confluent_kafka import admin

from tests.support import certificates, java
from tests.support.programs import wait_for

VERSION = "4.4.0"
USER, PASSWORD = "loader", "s3cr3t-for-kafka"
QUIET = {"log_level": 0}


class Kafka:
    """`address` takes plain connections. `secure_address` takes SASL PLAIN over TLS, trusted by way of `ca_file`."""

    def __init__(self, folder, java_options=(*java.QUICK_START, "-Xmx384m"), settings=None):
        self.folder = folder
        self.ports = [java.free_port() for _ in range(3)]
        self.address, self.secure_address, controller = (f"127.0.0.1:{port}" for port in self.ports)
        self.ca_file, key_file = certificates.self_signed(folder, "broker")
        (folder / "keystore.pem").write_text(key_file.read_text() + self.ca_file.read_text())
        login = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_{USER}="{PASSWORD}";'
        self.properties = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.address},SASL_SSL://{self.secure_address},CONTROLLER://{controller}",
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
            "log.dirs": folder / "data",
            "sasl.enabled.mechanisms": "PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": login,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": folder / "keystore.pem",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 100,
            "log.cleaner.backoff.ms": 200,
            "log.cleaner.dedupe.buffer.size": 4 << 20,
            "log.index.size.max.bytes": 1 << 20,
            # A busy machine must not fence the only broker.
            "broker.session.timeout.ms": 60_000,
        }
        self.configure(settings or {})
        jars = java.jars(f"kafka-{VERSION}", f"org.apache.kafka:kafka_2.13:{VERSION}")
        self.java = [*java_options, "-cp", f"{jars}/*"]

    def configure(self, settings):
        """For the next start."""
        self.properties |= settings
        lines = (f"{key}={value}\n" for key, value in self.properties.items())
        (self.folder / "server.properties").write_text("".join(lines))

    def __enter__(self):
        cluster_id = base64.urlsafe_b64encode(b"\1" + uuid.uuid4().bytes[1:]).decode().rstrip("=")
        format_storage = ["kafka.tools.StorageTool", "format", "-t", cluster_id, "-c", "server.properties"]
        subprocess.run(["java", *self.java, *format_storage], cwd=self.folder, check=True, capture_output=True)
        self.start()
        return self

    def __exit__(self, *_):
        self.admin = None
        self.server.kill()

    def start(self):
        self.server = java.JavaServer([*self.java, "kafka.Kafka", "server.properties"], self.folder / "kafka.log")
        self.server.wait_until(self.is_listening)
        self.admin = admin.AdminClient(self.settings())
        self.server.wait_until(self.has_group_coordinator)

    def stop(self):
        """Shut down in good order, so that `start` need not wait for this broker's lease to run out."""
        self.admin = None
        self.server.process.terminate()
        self.server.process.wait()

    @contextlib.contextmanager
    def frozen(self):
        """Meanwhile connections stay open, and nothing is answered."""
        self.server.process.send_signal(signal.SIGSTOP)
        try:
            os.waitid(os.P_PID, self.server.process.pid, os.WSTOPPED)  # which returns once every thread has stopped
            yield
        finally:
            self.server.process.send_signal(signal.SIGCONT)

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.ports[0])) == 0

    def has_group_coordinator(self):
        # Not by the admin client, which crashes when a coordinator says that it is still loading.
        probe = confluent_kafka.Consumer(self.settings(group_id="probe"))
        try:
            return not probe.committed([confluent_kafka.TopicPartition("probe", 0)], timeout=5)[0].error
        except confluent_kafka.KafkaException:
            return False
        finally:
            probe.close()

    def settings(self, **more):
        """For a confluent_kafka client; `group_id="x"` sets group.id."""
        return {"bootstrap.servers": self.address} | QUIET | {key.replace("_", "."): more[key] for key in more}

    def create_topic(self, name=None, partitions=1, **config):
        """Returns the name, by default a new one, once every partition has a leader."""
        name = name or f"topic-{uuid.uuid4().hex[:12]}"
        config = {key.replace("_", "."): str(value) for key, value in config.items()}
        self.admin.create_topics([admin.NewTopic(name, partitions, 1, config=config)])[name].result()
        wait_for(lambda: self.is_served(name, partitions))
        return name

    def is_served(self, topic, partitions):
        try:
            return len(self.end_offsets(topic)) == partitions
        except confluent_kafka.KafkaException:
            return False

    def delete_topic(self, name):
        self.admin.delete_topics([name])[name].result()
        wait_for(lambda: name not in self.admin.list_topics(timeout=30).topics)

    def end_offsets(self, topic):
        partitions = sorted(self.admin.list_topics(topic, timeout=30).topics[topic].partitions)
        wanted = {confluent_kafka.TopicPartition(topic, number): admin.OffsetSpec.latest() for number in partitions}
        answers = self.admin.list_offsets(wanted, request_timeout=30) if wanted else {}
        found = {key.partition: answer.result().offset for key, answer in answers.items()}
        return [found[number] for number in partitions]

    def committed(self, group):
        """{partition: TopicPartition}, each with its `.offset`, for a group that reads one topic."""
        request = confluent_kafka.ConsumerGroupTopicPartitions(group)
        answer = self.admin.list_consumer_group_offsets([request], request_timeout=30)[group].result()
        return {entry.partition: entry for entry in answer.topic_partitions}

    def producer(self, **more):
        return confluent_kafka.Producer(self.settings(**{"enable_idempotence": "transactional_id" in more} | more))

    def produce(self, topic, messages, partition=0):
        """Each message is a value, or a dict of arguments for Producer.produce. Returns once all are stored."""
        # One request at a time keeps the order without the wait for a producer id.
        producer, errors = self.producer(max_in_flight=1, linger_ms=2), []
        for message in messages:
            arguments = {"partition": partition} | (message if isinstance(message, dict) else {"value": message})
            producer.produce(topic, on_delivery=lambda error, _: error and errors.append(error), **arguments)
        assert producer.flush(120) == 0
        assert not errors


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """Shared by the tests of one process: give them `pytest.mark.xdist_group("kafka")`, and topics of their own."""
    with Kafka(tmp_path_factory.mktemp("kafka")) as broker:
        yield broker
