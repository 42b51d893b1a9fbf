"""A BigQuery dataset: in the emulator local-bigquery, or in the project that FILEDGE_TEST_BIGQUERY_PROJECT names."""

import contextlib
import datetime
import decimal
import functools
import json
import os
import subprocess
import uuid
from pathlib import Path

from tests.support.fault_proxy import FaultProxy, matching
from tests.support.java import free_port
from tests.support.peers import peer
from tests.warehouses.servers import call, scratch_folder, serve, with_backticks
from tests.warehouses.tokens import Tokens

LIVE_PROJECT = os.environ.get("FILEDGE_TEST_BIGQUERY_PROJECT")
EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


class Numeric(decimal.Decimal):
    """BigQuery's decimals come back without their final zeros."""


READERS = {
    "INTEGER": int,
    "FLOAT": float,
    "NUMERIC": Numeric,
    "BIGNUMERIC": Numeric,
    "BOOLEAN": lambda text: text == "true",
    "DATE": datetime.date.fromisoformat,
    "TIMESTAMP": lambda text: EPOCH + datetime.timedelta(microseconds=int(text)),
}


@functools.cache
def emulator(ignores_case):
    prefix, folder, port = peer("bigquery"), scratch_folder(), free_port()
    env = {"HOME": str(folder), "PATH": os.environ["PATH"], "COLLATION": "nocase" if ignores_case else "binary"}
    flags = ["--host", "127.0.0.1", "--port", port, "--grpc-port", free_port(), "--data-dir", folder / "data"]
    launcher = [prefix / "bin" / "python", "-P", Path(__file__).with_name("bigquery_launcher.py")]
    return serve([*launcher, *flags, "--project", "my-gcp-project"], port, folder, env)


@functools.cache
def live_token():
    return subprocess.check_output(["gcloud", "auth", "application-default", "print-access-token"], text=True).strip()


class BigQuery(contextlib.ExitStack):
    kind = "bigquery"
    is_live = bool(LIVE_PROJECT)
    crash_points = ("dest.changes_staged", "dest.committed")

    # The requests that carry the rows, that make them visible, and that record them.
    upload = staticmethod(matching("PUT", "upload_id="))
    rows_commit = ledger_commit = staticmethod(matching("POST", "/jobs$", b"COMMIT TRANSACTION"))

    def __init__(self, folder, dataset=None, **properties):
        super().__init__()
        self.project, self.dataset = LIVE_PROJECT or "my-gcp-project", dataset or "t" + uuid.uuid4().hex[:12]
        self.connector = {"type": "bigquery", "project": self.project, "dataset": self.dataset}
        self.endpoint = (
            "https://bigquery.googleapis.com" if self.is_live else emulator("defaultCollation" in properties)
        )
        reference = {"projectId": self.project, "datasetId": self.dataset}
        self.call("POST", "datasets", {"datasetReference": reference} | properties)
        self.callback(self.call, "DELETE", f"datasets/{self.dataset}?deleteContents=true")
        self.env = {}
        if not self.is_live:
            self.proxy = self.enter_context(FaultProxy(self.endpoint))
            self.tokens = Tokens(self.proxy)
            (folder / "key.json").write_text(json.dumps(self.tokens.service_account()))
            self.env = {
                "BIGQUERY_EMULATOR_HOST": self.proxy.url,
                "GOOGLE_APPLICATION_CREDENTIALS": str(folder / "key.json"),
                "GCE_METADATA_HOST": self.proxy.address,
                "CLOUDSDK_CONFIG": str(folder),
            }

    def call(self, method, path, body=None):
        url = f"{self.endpoint}/bigquery/v2/projects/{self.project}/{path}"
        return call(method, url, body, live_token() if self.is_live else "")

    def query(self, statement):
        dataset = {"projectId": self.project, "datasetId": self.dataset}
        request = {"query": with_backticks(statement), "useLegacySql": False, "defaultDataset": dataset}
        job = self.call("POST", "jobs", {"configuration": {"query": request}})["jobReference"]
        path = f"queries/{job['jobId']}?location={job['location']}&formatOptions.useInt64Timestamp=true"
        while not (page := self.call("GET", path))["jobComplete"]:
            pass
        readers = [READERS.get(field["type"], str) for field in page.get("schema", {}).get("fields", [])]
        rows = page.get("rows", [])
        while page.get("pageToken"):
            page = self.call("GET", f"{path}&pageToken={page['pageToken']}")
            rows += page["rows"]
        return [
            tuple(None if cell["v"] is None else read(cell["v"]) for read, cell in zip(readers, row["f"], strict=True))
            for row in rows
        ]

    def staged(self):
        tables = self.call("GET", f"datasets/{self.dataset}/tables").get("tables", [])
        return [name for table in tables if (name := table["tableReference"]["tableId"]).startswith("_filedge_stage_")]
