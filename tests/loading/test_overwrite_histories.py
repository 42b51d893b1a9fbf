"""Under upsert and replace the table ends as if the Files had loaded in order, however they really came."""

import random

import pytest

from tests.loading.site import named
from tests.loading.test_crashes import LOAD

POINTS = ["dest.changes_staged", "dest.old_rows_deleted", *LOAD]
MODES = ["upsert", "snapshot", "replace"]


def use(site, mode):
    if mode == "replace":
        site.use_replace()
    else:
        site.use_upsert(delete_missing=mode == "snapshot")


def in_order(mode, files):
    """The model: (id, name) of each row, once these dicts have loaded one after another."""
    rows = []
    for file in files:
        if mode == "snapshot":
            rows = []
        elif mode == "upsert":
            rows = [row for row in rows if row[0] not in file]
        else:
            rows = [row for row in rows if row[1] not in file.values()]
        rows += file.items()
    return sorted(rows)


def random_files(rng, count):
    return [
        {key: rng.choice("abcd") for key in rng.sample(range(6), rng.randint(1, 4))} | {100 + number: "own"}
        for number in range(count)
    ]


@pytest.mark.parametrize("mode", MODES)
def test_files_that_come_late_and_are_reloaded(any_site, mode):
    use(any_site, mode)
    rng = random.Random(mode + any_site.destination.kind)
    files = random_files(rng, 4 if any_site.destination.kind in ("bigquery", "databricks") else 9)
    arrived = []
    for number in rng.sample(range(len(files)), len(files)):
        any_site.drop(f"f_2026120{number + 1}.csv", named(files[number]))
        if arrived and mode != "snapshot" and rng.random() < 0.4:
            any_site.program("requeue", f"f_2026120{rng.choice(arrived) + 1}.csv", "--reload")
        any_site.run()
        arrived.append(number)
        assert sorted(any_site.rows("id, name")) == in_order(mode, [files[each] for each in sorted(arrived)])
    any_site.assert_proved()


@pytest.mark.parametrize("mode", MODES)
def test_a_kill_at_each_crash_point(every_site, mode):
    use(every_site, mode)
    files = random_files(random.Random(mode), len(POINTS) + 1)
    every_site.load("0.csv", named(files[0]))
    for number, point in enumerate(POINTS, 1):
        every_site.configure(batch_size=1)
        every_site.load(f"{number}.csv", named(files[number]), crash_at=point)
        before, after = in_order(mode, files[:number]), in_order(mode, files[: number + 1])
        assert sorted(every_site.rows("id, name")) in (before, after), point
        every_site.run()
        assert sorted(every_site.rows("id, name")) == after, point
    every_site.assert_proved()


@pytest.mark.parametrize("mode", MODES)
def test_a_worker_that_is_overtaken_undoes_nothing(shared_site, mode):
    use(shared_site, mode)
    files = [{1: "a", 2: "a", 3: "c"}, {1: "b", 2: "b", 4: "d", 5: "a"}, {1: "a", 3: "b"}]
    shared_site.load("0.csv", named(files[0]))
    shared_site.drop("1.csv", named(files[1]))
    slow = shared_site.start(pause_at="audit.claimed").wait_until_paused()
    shared_site.load("2.csv", named(files[2]))
    slow.resume().finish()
    assert sorted(shared_site.rows("id, name")) == in_order(mode, files)
    shared_site.assert_proved()


@pytest.mark.parametrize("mode", MODES)
def test_workers_that_race_as_files_arrive(shared_site, mode):
    use(shared_site, mode)
    files = random_files(random.Random(7), 24)
    runs = []
    for number, file in enumerate(files):
        shared_site.drop(f"f_202612{number + 1:02}.csv", named(file))
        if number % 4 == 3:
            runs.append(shared_site.start())
    for run in runs:
        run.finish()
    shared_site.run()
    assert sorted(shared_site.rows("id, name")) == in_order(mode, files)
    shared_site.assert_proved()
