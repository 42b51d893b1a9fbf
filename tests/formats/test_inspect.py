import datetime
import gzip
import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from tests.formats.workbooks import save_rows


def inspect_and_run(drop, path, *flags):
    """The config that inspect wrote, and the rows that it loaded."""
    drop.filedge("inspect", path, "--pipeline-yaml", "--output", "pipeline.yaml", *flags)
    config = yaml.safe_load((drop.folder / "pipeline.yaml").read_text())
    drop.run()
    return config, drop.rows(config["dest_table"])


def types_of(config):
    return {column["dest"]: column["type"] for column in config["columns"]}


@pytest.mark.parametrize(
    ("name", "values", "kind", "confidence", "loaded"),
    [
        ("zip", ["10001", "02134"], "string", "high", "02134"),
        ("phone", ["+4930123456"], "string", "high", "+4930123456"),
        ("n", ["0", "-7"], "integer", "high", -7),
        ("n", ["1", "9" * 20], "decimal(38,0)", "high", "9" * 20),
        ("n", ["1.5", "2e-3"], "float", "high", 0.002),
        ("n", ["0.12345678901234567891"], "decimal(38,20)", "high", "0.12345678901234567891"),
        ("n", ["1.50", "20.00"], "decimal(18,2)", "high", "20.00"),
        ("Unit Price", ["3", "1.5"], "decimal(18,2)", "high", "1.50"),
        ("n", ["1.234,5", "1.250"], "float", "high", 1250),
        ("n", ["1,250"], "string", "ambiguous", "1,250"),
        ("n", ["1,5", "1.5"], "string", "ambiguous", "1.5"),
        ("n", ["1", "2", "soon"], "string", "low", "soon"),
        ("n", ["1", "NA"], "integer", "high", None),
        ("country", ["DE", "NA"], "string", "high", "NA"),
        ("b", ["Yes", "no"], "boolean", "high", 0),
        ("sex", ["F"], "string", "low", "F"),
        ("d", ["2024-01-31"], "date", "high", "2024-01-31"),
        ("d", ["1/31/2024", "02/03/2024"], "date", "high", "2024-02-03"),
        ("d", ["01/02/2024"], "string", "ambiguous", "01/02/2024"),
        ("d", ["2024-01-31", "2024-01-31T10:00:00+02:00"], "timestamp", "high", "2024-01-31T08:00:00+00:00"),
        ("d", ["0001-01-01T00:00:00+02:00"], "string", "low", "0001-01-01T00:00:00+02:00"),
        ("empty", [""], "string", "low", None),
    ],
)
def test_the_type_of_a_text_column(drop, name, values, kind, confidence, loaded):
    path = drop.path("data.csv")
    path.write_text("".join(f'id,"{value}"\n' for value in [name, *values]))
    assert drop.filedge("inspect", path).stderr.splitlines()[2].split(kind)[1].split()[0].rstrip(":") == confidence
    config, rows = inspect_and_run(drop, path)
    assert (config["columns"][1]["type"], rows[-1][1]) == (kind, loaded)


def test_prints_only_the_columns_block(drop):
    drop.path("a.csv").write_text("Order ID,note\n1,\n2,x\n")
    assert yaml.safe_load(drop.filedge("inspect", "in/a.csv").stdout) == {
        "columns": [
            {"source": "Order ID", "dest": "order_id", "type": "integer", "required": True, "leading_zeros": "refuse"},
            {"source": "note", "dest": "note", "type": "string", "required": False},
        ]
    }


def test_a_whole_pipeline_goes_by_every_row(drop):
    path = drop.path("a.csv")
    path.write_text("n,m\n" + "1,1\n" * 5000 + "x,\n")
    assert types_of(yaml.safe_load(drop.filedge("inspect", path).stdout))["n"] == "integer"
    assert inspect_and_run(drop, path)[1][-1] == ("x", None)


