"""Columns that are declared by several names, or by position."""

import io
import json

import openpyxl
import pytest

from tests.reading.files import parquet, workbook

EXCEL = {"name": "data.xlsx", "format": "excel", "excel": {"sheet": 0}}


def one_row(kind: str, row: dict[str, str]) -> dict[str, object]:
    """The arguments of `drop`, but for the columns."""
    names, values = list(row), list(row.values())
    return {
        "csv": {"content": ",".join(names) + "\n" + ",".join(values)},
        "ndjson": {"content": json.dumps(row), "name": "data.ndjson"},
        "parquet": {"content": parquet(**{k: [v] for k, v in row.items()}), "name": "a.parquet", "format": "parquet"},
        "excel": {"content": workbook([*names], [*values])} | EXCEL,
    }[kind]


@pytest.mark.parametrize("kind", ["csv", "ndjson", "parquet", "excel"])
def test_the_first_source_that_is_present_counts(drop, kind):
    column = ("email string", {"source": ["email", "email_address", "mail"]})
    file = drop(columns=[column], **one_row(kind, {"mail": "third", "EmailAddress": "second", "city": "Oslo"}))
    assert file.rows() == [("second",)]
    assert file.validate("--json").json["undeclared_columns"] == ["city"]


def test_a_position_in_a_sheet_counts_from_column_a(drop):
    content = workbook(["Stock"], [], [None, "n", "n"], ["r1", 1, 2, "note"], ["r2"])
    columns = ["n integer?", *((f"at{i} string?", {"position": i}) for i in (1, 3, 4))]
    assert drop(content, columns, **EXCEL).rows() == [(1, "r1", "2", "note"), (None, "r2", None, None)]


def test_a_sheets_percentage_can_load_as_it_is_shown(drop):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in [["rate"], [0.07], [0.125], [3]]:
        book.active.append(row)
    book.active["A2"].number_format, book.active["A3"].number_format = "0%", "0.0%"
    book.save(out)
    columns = [("rate float", {"percent": "number"}), "rate float"]
    assert drop(out.getvalue(), columns, **EXCEL).rows() == [(7, 0.07), (12.5, 0.125), (3, 3)]
