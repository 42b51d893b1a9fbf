"""However a run dies, the next one finishes the work at once, and every row lands once."""

import collections
import random
import re
import signal
import time

import pytest

from tests.loading.site import changes, counts, csv_of
from tests.support.programs import ROOT

SETUP = ["audit.migrating", "audit.migrated", "dest.setting_up", "dest.set_up"]
INTAKE = ["run.hashed", "audit.registering", "audit.registered"]
LOAD = [
    *("audit.claiming", "audit.claimed", "dest.writing_rows", "dest.writing_rows:2", "dest.rows_written"),
    *("dest.ledger_written", "dest.committed", "audit.finishing", "audit.finished"),
]
TRUNCATE = ["dest.old_rows_deleted", *LOAD]
CDC = ["dest.changes_staged", *LOAD]
RELOAD = ["audit.reload_started", "dest.old_rows_deleted", "dest.ledger_written", "dest.committed"]
RECOVERY = ["audit.reclaimed", "audit.settled"]
TAKEOVER = [*SETUP, "dest.adopted", "audit.adopted"]


def assert_verifies(site):
    report = site.verify()
    assert (report["findings"], report["counted_files"]) == ([], 0)


def assert_all_committed_uncharged(site):
    assert {record[1:] for record in site.records()} == {("COMMITTED", 0)}
    assert_verifies(site)


def test_these_tests_know_every_crash_point():
    sources = [path for folder in ("dest", "ingest") for path in (ROOT / "src" / folder).rglob("*.cc")]
    sources = [path for path in sources if not {"warehouse", "bigquery", "databricks"} & set(path.parts[-3:])]
    in_code = {name for path in sources for name in re.findall(r'crash_point\("(.+?)"\)', path.read_text())}
    # Other commands' and features' points are in their own tests.
    in_code = {name for name in in_code if name.split(".")[0] in ("audit", "dest", "run")}
    assert in_code == {point.split(":")[0] for point in INTAKE + TRUNCATE + CDC + RELOAD + RECOVERY + TAKEOVER}


@pytest.mark.parametrize("point", SETUP + INTAKE + LOAD)
def test_append(every_site, point):
    every_site.drop("a.csv", csv_of([1, 2]))
    every_site.drop("b.csv", csv_of([3]))
    every_site.run("--workers=1", crash_at=point)
    every_site.run()
    assert every_site.rows("id, name") == [(number, f"name {number}") for number in (1, 2, 3)]
    assert_all_committed_uncharged(every_site)
    assert every_site.audit.query("SELECT row_count FROM etl_file_audit ORDER BY id") == [(2,), (1,)]


@pytest.mark.parametrize("point", TRUNCATE)
def test_truncate(every_site, point):
    every_site.configure(write_mode="truncate")
    every_site.drop("a.csv", csv_of([1]))
    every_site.run()
    every_site.drop("b.csv", csv_of([2, 3]))
    every_site.drop("c.csv", csv_of([4, 5]))
    every_site.run(crash_at=point)
    assert every_site.ids() in ([1], [2, 3], [4, 5])
    every_site.run()
    assert every_site.ids() == [4, 5]
    assert_all_committed_uncharged(every_site)


@pytest.mark.parametrize("point", CDC)
def test_cdc(every_site, point):
    every_site.use_cdc()
    every_site.drop("a.ndjson", changes(("c", 1, 1, "a"), ("c", 2, 1, "b"), ("d", 3, 9)))
    every_site.drop("b.ndjson", changes(("u", 1, 2, "new"), ("d", 2, 2), ("c", 3, 1, "stale")))
    every_site.run(crash_at=point)
    every_site.run()
    assert every_site.rows("id, name") == [(1, "new")]
    assert_all_committed_uncharged(every_site)


@pytest.mark.parametrize("point", RELOAD)
def test_reload(every_site, point):
    every_site.drop("a.csv", "id,name\n1,x \n")
    every_site.run()
    every_site.configure(trim=True)
    every_site.program("requeue", "a.csv", "--reload")
    every_site.run(crash_at=point)
    assert every_site.ids() == [1]
    every_site.run()
    assert every_site.rows("id, name") == [(1, "x")]
    assert every_site.destination.query("SELECT generation FROM _filedge_ledger") == [(2,)]
    assert_verifies(every_site)


@pytest.mark.parametrize("point", RECOVERY)
def test_recovery_itself(every_site, point):
    every_site.drop("a.csv", csv_of([1]))
    every_site.run(crash_at="dest.committed")
    (every_site.inbox / "a.csv").unlink()
    every_site.run(crash_at=point)
    every_site.run()
    assert every_site.ids() == [1]
    assert_all_committed_uncharged(every_site)


@pytest.mark.parametrize("point", TAKEOVER)
def test_takeover(every_site, point):
    every_site.drop("a.csv", csv_of([1]))
    every_site.run_python_filedge()
    every_site.drop("b.csv", csv_of([2]))
    every_site.run(crash_at=point)
    every_site.run()
    assert every_site.ids() == [1, 2]
    assert every_site.records() == [("a.csv", "COMMITTED", 0), ("b.csv", "COMMITTED", 0)]
    assert_verifies(every_site)


def test_kills_at_random_moments(every_site):
    rng = random.Random(3)
    rows = 0
    exit_codes = collections.Counter()
    run_time = None
    for round_ in range(9):
        for number, size in enumerate([70_000, *[20] * 15]):
            every_site.drop(f"{round_}-{number}.csv", csv_of(range(rows, rows + size)))
            rows += size
        if run_time:
            run = every_site.start("--log-level=ERROR")
            time.sleep(run_time * (round_ - rng.random()) / 8)
            run.kill()
            code = run.finish(expect=None).returncode
            exit_codes[code] += 1
            if code == 0:  # too late: the run that was timed was a slow one
                run_time /= 2
        started = time.monotonic()
        every_site.run()
        run_time = run_time or time.monotonic() - started
        assert every_site.destination.query("SELECT count(*), count(DISTINCT id) FROM t") == [(rows, rows)]
    assert exit_codes[-signal.SIGKILL] > 0
    assert_all_committed_uncharged(every_site)


def test_a_file_that_kills_ten_workers_fails_and_spares_its_neighbours(site):
    site.drop("a.csv", csv_of([1]))
    site.drop("b.csv", csv_of([2]))
    for _ in range(2 + 10):
        site.run(crash_at="dest.rows_written")
    assert counts(site.run(expect=1), "failed", "committed") == (1, 1)
    assert site.records() == [("a.csv", "FAILED", 0), ("b.csv", "COMMITTED", 0)]
    assert "10 workers died" in site.error()
    assert counts(site.run(), "skipped") == (1,)
    site.program("requeue", "a.csv")
    site.run()
    assert site.ids() == [1, 2]
    assert_verifies(site)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_signal_rolls_back_and_frees_the_claim(every_site, stop):
    every_site.drop("a.csv", csv_of(range(200_000)))
    run = every_site.start(pause_at="dest.writing_rows:2").wait_until_paused()
    run.send_signal(stop)
    run.resume().finish(expect=128 + stop)
    assert every_site.records() == [("a.csv", "PENDING", 0)]
    assert every_site.ids() == []
    assert counts(every_site.run(), "reclaimed", "rows_committed") == (0, 200_000)
    assert_verifies(every_site)
