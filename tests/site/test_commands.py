"""`serve`, its metrics and `export-audit`, without a browser."""

import json
import os
import shlex
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.loading.site import csv_of
from tests.site.pages import Server
from tests.support.programs import wait_for


def scrape(server):
    response = server.request("/metrics")
    assert response.status == 200
    assert response.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    samples = [sample for family in text_string_to_metric_families(response.text) for sample in family.samples]
    return {(sample.name, *sample.labels.values()): sample.value for sample in samples}


def test_metrics(shared_site):
    name = 'a "b"\\c'
    texts = [csv_of([1, 2]), csv_of([3])]
    shared_site.configure(name=name, retry_cap=1)
    for number, text in enumerate([*texts, "id,name\nx,y\n"]):
        shared_site.drop(f"{number}.csv", text)
    started = int(time.time())
    shared_site.run(expect=1)
    server = Server(shared_site.program)

    found = scrape(server)
    committed_at = found.pop(("filedge_last_commit_timestamp_seconds", name))
    assert started <= committed_at <= time.time()
    assert 0 <= found.pop(("filedge_last_commit_age_seconds", name)) <= time.time() - started
    assert started <= found.pop(("filedge_last_run_timestamp_seconds", name)) <= time.time()
    attention = {key[2:]: found.pop(key) for key in list(found) if key[0] == "filedge_attention"}
    assert {key: count for key, count in attention.items() if count} == {("failed", "fault"): 1}
    assert attention["findings", "fault"] == 0
    assert found == {
        ("filedge_last_run_success", name): 0,
        ("filedge_files", name, "pending"): 0,
        ("filedge_files", name, "processing"): 0,
        ("filedge_files", name, "committed"): 2,
        ("filedge_files", name, "failed"): 1,
        ("filedge_terminal_files", name): 1,
        ("filedge_stuck_files", name): 0,
        ("filedge_gone_files", name): 0,
        ("filedge_undone_files", name): 0,
        ("filedge_quarantined_rows", name): 0,
        ("filedge_committed_rows", name): len(shared_site.ids()),
        ("filedge_committed_bytes", name): len("".join(texts)),
    }

    shared_site.audit.query("UPDATE etl_file_audit SET updated_at = '2020-01-01T00:00:00.000000+00:00'")
    wait_for(lambda: scrape(server)["filedge_last_commit_timestamp_seconds", name] == 1_577_836_800)
    age = scrape(server)["filedge_last_commit_age_seconds", name]
    assert age == pytest.approx(time.time() - 1_577_836_800, abs=300)


def test_metrics_fail_without_an_audit_db_and_are_zero_before_the_first_file(site):
    server = Server(site.program, "--pipeline-name", "t")
    assert server.request("/metrics").status == 503
    assert not site.audit.path.exists()
    site.run()
    found = scrape(server)
    assert found["filedge_files", "t", "committed"] == 0
    assert ("filedge_last_commit_age_seconds", "t") not in found


def test_a_mistyped_pipeline_name_does_not_read_as_healthy(shared_site):
    shared_site.drop("a.csv", csv_of([1]))
    for table in ("orders", "users"):
        shared_site.configure(dest_table=table)
        shared_site.run()
    for command in (["status", "--check"], ["export-audit", "--output", "audit.html"], ["serve", "--port=0"]):
        error = shared_site.program(*command, "--pipeline-name", "ordres", expect=1).stderr
        assert "Did you mean 'orders'? It has: orders, users." in error


def test_a_suggested_command_reaches_the_audit_db_that_was_typed(shared_site):
    shared_site.configure(retry_cap=1)
    shared_site.drop("bad.csv", "id,name\nx,y\n")
    shared_site.run(expect=1)
    server = Server(shared_site.program, "--audit-db-url", shared_site.audit.url)
    [file] = json.loads(server.request("/data/files").text)["files"]
    assert "postgres" not in file["command"]

    url = shared_site.program.env.pop("FILEDGE_AUDIT_DB_URL")
    words = shlex.split(file["command"].replace("$FILEDGE_AUDIT_DB_URL", url))
    assert shared_site.program(*words[1:]).stdout.startswith("Requeued: bad.csv")


