import datetime

import openpyxl
import pytest
import xlsxwriter

from tests.formats.workbooks import LINKS, MAIN, SHEET, STRINGS, links, row, save_rows, save_xml, sheet, text


@pytest.mark.parametrize("from_1904", [False, True])
def test_dates_in_either_system(drop, from_1904):
    with xlsxwriter.Workbook(drop.xlsx, {"date_1904": from_1904}) as book:
        page = book.add_worksheet()
        page.write_row(0, 0, ["day", "at", "shown"])
        day, moment = book.add_format({"num_format": 14}), book.add_format({"num_format": "d.m.yy h:mm"})
        page.write_datetime(1, 0, datetime.date(2024, 2, 29), day)
        page.write_datetime(1, 1, datetime.datetime(2021, 7, 1, 23, 59, 59, 123000), moment)
        page.write_datetime(1, 2, datetime.date(1999, 12, 31), day)
    rows = drop.load({"day": "date", "at": "timestamp", "shown": "string"}, timezone="Europe/Berlin")
    assert rows == [("2024-02-29", "2021-07-01T21:59:59.123000+00:00", "1999-12-31")]


def test_the_number_format_tells_what_a_number_is(drop):
    cases = [
        (59, "yyyy-mm-dd", "1900-02-28"),
        (61, "[$-409]mmmm\\ d;@", "1900-03-01"),
        (45000.9999999999, "m/d/yy h:mm:ss.000", "2023-03-16T00:00:00"),
        (45000, 'yyyy"年"m"月"', "2023-03-15"),
        (0.354166666666667, "h:mm AM/PM", "08:30:00"),
        (1.5625, "[h]:mm", "37:30:00"),
        (45000, '0" days"', "45000"),
        (45000, "[Red]#,##0.00\\ \\m;_(* \\d", "45000"),
        (45000, "[$USD]\\ General", "45000"),
        (45000, "0.00E+00", "45000"),
    ]
    formats = {f"A{i}": case[1] for i, case in enumerate(cases, 2)}
    save_rows(drop.xlsx, [["v"], *([case[0]] for case in cases)], formats)
    assert drop.load({"v": "string"}) == [(case[2],) for case in cases]


@pytest.mark.parametrize(
    ("serial", "words"), [(60, "not a day of the calendar"), (-5, "Excel's day numbers"), (9.5, "time of day")]
)
def test_serials_that_are_no_date(drop, serial, words):
    save_rows(drop.xlsx, [["v"], [serial]], {"A2": "yyyy-mm-dd"})
    assert words in drop.refusal({"v": "date"})


def test_numbers_have_fifteen_digits_except_as_floats(drop):
    stored = ["0.30000000000000004", "2.9999999999999996", "1.2345E+14"]
    cells = "".join(row(*[f"<c><v>{value}</v></c>"] * 3) for value in stored)
    save_xml(drop.xlsx, {SHEET: sheet(row(text("s"), text("d"), text("f")) + cells)})
    assert drop.load({"s": "string", "d": "decimal(18,1)", "f": "float"}) == [
        ("0.3", "0.3", 0.1 + 0.2),
        ("3", "3.0", 2.9999999999999996),
        ("123450000000000", "123450000000000.0", 1.2345e14),
    ]


def test_formulas_give_their_cached_values(drop):
    with xlsxwriter.Workbook(drop.xlsx) as book:
        page = book.add_worksheet()
        page.write_row(0, 0, ["n", "s", "b"])
        for column, value in enumerate([42, "text", True]):
            page.write_formula(1, column, "=X9", None, value)
    assert drop.load({"n": "integer", "s": "string", "b": "boolean"}) == [(42, "text", 1)]


def test_a_formula_may_give_empty_text(drop):
    save_xml(drop.xlsx, {SHEET: sheet(row(text("a"), text("b")) + row(text("x"), '<c t="str"><f>""</f><v/></c>'))})
    assert drop.load({"a": "string", "b": "string?"}) == [("x", None)]


def test_a_formula_without_a_value_matters_only_if_declared(drop):
    save_rows(drop.xlsx, [["a", "b"], [1, "=A2*2"]])
    assert "cell B2 has a formula but no cached value" in drop.refusal({"a": "integer", "b": "integer?"})
    assert drop.load({"a": "integer"}) == [(1,)]


def test_error_cells(drop):
    save_rows(drop.xlsx, [["a", "b"], [1, "#DIV/0!"]])
    columns = {"a": "integer", "b": "string?"}
    assert "'#DIV/0!' is an error" in drop.refusal(columns)
    assert drop.load(columns, null_values=["#DIV/0!"]) == [(1, None)]


def test_titles_gaps_and_margins(drop):
    rows = [["Stock"], [], [None, "Item ID", "note", "qty"], [None, 1, None, 5], [], [None, " "]]
    save_rows(drop.xlsx, [*rows, [None, 2, "x", None, None, "ask Bo"], [None] * 5 + ["checked"]])
    assert drop.load({"item_id": "integer", "note": "string?", "qty": "integer?"}) == [(1, None, 5), (2, "x", None)]
    assert "such as F7, are not loaded" in drop.result.stderr


def test_rows_sorted_above_the_header_are_not_dropped_as_titles(drop):
    save_rows(drop.xlsx, [[1, "ash"], [2, "elm"], ["id", "name"], [3, "oak"]])
    assert "could be data" in drop.refusal({"id": "integer", "name": "string"})


