"""`init` finds the header, never takes a row of data for it, and keeps every column that has values."""

import datetime
import io

import openpyxl
import pytest


def workbook(rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def lines(text):
    return text.replace(" / ", "\n") + "\n"


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("name,city / Ann,Oslo / Bo,Rome", [("name", "city"), ("Ann", "Oslo"), ("Bo", "Rome")]),
        ("land,2019,2020 / NO,5,6", [("land", "col_2019", "col_2020"), ("NO", 5, 6)]),
        ("land,1/22/20,1/23/20 / NO,5,6", [("land", "col_1_22_20", "col_1_23_20"), ("NO", 5, 6)]),
        ("name,2019,2020 / a,1900,2010", [("name", "col_2019", "col_2020"), ("a", 1900, 2010)]),
        ("id,n / 1,unknown / 2,5 / 3,6", [("id", "n"), (1, "unknown"), (2, "5"), (3, "6")]),
        ("a,b", [("a", "b")]),
        # No header
        ("7,Ann,2.5 / 8,Bo,3.5", [("col_1", "col_2", "col_3"), (7, "Ann", 2.5), (8, "Bo", 3.5)]),
        ("Ann;2024-01-05 / Bo;2024-01-06", [("col_1", "col_2"), ("Ann", "2024-01-05"), ("Bo", "2024-01-06")]),
        ("7,, / 8,a,b / 9,c,d", [("col_1", "col_2", "col_3"), (7, None, None), (8, "a", "b"), (9, "c", "d")]),
        ("5 / 3", [("col_1",), (5,), (3,)]),
        # Notes
        ("Report,Sales / Year,2024 /  / id,a,n / 1,x,2", [("id", "a", "n"), (1, "x", 2)]),
        ("From:,Ann / Rows:,2 / id,n / 1,2 / 3,4", [("id", "n"), (1, 2), (3, 4)]),
        ("# made by x, y / id,n / 1,2", [("id", "n"), (1, 2)]),
        ("Staff,, / name,city,job / Ann,Oslo,cook", [("name", "city", "job"), ("Ann", "Oslo", "cook")]),
        # Unnamed and repeated columns
        (",a / 0,x / 1,y", [("column_1", "a"), (0, "x"), (1, "y")]),
        (",0,1 / 0,7,9 / 1,4,2", [("column_1", "col_0", "col_1"), (0, 7, 9), (1, 4, 2)]),
        ('"","a" / "Fiat",1', [("column_1", "a"), ("Fiat", 1)]),
        ('"a","b" / "Fiat",1,2 / "Ford",3,4', [("column_1", "a", "b"), ("Fiat", 1, 2), ("Ford", 3, 4)]),
        ("a,,,, / 1,2,3,4,", [("a", "column_2", "column_3", "column_4"), (1, 2, 3, 4)]),
        ("a,b, / 1,2, / 3,4,x", [("a", "b", "column_3"), (1, 2, None), (3, 4, "x")]),
        ("a,,b, / 1,,2,", [("a", "b"), (1, 2)]),
        ("a,b / 1,2, / 3,4,", [("a", "b"), (1, 2), (3, 4)]),
        ("x,y,x,X / 1,2,3,4", [("x", "y", "x_2", "x_3"), (1, 2, 3, 4)]),
        # Delimiters that run does not look for
        ("id~|~name / 1~|~a|b / 2~|~c / 3~|~d", [("id", "name"), (1, "a|b"), (2, "c"), (3, "d")]),
        ("id||name / 1||a", [("id", "name"), (1, "a")]),
        ("id¦name / 1¦a, b / 2¦c, d", [("id", "name"), (1, "a, b"), (2, "c, d")]),
        ("id\x01name / 1\x01a", [("id", "name"), (1, "a")]),
        ('"a" "b" / "1" 5 "x y"', [("column_1", "a", "b"), (1, 5, "x y")]),
        ("x y / 1.5 2 / 3.5 4", [("x", "y"), (1.5, 2), (3.5, 4)]),
        ("x y z / 5 162 60 / 12 101 101", [("x", "y", "z"), (5, 162, 60), (12, 101, 101)]),
        ("Full name / Ann Lee / Bo Ek", [("full_name",), ("Ann Lee",), ("Bo Ek",)]),
    ],
)
def test_csv(start, text, table):
    assert start.load(lines(text)) == table


