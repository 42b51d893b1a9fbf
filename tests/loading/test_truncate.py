import gzip
import os
import re
import subprocess
import time

import pytest

from tests.loading.site import counts, csv_of


@pytest.fixture
def snapshots(any_site):
    any_site.configure(write_mode="truncate")
    return any_site


def test_the_latest_file_in_natural_order_wins(snapshots):
    snapshots.drop("day10.csv", csv_of([10]))
    snapshots.drop("day9.csv", csv_of([9, 99]))
    snapshots.run()
    assert snapshots.ids() == [10]


def test_a_bad_file_leaves_the_table_and_is_later_superseded(snapshots):
    snapshots.drop("1.csv", csv_of([1]))
    snapshots.drop("2.csv", csv_of([2, "bad"]))
    snapshots.run(expect=1)
    assert snapshots.ids() == [1]
    snapshots.drop("3.csv", csv_of([3]))
    snapshots.run(expect=1)

    assert counts(snapshots.run(), "committed", "superseded") == (0, 1)
    assert snapshots.ids() == [3]
    assert snapshots.events("2.csv")[-1] == "superseded"
    assert counts(snapshots.run(), "committed", "superseded") == (0, 0)


@pytest.mark.parametrize("text", ["", "id,name\n"])
def test_an_empty_file_empties_the_table_only_when_allowed(snapshots, text):
    snapshots.drop("1.csv", csv_of([1]))
    snapshots.drop("2.csv", text)
    snapshots.run(expect=1)
    assert "allow_empty" in snapshots.error()
    assert snapshots.ids() == [1]
    snapshots.configure(allow_empty=True)
    snapshots.run()
    assert snapshots.ids() == []


def test_a_path_that_goes_back_to_an_earlier_content_is_loaded_again(snapshots):
    for ids in ([1], [2], [1], [2], [2], [1]):
        snapshots.drop("now.csv", csv_of(ids))
        snapshots.run()
        assert snapshots.ids() == ids


def age(site, name, seconds):
    time_ = time.time() - seconds
    os.utime(site.inbox / name, (time_, time_))


def deliver_a_b_a(site, together, third=None):
    third = third or ("day3.csv", csv_of([1]))
    for name, contents in (("day1.csv", csv_of([1])), ("day2.csv", csv_of([2])), third):
        if not together:
            site.run()
        site.drop(name, contents)


@pytest.mark.parametrize("together", [False, True])
def test_an_earlier_snapshot_under_a_new_name_is_refused_until_someone_decides(snapshots, together):
    deliver_a_b_a(snapshots, together)
    assert "--reload" in snapshots.run(expect=1).stderr
    assert snapshots.ids() == [2]
    snapshots.program("requeue", "day3.csv", "--reload")
    snapshots.run()
    assert snapshots.ids() == [1]
    assert counts(snapshots.run(), "committed") == (0,)
    snapshots.verify()


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(
    "third", [("day3.csv", csv_of([1])), ("day3.csv.gz", gzip.compress(csv_of([1]).encode()))], ids=["plain", "packed"]
)
def test_under_resend_replace_it_is_applied(every_site, together, third):
    every_site.configure(write_mode="truncate", resend="replace")
    deliver_a_b_a(every_site, together, third)
    every_site.run()
    assert every_site.ids() == [1]
    every_site.verify()


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("resend", ["refuse", "replace"])
def test_likewise_under_a_later_date(site, together, resend):
    site.configure(write_mode="truncate", resend=resend)
    for day, number in ((1, 1), (2, 2), (3, 1)):
        if not together:
            site.run()
        site.drop(f"c_2026120{day}.csv", csv_of([number]))
    if resend == "refuse":
        assert "--reload" in site.run(expect=1).stderr
        assert site.ids() == [2]
        site.program("requeue", "c_20261203.csv", "--reload")
    site.run()
    assert site.ids() == [1]
    site.verify()


