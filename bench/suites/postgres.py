"""Loading into a PostgreSQL server with its default settings, on the same machine."""

import contextlib
import pathlib
from collections.abc import Iterator
from typing import Any

from bench.harness import BIN, Bench, Contender, Row, Sample, benchmark, expect, memory_row, speed_row, timed
from bench.workload import TOTALS_SQL, Orders, orders, run_arguments, ten_times_the_orders, write_pipeline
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
