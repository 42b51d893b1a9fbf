"""The example's pipeline on what Debezium really sends: live, and as it was recorded once.

`./dev exec python -m tests.loading.test_debezium` records the sample anew.
"""

import gzip
import json
import pathlib
import random
import shutil
import tempfile

import pytest
import yaml
from confluent_kafka import admin

from tests.loading.site import ndjson_of
from tests.loading.test_cdc import INTERRUPTIONS
from tests.support import databases
from tests.support.debezium import TOPIC
from tests.support.programs import ROOT, Program, wait_for
from tests.support.shop import Workload, customers_in, open_shop, values_in

EXAMPLE = ROOT / "examples/debezium"
SAMPLE = pathlib.Path(__file__).parent / "samples/debezium.json.gz"
LAND = ("--config", "sources.yaml", "--source", "customers")


def use_example(site, has_wrapper):
    pipeline = yaml.safe_load((EXAMPLE / "pipeline.yaml").read_text())
    del pipeline["connector"], pipeline["source_manifest"]
    columns = {column["source"]: column for column in pipeline["columns"]}
    if not has_wrapper:
        columns["balance"]["base64_scale"] = 2
        columns["seen_at"]["epoch"] = "us"
        columns["wakes_at"] |= {"source": "left_out", "type": "integer"}  # a time of day is then only a number
    site.configure(**pipeline)


def assert_mirrored(site, source, has_wrapper):
    expected = source if has_wrapper else [[*row[:7], None, *row[8:]] for row in source]
    assert customers_in(site.destination) == expected
    assert site.verify()["findings"] == []


@pytest.mark.parametrize("has_wrapper", [True, False])
def test_recorded_changes_in_any_order(every_site, has_wrapper):
    sample = json.loads(gzip.decompress(SAMPLE.read_bytes()))
    lines = [line if has_wrapper else line.get("payload", {}) | {"_kafka": line["_kafka"]} for line in sample["lines"]]
    assert {line.get("payload", line).get("op") for line in lines} == {"r", "c", "u", "d"}
    use_example(every_site, has_wrapper)
    files = [ndjson_of(lines[start : start + 10]) for start in range(0, len(lines), 10)]
    random.Random(1).shuffle(files)
    for number, file in enumerate(files):
        every_site.drop(f"{number}.ndjson", file)
    every_site.run()
    assert_mirrored(every_site, values_in(sample["table"]), has_wrapper)


def materializer_for(folder, kafka):
    (folder / "sources.yaml").write_text((EXAMPLE / "sources.yaml").read_text().replace("landing", "in"))
    return Program("filedge-materialize", folder, {"BROKERS": kafka.address})


@pytest.mark.heavy
@pytest.mark.timeout(900)
@pytest.mark.parametrize(("kind", "has_wrapper"), [("postgres", True), ("duckdb", False)])
def test_live_changes_through_kills(make_site, tmp_path_factory, kind, has_wrapper):
    site, rng, workload = make_site(kind), random.Random(3), Workload(1)
    use_example(site, has_wrapper)
    with (
        open_shop(tmp_path_factory.mktemp("shop"), 200, has_wrapper) as (kafka, url),
        materializer_for(site.folder, kafka) as materializer,
    ):
        source = databases.Postgres(url)
        for round_ in range(6):
            if round_ == 2:
                kafka.admin.create_partitions([admin.NewPartitions(TOPIC, 3)])[TOPIC].result()
                wait_for(lambda: kafka.is_served(TOPIC, 3))
            if round_ == 4:
                source.query("TRUNCATE customers")
            workload.run(url, kafka.address, 400)
            materializer(*LAND, crash_at=rng.choice(["materialize.intent_committed", "land.synced"]))
            materializer(*LAND)
            site.run(crash_at=rng.choice(INTERRUPTIONS))
            site.run()
            assert_mirrored(site, customers_in(source), has_wrapper)
        assert all(kafka.end_offsets(TOPIC))


def record():
    folder = pathlib.Path(tempfile.mkdtemp())
    with open_shop(folder, 8) as (kafka, url), materializer_for(folder, kafka) as materializer:
        Workload(1).run(url, kafka.address, 50)
        materializer(*LAND)
        lines = [json.loads(line) for path in sorted(folder.glob("in/*.ndjson")) for line in path.open()]
        sample = json.dumps({"lines": lines, "table": customers_in(databases.Postgres(url))}, default=str)
    SAMPLE.write_bytes(gzip.compress(sample.encode(), mtime=0))
    shutil.rmtree(folder)


if __name__ == "__main__":
    record()
