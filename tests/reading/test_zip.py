"""Zip archives, whose members load as one File."""

import gzip
import io
import resource
import struct
import time
import zipfile

import pytest

from tests.reading.files import parquet, workbook

STOCK = ["sku string", "count integer"]
CAPPED = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 29, 1 << 29))}
MIB = 1 << 20


def zipped(members: dict[str, str | bytes], compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def stock(drop, content, **settings):
    return drop(zipped(content) if isinstance(content, dict) else content, STOCK, name="data.csv.zip", **settings)


def test_each_member_has_its_own_header_and_encoding(drop):
    members = {
        "10.csv.gz": gzip.compress(b"sku,count\nC,3\n"),
        "2.CSV": "Stock\n\ncount;SKU\n2;B".encode("utf-16"),
        "1.csv": "sku,count\n" + "A,1\n" * 300_000,
        "3.csv": "",
    }
    assert stock(drop, members).rows() == [("A", 1)] * 300_000 + [("B", 2), ("C", 3)]


def test_junk_is_passed_over_and_other_members_are_named(drop):
    junk = dict.fromkeys(["__MACOSX/d/._a.csv", "d/.DS_Store", "d/Thumbs.db", "d/"], "")
    file = stock(drop, junk | {"d/a.csv": "sku,count\nA,1\n", "d/more.xlsx": "x", "README.txt": "x"})
    assert file.rows() == [("A", 1)]
    assert "are not loaded: 'README.txt', 'd/more.xlsx'." in file.log


def test_names_never_become_paths(drop, tmp_path):
    outside = tmp_path / "outside.csv"
    assert len(stock(drop, dict.fromkeys(["../outside.csv", str(outside)], "sku,count\nA,1\n")).rows()) == 2
    assert list(tmp_path.rglob("outside.csv")) == []


@pytest.mark.parametrize(
    ("members", "settings"),
    [
        ({"1.dat": "sku|count\nA|1\n", "2.dat": "sku|count\nB|2\n", "readme.txt": "x"}, {}),
        ({"a.json": '[{"sku":"A","count":1}]', "b.json": '{"sku":"B","count":2}'}, {"format": "ndjson"}),
        ({"1.txt": "A1\nEND\n", "2.txt": "B2\nEND\n"}, {"format": "fixed_width", "trailer": {"match": "^END"}}),
        (
            {"a.parquet": parquet(sku=["A"], count=[1]), "b.parquet": parquet(count=[2], sku=["B"])},
            {"format": "parquet"},
        ),
        (
            {"a.xlsx": workbook(["sku", "count"], ["A", 1]), "b.xlsx": workbook(["count", "sku"], [2, "B"])},
            {"format": "excel", "excel": {"sheet": 0}},
        ),
    ],
    ids=["csv", "ndjson", "fixed_width", "parquet", "excel"],
)
def test_every_format_loads_from_a_zip(drop, members, settings):
    is_fixed = settings.get("format") == "fixed_width"
    columns = [(spec, {"start": i + 1, "width": 1} if is_fixed else {}) for i, spec in enumerate(STOCK)]
    assert drop(zipped(members), columns, name="all.zip", file_pattern="*.zip", **settings).rows() == [
        ("A", 1),
        ("B", 2),
    ]


def test_one_members_semicolons_put_all_numbers_in_doubt(drop):
    content = zipped({"a.csv": "n,x\n1,a\n", "b.csv": "n;x\n1.250;a\n"})
    assert "decimal_separator" in drop(content, ["n float", "x string"], name="data.csv.zip").refusal()


def test_without_a_pipeline_the_columns_are_those_of_all_members(drop, filedge):
    file = stock(drop, {"a.csv": "sku,count\nA,1\n", "b.csv": "shelf,sku\ntop,B\n"})
    shown = filedge("preview", file.path).stdout.replace("│", " ").replace("|", " ").split()
    assert [word for word in shown if word.isalpha()] == ["sku", "count", "shelf", "A", "B", "top"]


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ("Stock\nsku,count\nB,2\nC,x\n", "row 4, line 4, column 'count'"),
        ("\nsku,amount\nB,2\n", "line 2, column 'count'"),
        (gzip.compress(b"sku,count\n" + b"B,2\n" * 500_000)[:-9], "cut short"),
    ],
    ids=["value", "header", "cut"],
)
def test_a_fault_names_its_member_and_no_member_loads(drop, second, words):
    refusal = stock(drop, {"a.csv": "sku,count\nA,1\nA,1\n", "b.csv": second}).refusal()
    assert words in refusal
    assert "in the member 'b.csv'" in refusal


WHOLE = zipped({"a.csv": "sku,count\nA,100\n"}, zipfile.ZIP_STORED)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        pytest.param(WHOLE.replace(b"A,100", b"A,900"), "CRC", id="altered"),
        pytest.param(WHOLE[:-30], "cut short", id="cut"),
        pytest.param(b"", "cut short", id="empty file"),
        pytest.param(WHOLE.replace(b"\x14\0\0\0\0\0", b"\x14\0\1\0\0\0"), "encrypted", id="encrypted"),
        pytest.param(zipped({}), "holds no csv file", id="no member"),
        pytest.param(zipped({"a.parquet": "x"}), "only 'a.parquet'", id="other format"),
        pytest.param(zipped({"a.dat": "x", "a.ctl": "x"}), "do not tell which members", id="unclear"),
        pytest.param(zipped({"a.csv.zip": WHOLE}), "itself packed", id="nested"),
        pytest.param(workbook(["sku"]), "format: excel", id="workbook"),
    ],
)
def test_refuses_what_cannot_be_loaded_whole(drop, content, words):
    assert words in stock(drop, content).refusal()


def repeating_its_list(archive: bytes, times: int) -> bytes:
    """An archive of one member, listed so many times over the same packed bytes."""
    start, end = archive.rindex(b"PK\1\2"), archive.rindex(b"PK\5\6")
    listing = archive[start:end] * times
    record = b"PK\6\6" + struct.pack("<QHHIIQQQQ", 44, 45, 45, 0, 0, times, times, len(listing), start)
    locator = b"PK\6\7" + struct.pack("<IQI", 0, start + len(listing), 1)
    return archive[:start] + listing + record + locator + b"PK\5\6" + bytes(4) + b"\xff" * 12 + bytes(2)


@pytest.mark.parametrize(
    ("rows", "times", "words"),
    [
        (0, 10_001, "limit of 10,000"),
        (0, 1_500_000, "limit of 10,000"),
        (20 * MIB, 1, "zip bomb"),
        (MIB, 9_000, "zip bomb"),
    ],
)
def test_past_a_limit_it_is_refused_quickly(drop, rows, times, words):
    file = stock(drop, repeating_its_list(zipped({"a.csv": "sku,count\n" + "A,1\n" * rows}), times))
    started = time.monotonic()
    assert words in file.refusal(**CAPPED)
    assert time.monotonic() - started < 20


@pytest.mark.parametrize("size", [0, 14])
def test_a_member_cannot_understate_its_size(drop, size):
    content = zipped({"a.csv": "sku,count\n" + "A,1\n" * MIB})
    content = content.replace(struct.pack("<I", 4 * MIB + 10), struct.pack("<I", size))
    assert "past its declared size" in stock(drop, content).refusal(**CAPPED)
