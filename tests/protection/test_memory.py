"""A later File, or a later pipeline.yaml, cannot contradict earlier ones unnoticed."""

import base64

import pytest

from tests.loading.site import CDC, changes, column, counts, csv_of, ndjson_of
from tests.protection.support import (
    ENCRYPT,
    EXTENSIONS,
    HASH,
    QUARANTINE,
    decrypted,
    drop_table,
    hashed,
    mend,
    redrop,
    sidecar_of,
    use_format,
)

ID = column("id", "integer")
EMAIL = column("email", "string", required=False)
OTHER_KEY = bytes(range(32))


def drop_values(site, stem, first_id, values):
    return drop_table(site, ["id", "v"], [[str(first_id + i), value] for i, value in enumerate(values)], stem=stem)


def stored(site):
    return [str(value) for _, value in site.rows("id, v")]


@pytest.mark.parametrize("file_format", EXTENSIONS)
def test_the_order_of_day_and_month(site, file_format):
    use_format(site, file_format, [ID, column("v", "date")])
    drop_values(site, "a", 1, ["03/04/2026", "25/04/2026"])
    drop_values(site, "b", 3, ["05/06/2026"])
    drop_values(site, "c", 4, ["03/04/2026", "04/25/2026"])
    site.run(expect=1)
    assert stored(site) == ["2026-04-03", "2026-04-25", "2026-06-05"]
    assert "date_format" in site.error()

    use_format(site, file_format, [ID, column("v", "date", date_format="%m/%d/%Y")])
    site.run()
    assert stored(site)[3:] == ["2026-03-04", "2026-04-25"]


def test_the_decimal_mark_outlives_the_audit_db(sql_site):
    sql_site.configure(columns=[ID, column("v", "float")])
    drop_values(sql_site, "a", 1, ["1.250", "12.500"]).rename(sql_site.inbox / "first.csv")
    sql_site.run()
    (sql_site.inbox / "first.csv").unlink()
    drop_values(sql_site, "b", 3, ["1.250", "12.500", "7,5"])
    assert "decimal_separator" in sql_site.run("--audit-db-url", "sqlite:///new.db", expect=1).stderr
    assert stored(sql_site) == ["1.25", "12.5"]


@pytest.mark.parametrize(("undone", "values"), [(["b"], ["7.5", "1250.0"]), (["a", "b"], ["1.25"])])
def test_it_is_forgotten_with_the_last_file_in_the_table(sql_site, undone, values):
    sql_site.configure(columns=[ID, column("v", "float")])
    drop_values(sql_site, "a", 1, ["7,5"])
    drop_values(sql_site, "b", 2, ["2,5"])
    sql_site.run()
    for stem in undone:
        sql_site.program("undo", f"{stem}.csv", "--config=pipeline.yaml", "--yes")
    drop_values(sql_site, "c", 3, ["1.250"])
    sql_site.run()
    assert stored(sql_site) == values


def test_a_contradiction_is_no_matter_for_the_quarantine(site):
    site.configure(columns=[ID, column("v", "float")], quarantine=QUARANTINE)
    drop_values(site, "a", 1, ["7,5"])
    drop_values(site, "b", 2, ["1.250", "2,5", "3.5"])
    drop_values(site, "c", 5, ["1.250", "0.5"])
    site.run(expect=1)
    assert (stored(site), site.program("status", "--json").json["quarantined_rows"]) == (["7.5", "2.5"], 2)
    assert "in earlier Files this column had a decimal comma" in site.error()


def test_a_failed_file_teaches_nothing(site):
    site.configure(columns=[ID, column("v", "float")])
    drop_values(site, "a", 1, ["1.5", "oops"])
    drop_values(site, "b", 3, ["1.250", "7,5"])
    site.run(expect=1)
    assert stored(site) == ["1250.0", "7.5"]


