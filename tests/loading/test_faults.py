"""Files that change under a run, and databases that are full, read-only, locked, lost or down."""

import ctypes
import os
import pathlib
import resource
import shlex
import shutil
import sqlite3

import duckdb
import pytest

from tests.loading.site import counts, csv_of
from tests.support.postgres import PASSWORD, query
from tests.support.preload import preloadable
from tests.support.programs import wait_for


def append(path):
    with open(path, "a") as file:
        file.write("-1,appended\n")


def replace(path):
    path.with_name(".new").write_text(csv_of([-1]))
    path.with_name(".new").rename(path)


def overwrite_keeping_size_and_time(path):
    before = path.stat()
    with open(path, "r+b") as file:
        file.seek(-2, os.SEEK_END)
        file.write(b"X")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def cut(path):
    os.truncate(path, len(csv_of([0])))


@pytest.mark.parametrize("change", [append, replace, overwrite_keeping_size_and_time, cut])
@pytest.mark.parametrize(
    ("rows", "point"), [(3, "run.hashed"), (150_000, "run.hashed"), (150_000, "dest.writing_rows")]
)
def test_a_file_that_changes_after_hashing_commits_nothing_under_the_old_hash(site, change, rows, point):
    old_hash = site.drop("a.csv", csv_of(range(rows)))
    run = site.start(pause_at=point).wait_until_paused()
    change(site.inbox / "a.csv")
    assert counts(run.resume().finish(), "committed", "failed", "put_off") == (0, 0, 1)
    assert site.ids() == []

    site.run()
    [(stored_hash, count)] = site.destination.query("SELECT _source_file_hash, count(*) FROM t GROUP BY 1")
    assert stored_hash != old_hash
    assert count == len((site.inbox / "a.csv").read_text().splitlines()) - 1
    assert site.events(old_hash)[-1] == "gone"
    assert counts(site.program("status", "--json", "--check"), "PENDING", "COMMITTED", "gone") == (0, 1, 1)


def test_a_file_that_is_only_touched_still_loads(site):
    site.drop("a.csv", csv_of([1]))
    run = site.start(pause_at="run.hashed").wait_until_paused()
    site.drop("a.csv", csv_of([1]))
    assert counts(run.resume().finish(), "committed") == (1,)


def disk_of_one_megabyte():
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))


def obey_file_modes():
    """Root does so only without CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH."""
    drop_from_bounding_set = 24
    for capability in (1, 2):
        ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0)


@pytest.mark.parametrize("kind", ["sqlite", "duckdb"])
def test_a_full_disk_charges_no_attempt(make_site, kind):
    site = make_site(kind)
    site.configure(retry_cap=1)
    site.drop("a.csv", csv_of(range(400_000)))
    site.drop("b.csv", csv_of([-1]))
    for _ in range(2):
        assert "Error: Destination" in site.run(expect=1, preexec_fn=disk_of_one_megabyte).stderr
    assert site.records() == [("a.csv", "PENDING", 0), ("b.csv", "PENDING", 0)]
    site.run()
    assert site.destination.query("SELECT count(*), count(DISTINCT id) FROM t") == [(400_001, 400_001)]


def test_a_sync_that_fails_in_the_middle_of_a_load_commits_nothing(site, tmp_path):
    site.drop("a.csv", csv_of(range(400_000)))
    failing = {"LD_PRELOAD": preloadable(pathlib.Path(__file__).with_name("failing_sync.c"), tmp_path)}
    assert "disk I/O error" in site.run(expect=1, env=failing).stderr
    assert site.records() == [("a.csv", "PENDING", 0)]
    assert site.ids() == []
    site.run()
    assert site.destination.query("SELECT count(*), count(DISTINCT id) FROM t") == [(400_000, 400_000)]


def test_a_read_only_destination_charges_no_attempt(site):
    site.configure(retry_cap=1)
    site.run()
    site.drop("a.csv", csv_of([1]))
    site.destination.path.chmod(0o444)
    for _ in range(2):
        assert "must be writable" in site.run(expect=1, preexec_fn=obey_file_modes).stderr
    site.program("healthcheck", "--config", "pipeline.yaml", expect=1, preexec_fn=obey_file_modes)
    assert site.records() == [("a.csv", "PENDING", 0)]
    site.destination.path.chmod(0o644)
    site.run()
    assert site.ids() == [1]


