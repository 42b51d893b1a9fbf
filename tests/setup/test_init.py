"""`filedge init`: from a sample to a folder in which the printed commands work."""

import gzip
import json
import pathlib
import shlex
from decimal import Decimal

import duckdb
import jsonschema
import openpyxl
import pytest

from tests.setup.samples import RUN
from tests.support.databases import Sqlite

CSV = "Order ID,Price,Due\n1,19.90,01/02/2024\n2,5.00,03/04/2024\n"


def follow(filedge, output):
    """Run the commands under "Next, in FOLDER:", and return that folder's database."""
    heading, *commands = output.split("\nNext, in ")[1].splitlines()
    filedge.folder /= shlex.split(heading[:-1])[0]
    assert commands
    for command in commands:
        filedge(*shlex.split(command)[1:])
    return Sqlite(filedge.folder / "dest.db")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "contents", "flags"),
    [
        ("Orders_2026-01-05.csv", CSV.encode(), []),
        ("orders.csv.gz", gzip.compress(CSV.encode()), []),
        ("orders.txt", CSV.replace("Due", "Fällig").encode("cp1252"), ["--format", "csv", "--encoding", "cp1252"]),
        ("orders.jsonl", b'{"orderId": 1, "price": 19.90}\n{"orderId": 2, "price": 5.00}\n', []),
    ],
    ids=["csv", "gzip", "flags", "ndjson"],
)
def test_the_sample_loads(filedge, tmp_path, name, contents, flags):
    (tmp_path / name).write_bytes(contents)
    database = follow(filedge, filedge("init", name, *flags).stdout)
    assert filedge.folder == tmp_path / "orders"
    assert database.query("SELECT order_id, price FROM orders ORDER BY 1") == [(1, "19.90"), (2, "5.00")]
    assert (tmp_path / name).read_bytes() == (tmp_path / "orders/incoming" / name).read_bytes() == contents


def test_a_sheet_a_table_and_a_folder_of_ones_choice(filedge, tmp_path):
    workbook = openpyxl.Workbook()
    sheet = workbook.create_sheet("First quarter")
    sheet.append(["n"])
    sheet.append([7])
    workbook.save(tmp_path / "export.xlsx")
    output = filedge(
        "init", "export.xlsx", "--sheet", sheet.title, "--table", "My: sales", "--output-dir", "a b/c"
    ).stdout
    assert follow(filedge, output).query('SELECT n FROM "My: sales"') == [(7,)]


def test_doubts_are_shown_and_the_sample_can_be_left_out(filedge, tmp_path):
    (tmp_path / "orders.csv").write_text(CSV)
    output = filedge("init", "orders.csv", "--no-copy").stdout
    assert "Check 'Due', typed as string (ambiguous" in output
    assert "Check 'Price'" not in output
    assert list((tmp_path / "orders/incoming").iterdir()) == []
    (tmp_path / "orders/incoming/next.csv").write_text("Order ID,Price,Due\n3,1.00,soon\n")
    assert follow(filedge, output).query("SELECT order_id FROM orders") == [(3,)]


def test_a_sample_that_is_already_in_place(filedge, tmp_path):
    (tmp_path / "incoming").mkdir()
    (tmp_path / "incoming/orders.csv").write_text(CSV)
    (tmp_path / ".gitignore").write_text("mine\n")
    output = filedge("init", "incoming/orders.csv", "--output-dir", ".").stdout
    assert follow(filedge, output).query("SELECT count(*) FROM orders") == [(2,)]
    assert (tmp_path / ".gitignore").read_text() == "mine\n"