@pytest.mark.parametrize("runs_before_mending", [1, 2])
def test_a_mended_snapshot_does_not_displace_a_later_one_unasked(site, runs_before_mending):
    site.configure(write_mode="truncate")
    site.drop("mon.csv", csv_of(["bad"]))
    site.drop("tue.csv", csv_of([2]))
    for _ in range(runs_before_mending):
        site.run(expect=None)
    site.drop("mon.csv", csv_of([1]))
    [file] = re.findall(r"requeue (\w+) --reload", site.run("--log-format=text", expect=1).stderr)[-1:]
    assert site.ids() == [2]
    site.program("requeue", file, "--reload")
    site.run()
    assert site.ids() == [1]


@pytest.mark.parametrize("ending", ["dismissed", "outdated"])
def test_such_a_refusal_can_be_settled_without_applying_it(site, ending):
    site.configure(write_mode="truncate", retry_cap=1)
    deliver_a_b_a(site, together=False)
    site.run(expect=1)
    site.program("status", "--check", expect=1)
    if ending == "dismissed":
        site.program("dismiss", "day3.csv", "--reason=an old file")
    else:
        site.drop("day4.csv", csv_of([4]))
    site.run()
    assert site.ids() == ([2] if ending == "dismissed" else [4])
    site.program("status", "--check")
    site.verify()


@pytest.mark.parametrize(
    "command",
    ["mv 1.csv old.csv", "cp -p 1.csv copy.csv", "cp 2.csv 3.csv", "gzip < 1.csv > 0.csv.gz; touch -r 1.csv 0.csv.gz"],
)
def test_tidying_up_old_snapshots_changes_nothing(site, command):
    site.configure(write_mode="truncate", resend="replace")
    site.drop("1.csv", csv_of([1]))
    age(site, "1.csv", 5)
    site.drop("2.csv", csv_of([2]))
    site.run()
    subprocess.run(command, shell=True, check=True, cwd=site.inbox)
    assert counts(site.run(), "duplicates", "committed") == (1, 0)
    assert site.ids() == [2]


@pytest.mark.parametrize(
    "names",
    [
        ("c_20261201.csv", "c_20261202.csv"),
        ("2026-11-30 c.csv", "2026-12-01 c.csv.gz"),
        ("c_20261201T0930.csv", "c_20261201T1000.csv"),
        ("day=2026-12-01/c.csv", "day=2026-12-02/c.csv"),
    ],
)
def test_names_that_differ_only_in_a_date_go_by_it(every_site, names):
    site = every_site
    site.configure(write_mode="truncate", file_pattern="**")
    site.drop(names[1], gzip.compress(csv_of([2]).encode()))
    site.run()
    site.drop(names[0], csv_of([1]))
    assert counts(site.run(), "committed", "superseded") == (0, 1)
    assert site.ids() == [2]
    site.program("requeue", names[0], "--reload")
    site.run()
    assert site.ids() == [1]


def test_a_later_date_wins_though_it_was_seen_first(snapshots):
    snapshots.drop("c_20261202.csv", "id,name\n")
    snapshots.run(expect=1)
    snapshots.drop("c_20261201.csv", csv_of([1]))
    snapshots.run(expect=1)
    snapshots.configure(allow_empty=True)
    snapshots.run()
    assert snapshots.ids() == []
    snapshots.verify()


@pytest.mark.parametrize(
    ("older", "newer", "seconds"),
    [
        ("s_31-01-2026.csv", "s_01-02-2026.csv", 86400),
        ("s_9.csv", "s_10.csv", -50),
        ("s_20260131.csv", "s_20260201.csv", -86400),
    ],
)
def test_in_one_scan_dates_come_before_times_and_times_before_names(site, older, newer, seconds):
    site.configure(write_mode="truncate")
    site.drop(older, csv_of([1]))
    site.drop(newer, csv_of([2]))
    age(site, older, max(seconds, 0))
    age(site, newer, max(-seconds, 0))
    assert counts(site.run(), "committed") == (2,)
    assert site.ids() == [2]