def test_an_unreadable_file_is_reported_and_its_neighbours_load(site):
    site.drop("a.csv", csv_of([1]))
    site.drop("b.csv", csv_of([2]))
    (site.inbox / "a.csv").chmod(0)
    assert "cannot open 'in/a.csv': Permission denied" in site.run(expect=1, preexec_fn=obey_file_modes).stderr
    assert site.ids() == [2]
    (site.inbox / "a.csv").chmod(0o644)
    site.run()
    assert site.ids() == [1, 2]


def test_a_deleted_destination_is_reported_and_the_named_command_mends_it(site):
    site.drop("a.csv", csv_of([1]))
    site.run()
    site.destination.path.unlink()
    site.drop("b.csv", csv_of([2]))
    command = shlex.split(site.run(expect=1).stderr.splitlines()[-1])
    assert command[:3] == ["filedge", "requeue", "--missing"]
    site.program(*command[1:])
    site.run()
    assert site.ids() == [1, 2]


def test_a_restored_destination_gets_back_only_what_it_lost(site):
    site.drop("a.csv", csv_of([1]))
    site.run()
    shutil.copy(site.destination.path, site.folder / "backup")
    site.drop("b.csv", csv_of([2]))
    site.run()
    shutil.copy(site.folder / "backup", site.destination.path)
    assert "1 File as COMMITTED ('b.csv')" in site.run(expect=1).stderr
    assert "requeue --missing" in site.program("healthcheck", "--config", "pipeline.yaml", expect=1).stderr
    site.program("requeue", "--missing", "--config", "pipeline.yaml")
    assert counts(site.run(), "rows_committed") == (1,)
    assert site.ids() == [1, 2]


def test_a_lost_audit_db_repeats_no_row(site):
    site.drop("a.csv", csv_of([1, 2]))
    site.run()
    site.audit.path.unlink()
    result = site.run()
    assert counts(result, "already_loaded", "rows_committed") == (1, 0)
    assert "no row was written again" in result.stderr
    assert site.ids() == [1, 2]


@pytest.mark.parametrize("mode", ["append", "truncate"])
def test_an_emptied_table_is_pointed_out(site, mode):
    site.configure(write_mode=mode)
    site.drop("a.csv", csv_of([1]))
    assert "is empty" not in site.run().stderr
    site.destination.query("DELETE FROM t")
    assert "table 't' is empty, though its ledger lists loaded Files" in site.run().stderr


def test_a_lock_held_by_a_stranger_is_an_error_that_charges_nothing(site):
    site.configure(lock_timeout_seconds=0.1)
    site.run()
    site.drop("a.csv", csv_of([1]))
    stranger = sqlite3.connect(site.destination.path)
    stranger.execute("BEGIN IMMEDIATE")
    assert "stayed locked by another process" in site.run(expect=1).stderr
    stranger.close()
    assert site.records() == [("a.csv", "PENDING", 0)]


def test_a_duckdb_file_stays_locked_from_one_load_to_the_next(make_site):
    site = make_site("duckdb")
    site.drop("a.csv", csv_of([1]))
    run = site.start(pause_at="dest.committed").wait_until_paused()
    with pytest.raises(duckdb.IOException, match="lock"):
        duckdb.connect(site.destination.path)
    run.resume().finish()


def test_a_duckdb_file_that_is_open_elsewhere_gets_a_clear_error(make_site):
    site = make_site("duckdb")
    site.configure(lock_timeout_seconds=0)
    with duckdb.connect(site.destination.path):
        assert f"is locked by another process (PID {os.getpid()})" in site.run(expect=1).stderr


@pytest.mark.parametrize(
    "point", ["audit.registering", "audit.claiming", "dest.writing_rows", "dest.ledger_written", "audit.finishing"]
)
def test_dropped_connections_are_ridden_out(postgres, postgres_site, point):
    postgres_site.drop("a.csv", csv_of(range(100_000)))
    run = postgres_site.start(pause_at=point).wait_until_paused()
    postgres.drop_connections()
    assert counts(run.resume().finish(), "rows_committed") == (100_000,)
    assert postgres_site.destination.query("SELECT count(*) FROM t") == [(100_000,)]
    assert postgres_site.records() == [("a.csv", "COMMITTED", 0)]


