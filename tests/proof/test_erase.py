"""erase deletes rows on the record, keeps no value, and no reload brings them back."""

import base64
import gzip
import pathlib

import pytest

from tests.loading.site import changes, column, counts
from tests.proof.support import findings, verify
from tests.protection.support import ENCRYPT, HASH, KEYS, QUARANTINE, mend, redrop, sidecar_of

EMAIL = "gone@example.com"


def people(*ids):
    """Those with an odd id are to be erased."""
    return "id,name\n" + "".join(f"{number},{EMAIL if number % 2 else 'stays'}\n" for number in ids)


def erase(site, *flags, where=f"name={EMAIL}", **options):
    return site.program(
        "erase",
        "--config=pipeline.yaml",
        "--where",
        where,
        "--reason=request 12",
        "--json",
        *(flags or ["--yes"]),
        **options,
    )


def reload(site, name):
    site.program("requeue", name, "--reload")
    return site.run()


def assert_clean(site, ids):
    assert site.ids() == ids
    assert verify(site)["findings"] == verify(site, "--dir=in")["findings"] == []


def load(site):
    site.drop("a.csv", people(1, 2, 3, 4, 5))
    site.drop("b.csv", people(6, 7))
    site.drop("c.csv", people(8))
    site.run()


def test_the_rows_go_on_the_record_and_stay_out_of_a_reload(any_site):
    site = any_site
    load(site)
    seal = verify(site)["seal"]
    result = erase(site).json
    assert sorted((file["filename"], file["rows"]) for file in result["files"]) == [("a.csv", 3), ("b.csv", 1)]
    assert [holder["path"] for holder in result["still_held_in"]] == [
        str(site.inbox / name) for name in ("a.csv", "b.csv")
    ]
    assert site.ids() == [2, 4, 6, 8]
    assert verify(site, "--dir=in", "--expect-seal", seal)["compared_files"] == 3

    *_, event = site.program("lineage", "a.csv", "--json").json["history"]
    assert event["event"] == "erased"
    assert event["detail"].startswith("3 rows by name: request 12; digest ")
    assert counts(reload(site, "a.csv"), "rows_committed") == (2,)
    assert site.ids() == [2, 4, 6, 8]
    assert verify(site)["proved_files"] == 3


def test_without_yes_nothing_changes(site):
    load(site)
    assert erase(site, "--dry-run").json["rows"] == 4
    assert (
        "Would erase 4 rows of 2 Files"
        in site.program("erase", "--config=pipeline.yaml", f"--where=name={EMAIL}", expect=1).stdout
    )
    assert "must not hold the value" in erase(site, "--yes", f"--reason=for {EMAIL.upper()}", expect=2).stderr
    assert len(site.ids()) == 8
    assert site.audit.query("SELECT count(*) FROM etl_erasures") == [(0,)]


@pytest.mark.parametrize("protection", [{}, HASH, ENCRYPT], ids=["clear", "hashed", "encrypted"])
def test_no_database_keeps_the_value(site, protection):
    site.program.env |= KEYS
    site.configure(columns=[column("id", "integer"), column("name", "string", **protection)])
    load(site)
    stored = [name for number, name in site.rows("id, name") if number % 2]
    erase(site)
    reload(site, "b.csv")
    assert_clean(site, [2, 4, 6, 8])
    for database in (site.destination, site.audit):
        with database.session() as connection:
            dump = "\n".join(connection.iterdump())
        assert not [value for value in (EMAIL, *stored) if value in dump]


def test_after_a_change_of_keys_a_reload_needs_the_earlier_one(site):
    site.program.env |= KEYS | {"NEXT_KEY": base64.b64encode(b"n" * 32).decode()}
    next_key = {"algorithm": "aes-256-gcm", "key": "env:NEXT_KEY", "previous_keys": ["env:ENCRYPT_KEY"]}
    site.configure(columns=[column("id", "integer"), column("name", "string", **ENCRYPT)])
    load(site)
    erase(site)
    site.configure(columns=[column("id", "integer"), column("name", "string", encrypt=next_key)])
    reload(site, "a.csv")
    assert_clean(site, [2, 4, 6, 8])
    del next_key["previous_keys"]
    site.configure()
    site.program("requeue", "b.csv", "--reload")
    site.run(expect=1)
    assert "previous_keys" in site.error()
    assert site.ids() == [2, 4, 6, 8]


