"""Numbers, dates and times: loaded when they have one reading, else refused with the option that decides."""

import datetime
import decimal
import random
import zoneinfo

import pytest

MANY = 150_000  # rows that fill several blocks


def column(values, delimiter=","):
    return f"v{delimiter}x\n" + "".join(f'"{value}"{delimiter}x\n' for value in values)


@pytest.mark.parametrize(
    ("spec", "values", "stored"),
    [
        ("v decimal(12,2)", ["3.120,40", "5,5", "-2.000.000"], ["3120.40", "5.50", "-2000000.00"]),
        ("v decimal(12,2)", ["3,120", "1,000.5"], ["3120.00", "1000.50"]),
        ("v decimal(30,3)", ["123456789012345678901.001", ".25000"], ["123456789012345678901.001", "0.250"]),
        ("v float", ["1\u00a0234,5", "1\u202f000"], [1234.5, 1000.0]),
        ("v float", ["1'234.5", "-inf"], [1234.5, float("-inf")]),
        (("v float", {"decimal_separator": ","}), ["4,125", "4.125"], [4.125, 4125.0]),
        ("v integer", ["3.0", "1e3", " 9007199254740993 "], [3, 1000, 9007199254740993]),
        ("v decimal(12,2)", ["$1,234.50", "($2,000)", "$7-", "0"], ["1234.50", "-2000.00", "-7.00", "0.00"]),
        (("v decimal(5,3)", {"percent": "fraction", "round": "half_even"}), ["5%", "1.25%"], ["0.050", "0.012"]),
        ("v boolean", ["Yes", "n", "TRUE", "0"], [1, 0, 1, 0]),
        ("v date", ["02/03/2021", "2/13/2021"], ["2021-02-03", "2021-02-13"]),
        ("v date", ["02.03.2021", "13.2.2021"], ["2021-03-02", "2021-02-13"]),
        ("v date", ["2021/3/2", "2 Mar 2021", "March 2, 2021"], ["2021-03-02"] * 3),
        (("v date", {"date_format": "%m/%d/%y"}), ["02/03/21"], ["2021-02-03"]),
        (("v date", {"epoch": "days"}), ["18688"], ["2021-03-02"]),
        (("v timestamp", {"epoch": "ms"}), ["1614643200007"], ["2021-03-02T00:00:00.007000+00:00"]),
        ("v timestamp", ["2021-03-02T01:00:00.1234569+05:45"], ["2021-03-01T19:15:00.123456+00:00"]),
        ("v json", ['{ ""a"": [1.50, null] }'], ['{"a":[1.50,null]}']),
    ],
)
def test_loads_a_column_with_one_reading(drop, spec, values, stored):
    assert drop(column(values), [spec]).rows() == [(value,) for value in stored]


@pytest.mark.parametrize(
    ("spec", "content", "word"),
    [
        ("v float", column(["4,125", "7"]), "decimal_separator"),
        ("v float", column(["4.125", "7"], ";"), "decimal_separator"),
        ("v float", column(["4.5", "7,5"]), "decimal_separator"),
        ("v date", column(["02/03/2021", "02/04/2021"]), "date_format"),
        ("v date", column(["13/03/2021", "03/13/2021"]), "date_format"),
        ("v date", column(["44257"]), "epoch"),
        ("v date", column(["2021-03-02 08:00"]), "type: timestamp"),
        ("v integer", column(["9223372036854775808"]), "64-bit"),
        ("v integer", column(["N/A"]), "null_values"),
        ("v decimal(5,2)", column(["1.005"]), "digits after the point"),
        ("v float", column(["NaN"]), "null_values"),
        ("v float", column(["5%"]), "percent: fraction"),
        ("v float", column(["$5", "£5"]), "two currency signs"),
        (("v integer", {"leading_zeros": "refuse"}), column(["94110", "02134"]), "type: string"),
        ("v timestamp", column(["2021-03-02 08:00 CST"]), "timezone:"),
    ],
)
def test_refuses_and_names_the_option(drop, spec, content, word):
    assert word in drop(content, [spec]).refusal()


def test_a_neighbour_settles_nothing(drop):
    assert "column 'b'" in drop("a,b\n25/01/2021,02/01/2021\n", ["a date", "b date"]).refusal()


def test_the_last_value_can_overturn_all_before_it(drop):
    assert drop(column(["1.250"] * MANY + ["0,5"]), ["v float"]).rows() == [(1250.0,)] * MANY + [(0.5,)]


