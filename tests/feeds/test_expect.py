"""Deadlines, on a clock that the tests set."""

import datetime
import zoneinfo

import pytest

from tests.feeds.support import clock_at
from tests.loading.site import csv_of

WEEKDAYS = ["mon", "tue", "wed", "thu", "fri"]


def is_late(site, utc):
    result = site.program("status", "--check", "--json", env=clock_at(utc), expect=None)
    kinds = [concern["kind"] for concern in result.json["attention"]]
    assert (result.returncode, kinds) in [(0, []), (1, ["late"])]
    return kinds == ["late"]


def deliver(site, utc, text=None, name=None):
    site.drop(name or f"{utc}.csv", text or f"id,name\n1,{utc}\n")
    site.run(env=clock_at(utc))


@pytest.mark.parametrize(
    ("zone", "day"),
    [
        ("Europe/Berlin", "2031-03-29"),
        ("Europe/Berlin", "2031-03-30"),
        ("Europe/Berlin", "2031-10-26"),
        ("America/New_York", "2031-03-09"),
        ("America/New_York", "2031-11-02"),
        ("Australia/Lord_Howe", "2031-10-05"),
        ("Pacific/Kiritimati", "2031-01-01"),
    ],
)
def test_the_deadline_follows_the_local_clock(site, zone, day):
    site.configure(timezone=zone, expect={"by": "09:00"})
    local = datetime.datetime.fromisoformat(f"{day} 09:00").replace(tzinfo=zoneinfo.ZoneInfo(zone))

    def utc(**shift):
        return f"{local.astimezone(datetime.UTC) + datetime.timedelta(**shift):%Y-%m-%d %H:%M:%S}"

    deliver(site, utc(hours=-26))
    assert [is_late(site, utc(minutes=-1)), is_late(site, utc())] == [False, True]
    deliver(site, utc(hours=2))
    assert not is_late(site, utc(hours=3))


@pytest.mark.parametrize(
    ("delivered", "before", "due"),
    [
        ("2031-03-29 01:00:00", "2031-03-30 00:59:00", "2031-03-30 01:00:00"),
        ("2031-10-25 00:00:00", "2031-10-26 00:29:00", "2031-10-26 00:30:00"),
    ],
)
def test_a_time_that_the_clocks_skip_or_repeat_is_due_when_they_first_reach_it(site, delivered, before, due):
    site.configure(timezone="Europe/Berlin", expect={"by": "02:30"})
    deliver(site, delivered)
    assert [is_late(site, before), is_late(site, due)] == [False, True]


def test_weekends_and_excepted_days_have_no_deadline(site):
    site.configure(expect={"by": "09:00", "days": WEEKDAYS, "except": [datetime.date(2031, 4, 11), "2031-04-14"]})
    deliver(site, "2031-04-10 08:00:00")
    assert [is_late(site, f"2031-04-{day} 10:00:00") for day in range(10, 16)] == [False] * 5 + [True]


def test_a_missed_friday_stays_late_and_the_evening_before_counts(site):
    site.configure(expect={"by": "06:00", "days": WEEKDAYS})
    deliver(site, "2031-04-02 22:00:00")
    assert [is_late(site, f"2031-04-0{day} 10:00:00") for day in (3, 4, 5, 6)] == [False, True, True, True]


def test_a_feed_that_never_delivered_is_late_in_the_check_and_the_metrics(site):
    site.configure(expect={"within_seconds": 7200})
    site.run(env=clock_at("2031-04-01 08:00:00"))
    assert [is_late(site, "2031-04-01 09:59:00"), is_late(site, "2031-04-01 10:01:00")] == [False, True]
    later = clock_at("2031-04-01 11:00:00")
    assert "None is on record" in site.run("--metrics-file", "metrics", env=later).stderr
    assert 'filedge_attention{pipeline="t",kind="late",severity="fault"} 1' in (site.folder / "metrics").read_text()
    deliver(site, "2031-04-01 12:00:00")
    assert [is_late(site, "2031-04-01 13:59:00"), is_late(site, "2031-04-01 14:01:00")] == [False, True]
    site.configure(expect=None)
    site.run()
    assert not is_late(site, "2031-04-02 00:00:00")


@pytest.mark.parametrize("second_name", ["a.csv", "b.csv"])
@pytest.mark.parametrize(
    ("mode", "ids", "counts"), [("append", [1], False), ("append", [], True), ("truncate", [1], True)]
)
def test_the_same_bytes_again_count_only_as_a_snapshot_or_without_rows(site, mode, ids, counts, second_name):
    site.configure(write_mode=mode, expect={"by": "09:00"})
    deliver(site, "2031-04-01 08:00:00", csv_of(ids), "a.csv")
    site.run(env=clock_at("2031-04-02 07:00:00"))
    assert is_late(site, "2031-04-02 10:00:00")
    deliver(site, "2031-04-02 08:00:00", csv_of(ids), second_name)
    assert is_late(site, "2031-04-02 10:00:00") != counts


def test_a_file_that_failed_has_not_arrived(shared_site):
    shared_site.configure(expect={"by": "00:00"})
    shared_site.drop("a.csv", "id\nx\n")
    shared_site.run(expect=1)
    assert "The feed is late" in shared_site.program("status", "--check", expect=1).stderr
    shared_site.drop("a.csv", csv_of([1]))
    shared_site.run()
    shared_site.program("status", "--check")


def test_no_deadline_is_missed_before_the_day_of_the_first_run(site):
    site.configure(expect={"by": "09:00"})
    site.run(env=clock_at("2031-04-01 08:00:00"))
    assert [is_late(site, "2031-04-01 08:30:00"), is_late(site, "2031-04-01 09:30:00")] == [False, True]


@pytest.mark.parametrize("was_on_time", [False, True])
def test_one_file_meets_one_deadline(site, was_on_time):
    site.configure(expect={"by": "09:00"})
    deliver(site, "2031-04-01 08:00:00")
    if was_on_time:
        deliver(site, "2031-04-02 08:00:00")
    deliver(site, "2031-04-02 22:00:00")
    assert [is_late(site, "2031-04-02 23:00:00"), is_late(site, "2031-04-03 10:00:00")] == [False, not was_on_time]