@pytest.mark.parametrize(
    ("above", "id_type", "doubt"),
    [
        ([[1, "ash"]], "integer", "1 row"),
        ([["a", "ash"], ["b", "elm"]], "string", "2 rows"),
        ([["Trees"]], "integer", ""),
        ([["Forest", "Dean"]], "integer", ""),
    ],
)
@pytest.mark.parametrize("kind", ["excel", "csv"])
def test_a_title_that_could_be_data_needs_a_decision(drop, kind, above, id_type, doubt):
    rows = [*above, ["id", "name"], [3, "oak"]]
    if kind == "excel":
        save_rows(drop.xlsx, rows)
    else:
        drop.path("a.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    columns = {"id": id_type, "name": "string"}
    if doubt:
        assert f"{doubt} that could be data" in drop.refusal(columns, format=kind)
    else:
        assert drop.load(columns, format=kind) == [(3, "oak")]

    layout = {"skip_rows": len(above)} | ({"sheet": 0} if kind == "excel" else {})
    assert len(drop.load(columns, format=kind, **{kind: layout})) == 1
    assert not drop.result.stderr


def test_a_fault_names_the_row_as_the_sheet_numbers_it(drop):
    save_rows(drop.xlsx, [["Title"], [], ["a", "b"], [1, 2], [], ["x", 3]])
    message = drop.refusal({"a": "integer", "b": "integer"})
    assert "row 2" in message
    assert "line 6" in message


def test_a_total_row_needs_a_decision(drop):
    save_rows(drop.xlsx, [["k", "n"], ["total", 1], ["a", 2], ["TOTAL", 3], [], [" "]])
    columns = {"k": "string", "n": "integer"}
    assert "skip_footer" in drop.refusal(columns)
    assert drop.load(columns, excel={"sheet": 0, "skip_footer": 1}) == [("total", 1), ("a", 2)]
    assert len(drop.load(columns, excel={"sheet": 0, "skip_footer": 0})) == 3


def test_columns_by_position(drop):
    save_rows(drop.xlsx, [["skipped"], [], [1], [2, None, "c"]])
    layout = {"sheet": 0, "header": False, "skip_rows": 1}
    assert drop.load({"1": "integer", "3": "string?"}, excel=layout) == [(1, None), (2, "c")]


@pytest.mark.parametrize("rows", [[], [["a"]]])
def test_a_sheet_without_data_commits_no_rows(drop, rows):
    save_rows(drop.xlsx, rows)
    assert drop.load({"a": "string"}) == []


def test_choosing_the_sheet(drop):
    book = openpyxl.Workbook()
    for name in ["2024", "Orders"]:
        page = book.create_sheet(name, 0)
        page.append(["a"])
        page.append([name])
    book.save(drop.xlsx)
    assert drop.load({"a": "string"}, excel={"sheet": "2024"}) == [("2024",)]
    assert drop.load({"a": "string"}, excel={"sheet": 0}) == [("Orders",)]
    assert "it has 'Orders', '2024', 'Sheet'" in drop.refusal({"a": "string"}, excel={"sheet": "Sales"})
    assert "needs quotes" in drop.refusal({"a": "string"}, excel={"sheet": 2024})


def test_the_declared_dimension_and_cell_references_are_not_needed(drop):
    rows = (
        row(text("a"), text("b"), text("c")) + row("<c/>", text("2"), text("3")) + row(text("6", "C3"), text("4", "A3"))
    )
    save_xml(drop.xlsx, {SHEET: sheet(rows, before='<dimension ref="A1"/>')})
    assert drop.load({"a": "integer?", "b": "integer?", "c": "integer"}) == [(None, 2, 3), (4, None, 6)]


def test_rich_text_escapes_and_phonetic_guides(drop):
    rich = '\n <r><rPr><b/></rPr><t>東</t></r>\n <r><t xml:space="preserve">京 </t></r><rPh><t>トウ</t></rPh>\n'
    escaped = "<t>a_x000D_&#10;_x005F_x0041_ _xD83D__xDE00_ _xD83D_ &amp;</t>"
    cells = ['<c t="s"><v>0</v></c>', f'<c t="inlineStr"><v>9</v><is>{rich}</is></c>', '<c t="s"><v>2</v></c>']
    strings = f"<sst><si>{rich}</si><si/><si>{escaped}</si></sst>"
    save_xml(drop.xlsx, {SHEET: sheet("".join(map(row, [text("a"), *cells]))), STRINGS: strings})
    assert drop.load({"a": "string"}) == [("東京 ",), ("東京 ",), ("a\r\n_x0041_ 😀 _xD83D_ &",)]


def test_unusual_prefixes_and_member_names(drop):
    entry = f'<x:sheet name="S" xmlns:id="{LINKS}" id:id="worksheet"/>'
    cells = '<x:row><x:c t="str"><x:v>d</x:v></x:c></x:row><x:row><x:c t="d"><x:v>2020-01-02</x:v></x:c></x:row>'
    members = {
        "_rels/.rels": links(officeDocument="/book/main.xml"),
        "book/main.xml": f'<x:workbook xmlns:x="{MAIN}">{entry}</x:workbook>',
        "book/_rels/main.xml.rels": links(worksheet="../Pages/one.xml"),
        "pages\\ONE.xml": f'<x:worksheet xmlns:x="{MAIN}"><x:sheetData>{cells}</x:sheetData></x:worksheet>',
        "xl/workbook.xml": None,
    }
    save_xml(drop.xlsx, members)
    assert drop.load({"d": "date"}) == [("2020-01-02",)]
