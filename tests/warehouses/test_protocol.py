"""What every warehouse must do beyond the Connector suite: crashes, rivals, taking over, and the ledger."""

import json
import random
import re

from tests.loading.site import changes, column, counts, csv_of, ndjson_of
from tests.loading.test_cdc import model, random_files
from tests.support.databases import quoted
from tests.support.programs import ROOT
from tests.warehouses.suite import KINDS

SETUP_POINTS = ["dest.setting_up", "dest.set_up"]
PROVENANCE = "_source_file_hash STRING NOT NULL, _ingested_at TIMESTAMP NOT NULL"


def ledger(site, columns="filename, state, row_count"):
    return site.destination.query(
        f"SELECT {columns} FROM _filedge_ledger_t WHERE state NOT IN ('head', 'fact') ORDER BY file_position"
    )


def verify(site, **options):
    return site.program("verify", "--config", "pipeline.yaml", **options)


def test_these_tests_know_every_crash_point():
    sources = [path for folder in ("warehouse", *KINDS) for path in (ROOT / "src/dest" / folder).rglob("*.cc")]
    sources.append(ROOT / "src/dest/connector.cc")
    in_code = {name for path in sources for name in re.findall(r'crash_point\("(.+?)"\)', path.read_text())}
    in_code -= {"migrate.altering"}  # in test_migrate.py
    in_a_load = {point for kind in KINDS.values() for point in kind.crash_points}
    assert in_code == {*SETUP_POINTS, "dest.writing_rows", "dest.adopted", *in_a_load}


def test_append_survives_a_crash_at_every_point(slow_site):
    site, points = slow_site, ["dest.writing_rows", *slow_site.destination.crash_points]
    for point in SETUP_POINTS:
        site.run(crash_at=point)
    for number, point in enumerate(points):
        site.drop(f"{number}.csv", csv_of([number, number + 100]))
        site.run(crash_at=point)
        site.run()
    assert site.ids() == [*range(len(points)), *range(100, 100 + len(points))]
    assert ledger(site) == [(f"{number}.csv", "loaded", 2) for number in range(len(points))]
    assert {record[1:] for record in site.records()} == {("COMMITTED", 0)}


def test_each_mode_loads_and_leaves_nothing_staged(site):
    names = ["it's \\ ${env:HOME} é\n.csv", "z.csv"]
    site.drop(names[0], csv_of([1, 2]))
    site.drop(names[1], csv_of([]))
    assert counts(site.run(), "committed", "rows_committed", "already_loaded") == (2, 2, 0)
    assert ledger(site) == [(names[0], "loaded", 2), (names[1], "loaded", 0)]

    site.configure(write_mode="truncate")
    site.drop("snapshot.csv", csv_of([3]))
    site.run()
    assert site.rows("id, name") == [(3, "name 3")]

    site.use_cdc()
    site.configure(name="changes", dest_table="u")
    site.drop("1.ndjson", changes(("c", 1, 1, "a"), ("c", 2, 1, "b"), ("d", 3, 9)))
    site.run()
    site.drop("2.ndjson", changes(("u", 1, 2, "new"), ("d", 2, 2), ("c", 3, 1, "stale")))
    site.run()
    assert site.rows("id, name") == [(1, "new")]
    assert site.destination.staged() == []


def test_a_worker_that_wakes_late_writes_nothing(site):
    site.drop("a.csv", csv_of([1, 2]))
    late = site.start(pause_at="dest.changes_staged").wait_until_paused()
    # Only for the rival: with it the paused worker would beat so often that it could freeze holding the Audit DB.
    site.configure(stale_timeout_minutes=0)
    assert site.run().json["rows_committed"] == 2
    assert late.resume().finish().json["rows_committed"] == 0
    assert site.ids() == [1, 2]
    assert site.destination.staged() == []


def test_two_cdc_workers_end_equal_to_the_model(slow_site):
    site, files = slow_site, random_files(random.Random(1), 4)
    site.use_cdc()
    runs = []
    for number, file in enumerate(files):
        site.drop(f"{number}.ndjson", changes(*file))
        if number % 2:
            runs.append(site.start(pause_at="dest.changes_staged").wait_until_paused())
    for run in runs[::-1]:
        run.resume()
    assert [run.finish(timeout=600).json["committed"] for run in runs] == [2, 2]
    assert site.rows("id, seq, name") == model(files)


def test_a_refused_row_fails_only_its_file(slow_site):
    site = slow_site
    site.destination.query(f"CREATE TABLE t (id BIGINT, name STRING NOT NULL, {PROVENANCE})")
    site.drop("a.csv", "id,name\n1,x\n2,\n")
    site.drop("b.csv", csv_of([3]))
    assert counts(site.run(expect=1), "committed", "failed") == (1, 1)
    assert re.match("the Destination refused a row: .*name", site.error())
    assert site.ids() == [3]
    assert site.destination.staged() == []