def test_the_last_value_can_settle_all_before_it(drop):
    rows = drop(column(["01/02/2021"] * MANY + ["01/31/2021"]), ["v date"]).rows()
    assert rows == [("2021-01-02",)] * MANY + [("2021-01-31",)]


def test_a_trailing_minus_in_fixed_width(drop):
    columns = [("v decimal(9,2)", {"start": 1, "width": 9})]
    assert drop("1.480,25-\n  310,00 \n", columns, name="data.txt").rows() == [("-1480.25",), ("310.00",)]


def test_rounding_agrees_with_decimal(drop):
    rng = random.Random(1)
    values = [decimal.Decimal(rng.randrange(-(10**5), 10**5) * 5).scaleb(-rng.randrange(9)) for _ in range(3_000)]
    modes = {"half_even": decimal.ROUND_HALF_EVEN, "half_up": decimal.ROUND_HALF_UP}
    rows = drop(column(values), [("v decimal(12,2)", {"round": mode}) for mode in modes]).rows()
    assert [[decimal.Decimal(cell) for cell in row] for row in rows] == [
        [value.quantize(decimal.Decimal("0.01"), mode) for mode in modes.values()] for value in values
    ]


@pytest.mark.parametrize("name", ["America/Los_Angeles", "Europe/Dublin", "Australia/Sydney", "Asia/Kolkata"])
def test_abbreviations_agree_with_zoneinfo(drop, name):
    first = datetime.datetime(2011, 1, 1, tzinfo=datetime.UTC)
    instants = [first.replace(year=year) + datetime.timedelta(hours=i) for year in (2011, 2075) for i in range(8_760)]
    pattern = "%d.%m.%Y %H:%M %Z"
    texts = [instant.astimezone(zoneinfo.ZoneInfo(name)).strftime(pattern) for instant in instants]
    rows = drop(column(texts), ["v timestamp", ("v timestamp", {"date_format": pattern})], timezone=name).rows()
    assert rows == [(instant.isoformat(),) * 2 for instant in instants]


def test_null_markers_and_trim(drop):
    file = drop("a,b\n NA , - \n x ,2\n", ["a string?", "b integer?"], null_values=["NA", "-"], trim=True)
    assert file.rows() == [(None, None), ("x", 2)]


@pytest.mark.parametrize(
    "name",
    ["America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "America/Nuuk", "America/Santiago", "Pacific/Apia"],
)
def test_local_times_agree_with_zoneinfo(drop, name):
    zone, rng = zoneinfo.ZoneInfo(name), random.Random(name)
    first = datetime.datetime(1900, 1, 1)
    times = [first + datetime.timedelta(seconds=rng.randrange(200 * 365 * 86_400)) for _ in range(5_000)]
    # Every half hour of a year that the zone's file lists, and of one that its rule gives.
    for year in (2011, 2075):
        times += [datetime.datetime(year, 1, 1) + datetime.timedelta(minutes=30 * i) for i in range(365 * 48)]
    instants = {time: time.replace(tzinfo=zone).astimezone(datetime.UTC) for time in times}
    skipped = [time for time, instant in instants.items() if instant.astimezone(zone).replace(tzinfo=None) != time]
    assert skipped

    verdict = drop(column(instants), ["v timestamp"], timezone=name).validate("--json", expect=1).json
    assert [list(instants)[failure["row"] - 1] for failure in verdict["failures"]] == skipped
    for time in skipped:
        del instants[time]
    elsewhere = {"TZ": "Asia/Tokyo", "TZDIR": "/nowhere", "LC_ALL": "de_DE.UTF-8"}
    rows = drop(column(instants), ["v timestamp"], timezone=name).rows(env=elsewhere)
    assert rows == [(instant.isoformat(),) for instant in instants.values()]


@pytest.mark.parametrize(
    ("spec", "settings", "words"),
    [
        ("v date", {"timezone": "Europe/Pariss"}, "Did you mean 'Europe/Paris'"),
        ("v date", {"encoding": "cp1525"}, "unknown encoding"),
        (("v date", {"date_format": "%d/%M/%Y"}), {}, "the month is %m"),
    ],
)
def test_a_bad_option_is_refused_before_any_file(drop, spec, settings, words):
    error = drop("v\n", [spec], **settings).run(expect=1).stderr
    assert "pipeline.yaml:" in error
    assert words in error