def test_a_server_restart_is_ridden_out(postgres, postgres_site):
    postgres_site.configure(outage_timeout_seconds=120)
    postgres_site.drop("a.csv", csv_of([1]))
    log = postgres_site.folder / "log"
    with open(log, "w") as stderr:
        run = postgres_site.start(pause_at="dest.rows_written", stderr=stderr).wait_until_paused()
    postgres.crash()
    try:
        run.resume()
        wait_for(lambda: "Connection refused" in log.read_text())
    finally:
        postgres.start()
    assert run.wait() == 0
    assert postgres_site.ids() == [1]


def test_a_server_that_stays_down_charges_no_attempt(postgres, site):
    url = postgres.new_database()
    site.configure(connector={"type": "postgres"}, outage_timeout_seconds=0.2)
    site.drop("a.csv", csv_of([1]))
    run = site.start(pause_at="dest.rows_written", env={"DATABASE_URL": url}).wait_until_paused()
    postgres.crash()
    try:
        result = run.resume().finish(expect=1)
    finally:
        postgres.start()
    assert site.records() == [("a.csv", "PENDING", 0)]
    site.run(env={"DATABASE_URL": url})
    assert query(url, "SELECT id FROM t") == [(1,)]
    assert PASSWORD not in result.stderr + site.program("lineage", "a.csv").stdout


def test_a_table_that_was_renamed_for_a_while_keeps_its_ledger(every_site):
    every_site.drop("a.csv", csv_of([1]))
    every_site.run()
    every_site.destination.query("ALTER TABLE t RENAME TO away")
    every_site.run(expect=1)
    every_site.destination.query("ALTER TABLE away RENAME TO t")
    assert counts(every_site.run(), "committed") == (0,)
    assert every_site.ids() == [1]


def test_requeueing_what_only_the_ledger_lost_repeats_no_row(site):
    site.drop("a.csv", csv_of([1]))
    site.run()
    site.destination.query("DELETE FROM _filedge_ledger")
    site.program("requeue", "--missing", "--config", "pipeline.yaml")
    site.run()
    assert site.ids() == [1]


def test_a_missing_file_that_is_no_longer_there_is_named(site):
    site.drop("a.csv", csv_of([1]))
    site.run()
    site.destination.path.unlink()
    (site.inbox / "a.csv").unlink()
    site.program("requeue", "--missing", "--config", "pipeline.yaml")
    assert "waits to be loaded again, but is no longer in the directory" in site.run().stderr


def test_one_changed_file_does_not_hold_up_the_others_in_its_transaction(site):
    site.drop("a.csv", csv_of([1]))
    site.drop("b.csv", csv_of([2]))
    run = site.start(pause_at="dest.writing_rows").wait_until_paused()
    append(site.inbox / "b.csv")
    assert counts(run.resume().finish(), "committed", "put_off") == (1, 1)
    assert site.ids() == [1]


def test_the_wait_for_a_table_that_is_being_altered_is_bounded(postgres_site):
    postgres_site.configure(lock_timeout_seconds=0.1)
    postgres_site.run()
    with postgres_site.destination.session() as stranger:
        stranger.execute("BEGIN; LOCK t")
        assert "lock timeout" in postgres_site.run(expect=1).stderr


def test_healthcheck_notices_a_read_only_server(postgres_site):
    env = {"PGOPTIONS": "-c default_transaction_read_only=on"}
    result = postgres_site.program("healthcheck", "--config", "pipeline.yaml", "--json", expect=1, env=env)
    assert [check["error"] for check in result.json["checks"]] == ["the database is read-only."] * 2


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_large_sqlite_database_stays_sound_through_a_kill_a_rollback_and_a_reload(site, journal):
    site.configure(hash_index=True)
    site.run()
    site.destination.query(f"PRAGMA journal_mode = {journal}")
    site.drop("a.csv", csv_of(range(250_000)))
    site.drop("b.csv", csv_of([*range(250_000), "bad"]))
    site.run(crash_at="dest.ledger_written")
    site.run(expect=1)
    site.program("requeue", "a.csv", "--reload")
    site.run(expect=1)
    assert site.destination.query("PRAGMA integrity_check") == [("ok",)]
    assert site.ids() == list(range(250_000))