@pytest.mark.parametrize("taken", ["orders/pipeline.yaml", "orders/incoming/orders.csv"])
def test_nothing_is_replaced(filedge, tmp_path, taken):
    (tmp_path / "orders.csv").write_text(CSV)
    (tmp_path / "orders/incoming").mkdir(parents=True)
    (tmp_path / taken).write_text("mine")
    before = files_in(tmp_path)
    assert f"'{taken}' exists" in filedge("init", "orders.csv", expect=1).stderr
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    ("contents", "flags", "complaint"),
    [(CSV + "3\n", [], "row 3"), (CSV, ["--table", "_filedge_x"], "Filedge's own"), ("", [], "Error")],
    ids=["short row", "reserved table", "empty"],
)
def test_nothing_is_written_that_would_not_run(filedge, tmp_path, contents, flags, complaint):
    (tmp_path / "orders.csv").write_text(contents)
    assert complaint in filedge("init", "orders.csv", *flags, expect=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["orders.csv"]


def test_a_sample_that_run_would_pass_over_is_refused(filedge):
    (filedge.folder / ".orders.csv").write_text("id\n1\n")
    assert "never loads" in filedge("init", ".orders.csv", "--table=orders", expect=1).stderr
    assert not (filedge.folder / "orders").exists()


def test_editors_are_pointed_at_the_schema(start):
    start.init("id,,x,x,zip\n1,2.5,NA,25/01/2026,5\n2,3.5,4,26/01/2026,6\nTotal\n")
    first_line = (start.folder / "pipeline.yaml").read_text().splitlines()[0]
    path = pathlib.Path(first_line.removeprefix("# yaml-language-server: $schema="))
    jsonschema.validate(start.config, json.loads(path.read_text()))


def test_duckdb(start):
    start.init(CSV, "--connector", "duckdb")
    start.filedge(*RUN)
    with duckdb.connect(start.folder / "dest.duckdb") as database:
        assert database.sql("SELECT sum(price) FROM t").fetchall() == [(Decimal("24.90"),)]


@pytest.mark.parametrize(
    ("connector", "variable"),
    [("postgres", "DATABASE_URL"), ("bigquery", "BIGQUERY_PROJECT"), ("databricks", "DATABRICKS_SERVER_HOSTNAME")],
)
def test_a_server_is_named_by_variables(start, connector, variable):
    assert f"Set {variable}" in start.init(CSV, "--connector", connector).stdout
    assert start.config["connector"]["type"] == connector
    assert variable in start.filedge(*RUN, expect=1).stderr


OTHER = "{id: other, folder: other, watched_directory: in, audit_db: 'env:OTHER'}"


@pytest.mark.parametrize(
    "before",
    [
        None,
        "version: 1\npipelines: []  # none yet\n",
        f"# ours\nversion: 1\npipelines:\n- {OTHER}  # keep",
        f"pipelines:\n    - {OTHER}\n\nversion: 1\n",
    ],
    ids=["new", "empty", "comments", "version last"],
)
def test_register(filedge, tmp_path, before):
    registry = tmp_path / "pipeline-registry.yaml"
    if before:
        registry.write_text(before)
    for table in ("orders", "more ${orders}"):
        (tmp_path / "sample.csv").write_text(CSV)
        output = filedge("init", "sample.csv", "--table", table, "--register").stdout
        for command in output.split("\nNext, in this folder:\n")[1].splitlines():
            filedge(*shlex.split(command)[1:])
        assert filedge("status", "--pipeline", table, "--json").json["COMMITTED"] == 1
    assert Sqlite(tmp_path / "orders/dest.db").query("SELECT count(*) FROM orders") == [(2,)]
    assert set((before or "").replace(" []", "").splitlines()) <= set(registry.read_text().splitlines())


def test_register_in_another_workspace(filedge, tmp_path):
    (tmp_path / "ws").mkdir()
    (tmp_path / "orders.csv").write_text(CSV)
    filedge("init", "orders.csv", "--register", "--workspace", "ws")
    assert filedge("run", "--pipeline", "orders", "--workspace", "ws", "--json").json["committed"] == 1


@pytest.mark.parametrize(
    ("registry", "complaint"),
    [
        (f"version: 1\npipelines:\n- {OTHER.replace('other', 'orders')}\n", "already"),
        (f"version: 1\npipelines: [{OTHER}]\n", "a dash before each"),
        ("version: 2\npipelines: []\n", "Upgrade"),
    ],
    ids=["taken", "brackets", "newer"],
)
def test_nothing_is_written_if_it_cannot_be_registered(filedge, tmp_path, registry, complaint):
    (tmp_path / "orders.csv").write_text(CSV)
    (tmp_path / "pipeline-registry.yaml").write_text(registry)
    before = files_in(tmp_path)
    assert complaint in filedge("init", "orders.csv", "--register", expect=1).stderr
    assert files_in(tmp_path) == before