def test_a_marker_is_null_among_numbers_and_text_among_words(drop):
    path = drop.path("a.csv")
    path.write_text("n,country\n1,NA\nNA,DE\n")
    assert inspect_and_run(drop, path)[1] == [(1, "NA"), (None, "DE")]


def test_an_awkward_export(drop):
    path = drop.path("Umsätze 2026-01.txt")
    lines = ["Bericht", "", "Größe;_id;no;a: #b;\x1b[2J;;x;x", "1,5;1;2;3;4;5;6;7", "2;1;2;3;4;5;6;7", "Total;;;;;;;"]
    path.write_text("\r\n".join(lines), encoding="cp1252")
    config, rows = inspect_and_run(drop, path, "--format", "csv", "--encoding", "cp1252")
    assert [column["source"] for column in config["columns"]] == [
        "Größe",
        "_id",
        "no",
        "a: #b",
        "\x1b[2J",
        "column 6",
        "x",
        "x",
    ]
    assert (config["dest_table"], rows) == ("umsatze", [(1.5, *range(1, 8)), (2, *range(1, 8))])
    result = drop.filedge("inspect", path, "--format", "csv", "--encoding", "cp1252")
    assert "\x1b" not in result.stdout + result.stderr


def test_ndjson(drop):
    records = [{"id": 1, "zip": "10001", "user": {"a": [1]}}] * 1500 + [{"id": 2, "zip": "2", "late": "2024-01-02"}]
    path = drop.path("events.ndjson.gz")
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    config, rows = inspect_and_run(drop, path)
    assert types_of(config) == {"id": "integer", "zip": "string", "user": "json", "late": "date"}
    assert rows[-2:] == [(1, "10001", '{"a":[1]}', None), (2, "2", None, "2024-01-02")]


def test_parquet(drop):
    columns = {
        "code": ["12", "13"],
        "big": pa.array([2**64 - 1, 0], pa.uint64()),
        "rate": [Decimal("1.500"), None],
        "score": [2.0, float("nan")],
        "tags": [["a"], []],
    }
    pq.write_table(pa.table(columns), drop.parquet)
    config, rows = inspect_and_run(drop, drop.parquet)
    assert list(types_of(config).values()) == ["string", "decimal(38,0)", "decimal(18,3)", "float", "json"]
    assert rows == [("12", str(2**64 - 1), "1.500", 2.0, '["a"]'), ("13", "0", None, None, "[]")]


def test_excel(drop):
    rows = [["Day", "Amount", "Zip", "Ok"], [datetime.date(2024, 3, 1), 0.1 + 0.2, "02134", True]]
    rows += [[datetime.date(2024, 3, 2), "#N/A", 10001, False], ["Total", "=SUM(G3:G4)"]]
    save_rows(drop.xlsx, [[None] * 5 + row for row in [["Sales"], *rows]])
    config, rows = inspect_and_run(drop, drop.xlsx)
    assert config["excel"] == {"sheet": "Sheet"}
    assert rows == [("2024-03-01", "0.30", "02134", 1), ("2024-03-02", None, "10001", 0)]


def test_failures_exit_1(drop):
    drop.path("ragged.csv").write_text("a,b\n1,2\n1,2\n3\n")
    drop.path("empty.csv").touch()
    assert "run would refuse this File: row 3" in drop.filedge("inspect", "in/ragged.csv", expect=1).stderr
    assert "no columns" in drop.filedge("inspect", "in/empty.csv", expect=1).stderr
    assert "missing.csv" in drop.filedge("inspect", "missing.csv", expect=1).stderr
    assert "--fields" in drop.filedge("inspect", "in/ragged.csv", "--format", "fixed_width", expect=1).stderr


def test_the_output_may_not_be_the_file(drop):
    drop.path("a.csv").write_text("a\n1\n")
    drop.filedge("inspect", "in/a.csv", "--output", "in/../in/a.csv", expect=2)
    assert drop.path("a.csv").read_text() == "a\n1\n"