def test_they_stay_out_of_a_file_that_grows_or_is_corrected_but_not_of_a_new_one(every_site):
    site = every_site
    site.configure(resend="replace", batch_size=2)
    load(site)
    erase(site)
    site.drop("a.csv", people(1, 2, 3, 4, 5, 10))
    site.drop("b.csv", people(7, 12, 6))
    site.drop("new.csv", people(21))
    site.run()
    assert_clean(site, [2, 4, 6, 8, 10, 12, 21])

    site.destination.query("DROP TABLE t")
    site.program("requeue", "--missing", "--config=pipeline.yaml")
    site.run()
    assert_clean(site, [2, 4, 6, 8, 10, 12, 21])


def test_they_stay_out_once_the_audit_db_is_lost(site):
    load(site)
    erase(site)
    site.audit.path.unlink()
    site.run()
    assert_clean(site, [2, 4, 6, 8])
    reload(site, "a.csv")
    assert_clean(site, [2, 4, 6, 8])


def test_they_stay_out_of_a_file_that_was_undone_and_of_its_correction(site):
    load(site)
    site.program("undo", "b.csv", "--config=pipeline.yaml", "--yes")
    assert [pathlib.Path(each["path"]).name for each in erase(site).json["still_held_in"]] == ["a.csv", "b.csv"]
    site.program("undo", "a.csv", "--config=pipeline.yaml", "--yes")
    site.drop("a.csv", people(5, 4, 3))
    reload(site, "b.csv")
    assert site.ids() == [4, 6, 8]
    assert verify(site)["findings"] == []


def test_they_stay_out_of_an_earlier_snapshot(every_site):
    site = every_site
    site.configure(write_mode="truncate")
    site.drop("s1.csv", people(1, 2))
    site.run()
    site.drop("s2.csv", people(3, 4))
    site.run()
    assert [pathlib.Path(each["path"]).name for each in erase(site).json["still_held_in"]] == ["s1.csv", "s2.csv"]
    assert_clean(site, [4])
    reload(site, "s1.csv")
    assert_clean(site, [2])


def test_under_cdc_no_earlier_change_brings_the_key_back(any_site):
    site = any_site
    site.use_cdc()
    site.drop("1.ndjson", changes(("c", 1, 1, "earlier address"), ("c", 2, 1, "stays")))
    site.drop("2.ndjson", changes(("u", 1, 2, EMAIL), ("c", 4, 1, "stays")))
    site.run()
    erase(site)
    assert_clean(site, [2, 4])
    site.program("requeue", "1.ndjson", "--reload")
    site.drop("3.ndjson", changes(("c", 6, 1, "new")))
    site.run()
    assert_clean(site, [2, 4, 6])


def test_sidecars_are_listed_and_their_redrop_leaves_the_rows_out(site):
    site.configure(quarantine=QUARANTINE)
    site.drop("data.csv", f"id,name\n2,stays\nx,{EMAIL}\ny,stays\n")
    site.run()
    result = erase(site).json
    assert result["rows"] == 0
    assert [(each["kind"], each["path"]) for each in result["still_held_in"]] == [
        ("file", str(site.inbox / "data.csv")),
        ("sidecar", str(sidecar_of(site))),
    ]
    mend(sidecar_of(site), id="4")
    redrop(site, sidecar_of(site), "--output=in/mended.redrop.ndjson")
    site.run()
    assert_clean(site, [2, 4])


@pytest.mark.parametrize("point", ["erase.requested", "erase.deleting", "erase.deleted", "erase.recording"])
def test_one_that_was_cut_short_is_finished_by_repeating_it(every_site, point):
    load(every_site)
    erase(every_site, crash_at=point)
    if point in ("erase.deleted", "erase.recording"):
        assert {kind for kind, _ in findings(every_site)} == {"erase_unfinished"}
    else:
        assert_clean(every_site, list(range(1, 9)))
    erase(every_site)
    assert_clean(every_site, [2, 4, 6, 8])
    assert every_site.events("a.csv")[-1] == "erased"


