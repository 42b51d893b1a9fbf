"""Loading into SQLite."""

import contextlib
import pathlib
import sqlite3
import sys
from collections.abc import Iterator

from bench.harness import BIN, Bench, Command, Contender, Row, Sample, benchmark, expect, memory_row, speed_row, timed
from bench.workload import TOTALS_SQL, Orders, orders, run_arguments, ten_times_the_orders, write_pipeline

PYTHON_FILEDGE = [sys.executable, "-c", "from filedge.cli import cli; cli()"]

# The shell writes only the File's own nine columns, so it has less to do.
IMPORT = """
CREATE TABLE orders (order_id TEXT, customer_id TEXT, quantity INTEGER, amount REAL, status TEXT, is_gift INTEGER,
                     order_date TEXT, created_at TEXT, notes TEXT);
.import --csv --skip 1 '{}' orders
"""


# What SQLite itself needs for a table of this size: one row, written over and over, with nothing to read.
CONSTANTS = """
PRAGMA page_size = 32768;
CREATE TABLE orders (order_id TEXT, customer_id TEXT, quantity INTEGER, amount REAL, status TEXT, is_gift INTEGER,
                     order_date TEXT, created_at TEXT, notes TEXT, hash TEXT, loaded TEXT);
INSERT INTO orders SELECT 'ORD-000000001', 'CUST-00001', 3, 12.5, 'shipped', 1, '2026-01-05',
                          '2026-01-05T09:15:00+00:00', 'a short note', hex(zeroblob(32)),
                          '2026-01-05T09:15:00.123456+00:00'
                   FROM generate_series(1, {});
SELECT max(rowid) FROM orders;
"""


def checked(sample: Sample, folder: pathlib.Path, data: Orders) -> Sample:
    with contextlib.closing(sqlite3.connect(folder / "dest.db")) as database:
        expect(database.execute(TOTALS_SQL).fetchone(), data.totals)
    return sample


def loader(program: Command, data: Orders, file_format: str = "csv") -> Contender:
    def load(folder: pathlib.Path) -> Sample:
        write_pipeline(folder, format=file_format)
        return checked(timed([*program, *run_arguments(data)], folder), folder, data)

    return load


@benchmark
def sqlite_csv(bench: Bench) -> Iterator[Row]:
    data = orders("csv")

    def shell(folder: pathlib.Path) -> Sample:
        return checked(timed(["sqlite3", "dest.db"], folder, IMPORT.format(data.files[0])), folder, data)

    def constants(folder: pathlib.Path) -> Sample:
        sample = timed(["sqlite3", "dest.db"], folder, CONSTANTS.format(data.totals[0]))
        expect(int(sample.stdout), data.totals[0])
        return sample

    ours, peer, bare = bench.alternate(loader([BIN / "filedge"], data), shell, constants)
    yield speed_row("CSV → SQLite", ours, "`sqlite3 .import`", peer, 2.5)
    yield speed_row("The same, against no reading at all", ours, "`sqlite3` inserting constants", bare, 0.67)
    yield memory_row("Peak memory, 2 M rows → SQLite", ours, 200)


@benchmark
def sqlite_small_files(bench: Bench) -> Iterator[Row]:
    data = orders("ndjson", rows=200_000, files=2000)
    ours, peer = bench.alternate(loader([BIN / "filedge"], data, "ndjson"), loader(PYTHON_FILEDGE, data, "ndjson"))
    yield speed_row("2,000 NDJSON Files of 100 rows → SQLite", ours, "Python Filedge", peer, 30)


@benchmark
def sqlite_memory(bench: Bench) -> Iterator[Row]:
    ours = bench.once(loader([BIN / "filedge"], ten_times_the_orders()))
    yield memory_row("Peak memory, 20 M rows → SQLite", ours, 200)
