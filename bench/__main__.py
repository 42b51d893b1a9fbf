"""Measure Filedge against its peers, and print the results as a Markdown table."""

import argparse
import importlib
import pathlib
import pkgutil
import sys
import tempfile

from bench import harness, suites


def main() -> int:
    for suite in pkgutil.iter_modules(suites.__path__):
        importlib.import_module(f"bench.suites.{suite.name}")

    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", help="run only the benchmarks whose names start with one of these")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--earlier", type=pathlib.Path, metavar="BIN", help="the programs for earlier-build to compare")
    parser.add_argument("--list", action="store_true")
    args = parser.parse_args()

    chosen = [name for name in harness.BENCHMARKS if name.startswith(tuple(args.names) or "")]
    if args.list or not chosen:
        print("\n".join(harness.BENCHMARKS))
        return 0 if args.list else 2

    print("| Work | Filedge | Peer | Result | Target | Met |\n|---|---|---|---|---|---|", flush=True)
    missed = 0
    for name in chosen:
        with tempfile.TemporaryDirectory(dir=harness.ROOT / "build") as folder:
            for row in harness.BENCHMARKS[name](harness.Bench(pathlib.Path(folder), args.rounds, args.earlier)):
                missed += not row.met
                cells = [row.work, row.ours, row.peer, row.result, row.target, "yes" if row.met else "**no**"]
                print("| " + " | ".join(cells) + " |", flush=True)
    return 1 if missed else 0


sys.exit(main())
