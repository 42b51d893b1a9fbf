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


def test_a_whole_number_keeps_its_digits(drop):
    stored = {"4000123412341231": 4000123412341231, "-9007199254740993": -9007199254740993}
    stored |= {"4.000123412341232E+15": 4000123412341232, "1.2345678901234501E+18": 1234567890123450000}
    cells = "".join(row(*[f"<c><v>{value}</v></c>"] * 2) for value in stored)
    save_xml(drop.xlsx, {SHEET: sheet(row(text("n"), text("s")) + cells)})
    assert drop.load({"n": "integer", "s": "string"}) == [(number, str(number)) for number in stored.values()]


def test_a_format_that_pads_with_zeros_counts_for_text(drop):
    cases = [
        (2134, "00000", "02134"),
        (123456, "00000", "123456"),
        (12345678, "000\\-00\\-0000", "012-34-5678"),
        (2134, "[<=99999]00000;00000-0000", "02134"),
        (21341234, "[<=99999]00000;00000-0000", "02134-1234"),
        (7, '"No. "000', "No. 007"),
        (7, "0.00", "7"),
        (7, "#,#00", "7"),
    ]
    formats = {f"{column}{i}": case[1] for i, case in enumerate(cases, 2) for column in "AB"}
    save_rows(drop.xlsx, [["s", "n"], *([case[0]] * 2 for case in cases)], formats)
    assert drop.load({"s": "string", "n": "integer"}) == [(shown, number) for number, _, shown in cases]


def test_iso_cells_are_rounded_as_numbers_are(drop):
    stored = {
        "2022-10-05T17:19:59.99999979045242400": "2022-10-05T17:20:00",
        "2022-12-31T23:59:59.9999999": "2023-01-01T00:00:00",
        "2022-10-05T17:20:00.1230001Z": "2022-10-05T17:20:00.123000+00:00",
        "08:29:59.99999999999840": "08:30:00",
        "2022-10-05": "2022-10-05",
    }
    save_xml(drop.xlsx, {SHEET: sheet(row(text("a")) + "".join(row(f'<c t="d"><v>{v}</v></c>') for v in stored))})
    assert drop.load({"a": "string"}) == [(shown,) for shown in stored.values()]


def test_a_zero_that_stands_in_for_a_formulas_value_is_refused(drop):
    with xlsxwriter.Workbook(drop.xlsx) as book:
        book.add_worksheet().write_column(0, 0, ["n", 0, "=1+1"])
    assert "cell A3 has a formula that was saved as 0" in drop.refusal({"n": "integer"})
    save_xml(drop.xlsx, {SHEET: sheet(row(text("n")) + row("<c><f>1-1</f><v>0</v></c>"))})
    assert drop.load({"n": "integer"}) == [(0,)]


def test_the_totals_row_of_a_table_is_no_data(drop):
    with xlsxwriter.Workbook(drop.xlsx) as book:
        page = book.add_worksheet()
        for cells, names, data in [("A1:B4", "kn", [["a", 1], ["b", 2]]), ("D1:E3", "xy", [["c", 3]])]:
            columns = [{"header": names[0], "total_string": "Yhteensä"}, {"header": names[1], "total_function": "sum"}]
            page.add_table(cells, {"data": data, "columns": columns, "total_row": True})
    columns, rows = {"k": "string", "n": "integer"}, [("a", 1), ("b", 2)]
    assert drop.load(columns) == rows
    assert drop.load(columns, excel={"sheet": 0, "skip_footer": 1}) == rows
    assert drop.load(columns, trailer={"match": "^Yhteensä,"}) == rows


def test_a_sheet_may_have_a_trailer_and_repeat_its_header(drop):
    rows = [[None, "k", "n"], [None, "a", 1], [None, "k", "n"], [None, "b", 2]]
    columns, trailer = {"k": "string", "n": "integer"}, {"match": r"^END,\d+$"}
    save_rows(drop.xlsx, [*rows, [], [None, "END", 2]])
    assert drop.load(columns, trailer=trailer) == [("a", 1), ("b", 2)]
    save_rows(drop.xlsx, rows)
    assert "cut short" in drop.refusal(columns, trailer=trailer)


@pytest.mark.parametrize("footer", [[["Grand Total", 3]], [["Totals", 3], ["Average", 2]], [[], ["Total bolts", 3]]])
def test_totals_by_other_names(drop, footer):
    save_rows(drop.xlsx, [["k", "n"], ["a", 1], ["Total Energies", 2], *footer])
    assert "row 3," in drop.refusal({"k": "string", "n": "integer"})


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