def test_awkward_names_work(slow_site):
    names = {"id": "order", "seq": "Mixed Case", "name": "é-50%", "extra": "file_position", "more": "c0", "s": "s"}
    slow_site.use_cdc()
    slow_site.configure(
        dest_table="Group",
        hash_index=True,
        columns=[{"source": source, "dest": dest, "type": "string"} for source, dest in names.items()],
    )
    for number in "12":
        slow_site.drop(f"{number}.ndjson", ndjson_of([{"op": "u"} | dict.fromkeys(names, number) | {"id": "key"}]))
        slow_site.run()
    assert slow_site.rows(", ".join(map(quoted, names.values()))) == [("key", *"22222")]


def test_a_table_of_python_filedge_is_taken_over(slow_site):
    site = slow_site
    digest = site.drop("a.csv", csv_of([1]))
    row_id = "BIGINT GENERATED ALWAYS AS IDENTITY" if site.destination.kind == "databricks" else "INT64"
    site.destination.query(f"CREATE TABLE t (_id {row_id}, id BIGINT, name STRING, {PROVENANCE})")
    site.destination.query(
        f"INSERT INTO t (id, name, _source_file_hash, _ingested_at) VALUES (1, 'old', '{digest}', CURRENT_TIMESTAMP())"
    )
    site.drop("b.csv", csv_of([2]))
    site.run(crash_at="dest.adopted")
    site.run()
    assert site.rows("id, name") == [(1, "old"), (2, "name 2")]
    assert ledger(site, "file_position > 0, filename, row_count") == [(True, None, 1), (True, "b.csv", 1)]


def test_verify_counts_the_rows_and_undo_removes_them(slow_site):
    site = slow_site
    site.drop("a.csv", csv_of([1, 2]))
    site.drop("b.csv", csv_of([3, 4]))
    site.run()
    site.program("undo", "a.csv", "--config", "pipeline.yaml", "--yes", "--reason", "sent by mistake")
    assert site.ids() == [3, 4]
    assert ledger(site) == [("a.csv", "undone", 0), ("b.csv", "loaded", 2)]
    verify(site)
    site.destination.query("DELETE FROM t WHERE id = 4")
    assert "The table has 1 row of it, and should have 2" in verify(site, expect=1).stdout


def test_a_ledger_of_format_1_opens(site):
    digest = site.drop("a.csv", csv_of([1]))
    head = json.loads(
        '{"format_version":1,"taken_over":false,"position":0,"hash":"","filename":"","tombstones":"",'
        '"cdc_signature":"","intent":null,"leftover":[]}'
    )
    site.destination.query(f"CREATE TABLE t (id BIGINT, name STRING, {PROVENANCE})")
    site.destination.query(
        "CREATE TABLE _filedge_ledger_t (content_hash STRING, filename STRING, generation BIGINT, "
        "file_position BIGINT, state STRING, row_count BIGINT, quarantined_count BIGINT, loaded_at TIMESTAMP, "
        "revision STRING, details STRING)"
    )
    site.destination.query(
        f"INSERT INTO _filedge_ledger_t VALUES ('head', NULL, 0, 0, 'head', 0, 0, NULL, 'r', '{json.dumps(head)}'), "
        f"('{digest}', 'a.csv', 1, 1, 'loaded', 1, 0, CURRENT_TIMESTAMP(), 'r', NULL)"
    )
    result = site.run()
    assert counts(result, "already_loaded", "rows_committed") == (1, 0)
    assert "is empty, though its ledger lists loaded Files" in result.stderr
    site.program("healthcheck", "--config", "pipeline.yaml")

    site.destination.query("""UPDATE _filedge_ledger_t SET details = '{"format_version": 5}' WHERE state = 'head'""")
    assert "Upgrade Filedge" in site.run(expect=1).stderr


def test_a_file_larger_than_one_request_arrives_whole(slow_site):
    site, rng, rows = slow_site, random.Random(2), 110_000
    site.configure(columns=[column("id", "integer"), column("name", "string")])
    site.drop("a.csv", "id,name\n" + "".join(f"{number},{rng.randbytes(600).hex()}\n" for number in range(rows)))
    destination = site.destination
    if hasattr(destination, "proxy"):
        faults = [
            destination.proxy.lose_reply(when=destination.upload),
            destination.proxy.cut_upload(when=destination.upload),
        ]
    site.run()
    totals = destination.query("SELECT COUNT(*), COUNT(DISTINCT id), SUM(LENGTH(name)) FROM t")
    assert totals == [(rows, rows, rows * 1200)]
    if hasattr(destination, "proxy"):
        assert all(fault.spent for fault in faults)
        assert sum(destination.upload(request) and not request.fault for request in destination.proxy.requests) > 1