@pytest.mark.parametrize("protection", [{}, HASH], ids=["plain", "hashed"])
def test_a_redropped_row_keeps_the_reading_that_earlier_files_gave_it(site, protection):
    site.configure(columns=[ID, column("v", "float", **protection)], quarantine=QUARANTINE)
    drop_values(site, "a", 1, ["7,5"])
    site.drop("data.csv", "id,v\nx,1.250\n")
    site.run()
    mend(sidecar_of(site), id=2)
    redrop(site, sidecar_of(site), "--output", "in/data.redrop.ndjson")
    site.run()
    assert stored(site)[1] == (hashed("1250.0") if protection else "1250.0")


def test_merging_changes_no_value(site):
    site.configure(format="ndjson", columns=[ID, column("v", "float")])
    (site.folder / "small").mkdir()
    (site.folder / "small/a.ndjson").write_text(ndjson_of([{"id": 1, "v": "1.250"}]))
    (site.folder / "small/b.ndjson").write_text(ndjson_of([{"id": 2, "v": "7,5"}]))
    site.program("compact", "--watched-dir", "small", "--output", "in")
    site.run(expect=1)
    assert site.ids() == []
    assert "decimal_separator" in site.error()


@pytest.mark.parametrize("file_format", ["csv", "ndjson", "parquet", "excel"])
def test_a_rename(site, file_format):
    use_format(site, file_format, [ID, EMAIL])
    drop_table(site, ["id", "email"], [["1", "a@example.com"]], stem="a")
    drop_table(site, ["id", "email_address"], [["2", "b@example.com"]], stem="b")
    site.run(expect=1)
    assert site.ids() == [1]
    assert "source: [email, email_address]" in site.error()

    site.configure(columns=[ID, EMAIL | {"source": ["email", "email_address"]}])
    drop_table(site, ["id", "email_address", "email"], [["3", "second", "first"]], stem="c")
    site.run()
    assert site.rows("id, email") == [(1, "a@example.com"), (2, "b@example.com"), (3, "first")]


def test_a_rename_inside_an_object(site):
    site.configure(format="ndjson", columns=[ID, EMAIL | {"source": "who.email"}])
    site.drop("a.ndjson", ndjson_of([{"id": 1, "who": {"email": "a"}}]))
    site.drop("b.ndjson", ndjson_of([{"id": 2, "who": {"contact": "b"}}]))
    site.run(expect=1)
    assert "source: [who.email, who.contact]" in site.error()


def test_a_rename_of_a_protected_column_quotes_no_header(site):
    site.configure(columns=[ID, EMAIL | HASH])
    site.drop("a.csv", "id,email\n1,a\n")
    site.drop("b.csv", "id,email2,zqx@example.com\n3,c,\n")
    assert "zqx" not in site.run(expect=1).stderr
    assert "source: [email, NEW_NAME]" in site.error()


def test_what_is_no_rename(site):
    site.configure(columns=[ID, EMAIL])
    site.drop("a.csv", "id,email\n1,a\n")
    site.drop("b.csv", "id,fax\n2,b\n")
    site.run(expect=1)
    assert "source: [email, null]" in site.error()
    site.configure(columns=[ID, EMAIL | {"source": ["email", None]}])
    site.run()
    assert site.rows("id, email") == [(1, "a"), (2, None)]


def test_a_delete_need_not_have_the_column(site):
    site.configure(format="ndjson", write_mode="cdc", cdc=CDC, columns=[ID, column("seq", "integer"), EMAIL])
    site.drop("a.ndjson", ndjson_of({"op": "c", "id": i, "seq": 1, "email": "a"} for i in (1, 2)))
    site.drop("b.ndjson", ndjson_of([{"op": "d", "id": 1, "seq": 2, "reason": "asked"}]))
    site.run()
    assert site.ids() == [2]


def test_a_new_column_is_reported_once(site):
    site.drop("a.csv", "id,name,note\n1,a,x\n")
    assert "note" not in site.run().stderr
    site.drop("b.csv", "id,name,note,loyalty\n2,b,x,y\n")
    assert "loyalty" in site.run().stderr
    site.drop("c.csv", "id,name,note,loyalty\n3,c,x,y\n")
    assert "loyalty" not in site.run().stderr
    assert "loyalty" in site.program("lineage", "b.csv").stdout


