"""Equal bytes under two folders NAME=value are two Files if a column takes its value from those."""

import gzip

import pytest

from tests.loading.site import column, counts, csv_of

SAME = csv_of([1])
DAY = column("day", "integer", required=False)


def partitioned(site):
    site.configure(file_pattern="**/*.csv*", columns=[*site.settings["columns"], DAY])
    return site


def days(site):
    return [day for (day,) in site.rows("day")]


@pytest.mark.parametrize("together", [False, True])
def test_two_days_may_have_the_same_contents(every_site, together):
    site = partitioned(every_site)
    for day in (1, 2, 3):
        site.drop(f"day={day}/a.csv", SAME)
        if not together:
            site.run()
    site.run()
    assert days(site) == [1, 2, 3]
    assert counts(site.run(), "committed", "duplicates") == (0, 0)
    assert site.verify()["notes"] == []
    site.program("undo", "day=2/a.csv", "--config=pipeline.yaml", "--yes")
    assert days(site) == [1, 3]


def test_what_spark_has_not_committed_never_loads(site):
    partitioned(site).drop("day=1/part-0.csv", csv_of([1, 2]))
    site.drop("_temporary/0/attempt_0/day=1/part-0.csv", SAME)
    site.run()
    assert site.ids() == [1, 2]


def test_the_same_day_is_a_duplicate_however_it_comes(site):
    partitioned(site)
    for day in (1, 2):
        site.drop(f"day={day}/a.csv", SAME)
    site.run()
    for day in (1, 2):
        site.drop(f"day={day}/copy.csv", SAME)
        site.drop(f"day={day}/batch=7/b.csv", SAME)
        site.drop(f"day={day}/c.csv.gz", gzip.compress(SAME.encode(), mtime=day))
    site.drop("day=3/c.csv.gz", gzip.compress(SAME.encode(), mtime=1))
    assert counts(site.run(), "committed", "duplicates") == (1, 6)
    assert days(site) == [1, 2, 3]


def test_folders_count_for_nothing_if_the_file_has_the_column(site):
    partitioned(site)
    for day in (1, 2):
        site.drop(f"day={day}/a.csv", "id,name,day\n1,a,1\n")
    assert counts(site.run(), "committed", "duplicates") == (1, 1)
    assert days(site) == [1]


def test_adding_the_column_loads_nothing_twice(site):
    site.configure(file_pattern="**/*.csv*")
    for day in (1, 2):
        site.drop(f"day={day}/a.csv", SAME)
    site.run()
    site.destination.query("ALTER TABLE t ADD COLUMN day INTEGER")
    partitioned(site)
    for day in (1, 2, 3):
        site.drop(f"day={day}/a.csv", SAME)
    site.run()
    assert days(site) == [None, 3]


def test_losing_the_audit_db_loses_and_repeats_no_day(site):
    partitioned(site)
    for day in (5, 6):
        site.drop(f"day={day}/a.csv", SAME)
    site.run()
    site.audit.path.unlink()
    site.drop("day=1/a.csv", SAME)
    site.run()
    assert days(site) == [1, 5, 6]


def test_two_workers_that_each_see_one_day_first(shared_site):
    site = partitioned(shared_site)
    site.drop("day=1/a.csv", SAME)
    slow = site.start(pause_at="run.hashed").wait_until_paused()
    (site.inbox / "day=1").rename(site.folder / "aside")
    site.drop("day=2/a.csv", SAME)
    site.run()
    (site.folder / "aside").rename(site.inbox / "day=1")
    slow.resume().finish()
    site.run()
    assert days(site) == [1, 2]


def test_each_day_has_a_sidecar_of_its_own(site):
    partitioned(site).configure(quarantine={"enabled": True, "dir": "q", "max_invalid_rows": 1})
    for day in (1, 2):
        site.drop(f"day={day}/a.csv", csv_of([1, "bad"]))
    site.run()
    assert len(list((site.folder / "q").iterdir())) == 2
    assert site.verify()["notes"] == []
