"""What `init` writes must not misread the Files that follow its sample."""

import pytest

from tests.setup.samples import column_of


@pytest.mark.parametrize(
    ("sample", "later"),
    [(["1.250", "12.500"], ["1.250", "7,5"]), (["0.5"], ["1.250", "1.000.000"]), (["7,5"], ["1,250", "7.5"])],
)
def test_the_decimal_mark_is_pinned(start, sample, later):
    assert "decimal_separator" in start.refusal_of_next(column_of(*sample), column_of(*later))


@pytest.mark.parametrize(
    ("sample", "later", "loaded"),
    [
        ("25/04/2026", "03/04/2026", "2026-04-03"),
        ("4-25-2026", "3-4-2026", "2026-03-04"),
        ("25. 4. 2026", "3. 4. 2026", "2026-04-03"),
        ("Sat, 25/04/2026", "Fri, 03/04/2026", "2026-04-03"),
        ("25.04.2026 09:30", "03.04.2026 17:05", "2026-04-03T17:05:00+00:00"),
        ("4/25/2026 9:30:00 AM", "3/4/2026 5:05:09 PM", "2026-03-04T17:05:09+00:00"),
        ("25/04/2026T09:30:00.5+02:00", "03/04/2026T09:30:00.25-01:00", "2026-04-03T10:30:00.250000+00:00"),
        ("25/04/2026 09:30 UTC", "03/04/2026 09:30 UTC", "2026-04-03T09:30:00+00:00"),
    ],
)
def test_the_order_of_day_and_month_is_pinned(start, sample, later, loaded):
    assert start.load_next(column_of(sample), column_of(later)) == [("k", loaded)]


def test_a_file_with_the_other_order_is_refused(start):
    sample, later = column_of("03/04/2026 10:00", "25/04/2026 10:00"), column_of("03/04/2026 10:00", "04/25/2026 10:00")
    assert "04/25/2026" in start.refusal_of_next(sample, later)


def test_a_name_is_never_taken_for_a_variable(start):
    assert start.load("${HOME},a$${b},$c\n1,2,3\n")[1:] == [(1, 2, 3)]
    assert [column["source"] for column in start.config["columns"]] == ["$${HOME}", "a$$${b}", "$c"]


@pytest.mark.parametrize("name", ["ZIP", "Postal Code", "phone2", "PolicyNumber", "ACCOUNTNO", "credit_card", "sku"])
def test_an_identifier_keeps_a_zero_that_comes_later(start, name):
    assert start.load_next(column_of("94110", name=name), column_of("02134", name=name)) == [("k", "02134")]


@pytest.mark.parametrize("name", ["account_balance", "Card count", "policy_year", "order_id", "n"])
def test_any_other_integer_refuses_such_a_zero(start, name):
    assert "02134" in start.refusal_of_next(column_of("94110", name=name), column_of("0", "02134", name=name))
    assert start.config["columns"][1]["type"] == "integer"


def test_a_marker_means_no_value_only_in_the_column_that_had_it(start):
    sample, later = "n,country,zip\n1,DE,94110\nNA,FR,NA\n", "n,country,zip\nNA,NA,NA\n"
    assert start.load_next(sample, later) == [(None, "NA", None)]


@pytest.mark.parametrize("total", ["Total,3", '"Grand Total",3', "TOTAL:,3", "Total"])
def test_a_total_becomes_a_trailer(start, total):
    later = f"who,n\nBo,1\nTotal Energies,2\n{total}\n"
    assert start.load_next(f"who,n\nAl,1\nCy,2\n{total}\n", later) == [("Bo", 1), ("Total Energies", 2)]
    assert "skip_footer" not in str(start.config)


@pytest.mark.parametrize("last", ["Di", "Total Energies", "Total-Elf"])
def test_a_file_without_the_total_does_not_lose_its_last_row(start, last):
    assert "trailer" in start.refusal_of_next("who,n\nAl,1\nTotal,1\n", f"who,n\nBo,1\n{last},2\n")


def test_notes_may_come_and_go(start):
    assert start.load_next("Sales\nPrinted:,today\n\nid,n\n1,2\n", "Sales\nid,n\n3,4\n") == [(3, 4)]


@pytest.mark.parametrize(("sample", "later"), [(",a,b\n0,1,2\n", "a,b\n1,2\n"), ("a,,b\n0,1,2\n", "c,a,,b\n3,0,1,2\n")])
def test_a_position_that_has_moved_is_refused(start, sample, later):
    assert "position" in start.refusal_of_next(sample, later)
