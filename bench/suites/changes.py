"""Tables that change, beside the SQL that one would write by hand. That SQL keeps no order, no deletes and no proof."""

import contextlib
import csv
import dataclasses
import pathlib
import random
import shutil
from collections.abc import Iterable, Iterator
from typing import Any

import duckdb

from bench.harness import BIN, Bench, Contender, Row, Sample, benchmark, expect, memory_row, speed_row, timed
from bench.suites.postgres import COLUMNS, DEFINITIONS, HASH, PSQL
from bench.workload import DUCKDB_COLUMNS, Orders, orders, run_arguments, write_pipeline
from tests.support.postgres import Postgres, query

NAMES = COLUMNS.split(", ")
OPERATIONS = {"insert": ["c"], "update": ["u"], "delete": ["d"]}
CDC = {"keys": ["order_id"], "operation_column": "op", "sequence_by": "created_at", "operations": OPERATIONS}
SETTINGS: dict[str, dict[str, Any]] = {
    "cdc": {"write_mode": "cdc", "cdc": CDC},
    "upsert": {"write_mode": "upsert", "upsert": {"keys": ["order_id"]}},
    "snapshot": {"write_mode": "upsert", "upsert": {"keys": ["order_id"], "delete_missing": True}},
    "replace": {"write_mode": "replace", "replace": {"by": ["order_date"]}},
}
TOTALS = "SELECT count(*), count(*) FILTER (WHERE status = 'changed') FROM orders"

NEW_VALUES = ", ".join(f"c.{name}" for name in NAMES) + f", {HASH}, now()"
ASSIGNMENTS = ", ".join(f"{name} = c.{name}" for name in NAMES[1:])
UPDATE = f"UPDATE SET {ASSIGNMENTS}, _source_file_hash = {HASH}, _ingested_at = now()"
DIFFERS = " OR ".join(f"orders.{name} IS DISTINCT FROM c.{name}" for name in NAMES[1:])
MERGE = "MERGE INTO orders USING changes AS c ON orders.order_id = c.order_id"
UPSERT = f"{MERGE} WHEN MATCHED AND ({DIFFERS}) THEN {UPDATE} WHEN NOT MATCHED THEN INSERT VALUES ({NEW_VALUES});"
BY_HAND = {
    "cdc": f"{MERGE} WHEN MATCHED AND c.op = 'd' THEN DELETE WHEN MATCHED THEN {UPDATE} "
    f"WHEN NOT MATCHED AND c.op <> 'd' THEN INSERT VALUES ({NEW_VALUES});",
    "upsert": UPSERT,
    "snapshot": f"{UPSERT} DELETE FROM orders "
    "WHERE NOT EXISTS (SELECT 1 FROM changes AS c WHERE c.order_id = orders.order_id);",
    "replace": "DELETE FROM orders WHERE order_date IN (SELECT order_date FROM changes); "
    f"INSERT INTO orders SELECT {NEW_VALUES} FROM changes AS c;",
}


@dataclasses.dataclass(frozen=True)
class Changes:
    mode: str
    files: Orders
    totals: tuple[int, int]  # what TOTALS gives afterwards


def write_files(folder: pathlib.Path, rows: Iterable[list[Any]], per_file: int) -> Orders:
    folder.mkdir()
    with contextlib.ExitStack() as open_file:
        for index, row in enumerate(rows):
            if index % per_file == 0:
                open_file.close()
                out = open_file.enter_context(open(folder / f"{folder.name}-{index}.csv", "w", newline=""))
                writer = csv.writer(out, lineterminator="\n")
                writer.writerow([*NAMES, "op"])
            writer.writerow(row)
    return Orders(folder, (0, 0, 0))


def changed_row(number: int, op: str = "u", status: str = "changed") -> list[Any]:
    return [f"ord-{number:010d}", "cus-1", 1, 9.5, status, "false", "2030-01-01", "2030-01-01T00:00:00Z", "", op]


