"""What a partner's feed adds to a load: columns from outside, totals, checks and PGP."""

import decimal
import pathlib
import subprocess
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from bench.harness import BIN, ROOT, Bench, Row, Sample, benchmark, memory_row, timed
from bench.suites.sqlite import checked
from bench.workload import Orders, orders, run_arguments, ten_times_the_orders, write_pipeline
from tests.support.pgp import Gpg

MOST_TIMES_THE_PLAIN_LOAD = 1.15
MOST_MB = 500


def load(data: Orders, **changes: Any) -> Callable[[pathlib.Path], Sample]:
    def contender(folder: pathlib.Path) -> Sample:
        write_pipeline(folder, **changes)
        return checked(timed([BIN / "filedge", *run_arguments(data)], folder), folder, data)

    return contender


def with_trailer(data: Orders, folder: pathlib.Path) -> Orders:
    text = data.files[0].read_bytes()
    total = sum(decimal.Decimal(line.split(b",")[3].decode()) for line in text.split(b"\n") if line.startswith(b"ord-"))
    folder.mkdir()
    (folder / "settle_20270105.csv").write_bytes(text + f"TRL,{data.totals[0]},{total}\n".encode())
    return Orders(folder, data.totals)


@benchmark
def feed_checks(bench: Bench) -> Iterator[Row]:
    data = orders("csv")
    plain = yaml.safe_load((ROOT / "bench/pipeline.yaml").read_text())["columns"]
    plain[3]["type"] = "decimal(12,2)"
    checks = {
        "amount": {"check": {"min": 0, "max": 1_000_000}},
        "status": {"check": {"in": ["new", "paid", "packed", "shipped", "delivered", "returned"]}},
    }
    columns = [column | checks.get(column["dest"], {}) for column in plain] + [
        {"from": "path", "pattern": r"settle_(\d{8})", "dest": "day", "type": "date"},
        {"from": "line", "dest": "line", "type": "integer"},
    ]
    trailer = {"match": "^TRL", "count": {"field": 2}, "sums": {"amount": {"field": 3}}}
    ours, bare = bench.alternate(
        load(with_trailer(data, bench.folder / "feed"), columns=columns, trailer=trailer), load(data, columns=plain)
    )
    cost = ours.seconds / bare.seconds
    yield Row(
        "CSV → SQLite with path and line columns, a trailer's sum and two column checks",
        f"{ours.seconds:.2f} s",
        f"the plain load, {bare.seconds:.2f} s",
        f"{cost:.2f}× its time",
        f"≤ {MOST_TIMES_THE_PLAIN_LOAD}×",
        cost <= MOST_TIMES_THE_PLAIN_LOAD,
    )


@benchmark
def feed_memory(bench: Bench) -> Iterator[Row]:
    data = ten_times_the_orders()
    yield memory_row("`unique` on 20,000,000 rows", bench.once(load(data, checks={"unique": ["order_id"]})), MOST_MB)

    sealed = bench.folder / "sealed" / "orders.csv.pgp"
    sealed.parent.mkdir()
    more = orders("csv")
    totals = (data.totals[0] + more.totals[0], data.totals[1] + more.totals[1], data.totals[2] + more.totals[2])
    # Eleven times the orders are over 2 GB.
    script = '{ cat "$1"; tail -n +2 "$2"; } | gpg --homedir "$3" --quiet -z0 -se -u bank@ -r us@ --output "$4"'
    with Gpg() as gpg:
        subprocess.run(["sh", "-c", script, "sh", data.files[0], more.files[0], gpg.home, sealed], check=True)
        keys = {"key": gpg.secret("us"), "signed_by": [gpg.public("bank")]}
        sample = bench.once(load(Orders(sealed.parent, totals), pgp=keys))
    yield memory_row(f"A signed and encrypted File of {sealed.stat().st_size / 1e9:.1f} GB", sample, MOST_MB)
