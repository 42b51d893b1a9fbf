"""Changes in Debezium's envelope, beside the same changes flat."""

import contextlib
import json
import pathlib
import random
import sqlite3
from collections.abc import Iterator
from typing import Any

import yaml

from bench.harness import BIN, Bench, Contender, Row, Sample, benchmark, expect, speed_row, timed
from bench.suites.changes import CDC, NAMES, TOTALS
from bench.workload import Orders, run_arguments, write_pipeline

KEYS, CHANGES, PER_FILE = 100_000, 200_000, 50_000
SOURCE = {"version": "3.2.0.Final", "connector": "postgresql", "name": "shop", "snapshot": "false", "db": "shop"}


def write_changes(folder: pathlib.Path) -> tuple[Orders, Orders, tuple[int, int]]:
    """Each key is created, then random ones are updated or deleted. Both kinds of line are as they land."""
    flat, wrapped = Orders(folder / "flat", (0, 0, 0)), Orders(folder / "wrapped", (0, 0, 0))
    rng, live = random.Random(1), {}
    for start in range(0, CHANGES, PER_FILE):
        lines: dict[pathlib.Path, list[dict[str, Any]]] = {flat.folder: [], wrapped.folder: []}
        for offset in range(start, start + PER_FILE):
            number, op = (offset, "c") if offset < KEYS else (rng.randrange(KEYS), rng.choice("uuuuuuuuud"))
            live[number] = op
            values = [f"ord-{number:010d}", f"cus-{number % 999}", 1, 9.5, "new" if op == "c" else "changed", False]
            row = dict(zip(NAMES, [*values, "2030-01-01", "2030-01-01T00:00:00Z", "by the door"], strict=True))
            origin = {"topic": "orders", "partition": 0, "offset": offset, "timestamp": "2030-01-01T00:00:00+00:00"}
            kafka = {"_kafka": origin | {"key": json.dumps({"order_id": row["order_id"]})}}
            sides = {"before": row, "after": None} if op == "d" else {"before": None, "after": row}
            times = {"ts_ms": offset // 1000, "ts_us": offset, "ts_ns": offset * 1000}
            source = SOURCE | times | {"schema": "public", "table": "orders", "txId": offset, "lsn": offset * 8}
            lines[flat.folder].append(row | {"op": op} | kafka)
            lines[wrapped.folder].append(sides | {"source": source, "transaction": None, "op": op} | times | kafka)
        for place, records in lines.items():
            place.mkdir(exist_ok=True)
            text = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
            (place / f"{start:010d}.ndjson").write_text(text)
    ops = list(live.values())
    return flat, wrapped, (len(ops) - ops.count("d"), ops.count("u"))


def contender(files: Orders, totals: tuple[int, int], has_envelope: bool) -> Contender:
    def load(folder: pathlib.Path) -> Sample:
        cdc = {"envelope": "debezium", "keys": ["order_id"]} if has_envelope else CDC | {"sequence_by": "_kafka.offset"}
        offset = [] if has_envelope else [{"source": "_kafka.offset", "dest": "kafka_offset", "type": "integer"}]
        path = write_pipeline(folder, format="ndjson", write_mode="cdc", cdc=cdc)
        pipeline = yaml.safe_load(path.read_text())
        path.write_text(yaml.safe_dump(pipeline | {"columns": pipeline["columns"] + offset}))
        sample = timed([BIN / "filedge", *run_arguments(files)], folder)
        with contextlib.closing(
            sqlite3.connect(folder / pipeline["connector"]["url"].removeprefix("sqlite:///"))
        ) as db:
            expect(db.execute(TOTALS).fetchone(), totals)
        return sample

    return load


@benchmark
def envelope(bench: Bench) -> Iterator[Row]:
    flat, wrapped, totals = write_changes(bench.folder)
    ours, peer = bench.alternate(contender(wrapped, totals, True), contender(flat, totals, False))
    yield speed_row("200,000 of Debezium's changes → SQLite", ours, "the same changes, flat", peer, 0.67)
