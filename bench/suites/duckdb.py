"""Loading into DuckDB."""

import functools
import pathlib
from collections.abc import Iterator

import duckdb

from bench.harness import BIN, Bench, Row, Sample, benchmark, expect, memory_row, speed_row, timed
from bench.workload import (
    DUCKDB_COLUMNS,
    ROWS,
    TOTALS_SQL,
    Orders,
    orders,
    run_arguments,
    ten_times_the_orders,
    write_pipeline,
)


def checked(sample: Sample, folder: pathlib.Path, data: Orders) -> Sample:
    with duckdb.connect(folder / "dest.duckdb", read_only=True) as database:
        expect(database.execute(TOTALS_SQL).fetchone(), data.totals)
    return sample


def load(folder: pathlib.Path, data: Orders, file_format: str = "csv") -> Sample:
    write_pipeline(folder, format=file_format, connector={"type": "duckdb", "path": "dest.duckdb"})
    return checked(timed([BIN / "filedge", *run_arguments(data)], folder), folder, data)


def load_by_shell(folder: pathlib.Path, data: Orders, reader: str) -> Sample:
    """`reader` is a call that lacks its last argument, the columns."""
    script = (
        f"CREATE TABLE orders AS SELECT *, '{'5e' * 32}' AS _source_file_hash, now() AS _ingested_at "
        f"FROM {reader}, columns = {DUCKDB_COLUMNS});"
    )
    return checked(timed(["duckdb", "dest.duckdb"], folder, script), folder, data)


@benchmark
def duckdb_csv(bench: Bench) -> Iterator[Row]:
    data = orders("csv")
    megabytes: dict[str, float] = {}

    def weighed(name: str, sample: Sample, folder: pathlib.Path) -> Sample:
        megabytes[name] = sum(path.stat().st_size for path in folder.glob("dest.duckdb*")) / 1e6
        return sample

    def shell(folder: pathlib.Path) -> Sample:
        return weighed("peer", load_by_shell(folder, data, f"read_csv('{data.files[0]}', header = true"), folder)

    ours, peer = bench.alternate(lambda folder: weighed("ours", load(folder, data), folder), shell)
    yield speed_row("CSV → DuckDB", ours, "`CREATE TABLE AS … read_csv`", peer, 1.2)
    ratio = megabytes["ours"] / megabytes["peer"]
    sizes = [f"{megabytes[name]:.0f} MB" for name in ("ours", "peer")]
    yield Row("Size of that database", sizes[0], sizes[1], f"{ratio:.2f}×", "≤ 1.3×", ratio <= 1.3)


@benchmark
def duckdb_small_files(bench: Bench) -> Iterator[Row]:
    for files in (2000, 20_000):
        data = orders("ndjson", rows=100 * files, files=files)
        ours, peer = bench.alternate(
            functools.partial(load, data=data, file_format="ndjson"),
            functools.partial(load_by_shell, data=data, reader=f"read_ndjson('{data.folder}/*'"),
        )
        yield speed_row(f"{files:,} NDJSON Files of 100 rows → DuckDB", ours, "`read_ndjson`", peer, 1)


@benchmark
def duckdb_medium_files(bench: Bench) -> Iterator[Row]:
    """Each File is less than one of DuckDB's row groups."""
    for files in (1000, 100, 20):
        data = orders("csv", files=files)
        ours, peer = bench.alternate(
            functools.partial(load, data=data),
            functools.partial(load_by_shell, data=data, reader=f"read_csv('{data.folder}/*', header = true"),
        )
        yield speed_row(f"{files:,} CSV Files of {ROWS // files:,} rows → DuckDB", ours, "`read_csv`", peer, 1)
        yield memory_row("Their peak memory", ours, 1000)


@benchmark
def duckdb_memory(bench: Bench) -> Iterator[Row]:
    data = ten_times_the_orders()
    yield memory_row("Peak memory, 20 M rows → DuckDB", bench.once(lambda folder: load(folder, data)), 1000)
