"""Columns from the path, the line, a member, a sheet or a constant."""

import gzip
import io
import random

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from tests.feeds.support import DAY, LINE, QUARANTINE, add_columns, as_text, redrop, refusal, trace, zipped
from tests.loading.site import column, counts, csv_of

PATH = {"from": "path", "dest": "path", "type": "string"}


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def test_each_kind_reaches_the_table_and_is_proved(every_site):
    add_columns(every_site, DAY, LINE, PATH, {"value": "acme", "dest": "partner", "type": "string"})
    every_site.configure(file_pattern="**/*.csv")
    every_site.drop("eu/settle_20270105.csv", 'id,name\n1,"two\nlines"\n\n2,b\n')
    every_site.run()
    assert as_text(every_site.rows("id, day, line, path, partner")) == [
        ("1", "2027-01-05", "2", "eu/settle_20270105.csv", "acme"),
        ("2", "2027-01-05", "5", "eu/settle_20270105.csv", "acme"),
    ]
    assert every_site.verify()["findings"] == []
    assert trace(every_site, "id=2")["line"] == 5


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", ["csv", "ndjson", "fixed_width"])
def test_lines_are_right_across_many_blocks(site, kind, ending):
    """Each row's id is the line that it was written on."""
    rng, lines = random.Random(7), ["id,name"] if kind == "csv" else []
    while len(lines) < 120_000:
        number = len(lines) + 1
        if rng.random() < 0.01:
            lines.append("")
        elif kind == "csv":
            lines += [f'{number},"first', 'second"'] if rng.random() < 0.05 else [f"{number},plain text"]
        else:
            lines.append(f'{{"id": {number}}}' if kind == "ndjson" else f"{number:8}some more text")
    extent = {"start": 1, "width": 8} if kind == "fixed_width" else {}
    site.configure(format=kind, columns=[LINE, column("id", "integer", **extent)], file_pattern="*")
    site.drop("a", ending.join(lines) + ending)
    site.run(env={"FILEDGE_READ_THREADS": "3"})
    [(rows, right)] = site.destination.query("SELECT count(*), sum(id = line) FROM t")
    assert rows == right > 100_000


def test_parquet_takes_values_from_its_path(site):
    site.configure(format="parquet", columns=[DAY, column("id", "integer")])
    pyarrow.parquet.write_table(pyarrow.table({"id": [1]}), site.inbox / "settle_20270105.parquet")
    site.run()
    assert site.rows("id, day") == [(1, "2027-01-05")]


@pytest.mark.parametrize("together", [True, False])
def test_equal_bytes_of_two_days_are_two_files_and_copies_of_either_are_not(every_site, together):
    add_columns(every_site, DAY, PATH)
    files = {
        "settle_20270105.csv": csv_of([1]),
        "settle_20270106.csv": csv_of([1]),
        "settle_20270106_again.csv": csv_of([1]),
        "settle_20270105_z.csv.gz": gzip.compress(csv_of([1]).encode()),
        "settle_20270107.csv.gz": gzip.compress(csv_of([1]).encode()),
    }
    for name, contents in files.items():
        every_site.drop(name, contents)
        if not together:
            every_site.run()
    every_site.run()
    assert as_text(every_site.rows("day")) == [("2027-01-05",), ("2027-01-06",), ("2027-01-07",)]
    assert every_site.verify()["findings"] == []


def test_two_days_stay_two_without_the_audit_db(site):
    add_columns(site, DAY)
    for day in ("06", "05"):
        site.drop(f"settle_202701{day}.csv", csv_of([1]))
        site.run()
    site.audit.path.unlink()
    assert counts(site.run(), "already_loaded", "failed") == (2, 0)
    assert site.rows("day") == [("2027-01-05",), ("2027-01-06",)]


def test_the_whole_path_does_not_make_a_copy_new(site):
    add_columns(site, PATH)
    site.drop("a.csv", csv_of([1]))
    site.drop("b.csv", csv_of([1]))
    site.run()
    assert site.rows("path") == [("a.csv",)]


def test_adding_the_column_to_a_pipeline_with_a_history_loads_nothing_twice(site):
    site.drop("settle_20270105.csv", csv_of([1]))
    site.drop("old.csv", csv_of([2]))
    site.run()
    site.destination.query("ALTER TABLE t ADD COLUMN day TEXT")
    add_columns(site, DAY | {"required": False})
    site.drop("settle_20270105.csv", csv_of([1]))
    (site.inbox / "old.csv").rename(site.inbox / "settle_20270104.csv")
    site.drop("settle_20270106.csv", csv_of([1]))
    site.run()
    assert sorted(site.rows("id, day"), key=str) == [(1, "2027-01-06"), (1, None), (2, None)]


