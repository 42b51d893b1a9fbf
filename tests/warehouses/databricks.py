"""A Databricks schema: in Spark behind databricks_front.py, or in the workspace that LIVE's variables name."""

import contextlib
import datetime
import decimal
import functools
import os
import re
import time
import uuid
from pathlib import Path

from tests.support import java
from tests.support.fault_proxy import FaultProxy, matching
from tests.support.peers import peer
from tests.warehouses.servers import call, scratch_folder, serve, with_backticks
from tests.warehouses.tokens import CLIENT_ID, CLIENT_SECRET, Tokens

LIVE = {
    key: os.environ.get(f"FILEDGE_TEST_DATABRICKS_{key.upper()}")
    for key in ("server_hostname", "http_path", "catalog", "staging_location", "token")
}
READERS = {
    "BIGINT": int,
    "INT": int,
    "DOUBLE": float,
    "DECIMAL": decimal.Decimal,
    "BOOLEAN": lambda text: text == "true",
    "DATE": datetime.date.fromisoformat,
    "TIMESTAMP": datetime.datetime.fromisoformat,
}


@functools.cache
def spark():
    """Its URL and its folder."""
    prefix, folder, port = peer("spark"), scratch_folder(), java.free_port()
    jars = java.jars("delta-4.4.1", "io.delta:delta-spark_4.2_2.13:4.4.1")
    classpath = ":".join(str(jar) for pattern in ("delta-*.jar", "unitycatalog-*.jar") for jar in jars.glob(pattern))
    env = {name: os.environ[name] for name in ("PATH", "JAVA_HOME") if name in os.environ} | {
        "HOME": str(folder),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": str(prefix / "bin" / "python"),
        "PYSPARK_SUBMIT_ARGS": f"--driver-memory 2g --driver-class-path {classpath} pyspark-shell",
        "SPARK_SUBMIT_OPTS": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC",
    }
    front = Path(__file__).with_name("databricks_front.py")
    return serve([prefix / "bin" / "python", "-P", front, port, folder], port, folder, env), folder


class Databricks(contextlib.ExitStack):
    kind = "databricks"
    is_live = bool(LIVE["server_hostname"])
    crash_points = ("dest.changes_staged", "dest.intent_recorded", "dest.rows_written", "dest.committed")

    # The requests that carry the rows, that make them visible, and that record them.
    upload = staticmethod(matching("PUT", "/fs/files/"))
    rows_commit = staticmethod(matching("POST", body=rb'"(INSERT|MERGE) \w+ \S+`t` '))
    ledger_commit = staticmethod(matching("POST", body=rb'"MERGE INTO \S+_filedge_ledger_t` .* VALUES'))

    def __init__(self, _folder):
        super().__init__()
        self.schema = "t" + uuid.uuid4().hex[:12]
        if self.is_live:
            self.endpoint = f"https://{LIVE['server_hostname']}"
            settings = {key: value for key, value in LIVE.items() if key != "token"}
            self.env = {"DATABRICKS_TOKEN": LIVE["token"]}
        else:
            self.endpoint, self.root = spark()
            self.proxy = self.enter_context(FaultProxy(self.endpoint))
            self.tokens = Tokens(self.proxy)
            (self.root / "Volumes/main/raw/staging").mkdir(parents=True, exist_ok=True)
            settings = {
                "server_hostname": self.proxy.url,
                "http_path": "/sql/1.0/warehouses/abc",
                "catalog": "spark_catalog",
                "staging_location": "/Volumes/main/raw/staging",
            }
            self.env = {
                "DATABRICKS_TOKEN": "",
                "DATABRICKS_CLIENT_ID": CLIENT_ID,
                "DATABRICKS_CLIENT_SECRET": CLIENT_SECRET,
            }
        self.connector = {"type": "databricks", "schema": self.schema} | settings
        self.connector["staging_location"] += "/" + self.schema
        self.prefix = f"`{settings['catalog']}`.{self.schema}"
        self.query(f"CREATE SCHEMA {self.prefix}")
        if self.is_live:
            self.callback(self.query, f"DROP SCHEMA {self.prefix} CASCADE")

    def call(self, method, path, body=None):
        return call(method, self.endpoint + path, body, LIVE["token"] or "")

    def query(self, statement):
        bare_table = r"\b(FROM|JOIN|TABLE|UPDATE|INTO) (`?\w+`?)(?![\w`.])"
        statement = re.sub(bare_table, rf"\1 {self.prefix}.\2", with_backticks(statement))
        warehouse = self.connector["http_path"].rsplit("/", 1)[1]
        request = {"statement": statement, "warehouse_id": warehouse, "wait_timeout": "50s"}
        answer = self.call("POST", "/api/2.0/sql/statements", request)
        while answer["status"]["state"] in ("PENDING", "RUNNING"):
            time.sleep(0.5)
            answer = self.call("GET", f"/api/2.0/sql/statements/{answer['statement_id']}")
        assert answer["status"]["state"] == "SUCCEEDED", answer["status"]
        columns = answer["manifest"]["schema"].get("columns", [])
        readers = [READERS.get(column["type_text"].split("(")[0], str) for column in columns]
        chunk = answer.get("result", {})
        rows = chunk.get("data_array", [])
        while link := chunk.get("next_chunk_internal_link"):
            chunk = self.call("GET", link)
            rows += chunk["data_array"]
        return [
            tuple(None if cell is None else read(cell) for read, cell in zip(readers, row, strict=True)) for row in rows
        ]

    def staged(self):
        listing = self.call("GET", "/api/2.0/fs/directories" + self.connector["staging_location"])
        return [entry["name"] for entry in listing.get("contents", [])]