@pytest.mark.parametrize(
    ("text", "choice", "table"),
    [
        ("Ann,F / Bo,M / Cy,F", 1, [("col_1", "col_2"), ("Ann", "F"), ("Bo", "M"), ("Cy", "F")]),
        ("Ann,a@x.no / Bo,b@x.no", 1, [("col_1", "col_2"), ("Ann", "a@x.no"), ("Bo", "b@x.no")]),
        ("A-17,Ann / B-2,Bo", 1, [("col_1", "col_2"), ("A-17", "Ann"), ("B-2", "Bo")]),
        ("Ann,NA / Bo,5", 1, [("col_1", "col_2"), ("Ann", None), ("Bo", 5)]),
        ("Ann,, / Bo,5,6 / Cy,7,8", 1, [("col_1", "col_2", "col_3"), ("Ann", None, None), ("Bo", 5, 6), ("Cy", 7, 8)]),
        ("Staff / Bo,5,6 / Cy,7,8", 2, [("col_1", "col_2", "col_3"), ("Bo", 5, 6), ("Cy", 7, 8)]),
        ("S1,<0.5 / S2,1.5", 1, [("col_1", "col_2"), ("S1", "<0.5"), ("S2", "1.5")]),
        ("gene,0,2,4 / A,0.5,1.5,2.5", 0, [("gene", "col_0", "col_2", "col_4"), ("A", 0.5, 1.5, 2.5)]),
        ("name,, / Al,x,x / Bo,1,2", 0, [("name", "column_2", "column_3"), ("Al", "x", "x"), ("Bo", "1", "2")]),
        ("id,n / 1,2 / 3,4 / Made by us / in May", 1, [("id", "n"), (1, 2), (3, 4)]),
        ("land,2020 / NO,5", 0, [("land", "col_2020"), ("NO", 5)]),
        ("Sales /  / 7,8 / 9,1", 1, [("col_1", "col_2"), (7, 8), (9, 1)]),
        ("Report,Sales / id,n / 1,2 / 3,4", 1, [("id", "n"), (1, 2), (3, 4)]),
        ("a,b / r1,1,2 / r2,3,4", 0, [("column_1", "a", "b"), ("r1", 1, 2), ("r2", 3, 4)]),
        ("id,name / 1,Ann,x / 2,Bo,y", 1, [("id", "name", "column_3"), (1, "Ann", "x"), (2, "Bo", "y")]),
        ('id,say / 1,"a \\"b\\""', 0, [("id", "say"), (1, 'a "b"')]),
        ('"a,b / 1,2', 0, [("a", "b"), (1, 2)]),
        ('id\tsay / 1\t"a" b', 0, [("id", "say"), (1, '"a" b')]),
    ],
)
def test_what_cannot_be_told_is_refused_with_flags_that_work(start, text, choice, table):
    assert start.load(lines(text), *start.advice(lines(text))[choice]) == table


def test_a_stray_delimiter_does_not_make_a_column(start):
    assert "row 2" in start.init("id,name\n1,Ann\n2,Ek, Bo\n3,Cy\n", expect=1).stderr


def test_a_short_row_amid_the_others_is_no_footer(start):
    assert "footer" not in start.init("id,a,b\n1,2,3\n4,5\n6,7,8\n", expect=1).stderr


def test_columns_that_are_lined_up_by_spaces_need_their_widths(start):
    sample = "year  rain\n1990   300\n1991    30\n"
    assert "--fields" in start.init(sample, expect=1).stderr
    flags = ("--format", "fixed_width", "--fields", "year:4,rain:6", "--skip-rows", "1")
    assert start.load(sample, *flags) == [("year", "rain"), (1990, 300), (1991, 30)]


def test_a_wider_row_far_down_is_not_the_header(start):
    assert "row 3" in start.init("name\nAnn\nBo\nEk, Cy\nDi\nEd\n", expect=1).stderr


DAY = datetime.date(2024, 1, 5)


@pytest.mark.parametrize(
    ("rows", "table"),
    [
        ([["Owner", "Ann"], ["Printed", DAY], [], ["id", "a", "n"], [1, "x", 2]], [("id", "a", "n"), (1, "x", 2)]),
        ([["Owner:", "Ann"], ["Year:", 2024], ["id", "n"], [1, 2]], [("id", "n"), (1, 2)]),
        ([["Sales"], [None, None, "id", "n"], [None, None, 1, 2]], [("id", "n"), (1, 2)]),
        ([[None, "Q1", None, "Q2"], ["id", "a", "b", "c", "d"], [1, 2, 3, 4, 5]], [("id", *"abcd"), (1, 2, 3, 4, 5)]),
        ([[None, "a", "a"], [0, 1, 2, "x"]], [("column_1", "a", "a_2", "column_4"), (0, 1, 2, "x")]),
        ([["land", DAY], ["NO", 5]], [("land", "col_2024_01_05"), ("NO", 5)]),
        ([[None, "Ann", 7], [None, "Bo", 8]], [("col_2", "col_3"), ("Ann", 7), ("Bo", 8)]),
    ],
)
def test_sheet(start, rows, table):
    assert start.load(workbook(rows), name="t.xlsx") == table
