"""trace leads from a row to its File, line, producer and config."""

import hashlib
import shutil

import pytest
import yaml

from tests.loading.site import changes, column, csv_of, ndjson_of
from tests.protection.support import ENCRYPT, HASH, KEYS
from tests.site.deliveries import deliver


def trace(site, *conditions, flags=(), expect=0):
    where = [f"--where={each}" for each in conditions]
    return site.program("trace", "--config=pipeline.yaml", "--json", *where, *flags, expect=expect)


def places(result):
    return [(row["filename"], row["line"]) for row in result.json["rows"]]


def test_each_row_has_its_file_line_time_config_and_release(any_site):
    site = any_site
    first = site.drop("a.csv", csv_of([1, 7, 2, 7]))
    site.run()
    site.configure(retry_cap=9)
    site.drop("b.csv", csv_of([7]))
    site.run()

    result = trace(site, "id=7")
    assert places(result) == [("a.csv", 3), ("a.csv", 5), ("b.csv", 2)]
    one, _, other = result.json["rows"]
    assert (one["content_hash"], one["values"], one["path"]) == (
        first,
        {"id": "7", "name": "name 7"},
        str(site.inbox / "a.csv"),
    )
    assert one["loaded_at"] < other["loaded_at"]
    assert f"filedge {one['program_version']}\n" == site.program("--version").stdout
    texts = [result.json["configs"][row["config_digest"]] for row in (one, other)]
    assert [yaml.safe_load(text).get("retry_cap") for text in texts] == [None, 9]
    assert hashlib.sha256(texts[0].encode()).hexdigest() == one["config_digest"]
    assert places(trace(site, "id=7", "name=name 1", expect=1)) == []


def test_a_config_is_kept_once_and_without_its_secrets(postgres_site):
    site = postgres_site
    password = site.destination.url.split(":")[2].split("@")[0]
    site.configure(null_values=["${MARKER}"])
    with open(site.folder / "pipeline.yaml", "a") as config:
        config.write("# the old password was hunter2\n")
    for number in (1, 2):
        site.drop(f"{number}.csv", csv_of([number]))
        site.run(env={"MARKER": "from the environment"})
    [(text,)] = site.audit.query("SELECT text FROM etl_configs")
    assert yaml.safe_load(text)["columns"] == site.settings["columns"]
    assert "${MARKER}" in text
    assert not [secret for secret in (f":{password}@", "hunter2", "from the environment") if secret in text]


def test_a_row_from_kafka_has_its_offset_or_else_its_range(site):
    site.configure(format="ndjson")
    records = [{"id": offset, "_kafka": {"partition": 3, "offset": offset}} for offset in (40, 41, 42)]
    deliver(site, "a.ndjson", ndjson_of(records), offsets=(40, 42), partition=3)
    site.run()
    [row] = trace(site, "id=41").json["rows"]
    assert [row[key] for key in ("topic", "partition", "offset", "line", "producer")] == [
        "orders",
        3,
        41,
        2,
        "filedge-materialize",
    ]

    shutil.move(site.inbox, site.folder / "archive")
    text = site.program("trace", "--config=pipeline.yaml", "--where=id=41").stdout
    assert "one of 40-42 of orders, partition 3" in text
    assert "name that with --dir" in text
    assert trace(site, "id=41", flags=["--dir=archive"]).json["rows"][0]["offset"] == 41


def test_protected_columns_are_searched_by_clear_values_and_not_shown(every_site):
    site = every_site
    site.program.env |= KEYS
    site.configure(columns=[column("id", "integer", **HASH), column("name", "string", **ENCRYPT)])
    site.drop("a.csv", csv_of([1, 2]))
    site.run()
    for condition in ("id=2", "name=name 2"):
        result = trace(site, condition)
        assert places(result) == [("a.csv", 3)]
        assert "name 2" not in result.stdout
    site.program.env["HASH_KEY"] = KEYS["ENCRYPT_KEY"]
    assert "another key" in trace(site, "id=2", expect=2).stderr


@pytest.mark.parametrize(
    ("type_", "written", "typed"),
    [
        ("decimal(9,2)", "1.5", "1.50"),
        ("date", "25/04/2026", "2026-04-25"),
        ("timestamp", "2026-01-05 10:00", "2026-01-05T11:00+01:00"),
        ("boolean", "Y", "true"),
        ("float", "0.1", "1e-1"),
    ],
)
def test_a_value_of_any_type_is_typed_plainly(every_site, type_, written, typed):
    every_site.configure(columns=[column("id", "integer"), column("v", type_, required=False)])
    every_site.drop("a.csv", f"id,v\n1,\n2,{written}\n")
    every_site.run()
    assert places(trace(every_site, f"v={typed}")) == [("a.csv", 3)]
    every_site.program("erase", "--config=pipeline.yaml", f"--where=v={typed}", "--reason=asked", "--yes")
    assert every_site.ids() == [1]


def test_under_cdc_it_is_the_change_that_won(site):
    site.use_cdc()
    site.drop("1.ndjson", changes(("c", 1, 1, "a"), ("u", 1, 5, "won"), ("u", 1, 2, "b")))
    site.run()
    assert places(trace(site, "id=1")) == [("1.ndjson", 2)]


def test_a_row_that_was_altered_has_no_line(site):
    site.drop("a.csv", csv_of([1]))
    site.run()
    site.destination.query("UPDATE t SET name = 'x'")
    assert "it was altered" in trace(site, "id=1").json["rows"][0]["why_no_line"]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("id", "COLUMN=VALUE"),
        ("nam=x", "Did you mean 'name'?"),
        ("id=seven", "'seven' is not an integer"),
        ("id=1", "no table 't'"),
    ],
)
def test_a_wrong_condition_is_explained(site, condition, message):
    assert message in trace(site, condition, expect=2).stderr
