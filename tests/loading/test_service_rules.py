"""What PostgreSQL and DuckDB ask of those who write to them."""

import subprocess
import uuid

import pytest

from tests.loading.site import Site, changes, csv_of
from tests.support import databases
from tests.support.peers import peer
from tests.support.postgres import PASSWORD, Postgres, query


def test_an_earlier_duckdb_reads_a_table_that_has_lost_whole_row_groups(make_site):
    site, group = make_site("duckdb"), 122_880
    site.drop("a.csv", csv_of(range(group)))
    site.run()
    site.drop("b.csv", csv_of(range(group, 3 * group)))
    site.run()
    site.program("undo", "a.csv", "--config", "pipeline.yaml", "--yes", "--reason", "sent by mistake")

    script = "import duckdb, sys; print(*duckdb.connect(sys.argv[1], read_only=True).execute(sys.argv[2]).fetchone())"
    statement = "SELECT count(*), sum(id) FROM t WHERE name = 'name ' || id"
    command = [peer("earlier-duckdb") / "bin" / "python", "-I", "-c", script, site.destination.path, statement]
    assert subprocess.check_output(command, text=True).split() == [str(2 * group), str(sum(range(group, 3 * group)))]


@pytest.mark.parametrize("mode", ["append", "cdc"])
def test_row_level_security_that_applies_to_filedge_is_refused(postgres_site, mode):
    site, database, role = postgres_site, postgres_site.destination, "role_" + uuid.uuid4().hex
    database.query(f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'; GRANT CREATE ON SCHEMA public TO {role}")
    site.configure(connector={"type": "postgres", "url": database.url.replace("//etl:", f"//{role}:")})
    if mode == "cdc":
        site.use_cdc()
        first, second = ("1.ndjson", changes(("c", 1, 1, "a"))), ("2.ndjson", changes(("d", 1, 2)))
    else:
        first, second = ("1.csv", csv_of([1])), ("2.csv", csv_of([2]))
    site.drop(*first)
    site.run()
    database.query("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY later ON t USING (id > 1)")
    site.program("healthcheck", "--config", "pipeline.yaml")  # policies pass over the owner

    database.query("ALTER TABLE t FORCE ROW LEVEL SECURITY")
    site.drop(*second)
    remedy = f'ALTER ROLE "{role}" BYPASSRLS;'
    checks = site.program("healthcheck", "--config", "pipeline.yaml", "--json", expect=1).json["checks"]
    assert any(remedy in (check["error"] or "") for check in checks)
    assert remedy in site.program("verify", "--config", "pipeline.yaml", expect=2).stderr
    assert remedy in site.run(expect=1).stderr
    assert site.ids() == [1]

    database.query(remedy)
    site.run()
    assert site.ids() == ([] if mode == "cdc" else [1, 2])


@pytest.fixture
def primary_and_standby():
    with Postgres(fsync="off", shared_buffers="16MB") as primary, Postgres(standby_of=primary) as standby:
        yield primary, standby


def test_a_run_that_meets_a_standby_goes_on_with_the_primary(filedge, primary_and_standby):
    primary, standby = primary_and_standby
    database = databases.Postgres(primary.url())
    both = databases.Postgres(primary.url().replace("@", f"@127.0.0.1:{standby.port},"))
    site = Site(filedge, both, both)
    site.drop("a.csv", csv_of([1, 2]))
    assert "read-only transaction" in site.run().stderr
    assert database.query("SELECT id FROM t ORDER BY 1") == [(1,), (2,)]
    assert database.query("SELECT state, attempt_count FROM etl_file_audit") == [("COMMITTED", 0)]


def test_a_load_waits_until_the_standby_is_promoted(filedge, primary_and_standby):
    primary, standby = primary_and_standby
    site = Site(filedge, databases.Postgres(standby.url()), databases.Sqlite(filedge.folder / "audit.db"))
    site.configure(outage_timeout_seconds=120)
    site.drop("a.csv", csv_of([1, 2]))
    primary.crash()
    run = site.start()
    assert any("read-only transaction" in line for line in run.stderr)
    query(standby.url(), "SELECT pg_promote()")
    run.finish()
    assert (site.ids(), site.records()) == ([1, 2], [("a.csv", "COMMITTED", 0)])
