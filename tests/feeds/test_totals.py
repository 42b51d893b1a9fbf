"""Trailers with counts and sums, and records from mainframes."""

import decimal
import random

import pytest

from tests.feeds.support import QUARANTINE, refusal, trace, zipped
from tests.loading.site import column

TRAILER = {"match": "^TRL", "count": {"field": 2}, "sums": {"amount": {"field": 3}}}
COLUMNS = [column("id", "integer"), column("amount", "decimal(20,2)", required=False)]
ROWS = "id,amount\n1,10.10\n2,-0.20\n3,\n"


@pytest.fixture
def feed(site):
    site.configure(columns=COLUMNS, trailer=TRAILER)
    return site


def test_totals_that_agree_are_recorded_with_the_commit(every_site):
    every_site.configure(columns=COLUMNS, trailer=TRAILER)
    every_site.drop("a.csv", ROWS + "TRL,3,9.90\n")
    every_site.run(crash_at="audit.finishing")
    every_site.run()
    assert every_site.ids() == [1, 2, 3]
    assert trace(every_site, "id=1")["agreed_totals"] == "count 3, amount 9.90"
    assert "its trailer agrees: count 3, amount 9.90" in every_site.program("lineage", "a.csv").stdout
    assert every_site.verify()["findings"] == []


@pytest.mark.parametrize("trailer", ["TRL,0000003,9.9\r\n\r\n", 'TRL,"3","9.900"', "TRL, 3 ,+9.90,more\n"])
def test_a_trailer_as_people_write_it(feed, trailer):
    feed.drop("a.csv", ROWS + trailer)
    feed.run()
    assert feed.ids() == [1, 2, 3]


@pytest.mark.parametrize(
    ("trailer", "words"),
    [
        ("", "line 4: the record comes last, but does not match the trailer"),
        ("TRL,3,9.90\n4,0\nTRL,5,9.90\n", "line 5: "),
        ("TRL,4,9.90\n", "line 5: the trailer counts 4, but the File has 3 rows"),
        ("TRL,3,9.91\n", "line 5: the trailer's sum of 'amount' is 9.91, but the rows add up to 9.90"),
        ("TRL,3,9.901\n", "add up to 9.90"),
        ("TRL,3\n", "has no number where its sum of 'amount' should be"),
    ],
)
def test_totals_that_do_not_agree_refuse_the_file(feed, trailer, words):
    assert words in refusal(feed, "a.csv", ROWS + trailer)


def test_a_sum_is_exact_over_many_blocks(feed):
    rng = random.Random(3)
    amounts = [decimal.Decimal(rng.randrange(-(10**17), 10**18)) / 100 for _ in range(60_000)]
    rows = "id,amount\n" + "".join(f"{n},{amount}\n" for n, amount in enumerate(amounts))
    feed.drop("a.csv", f"{rows}TRL,60000,{sum(amounts)}\n")
    assert feed.run().json["rows_committed"] == 60_000
    assert "line 60002" in refusal(feed, "b.csv", f"{rows}TRL,60000,{sum(amounts) + decimal.Decimal('0.01')}\n")


def test_quarantined_rows_count_too(feed):
    feed.configure(quarantine=QUARANTINE)
    feed.drop("a.csv", "id,amount\n1,1.00\noops,2.00\nTRL,2,3.00\n")
    assert feed.run().json["quarantined_rows"] == 1
    feed.drop("b.csv", "id,amount\n2,1.00\noops,2.00\nTRL,2,1.00\n")
    feed.run(expect=1)
    assert feed.ids() == [1]


def test_each_member_has_its_own_trailer(feed):
    feed.drop(
        "a.csv.zip",
        zipped(one=ROWS + "TRL,3,9.90\n", two="id,amount\n4,1.00\nTRL,1,1.00\n", none="id,amount\nTRL,0,0\n"),
    )
    feed.run()
    assert trace(feed, "id=4")["agreed_totals"] == "count 4, amount 10.90"
    assert "'two.csv'" in refusal(
        feed, "b.csv.zip", zipped(one="id,amount\n5,1\nTRL,1,1\n", two="id,amount\n6,1\nTRL,1,2\n")
    )


