"""`init` takes whatever `run` can load."""

import base64
import gzip
import io
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.setup.samples import RUN, column_of
from tests.setup.test_table_shape import workbook

CSV = b"id,name\n1,Ann\n2,Bo\n"
RECORDS = [{"id": 1, "name": "Ann"}, {"id": 2, "name": "Bo"}]
TABLE = [("id", "name"), (1, "Ann"), (2, "Bo")]


def zipped(members):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return saved.getvalue()


def parquet(table):
    saved = io.BytesIO()
    pq.write_table(table, saved)
    return saved.getvalue()


FILES = {
    "t.txt": CSV,
    "T.DAT": CSV.replace(b",", b"|"),
    "export": CSV,
    "t.20260105": CSV,
    "t.txt.gz": gzip.compress(CSV),
    "t.csv.zip": zipped({"t.csv": CSV}),
    "two.zip": zipped({"README.md": "Hello", "a.csv": "id,name\n1,Ann\n", "b.csv": "id,name\n2,Bo\n"}),
    "text.zip": zipped({"t.txt": CSV}),
    "json.zip": zipped({"t.json": json.dumps(RECORDS)}),
    "book.zip": zipped({"t.xlsx": workbook(TABLE)}),
    "t.json": json.dumps(RECORDS).encode(),
    "pretty.json.gz": gzip.compress(json.dumps(RECORDS, indent=2).encode()),
    "t.log": "\n".join(map(json.dumps, RECORDS)).encode(),
    "t.pq": parquet(pa.Table.from_pylist(RECORDS)),
    "t.xlsm": workbook(TABLE),
}


@pytest.mark.parametrize("name", FILES)
def test_no_flag_is_needed(start, name):
    assert start.load(FILES[name], name=name) == TABLE


def test_an_extension_that_is_a_date_is_not_in_the_pattern(start):
    start.init(CSV, name="t.20260105")
    start.write("incoming/t.20260106", "id,name\n3,Cy\n")
    start.filedge(*RUN)
    assert len(start.rows()) == 3


def test_folders_above_the_sample_become_columns(start):
    sample = "sales/day=2026-01-05/store=007/part-0.parquet"
    start.init(FILES["t.pq"], name=sample)
    start.write("incoming/day=2026-01-06/store=N1/part-0.parquet", parquet(pa.table({"id": [3], "name": ["Cy"]})))
    start.filedge(*RUN)
    assert start.names == ["id", "name", "day", "store"]
    assert sorted(start.rows())[1:] == [(2, "Bo", "2026-01-05", "007"), (3, "Cy", "2026-01-06", "N1")]
    assert "dest_table: sales\n" in start.filedge("inspect", sample, "--pipeline-yaml").stdout


@pytest.mark.parametrize(
    ("values", "flags", "loaded"),
    [
        (["$1,234.50", "-$5"], [], ["1234.50", "-5.00"]),
        (["1.234,50 €", "7 €"], [], ["1234.50", "7.00"]),
        (["$5", "€5"], [], ["$5", "€5"]),
        (["12.50", "(3.00)"], [], ["12.50", "-3.00"]),
        (["12.50", "3.00-"], [], ["12.50", "-3.00"]),
        (["(1)", "(2)"], [], ["(1)", "(2)"]),
        (["18", "65+"], [], ["18", "65+"]),
        (["CAD1", "CAD2"], [], ["CAD1", "CAD2"]),
        (["5%", "0.1"], ["--percent", "fraction"], ["5%", "0.1"]),
        (["5%", "12.5%"], [], ["5%", "12.5%"]),
        (["5%", "12.5%"], ["--percent", "fraction"], [0.05, 0.125]),
        (["5%", "12%"], ["--percent", "number"], [5, 12]),
    ],
)
def test_numbers_as_people_write_them(start, values, flags, loaded):
    assert [row[1] for row in start.load(column_of(*values), *flags)[1:]] == loaded


@pytest.mark.parametrize(
    ("name", "sample"),
    [("t.ndjson", '{"":"r1","name":"Ann"}\n'), ("t.parquet", parquet(pa.table({"": ["r1"], "name": ["Ann"]})))],
    ids=["ndjson", "parquet"],
)
def test_a_field_with_an_empty_name_is_kept(start, name, sample):
    assert start.load(sample, name=name) == [("col", "name"), ("r1", "Ann")]


@pytest.mark.parametrize(
    ("name", "values"),
    [("version", ["1.10", "1.1"]), ("host", ["192.168.100.200"]), ("v", ["9007199254740993.0", "1.5"])],
)
def test_what_a_float_or_an_integer_would_change_is_kept(start, name, values):
    assert [row[1] for row in start.load(column_of(*values, name=name))[1:]] == values


def test_an_array_of_arrays_is_not_taken_for_csv(start):
    assert "JSON object" in start.init('[["a","b"],[1,2]]', name="t.json", expect=1).stderr


def test_bytes_load_as_base64_on_request(start):
    blobs = [b"\xff\x00", b"text"]
    sample = parquet(pa.table({"blob": blobs, "name": ["a", "b"]}))
    [flags] = start.advice(sample, name="t.parquet")
    rows = start.load(sample, *flags, name="t.parquet")[1:]
    assert rows == [(base64.b64encode(blob).decode(), name) for blob, name in zip(blobs, "ab", strict=True)]


@pytest.mark.parametrize(
    ("text", "encoding", "flags", "advised"),
    [
        ("Zoë", "cp1252", [], "cp1252"),
        ("Á", "utf-8", ["--encoding", "cp1252"], "utf-8"),
        ("、あ", "shift_jis", ["--encoding", "cp1252"], "shift_jis"),
        ("Zoë", "utf-16-le", [], "utf-16"),
    ],
)
def test_only_encodings_that_fit_are_advised(start, text, encoding, flags, advised):
    sample = f"id,name\n1,{text}\n".encode(encoding)
    error = start.init(sample, *flags, expect=1).stderr
    choices = [choice.split()[0].rstrip(".") for choice in error.split("--encoding ")[1:]]
    assert choices[0] == advised
    for choice in choices:
        start.filedge("inspect", "t.csv", "--encoding", choice)
    assert start.load(sample, "--encoding", advised)[1:] == [(1, text)]


def test_fixed_width(start):
    sample, fields = "00001xALICE00002xBOB  ", ("--fields", "id:5,:1,name:5")
    assert "--fields" in start.init(sample, "--format", "fixed_width", name="t.dat", expect=1).stderr
    assert "--record-length" in start.init(sample, *fields, name="t.dat", expect=1).stderr
    assert start.load(sample, *fields, "--record-length", "11", name="t.dat") == [
        ("id", "name"),
        ("00001", "ALICE"),
        ("00002", "BOB"),
    ]


def test_a_footer_of_another_kind(start):
    sample = "id,name,n\n1,Ann,5\n2,Bo,6\nEND 2\n"
    assert "--trailer" in start.init(sample, expect=1).stderr
    assert start.load(sample, "--trailer", r"^END \d+$")[1:] == [(1, "Ann", 5), (2, "Bo", 6)]


def wide(count):
    return ",".join(f"c{i}" for i in range(count)) + "\n" + ",".join(["7"] * count) + "\n"


def test_the_widest_table_that_sqlite_holds(start):
    assert start.load(wide(1998))[1] == (7,) * 1998


def test_a_wider_one_needs_another_destination(start):
    assert "--connector duckdb" in start.init(wide(1999), expect=1).stderr
    start.init(wide(1999), "--connector", "duckdb")
    assert start.filedge(*RUN, "--json").json["committed"] == 1
