"""Loading into a PostgreSQL server with its default settings, on the same machine."""

import contextlib
import csv
import pathlib
import random
from collections.abc import Iterator
from typing import Any

from bench.harness import BIN, Bench, Contender, Row, Sample, benchmark, expect, memory_row, speed_row, timed
from bench.workload import ROWS, TOTALS_SQL, Orders, orders, run_arguments, ten_times_the_orders, write_pipeline
from tests.support.postgres import Postgres, query

COLUMNS = "order_id, customer_id, quantity, amount, status, is_gift, order_date, created_at, notes"
DEFINITIONS = (
    "order_id text, customer_id text, quantity bigint, amount float8, status text, is_gift boolean, order_date date, "
    "created_at timestamptz, notes text"
)
HASH = f"'{'5e' * 32}'"
CREATE = (
    f"CREATE TABLE orders ({DEFINITIONS}, _source_file_hash text NOT NULL DEFAULT {HASH}, "
    "_ingested_at timestamptz NOT NULL DEFAULT now());\n"
)
PSQL = ["psql", "--quiet", "--no-psqlrc", "--set=ON_ERROR_STOP=1"]


@contextlib.contextmanager
def database(server: Any) -> Iterator[str]:
    url = server.new_database()
    yield url
    server.drop_database(url)


def contender(server: Any, data: Orders, ours: bool) -> Contender:
    def load(folder: pathlib.Path) -> Sample:
        with database(server) as url:
            if ours:
                write_pipeline(folder, connector={"type": "postgres", "url": url})
                sample = timed([BIN / "filedge", *run_arguments(data)], folder)
            else:
                copies = "".join(f"\\copy orders ({COLUMNS}) FROM '{file}' csv header\n" for file in data.files)
                sample = timed([*PSQL, url], folder, CREATE + copies)
            expect(query(url, TOTALS_SQL)[0], data.totals)
        return sample

    return load


@benchmark
def postgres_csv(bench: Bench) -> Iterator[Row]:
    with Postgres() as server:
        for work, data, target in (("One File", orders("csv"), 1.15), ("Eight Files", orders("csv", files=8), 1.5)):
            ours, peer = bench.alternate(contender(server, data, True), contender(server, data, False))
            yield speed_row(f"{work} → PostgreSQL", ours, "`psql \\copy`", peer, target)


@benchmark
def postgres_memory(bench: Bench) -> Iterator[Row]:
    with Postgres() as server:
        ours = bench.once(contender(server, ten_times_the_orders(), True))
    yield memory_row("Peak memory, 20 M rows → PostgreSQL", ours, 200)


def write_changes(folder: pathlib.Path, table_rows: int, count: int) -> Orders:
    """Updates (80%), deletes and inserts (10% each) of distinct keys, in random order. Only the row total is set."""
    rng = random.Random(2)
    folder.mkdir()
    with open(folder / "changes.csv", "w", newline="") as out:
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow([*COLUMNS.split(", "), "op"])
        for index, number in enumerate(rng.sample(range(table_rows), count)):
            op = {0: "d", 1: "c"}.get(index % 10, "u")
            key = f"ord-{number + (table_rows if op == 'c' else 0):010d}"
            writer.writerow([key, "cus-1", 1, 9.5, "changed", "false", "2027-01-01", "2027-01-01T00:00:00Z", "", op])
    return Orders(folder, (table_rows, 0, 0))


class CdcTable:
    """A database that holds the orders, loaded by CDC; each contender works on a copy of it."""

    def __init__(self, server: Any, folder: pathlib.Path, data: Orders) -> None:
        self.server = server
        self.url = server.new_database()
        write_pipeline(folder, connector={"type": "postgres", "url": self.url})
        timed([BIN / "filedge", *run_arguments(data)], folder)
        (folder / "nothing").mkdir()
        self.apply(folder, self.url, Orders(folder / "nothing", (0, 0, 0)))
        query(self.url, "VACUUM ANALYZE")

    @staticmethod
    def apply(folder: pathlib.Path, url: str, changes: Orders) -> Sample:
        operations = {"insert": ["c"], "update": ["u"], "delete": ["d"]}
        cdc = {"keys": ["order_id"], "operation_column": "op", "sequence_by": "created_at", "operations": operations}
        write_pipeline(folder, connector={"type": "postgres", "url": url}, write_mode="cdc", cdc=cdc)
        return timed([BIN / "filedge", *run_arguments(changes)], folder)

    @staticmethod
    def merge(folder: pathlib.Path, url: str, changes: Orders) -> Sample:
        names = COLUMNS.split(", ")
        script = f"""
            BEGIN;
            SET LOCAL work_mem = '128MB';
            CREATE TEMP TABLE changes ({DEFINITIONS}, op text);
            \\copy changes FROM '{changes.files[0]}' csv header
            ANALYZE changes;
            MERGE INTO orders USING changes AS c ON orders.order_id = c.order_id
            WHEN MATCHED AND c.op = 'd' THEN DELETE
            WHEN MATCHED THEN UPDATE SET {", ".join(f"{name} = c.{name}" for name in names[1:])},
                _source_file_hash = {HASH}, _ingested_at = now()
            WHEN NOT MATCHED AND c.op <> 'd' THEN INSERT
                VALUES ({", ".join(f"c.{name}" for name in names)}, {HASH}, now());
            COMMIT;
        """
        return timed([*PSQL, url], folder, script)

    def contender(self, changes: Orders, count: int, ours: bool) -> Contender:
        def change(folder: pathlib.Path) -> Sample:
            url = self.server.new_database(template=self.url)
            sample = (self.apply if ours else self.merge)(folder, url, changes)
            totals = query(url, "SELECT count(*), count(*) FILTER (WHERE status = 'changed') FROM orders")
            expect(totals[0], (changes.totals[0], count * 9 // 10))
            self.server.drop_database(url)
            return sample

        return change


@benchmark
def postgres_cdc(bench: Bench) -> Iterator[Row]:
    with Postgres() as server:
        tables = {}
        for rows in (ROWS, ROWS // 10):
            (bench.folder / str(rows)).mkdir()
            tables[rows] = CdcTable(server, bench.folder / str(rows), orders("csv", rows=rows))

        many = write_changes(bench.folder / "many", ROWS, 1_000_000)
        ours, peer = bench.alternate(*(tables[ROWS].contender(many, 1_000_000, side) for side in (True, False)))
        yield speed_row("1 M CDC changes onto 2 M rows, PostgreSQL", ours, "COPY, then MERGE", peer, 0.5)

        large, small = bench.alternate(
            *(
                table.contender(write_changes(bench.folder / f"few-{rows}", rows, 1000), 1000, True)
                for rows, table in tables.items()
            )
        )
        yield speed_row("1,000 CDC changes onto 2 M rows", large, "the same onto 200,000 rows", small, 0.5)