def test_it_hides_no_edit(site):
    load(site)
    site.destination.query("UPDATE t SET name = 'edited' WHERE id = 2")
    site.destination.query(f"UPDATE t SET name = '{EMAIL}' WHERE id = 6")
    erase(site)
    assert sorted(findings(site)) == [("values_altered", "a.csv"), ("values_altered", "b.csv")]
    reload(site, "a.csv")
    reload(site, "b.csv")
    assert_clean(site, [2, 4, 6, 8])


def test_it_deletes_no_row_that_only_the_tables_collation_takes_for_equal(site):
    site.destination.query(
        "CREATE TABLE t (id INTEGER, name TEXT COLLATE NOCASE, _source_file_hash TEXT, _ingested_at TEXT)"
    )
    site.drop("a.csv", f"id,name\n1,{EMAIL}\n2,{EMAIL.upper()}\n")
    site.run()
    erase(site)
    assert_clean(site, [2])


def test_a_reload_that_is_under_way_leaves_them_out_too(postgres_site):
    site = postgres_site
    load(site)
    site.program("requeue", "a.csv", "--reload")
    worker = site.start(pause_at="audit.claimed").wait_until_paused()
    erase(site)
    worker.resume().finish()
    assert_clean(site, [2, 4, 6, 8])


def rebuild(site, **options):
    site.destination.query("DROP TABLE t")
    site.program("requeue", "--missing", "--config=pipeline.yaml")
    return site.run(**options)


@pytest.mark.parametrize(
    ("before", "after"), [(HASH, {}), ({}, HASH), (HASH, {"hash": HASH["hash"] | {"key": "env:OTHER_KEY"}})]
)
def test_a_file_is_refused_once_its_erased_rows_cannot_be_told(site, before, after):
    site.program.env |= KEYS | {"OTHER_KEY": base64.b64encode(bytes(range(1, 33))).decode()}
    site.configure(columns=[column("id", "integer"), column("name", "string", **before)])
    site.drop("a.csv", people(1, 2))
    site.run()
    erase(site)
    site.configure(columns=[column("id", "integer"), column("name", "string", **after)])
    assert "rows were erased from it" in rebuild(site, expect=1).stderr
    assert site.ids() == []


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_a_snapshot_that_grows_leaves_them_out_and_a_new_one_does_not(site, name):
    pack = gzip.compress if name.endswith(".gz") else bytes
    site.configure(write_mode="truncate")
    site.drop(name, pack(people(1, 2).encode()))
    site.run()
    erase(site)
    site.drop(name, pack(people(1, 2, 4).encode()))
    site.run()
    assert_clean(site, [2, 4])
    site.drop(name, pack(people(2, 4, 6, 7).encode()))
    site.run()
    assert_clean(site, [2, 4, 6, 7])


def test_a_failed_file_that_is_mended_in_place_leaves_them_out(site):
    site.drop("a.csv", people(8))
    site.drop("b.csv", people(1) + "two,stays\n")
    site.run(expect=1)
    erase(site)
    site.drop("b.csv", people(1, 2))
    site.run()
    assert_clean(site, [2, 8])


def test_a_file_that_grows_while_the_table_is_gone_leaves_them_out(site):
    load(site)
    erase(site)
    site.drop("b.csv", people(6, 7, 10))
    rebuild(site)
    assert_clean(site, [2, 4, 6, 8, 10])


def test_a_new_audit_db_learns_them_from_the_ledger(site):
    load(site)
    erase(site)
    for path in site.audit.path.parent.glob(site.audit.path.name + "*"):
        path.unlink()
    site.run()
    rebuild(site)
    assert_clean(site, [2, 4, 6, 8])


def test_a_sidecar_that_spells_the_value_another_way_is_listed(site):
    site.configure(quarantine=QUARANTINE, columns=[column("id", "integer"), column("name", "integer")])
    site.drop("a.csv", "id,name\n1,1\n+7,x\n")
    site.run()
    assert "sidecar" in [place["kind"] for place in erase(site, where="id=7").json["still_held_in"]]


def test_under_cdc_a_key_that_was_deleted_stays_out_too(site):
    site.use_cdc()
    site.drop("1.ndjson", changes(("c", 1, 1, EMAIL), ("c", 2, 1, "stays")))
    site.drop("2.ndjson", changes(("d", 1, 2)))
    site.run()
    assert erase(site, where="id=1").json["rows"] == 0
    site.destination.query("DELETE FROM _filedge_deleted_t")
    reload(site, "1.ndjson")
    assert site.ids() == [2]