def test_a_json_trailer_and_a_count_that_includes_itself(feed):
    trailer = {
        "match": '"end"',
        "count": {"field": "end.records", "extra": 1},
        "sums": {"amount": {"pattern": r"total\D+([\d.]+)"}},
    }
    feed.configure(format="ndjson", trailer=trailer)
    feed.drop("a.ndjson", '{"id": 1, "amount": 2.5}\n{"end": {"records": 2, "total": 2.50}}\n')
    feed.run()
    assert feed.ids() == [1]


@pytest.fixture
def mainframe(site):
    amount = column("amount", "decimal(9,2)", start=5, width=6, implied_decimals=2, sign="overpunch")
    site.configure(
        format="fixed_width",
        encoding="cp037",
        fixed_width={"record_length": 12, "record_type": {"start": 1, "width": 1, "load": ["D"], "skip": ["H"]}},
        trailer={"match": "^T", "count": {"start": 2, "width": 3}, "sums": {"amount": {"start": 5, "width": 8}}},
        columns=[column("id", "integer", start=2, width=3), amount],
    )
    return site


def tape(*records):
    return "".join(record.ljust(12) for record in records).encode("cp037")


def test_mainframe_records(mainframe):
    mainframe.drop(
        "a.dat", tape("H20270105", "D00101234E", "D00200010}", "H2", "D00300000R", "D004000007", "T0040001224C")
    )
    mainframe.run()
    assert mainframe.rows("id, amount") == [(1, "123.45"), (2, "-1.00"), (3, "-0.09"), (4, "0.07")]


@pytest.mark.parametrize(
    ("record", "words"), [("X00101234E", "none of 'D', 'H'"), ("D00101234Z", "01234Z"), ("D0010123.4", "0123.4")]
)
def test_a_record_of_another_type_or_coding_is_refused(mainframe, record, words):
    error = refusal(mainframe, "a.dat", tape("H", record, "T0010001234E"))
    assert "line 2" in error
    assert words in error


@pytest.mark.parametrize(
    ("kind", "match", "text"),
    [
        ("csv", "^T,", "id,n\na,1\nT,1\nb,2\nT,1\n"),
        ("csv", "^T", 'id,n\nTom,1\n"T",1\nb,2\nT,1\n'),
        ("csv", "^X?T,", "id,n\na,1\nT,1\nb,2\nT,1\n"),
        ("ndjson", '"end"', '{"id": "a"}\n{"id": "b"}\n{"end": 1}\n{"id": "c"}\n{"end": 1}\n'),
        ("fixed_width", "^9", "1a\n1b\n92\n1c\n91\n"),
    ],
)
def test_a_trailer_amid_the_rows_is_no_row(site, kind, match, text):
    extent = {"start": 2, "width": 1} if kind == "fixed_width" else {}
    site.configure(
        format=kind,
        file_pattern="*",
        trailer={"match": match},
        columns=[column("id", "string", required=False, **extent)],
    )
    assert "line 3: this record looks like a trailer" in refusal(site, "a", text)


@pytest.mark.parametrize(
    ("records", "ending"),
    [(["A", "\n"], ""), (["A", "\n", "B"], ""), (["\n", "\n", "\n"], ""), (["A", "B"], "\n"), (["A"], "\n")],
)
def test_a_packed_number_at_the_start_of_a_record_is_no_line_end(site, records, ending):
    site.configure(format="fixed_width", encoding="cp037", fixed_width={"record_length": 4})
    site.configure(columns=[column("id", "integer", start=2, width=3)])
    site.drop("a", "".join(f"{first}10{n}{ending}" for n, first in enumerate(records)).encode("cp037"))
    site.run()
    assert site.ids() == list(range(100, 100 + len(records)))
