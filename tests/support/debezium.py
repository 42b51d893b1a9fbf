"""Debezium itself, in Kafka Connect."""

import json
import urllib.request

from tests.support import java, postgres

VERSION, CONNECT_VERSION = "3.2.0.Final", "4.0.0"
TOPIC = "shop.public.customers"


class Debezium:
    """Sends the changes of `customers` to TOPIC with its default settings, but for the JSON's `schema` wrapper."""

    def __init__(self, folder, kafka_address, server, has_wrapper=True):
        self.folder, self.url = folder, f"http://127.0.0.1:{java.free_port()}"
        worker = {
            "bootstrap.servers": kafka_address,
            "listeners": self.url,
            "offset.storage.file.filename": folder / "offsets",
            "plugin.discovery": "service_load",
            "producer.metadata.max.age.ms": 1000,  # so that it soon uses a new partition
        }
        for part in ("key", "value"):
            worker[f"{part}.converter"] = "org.apache.kafka.connect.json.JsonConverter"
            worker[f"{part}.converter.schemas.enable"] = str(has_wrapper).lower()
        connector = {
            "name": "shop",
            "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
            "database.hostname": "127.0.0.1",
            "database.port": server.port,
            "database.user": "etl",
            "database.password": postgres.PASSWORD,
            "database.dbname": "postgres",
            "topic.prefix": "shop",
            "plugin.name": "pgoutput",
            "table.include.list": "public.customers",
            "skipped.operations": "none",  # which lets truncates through
        }
        for name, properties in (("worker", worker), ("connector", connector)):
            (folder / f"{name}.properties").write_text("".join(f"{key}={value}\n" for key, value in properties.items()))

    def __enter__(self):
        connect = [f"org.apache.kafka:connect-{part}:{CONNECT_VERSION}" for part in ("runtime", "json", "transforms")]
        jars = java.jars(f"debezium-{VERSION}", *connect, f"io.debezium:debezium-connector-postgres:{VERSION}")
        main = ["org.apache.kafka.connect.cli.ConnectStandalone", "worker.properties", "connector.properties"]
        options = [*java.QUICK_START, "-Xmx384m", "-cp", f"{jars}/*"]
        self.server = java.JavaServer([*options, *main], self.folder / "connect.log")
        self.server.wait_until(self.is_running)
        return self

    def __exit__(self, *_):
        self.server.kill()

    def is_running(self):
        try:
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(f"{self.url}/connectors/shop/status", timeout=30) as answer:
                tasks = json.load(answer)["tasks"]
        except OSError:
            return False
        assert not any(task["state"] == "FAILED" for task in tasks), tasks
        return bool(tasks)
