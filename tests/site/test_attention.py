"""Runs and proofs are recorded, and one list of what needs attention is behind status --check and the metrics."""

import json
import os
import shutil

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.loading.site import column, csv_of
from tests.proof.support import load_two, verify
from tests.protection.support import QUARANTINE, mend, redrop, sidecar_of
from tests.site.deliveries import deliver
from tests.site.pages import Server


def attention(site):
    """The kinds on the list, once the check, the metrics and the site's data are seen to agree on it."""
    result = site.program("status", "--check", "--json", expect=None)
    listed = {(each["kind"], each["severity"], each["count"]) for each in result.json["attention"]}
    assert result.returncode == any(severity == "fault" for _, severity, _ in listed)
    server = Server(site.program)
    [family] = [
        each
        for each in text_string_to_metric_families(server.request("/metrics").text)
        if each.name == "filedge_attention"
    ]
    assert {
        (each.labels["kind"], each.labels["severity"], each.value) for each in family.samples if each.value
    } == listed
    shown = json.loads(server.request("/data/attention").text)["concerns"]
    assert {(each["kind"], each["count"]) for each in shown} == {(kind, count) for kind, _, count in listed}
    server.process.terminate()
    return sorted(kind for kind, _, _ in listed)


def last(site, what):
    [pipeline] = site.program("status", "--json").json["pipelines"]
    return pipeline[what]


def test_findings_stand_until_a_verify_that_looks_as_far_passes(shared_site):
    site = shared_site
    load_two(site)
    assert (attention(site), last(site, "last_verify")) == ([], None)
    site.destination.query("UPDATE t SET name = 'x' WHERE id = 1")
    assert verify(site, expect=1)["recorded"]
    assert attention(site) == ["findings"]
    assert "values_altered in a.csv" in site.program("status", "--check", expect=1).stderr
    verify(site, "--counts-only")
    assert attention(site) == ["findings"]
    site.destination.query("UPDATE t SET name = 'name 1' WHERE id = 1")
    verify(site)
    assert attention(site) == []
    assert site.audit.query("SELECT outcome FROM etl_proofs ORDER BY id") == [("findings",), ("ok",), ("ok",)]


def test_a_verify_that_cannot_tell_is_a_warning(site):
    load_two(site)
    site.program("verify", "--config=pipeline.yaml", "--dir=nowhere", expect=2)
    assert attention(site) == ["unproved"]


def stop_by_schema(site):
    site.configure(columns=[column("other", "integer")])


def stop_by_yaml(site):
    (site.folder / "pipeline.yaml").write_text("format: [")


def stop_by_directory(site):
    shutil.rmtree(site.inbox)


@pytest.mark.parametrize("stop", [stop_by_schema, stop_by_yaml, stop_by_directory])
def test_a_run_that_stops_needs_attention_until_one_gets_through(shared_site, stop):
    site = shared_site
    load_two(site)
    assert (last(site, "last_run")["outcome"], last(site, "last_run")["message"]) == ("ok", "2 Files loaded.")
    settings = dict(site.settings)
    stop(site)
    error = site.run("--log-format=text", expect=1).stderr
    assert attention(site) == ["run_stopped"]
    assert last(site, "last_run")["message"].splitlines()[0] in error
    site.inbox.mkdir(exist_ok=True)
    site.configure(**settings)
    site.run()
    assert attention(site) == []


def test_a_run_that_is_killed_is_told_from_one_that_is_going_on(shared_site):
    site = shared_site
    load_two(site)
    site.drop("c.csv", csv_of([6]))
    worker = site.start(pause_at="run.hashed").wait_until_paused()
    assert attention(site) == []
    worker.kill()
    worker.wait()
    assert attention(site) == ["run_stopped"]
    assert last(site, "last_run")["outcome"] == "died"


def test_a_gap_is_a_fault_until_a_verify_allows_it(site):
    deliver(site, "a.csv", csv_of([1]), offsets=(0, 0))
    deliver(site, "b.csv", csv_of([2]), offsets=(5, 5))
    site.run()
    verify(site, expect=1)
    assert attention(site) == ["gap"]
    verify(site, "--allow-gap=orders:0:1-4")
    assert attention(site) == []


def test_quarantined_rows_are_a_warning_until_they_are_redropped_or_dismissed(shared_site):
    site = shared_site
    site.configure(quarantine=QUARANTINE)
    original = site.drop("data.csv", csv_of([1, "x"]))
    site.drop("other.csv", csv_of([3, "y"]))
    site.run()
    mend(sidecar_of(site), id="2")
    redrop(site, sidecar_of(site), "--output=in/mended.redrop.ndjson")
    site.run()
    assert (attention(site), site.program("status", "--json").json["quarantined_rows"]) == (["quarantined"], 1)
    assert site.program("lineage", "mended.redrop.ndjson", "--json").json["redrop_of"] == original
    site.program("dismiss", "other.csv", "--reason=a test row")
    assert attention(site) == []
    site.program("undo", "mended.redrop.ndjson", "--config=pipeline.yaml", "--yes")
    assert attention(site) == ["quarantined"]


def test_with_a_read_only_login_verify_works_and_says_that_it_recorded_nothing(postgres_site):
    site = postgres_site
    load_two(site)
    role = f"reader_{os.urandom(4).hex()}"
    site.audit.query(
        f"CREATE ROLE {role} LOGIN PASSWORD 'reader'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}"
    )
    url = f"postgresql://{role}:reader@{site.audit.url.split('@')[1]}"
    site.configure(connector={"type": "postgres", "url": url})
    report = verify(site, "--dir=in", "--audit-db-url", url)
    assert (report["proved_files"], report["recorded"]) == (2, False)
    assert report["notes"][0].startswith("This verify recorded nothing: ")
    assert last(site, "last_verify") is None


def test_verify_all_goes_through_the_registry(site):
    load_two(site)
    shutil.copytree(site.inbox, site.folder / "in2")
    (site.folder / "other").mkdir()
    (site.folder / "other/pipeline.yaml").write_text(yaml.safe_dump(site.settings | {"dest_table": "u"}))
    entries = [
        {"id": name, "folder": folder, "watched_directory": inbox, "audit_db": site.audit.url}
        for name, folder, inbox in [("one", ".", "in"), ("two", "other", "in2")]
    ]
    (site.folder / "pipeline-registry.yaml").write_text(yaml.safe_dump({"version": 1, "pipelines": entries}))
    assert [each["ok"] for each in site.program("verify", "--all", "--json", expect=2).json] == [True, False]
    site.program("run", "--all")
    site.program("verify", "--all")
    site.destination.query("UPDATE u SET name = 'x' WHERE id = 1")
    one, two = site.program("verify", "--all", "--json", expect=1).json
    assert (one["id"], one["compared_files"], two["findings"][0]["differences"][0]["line"]) == ("one", 2, 2)
