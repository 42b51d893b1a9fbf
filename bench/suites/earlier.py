"""What a change costs: this build against an earlier one, whose programs `--earlier` names."""

import dataclasses
import gzip
import pathlib
import shutil
from collections.abc import Iterator

from bench.harness import BIN, Bench, Row, Sample, benchmark
from bench.suites.directory import FILES, loaded_directory, rerun
from bench.suites.sqlite import loader
from bench.workload import Orders, orders

MOST_COST = 1.1


def cost_row(work: str, ours: Sample, earlier: Sample) -> Row:
    ratio = ours.seconds / earlier.seconds
    cells = (f"{ours.seconds:.2f} s", f"The earlier build, {earlier.seconds:.2f} s", f"{ratio:.2f}× its time")
    return Row(work, *cells, f"≤ {MOST_COST}×", ratio <= MOST_COST)


def packed(data: Orders, folder: pathlib.Path) -> Orders:
    folder.mkdir()
    with open(data.files[0], "rb") as plain, gzip.open(folder / "orders.csv.gz", "wb", compresslevel=1) as file:
        shutil.copyfileobj(plain, file)
    return dataclasses.replace(data, folder=folder)


@benchmark
def earlier_build(bench: Bench) -> Iterator[Row]:
    if not bench.earlier:
        return
    programs = [BIN / "filedge", bench.earlier / "filedge"]
    for work, data, file_format in [
        ("CSV → SQLite", orders("csv"), "csv"),
        ("2,000 NDJSON Files of 100 rows → SQLite", orders("ndjson", rows=200_000, files=2000), "ndjson"),
        ("CSV in gzip → SQLite", packed(orders("csv"), bench.folder / "packed"), "csv"),
    ]:
        ours, earlier = bench.alternate(*(loader([program], data, file_format) for program in programs))
        yield cost_row(work, ours, earlier)

    new, old = (loaded_directory(bench.folder / str(number), FILES, each) for number, each in enumerate(programs))
    ours, earlier = bench.alternate(lambda _: rerun(new, FILES, programs[0]), lambda _: rerun(old, FILES, programs[1]))
    yield cost_row(f"A run over {FILES:,} Files that are already loaded", ours, earlier)