def test_a_name_without_the_value_is_refused_until_it_is_renamed(site):
    add_columns(site, DAY)
    assert "finds no value in 'today.csv'" in refusal(site, "today.csv", csv_of([1]))
    (site.inbox / "today.csv").rename(site.inbox / "settle_20270105.csv")
    site.run()
    assert site.rows("id, day") == [(1, "2027-01-05")]
    site.program("status", "--check")


def test_a_name_with_no_such_day_is_refused(site):
    add_columns(site, DAY)
    assert "20271345" in refusal(site, "settle_20271345.csv", csv_of([1]))


def test_members_give_their_names_and_count_their_own_lines(site):
    add_columns(site, {"from": "member", "pattern": "^(..)_", "dest": "region", "type": "string"}, LINE)
    site.drop("a.csv.zip", zipped(eu_1=csv_of([1, 2]), us_1=csv_of([1, 2])))
    site.run()
    assert sorted(site.rows("region, id, line")) == [("eu", 1, 2), ("eu", 2, 3), ("us", 1, 2), ("us", 2, 3)]
    assert "not a zip" in refusal(site, "b.csv", csv_of([3]))


def test_several_sheets_are_one_file(site):
    site.configure(format="excel", excel={"sheet": ["Jan", "Feb"]})
    add_columns(site, {"from": "sheet", "dest": "month", "type": "string"}, LINE)
    january = [["id", "name"], [1, "a"]]
    site.drop("a.xlsx", workbook(Feb=[["name", "id"], ["b", 2], ["c", 3]], Jan=january, Notes=[["x"]]))
    site.run()
    assert site.rows("id, month, line") == [(1, "Jan", 2), (2, "Feb", 2), (3, "Feb", 3)]
    assert site.verify()["findings"] == []
    error = refusal(site, "b.xlsx", workbook(Jan=january, Feb=[["id", "name"], ["x", "b"]]))
    assert "line 2" in error
    assert "sheet 'Feb'" in error
    (site.inbox / "b.xlsx").unlink()
    site.program("dismiss", "b.xlsx", "--reason", "sent in error")
    assert "Feb" in refusal(site, "c.xlsx", workbook(Jan=january))


def test_a_redropped_row_keeps_its_day_and_line(site):
    add_columns(site, DAY, LINE)
    site.configure(quarantine=QUARANTINE)
    site.drop("settle_20270105.csv", "id,name\n1,a\noops,b\n")
    site.run()
    [sidecar] = (site.folder / "bad").iterdir()
    sidecar.write_text(sidecar.read_text().replace("oops", "2"))
    redrop(site, "mended.redrop.ndjson")
    site.run()
    assert site.rows("id, day, line") == [(1, "2027-01-05", 2), (2, "2027-01-05", 3)]


def test_changes_take_values_from_their_path(site):
    site.use_cdc()
    add_columns(site, DAY)
    site.drop("settle_20270105.ndjson", '{"op": "c", "id": 1, "seq": 1, "name": "a"}\n')
    site.run()
    assert site.rows("id, day") == [(1, "2027-01-05")]


def test_validate_and_preview_see_the_path_that_a_run_would(site):
    add_columns(site, DAY | {"pattern": r"^(\d{8})/"})
    site.drop("20270105/a.csv", csv_of([1]))
    for pattern, flags in [("*/*.csv", []), ("**", ["--dir", "in"])]:
        site.configure(file_pattern=pattern)
        site.program("validate", site.inbox / "20270105/a.csv", "--config", "pipeline.yaml", *flags)
    site.configure(file_pattern="*/*.csv")
    assert "2027-01-05" in site.program("preview", "in/20270105/a.csv", "--config", "pipeline.yaml").stdout


def test_a_compacted_file_has_no_day_of_its_own(site):
    site.configure(format="ndjson", columns=[column("id", "integer"), DAY | {"pattern": r"(\d{8})"}])
    (site.folder / "small").mkdir()
    (site.folder / "small/settle_20261201.ndjson").write_text('{"id": 1}\n')
    site.program("compact", "--watched-dir", "small", "--output", "in")
    site.run(expect=1)
    assert "it was compacted" in site.error()
    [batch] = site.inbox.glob("*.ndjson")
    site.program("validate", batch, "--config", "pipeline.yaml", expect=1)


@pytest.mark.parametrize("differs_in", ["constant", "record_type"])
def test_a_second_pipeline_that_takes_other_rows_from_a_file_is_not_told_that_it_has_loaded(site, differs_in):
    site.drop("a.dat", "D001\nC002\n")
    for name, (load, skip), exit_code in [("one", "DC", 0), ("two", "CD", 1)]:
        columns = [column("id", "integer", start=2, width=3), {"value": name, "dest": "partner", "type": "string"}]
        if differs_in == "constant":
            site.configure(name=name, format="fixed_width", columns=columns)
        else:
            types = {"start": 1, "width": 1, "load": load, "skip": skip}
            site.configure(name=name, format="fixed_width", columns=columns[:1], fixed_width={"record_type": types})
        site.run(expect=exit_code)
    assert "A table takes a File only once" in site.error()
