"""Telling a hook, once."""

import socket

import pytest

from tests.feeds.support import Hook, clock_at, files_in
from tests.loading.site import csv_of
from tests.loading.test_watch import Watcher


def connect(site, hook):
    site.program.env["HOOK"] = hook.url
    site.configure(notify={"url": "env:HOOK"})


@pytest.fixture
def feed(site, hook):
    connect(site, hook)
    return site


def test_a_failed_file_is_told_once_and_no_value_with_it(shared_site, hook):
    connect(shared_site, hook)
    shared_site.drop("good.csv", csv_of([1]))
    shared_site.run()
    shared_site.drop("<!channel> @all [x](y).csv", "id\nprivate\n")
    for _ in range(4):
        shared_site.run(expect=None)
    [text] = hook.texts
    assert "pipeline t" in text
    assert "has failed" in text
    assert not any(words in text for words in ("private", "<!channel>", "@all", "](y)"))
    shared_site.program("requeue", "--all-terminal-failed", "--yes")
    shared_site.run(expect=1)
    assert len(hook.texts) == 2


def test_many_failures_share_a_message(feed, hook):
    for n in range(25):
        feed.drop(f"{n}.csv", f"id\nx{n}\n")
    feed.run(expect=1)
    [text] = hook.texts
    assert text.endswith("And 15 more.")


def test_each_missed_deadline_is_told_once(feed, hook):
    feed.configure(expect={"by": "09:00"})
    feed.drop("a.csv", csv_of([1]))
    for time in ("01 08", "01 10", "02 08", "02 10", "02 11", "03 08", "03 10"):
        feed.run(env=clock_at(f"2031-04-{time}:00:00"))
    assert [text.split("due by ")[1][:16] for text in hook.texts] == ["2031-04-02 09:00", "2031-04-03 09:00"]


def test_runs_that_stop_are_told_once_until_one_works(feed, hook):
    for told in (1, 2):
        feed.run()
        feed.inbox.rename(feed.folder / "away")
        feed.run(expect=1)
        feed.destination.query("ALTER TABLE t RENAME COLUMN id TO other")
        (feed.folder / "away").rename(feed.inbox)
        feed.run(expect=1)
        feed.destination.query("ALTER TABLE t RENAME COLUMN other TO id")
        assert len(hook.texts) == told
    assert "a run has stopped: the directory 'in' does not exist" in hook.texts[0]


def test_a_run_that_was_killed_is_told_by_the_next(feed, hook):
    feed.drop("a.csv", csv_of([1]))
    feed.run(crash_at="audit.claimed")
    feed.run()
    feed.run()
    [text] = hook.texts
    assert "died" in text


def test_a_run_without_its_audit_db_is_told(feed, hook):
    feed.audit.path.write_text("not a database" * 100)
    feed.run(expect=1)
    assert len(hook.texts) == 1


@pytest.mark.parametrize("trouble", ["error", "closed", "silent", "unset"])
def test_a_dead_hook_stops_no_load_shows_no_secret_and_is_told_later(feed, hook, trouble):
    feed.drop("bad.csv", "id\nx\n")
    feed.drop("good.csv", csv_of([1]))
    hook.status = 500
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if trouble == "silent":
            dead.listen()
        url = {"error": hook.url, "unset": ""}.get(trouble, f"http://127.0.0.1:{dead.getsockname()[1]}/{Hook.SECRET}")
        result = feed.run("--log-level", "DEBUG", env={"HOOK": url}, expect=1)
    assert feed.ids() == [1]
    assert "the hook was not told" in result.stderr
    assert Hook.SECRET not in result.stderr + str(files_in(feed.folder))
    hook.status = 200
    feed.run(expect=1)
    assert len(hook.texts) == 1


def test_a_url_in_the_config_is_not_recorded(site, hook):
    site.configure(notify={"url": hook.url})
    site.run()
    assert Hook.SECRET.encode() not in site.audit.path.read_bytes()


def test_a_notice_outlives_a_kill(feed, hook):
    feed.drop("bad.csv", "id\nx\n")
    feed.run(crash_at="notify.taken", env=clock_at("2031-04-01 08:00:00"))
    feed.run(env=clock_at("2031-04-01 08:05:00"), expect=1)
    assert len(hook.texts) == 1


def test_a_watcher_tells_of_a_deadline_that_passes_in_silence(feed, hook):
    feed.configure(expect={"within_seconds": 2})
    watcher = Watcher(feed, "--poll-seconds=1")
    watcher.wait_until(lambda: hook.texts)
    feed.drop("a.csv", csv_of([1]))
    watcher.wait_until(lambda: len(hook.texts) > 1)
    watcher.stop()
    assert ["None is on record" in text for text in hook.texts] == [True, False]


def test_a_watcher_tells_of_an_outage_once_and_loads_after_it(feed, hook):
    watcher = Watcher(feed, "--poll-seconds=1")
    feed.inbox.rmdir()
    feed.inbox.write_text("no folder")
    watcher.wait_until(lambda: len(watcher.logs("watch.outage")) >= 3)
    feed.inbox.unlink()
    feed.drop("a.csv", csv_of([1]))
    watcher.wait_for_total("committed", 1)
    watcher.stop()
    [text] = hook.texts
    assert "a run has stopped" in text