def test_it_listens_on_loopback_and_answers_only_to_its_own_names(site):
    server = Server(site.program, "--allow-host", "Audit.Example")
    with open("/proc/net/tcp") as sockets:
        listening = [line.split()[1] for line in sockets if line.split()[3] == "0A"]
    assert [address for address in listening if address.endswith(f":{server.port:04X}")] == [
        f"0100007F:{server.port:04X}"
    ]

    for host in ("localhost", f"LOCALHOST:{server.port}", "127.0.0.1:9000", "[::1]:9000", "audit.example:443"):
        assert server.request("/", host=host).status == 200, host
    for host in ("other.example", "localhost.example", "127.0.0.1.example", "localhost:80@other.example", "[x]", ""):
        for path in ("/", "/data/overview", "/metrics"):
            assert server.request(path, host=host).status == 403, host


def test_it_is_read_only_and_refuses_what_it_does_not_know(site):
    site.drop("a.csv", csv_of([1]))
    site.run()
    before = site.audit.path.read_bytes()
    server = Server(site.program)
    for method in ("POST", "PUT", "DELETE"):
        assert server.request("/data/files", method).status == 405
    for path, status in [
        ("/audit.db", 404),
        ("/../audit.db", 404),
        ("/data/files?skip=-1", 400),
        ("/data/files?limit=99999999999999999999", 400),
        ("/data/files?standing=nope", 400),
        ("/data/files?text=%00%ff'--&pipeline=%00", 200),
    ]:
        assert server.request(path).status == status, path
    assert site.audit.path.read_bytes() == before


def test_a_server_for_one_pipeline_shows_no_other(site):
    digest = site.drop("a.csv", csv_of([1]))
    site.run()
    site.configure(dest_table="other", file_pattern="b.csv")
    site.drop("b.csv", csv_of([2]))
    site.run()
    for name, shown in [("t", "a.csv"), ("other", "b.csv")]:
        server = Server(site.program, "--pipeline-name", name)
        assert [file["name"] for file in json.loads(server.request("/data/files?pipeline=t").text)["files"]] == [shown]
        assert ("a.csv" in server.request(f"/data/file?pipeline=t&hash={digest}").text) == (name == "t")


def test_it_outlives_a_broken_audit_db(site):
    site.run()
    server = Server(site.program)
    whole = site.audit.path.read_bytes()
    site.audit.path.write_bytes(b"not a database" * 100)
    broken = server.request("/metrics")
    assert (broken.status, "Audit DB" in broken.text) == (503, True)
    site.audit.path.write_bytes(whole)
    assert server.request("/metrics").status == 200


def test_a_port_in_use_is_not_shared(site):
    server = Server(site.program)
    assert "it is in use" in site.program("serve", "--no-open", "--port", server.port, expect=1).stderr


def test_a_desktop_gets_a_browser_unless_told_not_to(site):
    opener = site.folder / "xdg-open"
    opener.write_text('#!/bin/sh\necho "$1" >> opened\n')
    opener.chmod(0o755)
    desktop = {"DISPLAY": "none", "PATH": f"{site.folder}:{os.environ['PATH']}"}
    Server(site.program, "--no-open", env=desktop).request("/")
    server = Server(site.program, env=desktop)
    opened = site.folder / "opened"
    assert wait_for(lambda: opened.exists() and opened.read_text()) == server.url + "\n"


def test_export_takes_its_path_from_the_registry_and_keeps_the_page_when_there_is_nothing_to_read(site):
    (site.folder / "pipeline-registry.yaml").write_text(
        "version: 1\npipelines:\n- id: feed\n  folder: .\n  watched_directory: in\n"
        "  audit_db: env:FILEDGE_AUDIT_DB_URL\n  audit_export: site/index.html\n"
    )
    site.drop("a.csv", csv_of([1]))
    site.run()
    assert site.program("export-audit", "--pipeline", "feed").stdout == "Exported 1 file records to site/index.html\n"
    page = (site.folder / "site/index.html").read_text()

    assert "--output" in site.program("export-audit", expect=1).stderr
    assert "the Audit DB itself" in site.program("export-audit", "--output", "audit.db", expect=1).stderr
    site.audit.path.unlink()
    assert "nothing to export" in site.program("export-audit", "--pipeline", "feed", expect=1).stderr
    assert (site.folder / "site/index.html").read_text() == page