def random_changes(folder: pathlib.Path, mode: str, table_rows: int, count: int, files: int = 1) -> Changes:
    """Distinct keys in random order: a tenth are new and, under CDC, a tenth are deleted."""
    ops = {0: "d" if mode == "cdc" else "u", 1: "c"}
    numbers = random.Random(2).sample(range(table_rows), count)
    rows = (changed_row(n + (table_rows if i % 10 == 1 else 0), ops.get(i % 10, "u")) for i, n in enumerate(numbers))
    deleted = count // 10 if mode == "cdc" else 0
    return Changes(
        mode, write_files(folder, rows, count // files), (table_rows + count // 10 - deleted, count - deleted)
    )


def next_snapshot(folder: pathlib.Path, data: Orders) -> Changes:
    """A tenth of the rows have changed, and a hundredth are gone."""
    count = data.totals[0]
    with open(data.files[0], newline="") as file:
        rows = (
            changed_row(i) if i % 10 == 0 else [*row, "u"]
            for i, row in enumerate(csv.reader(file), -1)
            if i >= 0 and i % 100 != 1
        )
        return Changes("snapshot", write_files(folder, rows, count), (count - count // 100, count // 10))


def one_day(folder: pathlib.Path, table_rows: int, count: int, status: str) -> Changes:
    rows = (changed_row(table_rows + number, status=status) for number in range(count))
    return Changes("replace", write_files(folder, rows, max(count, 1)), (table_rows + count, count))


def load(folder: pathlib.Path, connector: dict[str, str], mode: str | None, files: Orders) -> Sample:
    write_pipeline(folder, connector=connector, **SETTINGS.get(mode or "", {}))
    return timed([BIN / "filedge", *run_arguments(files)], folder)


def fill(folder: pathlib.Path, connector: dict[str, str], mode: str, data: Orders, day_rows: int) -> None:
    """Load the orders, and make the table ready for the mode."""
    folder.mkdir()
    load(folder, connector, None, data)
    load(folder, connector, mode, one_day(folder / "day", data.totals[0], day_rows, "first").files)


class DuckDbTable:
    """Each contender works on a copy of it."""

    title = "DuckDB"
    peer = "A temporary table, then SQL"

    def __init__(self, folder: pathlib.Path, mode: str, data: Orders, day_rows: int = 0) -> None:
        self.path = folder / "dest.duckdb"
        fill(folder, {"type": "duckdb", "path": str(self.path)}, mode, data, day_rows)

    def contender(self, changes: Changes, ours: bool) -> Contender:
        def change(folder: pathlib.Path) -> Sample:
            shutil.copy(self.path, folder)
            if ours:
                sample = load(folder, {"type": "duckdb", "path": "dest.duckdb"}, changes.mode, changes.files)
            else:
                columns = DUCKDB_COLUMNS.replace("}", ", op: 'VARCHAR'}")
                read = f"read_csv('{changes.files.folder}/*', header = true, columns = {columns})"
                script = f"BEGIN; CREATE TEMP TABLE changes AS FROM {read}; {BY_HAND[changes.mode]} COMMIT;"
                sample = timed(["duckdb", "-bail", "dest.duckdb"], folder, script)
            with duckdb.connect(folder / "dest.duckdb", read_only=True) as database:
                expect(database.execute(TOTALS).fetchone(), changes.totals)
            return sample

        return change


class PostgresTable:
    """Likewise. For the peer, the index on a key is unique."""

    title = "PostgreSQL"
    peer = "`COPY`, then SQL"

    def __init__(self, server: Any, folder: pathlib.Path, mode: str, data: Orders, day_rows: int = 0) -> None:
        self.server = server
        self.url = server.new_database()
        fill(folder, {"type": "postgres", "url": self.url}, mode, data, day_rows)
        query(self.url, "VACUUM ANALYZE")

    def contender(self, changes: Changes, ours: bool) -> Contender:
        def change(folder: pathlib.Path) -> Sample:
            url = self.server.new_database(template=self.url)
            if not ours and changes.mode != "replace":
                query(url, "DROP INDEX _filedge_keys_orders; CREATE UNIQUE INDEX ON orders (order_id)")
            query(url, "CHECKPOINT")
            if ours:
                sample = load(folder, {"type": "postgres", "url": url}, changes.mode, changes.files)
            else:
                copies = "".join(f"\\copy changes FROM '{file}' csv header\n" for file in changes.files.files)
                script = (
                    f"BEGIN; SET LOCAL work_mem = '128MB'; CREATE TEMP TABLE changes ({DEFINITIONS}, op text);\n"
                    f"{copies}ANALYZE changes; {BY_HAND[changes.mode]} COMMIT;"
                )
                sample = timed([*PSQL, url], folder, script)
            expect(query(url, TOTALS)[0], changes.totals)
            self.server.drop_database(url)
            return sample

        return change


def cases(folder: pathlib.Path, data: Orders) -> Iterator[tuple[str, Changes, int]]:
    """What to call it, the changes, and the rows of the day that the table has besides the orders."""
    rows = data.totals[0]
    half = rows // 2
    yield "CDC", random_changes(folder / "cdc", "cdc", rows, half), 0
    yield "Upsert", random_changes(folder / "upsert", "upsert", rows, half), 0
    yield "Upsert of a snapshot", next_snapshot(folder / "snapshot", data), 0
    yield "Replace", one_day(folder / "replace", rows, half, "changed"), half


def compare(bench: Bench, work: str, table: DuckDbTable | PostgresTable, changes: Changes, target: float) -> Row:
    ours, peer = bench.alternate(table.contender(changes, True), table.contender(changes, False))
    return speed_row(f"{work}, {table.title}", ours, table.peer, peer, target)


@benchmark
def duckdb_changes(bench: Bench) -> Iterator[Row]:
    data = orders("csv", rows=1_000_000)
    for work, changes, day_rows in cases(bench.folder, data):
        table = DuckDbTable(bench.folder / work, changes.mode, data, day_rows)
        yield compare(bench, work, table, changes, 1)
        if changes.mode == "cdc":
            small = random_changes(bench.folder / "small", "cdc", 1_000_000, 200_000, files=2000)
            yield compare(bench, "CDC in 2,000 Files of 100", table, small, 1)


@benchmark
def postgres_changes(bench: Bench) -> Iterator[Row]:
    data = orders("csv", rows=1_000_000)
    with Postgres() as server:
        for work, changes, day_rows in cases(bench.folder, data):
            table = PostgresTable(server, bench.folder / work, changes.mode, data, day_rows)
            yield compare(bench, work, table, changes, 1.2 if changes.mode == "cdc" else 1)
            if changes.mode == "cdc":
                small = random_changes(bench.folder / "small", "cdc", 1_000_000, 200_000, files=2000)
                yield compare(bench, "CDC in 2,000 Files of 100", table, small, 1)


@benchmark
def postgres_few_changes(bench: Bench) -> Iterator[Row]:
    with Postgres() as server:
        contenders = [
            PostgresTable(server, bench.folder / str(rows), "cdc", orders("csv", rows=rows)).contender(
                random_changes(bench.folder / f"few-{rows}", "cdc", rows, 1000), True
            )
            for rows in (2_000_000, 200_000)
        ]
        large, small = bench.alternate(*contenders)
    yield speed_row("1,000 CDC changes onto 2 M rows", large, "the same onto 200,000 rows", small, 0.5)


@benchmark
def changes_memory(bench: Bench) -> Iterator[Row]:
    """On DuckDB, which runs in the loader's process."""
    data = orders("csv", rows=10_000_000)
    for work, changes, day_rows in cases(bench.folder, data):
        table = DuckDbTable(bench.folder / work, changes.mode, data, day_rows)
        yield memory_row(f"Peak memory, ten times the rows: {work}", bench.once(table.contender(changes, True)), 1000)
        if changes.mode == "cdc":
            parts = random_changes(bench.folder / "parts", "cdc", 10_000_000, 5_000_000, files=5000)
            yield memory_row("The same in 5,000 Files", bench.once(table.contender(parts, True)), 1000)
        shutil.rmtree(bench.folder / work)
        shutil.rmtree(changes.files.folder)
