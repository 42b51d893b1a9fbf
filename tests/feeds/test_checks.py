"""A column's `check`, the block `checks`, and checking configs alone."""

import base64
import gzip

import pytest
import yaml

from tests.feeds.support import DAY, QUARANTINE, add_columns, refusal, trace
from tests.loading.site import column, counts, csv_of


@pytest.mark.parametrize(
    ("kind", "check", "good", "bad", "words"),
    [
        ("decimal(12,2)", {"min": 0, "max": 100}, ["0", "100.00"], "100.01", "above max: 100"),
        ("integer", {"min": -1}, ["-1", ""], "-2", "below min: -1"),
        ("float", {"max": 0.5}, ["0.5"], "0.51", "above max"),
        ("date", {"min": "2027-01-01"}, ["2027-01-01"], "2026-12-31", "below min"),
        ("timestamp", {"max": "2027-01-01T00:00:00Z"}, ["2027-01-01T01:00:00+01:00"], "2027-01-01T00:00:01Z", "above"),
        ("string", {"in": ["A", "I"]}, ["A", "I", ""], "a", "not one of"),
        ("integer", {"in": [1, 20]}, ["020"], "2", "not one of"),
        ("string", {"pattern": r"^\d{5}$"}, ["02134"], "021345", "does not match"),
    ],
)
def test_a_value_that_fails_its_check_is_a_bad_row(site, kind, check, good, bad, words):
    site.configure(columns=[column("id", "integer"), column("v", kind, check=check, required=False)])
    rows = "id,v\n" + "".join(f"1,{value}\n" for value in good)
    error = refusal(site, "a.csv", f"{rows}2,{bad}\n")
    assert words in error
    assert f"line {len(good) + 2}" in error
    site.configure(quarantine=QUARANTINE)
    assert counts(site.run(), "rows_committed", "quarantined_rows") == (len(good), 1)


def test_a_protected_value_is_checked_in_the_clear_and_never_shown(site):
    site.program.env["KEY"] = base64.b64encode(bytes(32)).decode()
    secret = column("name", "string", check={"pattern": "@"}, encrypt={"algorithm": "aes-256-gcm", "key": "env:KEY"})
    site.configure(columns=[column("id", "integer"), secret], checks={"unique": ["name"]})
    assert "hush" not in refusal(site, "a.csv", "id,name\n1,hush\n")
    site.program("dismiss", "a.csv", "--reason", "a test")
    error = refusal(site, "b.csv", "id,name\n1,hush@x\n2,hush@x\n")
    assert "same 'name' as line 2" in error
    assert "hush" not in error


def test_unique_names_both_lines_in_a_large_file(every_site):
    every_site.configure(checks={"unique": ["id"]})
    error = refusal(every_site, "a.csv", csv_of(range(300_000)) + "0007,other\n")
    assert "line 300002: has the same 'id' as line 9" in error
    assert every_site.ids() == []


def test_unique_takes_all_its_columns_together_and_no_null_equals_another(site):
    site.configure(checks={"unique": ["id", "name"]})
    site.drop("a.csv", "id,name\n1,23\n12,3\n1,3\n2,\n2,\n")
    site.drop("b.csv", "id,name\n1,23\n")
    assert site.run().json["rows_committed"] == 6
    assert trace(site, "id=12")["checks"] == "passed"


@pytest.mark.parametrize(("ids", "words"), [([], "has 0 rows, and checks: rows has min: 1"), ([1, 2, 3], "max: 2")])
def test_too_few_or_too_many_rows(site, ids, words):
    site.configure(checks={"rows": {"min": 1, "max": 2}})
    assert words in refusal(site, "a.csv", csv_of(ids))


def test_max_drop_compares_each_file_with_the_last_that_loaded(every_site):
    every_site.configure(checks={"rows": {"max_drop": 0.3}})
    for day, rows in enumerate([10, 7, 4, 5, 20], 1):
        every_site.drop(f"{day}.csv", csv_of(range(100 * day, 100 * day + rows)))
    assert counts(every_site.run(expect=1), "committed", "failed") == (4, 1)
    assert "has 4 rows, after 7 rows in '2.csv'" in every_site.error()
    # A small File that comes again is a duplicate, and no drop.
    every_site.drop("again.csv.gz", gzip.compress((every_site.inbox / "4.csv").read_bytes()))
    assert counts(every_site.run(expect=1), "duplicates", "failed") == (1, 1)


