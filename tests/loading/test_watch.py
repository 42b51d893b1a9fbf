"""run --watch."""

import json
import os
import pathlib
import signal
import time

import pytest

from tests.loading.site import csv_of
from tests.loading.test_manifests import manifest
from tests.stores.places import StoreSite, is_listing
from tests.support.fault_proxy import FaultProxy
from tests.support.programs import wait_for

# So that whatever loads in a test was noticed, not polled for.
NO_POLLING = "--poll-seconds=3600"


class Watcher:
    """Starts, and waits for the first run to end."""

    def __init__(self, site, *flags, **options):
        self.out, self.err = site.folder / "stdout", site.folder / "stderr"
        with self.out.open("w") as out, self.err.open("w") as err:
            self.process = site.start("--watch", *flags, stdout=out, stderr=err, **options)
        self.wait_until(lambda: self.lines(self.out))

    def lines(self, path):
        return [json.loads(line) for line in path.read_text().split("\n")[:-1] if line.startswith("{")]

    def total(self, key):
        return sum(summary[key] for summary in self.lines(self.out))

    def logs(self, event):
        return [line for line in self.lines(self.err) if line["event"] == event]

    def wait_until(self, condition):
        wait_for(lambda: self.process.poll() is not None or condition(), timeout=120)
        assert self.process.returncode is None, self.err.read_text()[-3000:]

    def wait_for_total(self, key, count):
        self.wait_until(lambda: self.total(key) >= count)

    def stop(self, stop_signal=signal.SIGTERM):
        self.process.send_signal(stop_signal)
        assert self.process.wait(60) == 0, self.err.read_text()[-3000:]

    def footprint(self):
        """Descriptors, threads and megabytes."""
        process = pathlib.Path(f"/proc/{self.process.pid}")
        status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
        return len(os.listdir(process / "fd")), int(status["Threads"]), int(status["RssAnon"].split()[0]) / 1024


def test_files_load_as_they_arrive_and_the_destination_is_free_in_between(every_site):
    every_site.drop("a.csv", csv_of([1]))
    watcher = Watcher(every_site, NO_POLLING)
    watcher.wait_for_total("committed", 1)
    every_site.drop("b.csv", csv_of([2]))
    watcher.wait_for_total("committed", 2)
    (every_site.inbox / "c.csv").write_text(csv_of([3]))
    watcher.wait_for_total("committed", 3)
    assert every_site.ids() == [1, 2, 3]
    watcher.stop(signal.SIGINT)
    assert len(every_site.audit.query("SELECT DISTINCT run_id FROM etl_file_audit")) == 3


@pytest.mark.parametrize("opened", ["before", "after"])
def test_a_file_waits_for_its_writer(site, opened):
    watcher = Watcher(site, NO_POLLING) if opened == "after" else None
    with (site.inbox / "a.csv").open("w") as slow:
        slow.write(csv_of([1]))
        slow.flush()
        watcher = watcher or Watcher(site, NO_POLLING)
        site.drop("b.csv", csv_of([3]))
        watcher.wait_for_total("committed", 1)
        assert site.ids() == [3]
        slow.write("2,late\n")
    watcher.wait_for_total("committed", 2)
    assert site.ids() == [1, 2, 3]


def test_settle_seconds_covers_a_writer_that_opens_the_file_again(site):
    watcher = Watcher(site, NO_POLLING, "--settle-seconds=8")
    (site.inbox / "a.csv").write_text(csv_of([1]))
    time.sleep(0.6)
    with (site.inbox / "a.csv").open("a") as again:
        again.write("2,more\n")
    watcher.wait_for_total("committed", 1)
    assert site.ids() == [1, 2]


def test_a_required_manifest_is_given_time_to_follow_its_file(site):
    site.configure(source_manifest="required")
    watcher = Watcher(site, NO_POLLING)
    site.drop("a.csv", csv_of([1, 2]))
    site.drop("b.csv.manifest.json", manifest())
    site.drop("b.csv", csv_of([3, 4]))
    watcher.wait_for_total("committed", 1)
    site.drop("a.csv.manifest.json", manifest())
    watcher.wait_for_total("committed", 2)
    assert watcher.total("failed") == 0


def test_new_folders_are_followed_and_a_missing_directory_is_waited_for(site):
    site.configure(file_pattern="**/*.csv")
    watcher = Watcher(site, NO_POLLING)
    for number, name in enumerate(["x/y/a.csv", "x/y/b.csv"], 1):
        site.drop(name, csv_of([number]))
        watcher.wait_for_total("committed", number)
    watcher.stop()

    site.inbox.rename(site.folder / "old")
    watcher = Watcher(site, "--poll-seconds=1")
    site.drop("c.csv", csv_of([3]))
    watcher.wait_for_total("committed", 1)
    assert site.ids() == [1, 2, 3]


def test_a_bad_file_keeps_its_attempts_through_other_runs_and_a_restart(site):
    site.drop("bad.csv", "id,name\nx,y\n")
    site.drop("notes.txt", "left out")
    for start in (0, 2):
        watcher = Watcher(site, "--poll-seconds=1", "--retry-seconds=3600")
        for number in (1, 2):
            site.drop(f"{start + number}.csv", csv_of([start + number]))
            watcher.wait_for_total("committed", number)
        watcher.stop()
        assert len(watcher.logs("pipeline.scan")) == 1
    assert ("bad.csv", "FAILED", 1) in site.records()