def test_reloading_an_older_file_puts_it_back(snapshots):
    snapshots.drop("1.csv", csv_of([1]))
    snapshots.drop("2.csv", csv_of([2]))
    snapshots.run()
    snapshots.program("requeue", "1.csv", "--reload")
    snapshots.run()
    assert snapshots.ids() == [1]


def test_a_new_audit_db_neither_brings_back_an_old_file_nor_supersedes_a_new_one(snapshots):
    snapshots.drop("1.csv", csv_of([1]))
    snapshots.drop("2.csv", csv_of([2]))
    snapshots.run()
    snapshots.run("--audit-db-url", "sqlite:///second.db")
    assert snapshots.ids() == [2]
    snapshots.drop("0.csv", csv_of([3]))
    snapshots.run("--audit-db-url", "sqlite:///second.db")
    assert snapshots.ids() == [3]


def test_readers_see_the_old_rows_until_the_swap(postgres_site):
    postgres_site.configure(write_mode="truncate")
    postgres_site.drop("1.csv", csv_of([1]))
    postgres_site.run()
    postgres_site.drop("2.csv", csv_of([2]))
    run = postgres_site.start(pause_at="dest.ledger_written").wait_until_paused()
    assert postgres_site.ids() == [1]
    run.resume().finish()
    assert postgres_site.ids() == [2]


def test_after_losing_the_audit_db_an_old_file_that_never_loaded_stays_superseded(site):
    site.configure(write_mode="truncate")
    site.drop("1.csv", csv_of(["NA"]))
    site.drop("2.csv", csv_of([2]))
    site.run(expect=1)
    site.audit.path.unlink()
    assert counts(site.run(), "superseded") == (1,)
    assert site.ids() == [2]


def test_after_losing_the_audit_db_a_path_that_went_back_is_still_loaded(site):
    site.configure(write_mode="truncate")
    for ids in ([1], [2]):
        site.drop("now.csv", csv_of(ids))
        site.run()
    site.audit.path.unlink()
    site.drop("now.csv", csv_of([1]))
    site.run()
    assert site.ids() == [1]


def test_a_restored_audit_db_does_not_replay_a_return(site):
    site.configure(write_mode="truncate")
    for name, number in [("now.csv", 1), ("now.csv", 2), ("now.csv", 1), ("later.csv", 3)]:
        site.drop(name, csv_of([number]))
        site.run()
        if number == 2:
            backup = site.audit.path.read_bytes()
    site.audit.path.write_bytes(backup)
    site.run()
    assert site.ids() == [3]


def test_a_file_that_left_before_loading_is_new_when_it_is_sent_again(site):
    site.configure(write_mode="truncate")
    site.drop("1.csv", csv_of([1]))
    site.run(crash_at="audit.registered")
    (site.inbox / "1.csv").unlink()
    for name, number in [("2.csv", 2), ("3.csv", 1)]:
        site.drop(name, csv_of([number]))
        site.run()
    assert site.ids() == [1]


def test_an_unchanged_snapshot_has_its_date_too(site):
    site.configure(write_mode="truncate")
    for name, ids in (("c_20261201.csv", [1]), ("c_20261203.csv", [1]), ("c_20261202.csv", [2])):
        site.drop(name, csv_of(ids))
        site.run()
    assert site.ids() == [1]


def test_in_one_scan_a_b_a_does_not_depend_on_the_order_of_copying(site):
    site.configure(write_mode="truncate", resend="replace")
    for name, ids, seconds in (("day1.csv", [1], 3), ("day3.csv", [1], 2), ("day2.csv", [2], 1)):
        site.drop(name, csv_of(ids))
        age(site, name, seconds)
    site.run()
    assert site.ids() == [1]
