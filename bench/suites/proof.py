"""What proving a table's values takes."""

import json
import pathlib
import shutil
from collections.abc import Iterator

from bench.harness import BIN, Bench, Row, Sample, benchmark, expect, memory_row, speed_row, timed
from bench.suites.sqlite import loader
from bench.workload import ROWS, orders, ten_times_the_orders, write_pipeline

VERIFY = ["verify", "--config", "pipeline.yaml", "--audit-db-url", "sqlite:///audit.db", "--json"]


def verified(folder: pathlib.Path, rows: int, *flags: str) -> Sample:
    sample = timed([BIN / "filedge", *VERIFY, *flags], folder)
    report = json.loads(sample.stdout)
    expect((report["table_rows"], report["counted_files"]), (rows, 0))
    return sample


@benchmark
def verify_sqlite(bench: Bench) -> Iterator[Row]:
    data, loaded = orders("csv"), bench.folder / "loaded"
    loaded.mkdir()
    loader([BIN / "filedge"], data)(loaded)
    ours, load = bench.alternate(lambda _: verified(loaded, ROWS), loader([BIN / "filedge"], data))
    yield speed_row("`verify` with values, SQLite", ours, "The load", load, 1)
    yield memory_row("`verify --dir`", verified(loaded, ROWS, "--dir", str(data.folder)), 200)


@benchmark
def verify_memory(bench: Bench) -> Iterator[Row]:
    loader([BIN / "filedge"], ten_times_the_orders())(bench.folder)
    yield memory_row("Peak memory of `verify`, 20 M rows", verified(bench.folder, 10 * ROWS), 200)


@benchmark
def verify_replay(bench: Bench) -> Iterator[Row]:
    data, folder = orders("csv"), bench.folder
    (folder / "in").mkdir()
    shutil.copy(data.files[0], folder / "in")
    operations = {"insert": ["true", "false"], "update": ["u"], "delete": ["d"]}
    cdc = {"keys": ["order_id"], "operation_column": "is_gift", "sequence_by": "quantity", "operations": operations}
    write_pipeline(folder, write_mode="cdc", cdc=cdc)
    timed([BIN / "filedge", "run", "--dir", "in", *VERIFY[1:]], folder)
    yield memory_row("`verify --dir`, replaying 2 M changes", verified(folder, ROWS, "--dir", "in"), 200)
