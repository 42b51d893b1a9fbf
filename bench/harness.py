"""Timing commands against each other. Only ratios within one run mean anything on a shared machine."""

import dataclasses
import os
import pathlib
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence

ROOT = pathlib.Path(__file__).resolve().parent.parent
BIN = ROOT / "build" / "release" / "bin"

Command = Sequence[str | pathlib.Path]


@dataclasses.dataclass(frozen=True)
class Sample:
    seconds: float
    peak_mb: float
    stdout: str


@dataclasses.dataclass(frozen=True)
class Row:
    """One line of the results."""

    work: str
    ours: str
    peer: str
    result: str
    target: str
    met: bool


# Runs once in the empty folder it is given: sets up, calls `timed`, and checks the totals.
Contender = Callable[[pathlib.Path], Sample]


def timed(command: Command, folder: pathlib.Path, stdin: str = "") -> Sample:
    """Run a command, which must succeed, to its end."""
    (folder / "stdin").write_text(stdin)
    os.sync()
    # GNU time measures the peak: a child of this process would inherit this process's own.
    measured = ["time", "--format=%M", f"--output={folder / 'peak'}", *command]
    with open(folder / "stdin") as given, open(folder / "stdout", "w") as out, open(folder / "stderr", "w") as err:
        start = time.perf_counter()
        exit_code = subprocess.call(measured, cwd=folder, stdin=given, stdout=out, stderr=err)
        seconds = time.perf_counter() - start
    if exit_code != 0:
        raise RuntimeError(f"{command} exited {exit_code}: {(folder / 'stderr').read_text()[-2000:]}")
    return Sample(seconds, int((folder / "peak").read_text()) * 1024 / 1e6, (folder / "stdout").read_text())


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        raise RuntimeError(f"wrong totals: {found}, wanted {wanted}")


@dataclasses.dataclass(frozen=True)
class Bench:
    folder: pathlib.Path
    rounds: int
    earlier: pathlib.Path | None = None  # the folder of an earlier build's programs

    def once(self, contender: Contender) -> Sample:
        folder = self.folder / "run"
        folder.mkdir()
        try:
            return contender(folder)
        finally:
            shutil.rmtree(folder)

    def alternate(self, *contenders: Contender) -> list[Sample]:
        """Run the contenders in turn, round after round. Gives each one's median time and highest peak."""
        rounds = [[self.once(contender) for contender in contenders] for _ in range(self.rounds)]
        return [
            Sample(statistics.median(s.seconds for s in samples), max(s.peak_mb for s in samples), samples[-1].stdout)
            for samples in zip(*rounds, strict=True)
        ]


def speed_row(work: str, ours: Sample, peer_name: str, peer: Sample, target: float) -> Row:
    """The result is the peer's time over ours, so above 1 means that Filedge is faster."""
    ratio = peer.seconds / ours.seconds
    peer_cell = f"{peer_name}, {peer.seconds:.2f} s"
    return Row(work, f"{ours.seconds:.2f} s", peer_cell, f"{ratio:.2f}×", f"≥ {target:.3g}×", ratio >= target)


def memory_row(work: str, ours: Sample, limit_mb: int) -> Row:
    return Row(work, f"{ours.seconds:.2f} s", "", f"{ours.peak_mb:.0f} MB", f"< {limit_mb} MB", ours.peak_mb < limit_mb)


Benchmark = Callable[[Bench], Iterator[Row]]
BENCHMARKS: dict[str, Benchmark] = {}


def benchmark(function: Benchmark) -> Benchmark:
    """Register a function of a module in bench/suites, under its name with hyphens."""
    BENCHMARKS[function.__name__.replace("_", "-")] = function
    return function
