import json

import pytest

from tests.loading.site import counts, csv_of


def manifest(record_count=2, version="1", **changed):
    document = {
        "eventType": "COMPLETE",
        "eventTime": "2026-05-25T10:30:00Z",
        "producer": "https://example.com/sink",
        "run": {
            "runId": "r-1",
            "facets": {"_filedgeManifest": {"manifest_version": version, "record_count": record_count}},
        },
        "job": {"namespace": "queue", "name": "kafka.orders"},
        "inputs": [
            {"name": "orders", "facets": {"_sourceRange": {"partition": 3, "start_offset": 10, "end_offset": 11}}}
        ],
    }
    return json.dumps(document | changed)


INVALID = {
    "missing": (None, "manifest_missing"),
    "cut": ('{"job":', "manifest_malformed_json"),
    "list": ("[]", "manifest_malformed_json"),
    "huge": (manifest(padding="x" * 2**20), "manifest_malformed_json"),
    "deep": ('{"a":' + "[" * 100_000 + "]" * 100_000 + "}", "manifest_malformed_json"),
    "version": (manifest(version="2"), "manifest_unsupported_version"),
    "job": (manifest(job={"name": "x"}), "manifest_missing_required_field"),
    "odd-job": (manifest(job="x", run=[1]), "manifest_missing_required_field"),
    "range": (manifest(inputs=[{"facets": {"_sourceRange": "10-11"}}]), "manifest_invalid_source_range"),
    "count": (manifest(record_count=3), "manifest_record_count_mismatch"),
}


def deliver(site, policy, text):
    site.configure(source_manifest=policy)
    site.drop("a.csv", csv_of([1, 2]))
    if text is not None:
        site.drop("a.csv.manifest.json", text)


def test_a_valid_manifest_is_attached(shared_site):
    deliver(shared_site, "required", manifest())
    assert counts(shared_site.run(), "files_scanned", "committed") == (1, 1)
    lineage = shared_site.program("lineage", "a.csv", "--json").json
    assert lineage["source_manifest"].pop("finished_at").startswith("2026-05-25T10:30:00")
    assert lineage["source_manifest"] == {
        "manifest_version": "1",
        "source_type": "queue",
        "source_name": "kafka.orders",
        "producer": "https://example.com/sink",
        "external_run_id": "r-1",
        "started_at": None,
        "record_count": 2,
        "source_range": {"partition": 3, "start_offset": 10, "end_offset": 11},
    }
    assert lineage["history"][0]["manifest"] == json.loads(manifest())


@pytest.mark.parametrize("case", INVALID)
def test_required_fails_the_file_with_the_category_and_path(site, case):
    text, category = INVALID[case]
    deliver(site, "required", text)
    site.run(expect=1)
    assert site.error().startswith(f"{category}: in/a.csv.manifest.json")
    assert site.ids() == []
    assert site.error() in site.program("validate", "in/a.csv", "--config", "pipeline.yaml", expect=1).stderr


def test_a_file_with_another_count_than_its_valid_manifest_fails_under_optional_too(site):
    deliver(site, "optional", INVALID["count"][0])
    site.run(expect=1)
    assert "it says 3 records, but the File has 2 rows" in site.error()
    assert site.ids() == []


@pytest.mark.parametrize("case", [case for case in INVALID if case != "count"])
def test_optional_loads_it_and_warns_unless_there_is_none(site, case):
    text, category = INVALID[case]
    deliver(site, "optional", text)
    assert (category in site.run().stderr) == (text is not None)
    assert site.ids() == [1, 2]


def test_disabled_does_not_look(site):
    deliver(site, "disabled", manifest(record_count=99))
    assert "manifest" not in site.run().stderr
    assert site.program("lineage", "a.csv", "--json").json["source_manifest"] is None


def test_a_manifest_that_arrives_late_lets_the_retry_through(site):
    deliver(site, "required", None)
    site.run(expect=1)
    site.drop("a.csv.manifest.json", manifest())
    assert counts(site.run(), "retried", "committed") == (1, 1)
    assert site.program("lineage", "a.csv", "--json").json["source_manifest"]["source_name"] == "kafka.orders"


def test_a_duplicate_delivery_keeps_its_own_manifest_in_the_history(site):
    deliver(site, "optional", manifest())
    site.run()
    site.drop("b.csv", csv_of([1, 2]))
    site.drop("b.csv.manifest.json", manifest(producer="second"))
    site.run()
    last = site.program("lineage", "b.csv", "--json").json["history"][-1]
    assert (last["event"], last["path"], last["manifest"]["producer"]) == ("duplicate", "b.csv", "second")


@pytest.mark.parametrize("time", ["yesterday", "2026-01-01T00:00:00+23:00", "0000-01-01T00:00:00", "20260101T10"])
def test_odd_values_in_a_manifest_cannot_stop_a_postgres_audit_db(postgres_site, time):
    deliver(postgres_site, "required", manifest(eventTime=time, producer="nul\0byte"))
    assert counts(postgres_site.run(), "committed") == (1,)