def test_retries_come_at_growing_intervals_and_a_requeue_is_noticed(site):
    site.drop("bad.csv", "id,name\nx,y\n")
    watcher = Watcher(site, "--poll-seconds=1", "--retry-seconds=1")
    watcher.wait_for_total("failed", 3)
    times = site.audit.query("SELECT julianday(occurred_at) * 86400 FROM etl_file_events WHERE kind = 'failed'")
    first, second, third = sorted(moment for (moment,) in times)
    assert second - first >= 1
    assert third - second >= 2
    assert site.records() == [("bad.csv", "FAILED", 3)]
    site.program("requeue", "bad.csv")
    watcher.wait_for_total("failed", 4)


def test_an_outage_longer_than_a_runs_patience_is_ridden_out(postgres, postgres_site):
    site = postgres_site
    site.configure(outage_timeout_seconds=0.1)
    watcher = Watcher(site, "--poll-seconds=1")
    postgres.crash()
    try:
        site.drop("a.csv", csv_of([1]))
        watcher.wait_until(lambda: len(watcher.logs("watch.outage")) >= 2)
    finally:
        postgres.start()
    watcher.wait_for_total("committed", 1)
    assert site.records() == [("a.csv", "COMMITTED", 0)]


def test_a_dead_workers_file_is_taken_over(site):
    site.drop("a.csv", csv_of([1]))
    site.run()
    site.drop("b.csv", csv_of([2]))
    other = site.start(pause_at="audit.claimed").wait_until_paused()
    watcher = Watcher(site, "--poll-seconds=1", "--retry-seconds=1")
    other.kill()
    watcher.wait_for_total("committed", 1)
    assert watcher.total("reclaimed") == 1
    assert site.ids() == [1, 2]


def test_what_the_user_must_mend_ends_it(site):
    assert "does not exist" in site.run("--watch", "--audit-db-url=sqlite:///nowhere/audit.db", expect=1).stderr
    assert "only for --watch" in site.run("--poll-seconds=1", expect=2).stderr
    site.drop("a.csv", csv_of([1]))
    watcher = Watcher(site, NO_POLLING)
    watcher.wait_for_total("committed", 1)
    site.destination.query("DROP TABLE t")
    site.drop("b.csv", csv_of([2]))
    assert watcher.process.wait(60) == 1
    assert "requeue --missing" in watcher.err.read_text()


def test_a_stop_in_the_middle_of_a_load_frees_the_claim(site):
    site.drop("a.csv", csv_of(range(200_000)))
    run = site.start("--watch", pause_at="dest.writing_rows:2").wait_until_paused()
    run.terminate()
    run.resume().finish()
    assert site.records() == [("a.csv", "PENDING", 0)]
    assert site.ids() == []


@pytest.mark.parametrize("runs", [8, pytest.param(300, marks=pytest.mark.heavy)])
def test_descriptors_threads_and_memory_stay_flat(site, runs):
    site.configure(write_mode="truncate")
    # ASan keeps freed memory aside, which would count as growth.
    keep_nothing = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
    watcher = Watcher(site, NO_POLLING, env={"ASAN_OPTIONS": keep_nothing})
    footprints = []
    for number in range(1, runs + 1):
        # Large enough for SQLite's pages to be written from another thread.
        site.drop("a.csv", csv_of(range(number, number + 20_000)))
        watcher.wait_for_total("committed", number)
        footprints.append(watcher.footprint())
    early, late = ([min(each) for each in zip(*part, strict=True)] for part in (footprints[2:5], footprints[-3:]))
    assert late[:2] == early[:2]
    assert late[2] < early[2] + 16


def test_databases_in_the_directory_do_not_keep_it_busy(site):
    site.configure(connector={"type": "sqlite", "url": "sqlite:///in/dest.db"}, file_pattern="*")
    site.drop("a.csv", csv_of([1]))
    watcher = Watcher(site, NO_POLLING, "--audit-db-url=sqlite:///in/audit.db")
    watcher.wait_for_total("committed", 1)
    time.sleep(1)
    assert len(watcher.logs("pipeline.hashing.start")) <= 2


@pytest.mark.parametrize("store", ["s3", "gcs"])
def test_a_bucket_is_polled_through_an_outage_and_an_idle_one_only_listed(request, filedge, store):
    bucket = request.getfixturevalue(f"{store}_server").new_bucket()
    with FaultProxy(bucket.server.url) as proxy:
        site = StoreSite(filedge, bucket, proxy)
        site.configure(outage_timeout_seconds=0.1)
        watcher = Watcher(site, "--poll-seconds=1")
        proxy.answer(503, times=float("inf"))
        site.drop("a.csv", csv_of([1]))
        watcher.wait_until(lambda: watcher.logs("watch.outage"))
        site.let_age()
        proxy.faults.clear()
        watcher.wait_for_total("committed", 1)
        runs = len(watcher.logs("pipeline.hashing.start"))
        proxy.requests.clear()
        watcher.wait_until(lambda: len(proxy.requests) >= 2)
        watcher.stop()
        assert all(map(is_listing, proxy.requests))
        assert len(watcher.logs("pipeline.hashing.start")) == runs
        assert site.records() == [("a.csv", "COMMITTED", 0)]


def test_files_that_are_written_in_turn_load_in_turn(site):
    watcher = Watcher(site, NO_POLLING)
    for number in range(1500):
        (site.inbox / f"{number}.csv").write_text(csv_of([number]))
        time.sleep(0.0005)
    watcher.wait_for_total("committed", 1500)
    assert [record[0] for record in site.records()] == [f"{number}.csv" for number in range(1500)]
