"""Keeping up with a Watched Directory."""

import json
import pathlib
import statistics
import subprocess
import time
from collections.abc import Iterator

from bench.harness import BIN, Bench, Command, Row, Sample, benchmark, expect, timed

FILES = 100_000
PIPELINE = """
format: csv
dest_table: t
connector: {type: sqlite, url: "sqlite:///dest.db"}
columns: [{source: id, dest: id, type: integer}]
"""
PROGRAM = BIN / "filedge"
RUN: Command = ["run", "--dir=in", "--config=pipeline.yaml", "--json", "--log-level=WARNING"]


def loaded_directory(folder: pathlib.Path, files: int, program: pathlib.Path = PROGRAM) -> pathlib.Path:
    (folder / "in").mkdir(parents=True)
    (folder / "pipeline.yaml").write_text(PIPELINE)
    for number in range(files):
        (folder / "in" / f"orders.{number:010}.csv").write_text(f"id\n{number}\n")
    # A younger file's size and times prove nothing, so the next run would hash it again.
    time.sleep(2.1)
    expect(json.loads(timed([program, *RUN], folder).stdout)["committed"], files)
    return folder


def rerun(folder: pathlib.Path, files: int, program: pathlib.Path = PROGRAM) -> Sample:
    sample = timed([program, *RUN], folder)
    summary = json.loads(sample.stdout)
    expect((summary["files_scanned"], summary["committed"]), (files, 0))
    return sample


def seconds_from_arrival_to_commit(folder: pathlib.Path, arrivals: int) -> list[float]:
    delays = []
    with subprocess.Popen([PROGRAM, *RUN, "--watch"], cwd=folder, stdout=subprocess.PIPE) as watcher:
        try:
            assert watcher.stdout
            watcher.stdout.readline()
            for number in range(arrivals):
                (folder / "in" / f"new.{number}.csv").write_text(f"id\n{-1 - number}\n")
                start = time.perf_counter()
                expect(json.loads(watcher.stdout.readline())["committed"], 1)
                delays.append(time.perf_counter() - start)
        finally:
            watcher.terminate()
    return delays


@benchmark
def directory_already_loaded(bench: Bench) -> Iterator[Row]:
    full, empty = loaded_directory(bench.folder / "full", FILES), loaded_directory(bench.folder / "empty", 0)

    def find(_: pathlib.Path) -> Sample:
        sample = timed(["find", "in", "-printf", "%s %T@\n"], full)
        expect(sample.stdout.count("\n"), FILES + 1)
        return sample

    ours, start_up, peer = bench.alternate(lambda _: rerun(full, FILES), lambda _: rerun(empty, 0), find)
    ratio = (ours.seconds - start_up.seconds) / peer.seconds
    yield Row(
        f"A run over {FILES:,} Files that are already loaded",
        f"{ours.seconds:.2f} s, of which start-up {start_up.seconds:.2f} s",
        f"`find -printf`, {peer.seconds:.2f} s",
        f"{ratio:.2f}× its time",
        "< 3×",
        ratio < 3,
    )
    for folder, beside in [(empty, "an empty directory"), (full, f"beside {FILES:,} Files")]:
        delay = statistics.median(seconds_from_arrival_to_commit(folder, 2 * bench.rounds + 1))
        yield Row(f"`--watch`, arrival to commit, {beside}", f"{delay:.2f} s", "", f"{delay:.2f} s", "< 1 s", delay < 1)
