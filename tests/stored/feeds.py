"""One history of three pipelines, for a release to store and for every later one to open.

After a release that changes a stored format, have its programs write the history, and keep the result:

    ./dev exec python -m tests.stored.feeds BIN_FOLDER tests/stored/vN/feeds

Run that where the host's name says nothing, as under `unshare --uts`: it is in the sealed events.
"""

import base64
import gzip
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile

from tests.loading.site import CDC, Site, changes, column, csv_of
from tests.support import databases
from tests.support.postgres import Postgres
from tests.support.programs import Program

# Stands for the folder that the history was written in.
FOLDER = "@FOLDER@"
KEYS = {"HASH_KEY": base64.b64encode(b"h" * 32).decode(), "CIPHER_KEY": base64.b64encode(b"c" * 32).decode()}
ID, NAME = column("id", "integer"), column("name", "string", required=False)

PIPELINES = {
    "orders": {
        "columns": [ID, NAME, column("day", "date", required=False)],
        "quarantine": {"enabled": True, "dir": "quarantine", "max_invalid_rows": 1},
        "retry_cap": 1,
    },
    "stock": {"columns": [ID, NAME], "write_mode": "truncate"},
    "people": {
        "format": "ndjson",
        "write_mode": "cdc",
        "cdc": CDC,
        "columns": [
            column("id", "integer", hash={"algorithm": "hmac-sha256", "key": "env:HASH_KEY"}),
            column("seq", "integer"),
            column("name", "string", encrypt={"algorithm": "aes-256-gcm", "key": "env:CIPHER_KEY"}),
        ],
    },
}

FILES = {
    "orders/1-failed.csv": csv_of(["x", "y"]),
    "orders/2-undone.csv": csv_of([20]),
    "orders/3-packed.csv.gz": gzip.compress(csv_of([30]).encode(), mtime=0),
    "orders/4-quarantined.csv": csv_of([40, "forty-one"]),
    "orders/5-log.csv": csv_of([50, 51]),
    "orders/6-dated.csv": "id,name,day\n60,a,25/04/2026\n",
    "stock/s_20261201.csv": csv_of([1]),
    "stock/s_20261203.csv": csv_of([3]),
    "people/1.ndjson": changes(("c", 1, 1, "kept"), ("c", 2, 1, "deleted"), ("d", 2, 5)),
}


def drop_files(site):
    site.program.env |= KEYS
    for path, contents in FILES.items():
        site.drop(path, contents)


def use(site, name, **changed):
    """Turn the Site to one of the pipelines."""
    site.settings = {"format": "csv", "dest_table": name, "connector": site.destination.connector}
    site.configure(**PIPELINES[name] | changed)
    site.RUN = ("run", "--dir", f"in/{name}", "--config", "pipeline.yaml", "--json")


def dump(database, folder):
    if database.kind == "postgres":
        program = pathlib.Path(os.environ["FILEDGE_POSTGRES"]) / "bin" / "pg_dump"
        command = [program, "--inserts", "--no-owner", "--no-privileges", database.url]
    else:
        command = ["sqlite3" if database.kind == "sqlite" else "duckdb", database.path, ".dump"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines(keepends=True)
    script = "".join(
        line for line in lines if not line.startswith(("--", "SET ", "SELECT pg_catalog.set_config", "\\", "\n"))
    )
    return script.replace(str(folder), FOLDER)


def write_history(site, output):
    drop_files(site)
    seals = []
    for name in PIPELINES:
        use(site, name)
        site.run(expect=1 if name == "orders" else 0)
        if name == "orders":
            site.program("undo", "2-undone.csv", "--config=pipeline.yaml", "--yes")
        seals.append(f"{name} {site.verify(expect=None)['seal']}\n")
    kind = site.destination.kind
    (output / f"{kind}.seals").write_text("".join(seals))
    (output / f"{kind}.sql").write_text(dump(site.destination, site.folder))
    if site.audit is not site.destination:
        (output / f"{kind}-audit.sql").write_text(dump(site.audit, site.folder))
    shutil.copytree(site.folder / "quarantine", output / "quarantine", dirs_exist_ok=True)


def main(programs, output):
    output.mkdir(parents=True)
    with Postgres() as server:
        for kind in ("sqlite", "duckdb", "postgres"):
            with tempfile.TemporaryDirectory() as name, Program("filedge", pathlib.Path(name)) as program:
                program.command = lambda with_crash_points: [programs / "filedge"]
                if kind == "postgres":
                    destination = audit = databases.Postgres(server.new_database())
                else:
                    destination = {"sqlite": databases.Sqlite, "duckdb": databases.DuckDb}[kind](
                        program.folder / "dest.db"
                    )
                    audit = databases.Sqlite(program.folder / "audit.db")
                write_history(Site(program, destination, audit), output)


if __name__ == "__main__":
    main(*(pathlib.Path(argument).resolve() for argument in sys.argv[1:]))