def test_a_waiver_lets_one_file_past_on_the_record(shared_site):
    site = shared_site
    site.configure(checks={"unique": ["id"]})
    assert "--waive-checks" in refusal(site, "a.csv", csv_of([1, 1, 2]))
    assert "--reason" in site.program("requeue", "a.csv", "--waive-checks", expect=1).stderr
    site.program("requeue", "a.csv", "--waive-checks", "--reason", "the bank confirms both")
    site.drop("b.csv", csv_of([3, 3]))
    site.run(expect=1)
    assert site.ids() == [1, 1, 2]
    assert trace(site, "id=2")["checks"] == "waived"
    assert "the bank confirms both" in site.program("lineage", "a.csv").stdout
    site.program("dismiss", "b.csv", "--reason", "sent in error")
    assert site.verify()["findings"] == []


def test_a_waiver_is_not_for_a_trailer(site):
    site.configure(trailer={"match": "^TRL", "count": {"field": 2}})
    refusal(site, "a.csv", csv_of([1]) + "TRL,2\n")
    site.program("requeue", "a.csv", "--waive-checks", "--reason", "hurry")
    site.run(expect=1)
    assert site.ids() == []


def test_a_config_is_checked_alone_without_its_secrets(site):
    add_columns(site, DAY)
    site.configure(pgp={"key": "env:NOT_SET"}, notify={"url": "env:NOT_SET"}, connector={"type": "postgres"})
    assert "✓ pipeline.yaml" in site.program("validate", "--config", "pipeline.yaml").stderr
    assert sorted(path.name for path in site.folder.iterdir()) == ["in", "pipeline.yaml"]


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        ({"columns": [column("id", "integer"), DAY | {"pattern": "("}]}, "pipeline.yaml:"),
        ({"columns": [column("id", "integer", check={"min": "one"})]}, "'one'"),
        ({"columns": [column("id", "integer"), {"value": "x", "dest": "n", "type": "integer"}]}, "'x'"),
        ({"columns": [column("id", "integer"), {"from": "sheet", "dest": "s", "type": "string"}]}, "format: excel"),
        ({"checks": {"unique": ["ids"]}}, "Did you mean 'id'"),
        ({"trailer": {"match": "T", "sums": {"name": {"field": 2}}}}, "a sum is exact"),
        ({"expect": {"by": "9am"}}, "00:00"),
        ({"expect": {"by": "09:00", "except": ["2027-02-30"]}}, "calendar"),
        ({"archive": "done/%q"}, "%Y"),
        ({"pgp": {"key": "env:KEY", "signed_by": []}}, "signed_by"),
    ],
)
def test_validate_and_run_refuse_the_same_configs(site, changed, words):
    site.configure(**changed)
    assert words in site.program("validate", "--config", "pipeline.yaml", expect=2).stderr
    assert words in site.run(expect=1).stderr


def test_all_checks_each_pipeline_of_the_registry(site):
    entries = []
    for name, changed in [("broken", {"timezone": "Mars"}), ("good", {})]:
        (site.folder / name).mkdir()
        (site.folder / name / "pipeline.yaml").write_text(yaml.safe_dump(site.settings | changed | {"name": name}))
        entries.append({"id": name, "folder": name, "watched_directory": f"{name}/in", "audit_db": f"env:{name}"})
    registry = site.folder / "pipeline-registry.yaml"
    registry.write_text(yaml.safe_dump({"version": 1, "pipelines": entries}))
    broken, good = site.program("validate", "--all", "--json", expect=2).json["configs"]
    assert "Mars" in broken["error"]
    assert (good["pipeline"], good["error"]) == ("good", None)
    registry.write_text(yaml.safe_dump({"version": 1, "pipelines": entries[1:]}))
    site.program("validate", "--all")


def test_unique_counts_a_quarantined_row_whose_key_can_be_read(site):
    site.configure(
        columns=[column("id", "integer"), column("n", "integer")], checks={"unique": ["id"]}, quarantine=QUARANTINE
    )
    site.drop("a.csv", "id,n\n0,1\nx,2\ny,3\n4\n5\n")
    assert site.run().json["quarantined_rows"] == 4
    site.drop("b.csv", "id,n\n1,1\n1,x\n")
    site.run(expect=1)
    assert "line 3: has the same 'id' as line 2" in site.error()