def test_an_error_in_place_of_data_replaces_nothing(site):
    site.configure(format="ndjson", write_mode="truncate", columns=[ID | {"required": False}, EMAIL])
    site.drop("a.ndjson", '{"id":1}\n')
    site.run()
    site.drop("b.ndjson", '{"error":"rate limited"}\n')
    site.run(expect=1)
    assert site.ids() == [1]
    assert "any other declared column" in site.error()


def protect(site, protection):
    site.program.env["OTHER"] = base64.b64encode(OTHER_KEY).decode()
    site.configure(columns=[ID, column("name", "string", **protection)])


def with_other_key(protection, **more):
    return {kind: block | {"key": "env:OTHER"} | more for kind, block in protection.items()}


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ({}, ENCRYPT, "in the clear"),
        ({}, HASH, "in the clear"),
        (HASH, {}, "Restore its hash:"),
        (ENCRYPT, {}, "Restore its encrypt:"),
        (ENCRYPT, HASH, "Restore its encrypt:"),
        (HASH, with_other_key(HASH), "another key"),
        (ENCRYPT, with_other_key(ENCRYPT), "previous_keys"),
    ],
)
def test_protection_changes_only_while_a_column_is_empty(site, before, after, words):
    protect(site, after)
    site.run()
    protect(site, before)
    site.drop("a.csv", csv_of([1]))
    site.run()
    protect(site, after)
    site.drop("b.csv", csv_of([2]))
    error = site.run(expect=1).stderr
    assert "pipeline.yaml:" in error
    assert words in error
    assert (site.ids(), len(site.records())) == ([1], 1)


def test_an_encryption_key_rotates(sql_site):
    protect(sql_site, ENCRYPT)
    sql_site.drop("a.csv", csv_of([1]))
    sql_site.run()
    protect(sql_site, with_other_key(ENCRYPT, previous_keys=["env:ENCRYPT_KEY"]))
    sql_site.drop("b.csv", csv_of([2]))
    sql_site.run()
    (_, old), (_, new) = sql_site.rows("id, name")
    assert (decrypted(old), decrypted(new, OTHER_KEY)) == ("name 1", "name 2")
    assert sql_site.program("decrypt", "--config", "pipeline.yaml", old, new).stdout == "name 1\nname 2\n"


def test_a_delete_cannot_miss_its_row_by_a_new_hash_key(site):
    site.use_cdc()
    site.configure(columns=[ID | HASH, *site.settings["columns"][1:]])
    site.drop("a.ndjson", changes(("c", 1, 1, "a")))
    site.run()
    site.drop("b.ndjson", changes(("d", 1, 2)))
    assert "another key" in site.run(env={"HASH_KEY": base64.b64encode(OTHER_KEY).decode()}, expect=1).stderr
    site.run()
    assert site.ids() == []
    site.drop("c.ndjson", changes(("u", 1, 1, "late")))
    assert "another key" in site.run(env={"HASH_KEY": base64.b64encode(OTHER_KEY).decode()}, expect=1).stderr


def test_hashed_timestamps_of_python_filedge_are_not_mixed_with_ours(site):
    site.configure(columns=[ID, column("v", "timestamp", **HASH)])
    drop_values(site, "a", 1, ["2026-01-05T09:15:00+01:00"])
    site.run_python_filedge()
    drop_values(site, "b", 2, ["2026-01-05T09:15:00+01:00"])
    assert "new dest_table" in site.run(expect=1).stderr
    assert site.ids() == [1]


@pytest.mark.parametrize("later", [{"enabled": False}, QUARANTINE | {"dir": "elsewhere"}], ids=["off", "moved"])
def test_a_redrop_is_remembered_when_the_quarantine_changes(site, later):
    site.configure(quarantine=QUARANTINE)
    site.drop("data.csv", csv_of([1, "x"]))
    site.run()
    mend(sidecar_of(site), id="2")
    redrop(site, sidecar_of(site), "--output", "in/data.redrop.ndjson")
    assert counts(site.run(), "rows_committed") == (1,)

    site.configure(quarantine=later, null_values=["x"], columns=[ID | {"required": False}, column("name", "string")])
    site.program("requeue", "data.csv", "--reload")
    assert "was also redropped" in site.run(expect=1).stderr
    assert site.rows("name").count(("name x",)) == 1
