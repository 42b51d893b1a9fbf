"""filedge-fetch on an SFTP server."""

import base64
import contextlib
import hashlib
import hmac
import itertools
import json
import os
import time

import asyncssh
import pytest
import yaml

from tests.feeds.support import files_in
from tests.loading.site import csv_of
from tests.support.power_loss import Disk
from tests.support.programs import Program
from tests.support.sftp import PASSWORD, USER, SftpServer


class Fetching:
    def __init__(self, program, server):
        self.program, self.server, self.folder = program, server, program.folder
        self.out = server.root / "out"
        self.out.mkdir()
        self.times = itertools.count(int(time.time()) - 3600)
        server.client_key.write_private_key(self.folder / "key")
        self.trust(server.known_hosts())
        self.settings = {"name": "bank", "type": "sftp", "host": "127.0.0.1", "port": server.port, "user": USER}
        self.configure(key="key", known_hosts="known_hosts", path="out", settle_seconds=0)
        self.configure(watched_directory="in", staging_dir="staging", state_dir="state")

    def configure(self, **changed):
        self.settings |= changed
        (self.folder / "sources.yaml").write_text(yaml.safe_dump({"version": 1, "sources": [self.settings]}))

    def trust(self, text):
        (self.folder / "known_hosts").write_text(text)

    def upload(self, name, text, modified=None):
        (self.out / name).write_text(text)
        os.utime(self.out / name, (0, modified or next(self.times)))

    def start(self, *flags, **options):
        return self.program.start("--config", "sources.yaml", "--source", "bank", "--json", *flags, **options)

    def __call__(self, *flags, **options):
        return self.program("--config", "sources.yaml", "--source", "bank", "--json", *flags, **options)

    def landed(self):
        files = files_in(self.folder / "in")
        return {name: data.decode() for name, data in files.items() if not name.endswith(".manifest.json")}


@pytest.fixture
def make_fetch(tmp_path):
    with contextlib.ExitStack() as stack:
        program = stack.enter_context(Program("filedge-fetch", tmp_path))
        yield lambda **options: Fetching(program, stack.enter_context(SftpServer(tmp_path / "server", **options)))


@pytest.fixture
def fetch(make_fetch):
    return make_fetch()


def test_each_version_is_downloaded_once_and_loads_with_its_manifest(site, fetch):
    site.configure(source_manifest="required")
    fetch.configure(pattern="*.csv")
    fetch.upload("a.csv", csv_of([1]))
    for name in ("notes.txt", ".hidden.csv", "b.csv.part"):
        fetch.upload(name, "x")
    (fetch.out / "folder.csv").mkdir()
    assert fetch().json["paths"] == ["in/a.csv"]
    assert fetch().json["paths"] == []
    site.run()
    fetch.upload("a.csv", csv_of([1, 2]))
    assert fetch().json["paths"] == ["in/a.csv.version-2"]
    fetch.upload("a.csv", csv_of([3]))
    assert fetch().json["paths"] == ["in/a.csv.version-3"]
    site.run()
    assert (site.ids(), fetch.server.downloads) == ([1, 2, 3], ["a.csv"] * 3)
    assert site.verify()["findings"] == []
    manifest = json.loads((site.inbox / "a.csv.manifest.json").read_text())
    assert (
        manifest["run"]["facets"]["_filedgeManifest"]["content_sha256"]
        == hashlib.sha256(csv_of([1]).encode()).hexdigest()
    )
    assert f"sftp://bank@127.0.0.1:{fetch.server.port}" in site.program("lineage", "a.csv").stdout


@pytest.mark.parametrize("archive", [None, "done"])
@pytest.mark.parametrize("runs_between", [False, True])
def test_a_snapshot_that_goes_back_ends_as_the_server_has_it(site, fetch, runs_between, archive):
    site.configure(write_mode="truncate", archive=archive)
    for ids in ([1], [2], [1]):
        fetch.upload("a.csv", csv_of(ids))
        fetch()
        if runs_between:
            site.run()
    site.run()
    assert site.ids() == [1]


@pytest.mark.parametrize("settings", [{"write_mode": "truncate"}, {"resend": "replace"}], ids=str)
def test_the_plain_name_follows_versions_that_were_archived(site, fetch, settings):
    site.configure(archive="done", **settings)
    for versions in ([[1, 2], [1, 3]], [[1, 2]]):
        for ids in versions:
            fetch.upload("a.csv", csv_of(ids))
            fetch()
        site.run()
        assert site.ids() == versions[-1]


def test_a_later_version_mends_one_that_failed(site, fetch):
    site.configure(retry_cap=1)
    for text in ("id\nx\n", csv_of([1])):
        fetch.upload("a.csv", text)
        fetch()
        site.run(expect=None)
    site.program("status", "--check")


def test_a_correction_is_known_as_one(site, fetch):
    site.configure(resend="replace")
    for ids in ([1, 2], [2, 3]):
        fetch.upload("a.csv", csv_of(ids))
        fetch()
        site.run()
    assert site.ids() == [2, 3]


@pytest.mark.parametrize("after", ["leave", "delete", {"move": "sent"}], ids=str)
@pytest.mark.parametrize(
    "point",
    [
        "sftp.downloading:2",
        "sftp.staged",
        "sftp.intent_recorded",
        "land.sidecar_promoted",
        "land.data_promoted",
        "land.synced",
        "sftp.landed",
        "sftp.cleared_away",
    ],
)
def test_a_kill_at_each_step_loses_and_repeats_nothing(fetch, point, after):
    fetch.configure(after=after)
    files = {"a.csv": csv_of([1]), "b.csv": csv_of(range(30_000))}
    for name, text in files.items():
        fetch.upload(name, text)
    fetch(crash_at=None if (point, after) == ("sftp.cleared_away", "leave") else point)
    assert all((fetch.out / name).exists() or name in fetch.landed() for name in files)
    fetch()
    assert fetch.landed() == files
    assert len(files_in(fetch.folder / "in")) == 4
    assert len(fetch.server.downloads) == (4 if point in ("sftp.downloading:2", "sftp.staged") else 2)
    kept = {"leave": ["a.csv", "b.csv"], "delete": []}.get(str(after), ["sent/a.csv", "sent/b.csv"])
    assert (sorted(files_in(fetch.out)), files_in(fetch.folder / "staging")) == (kept, {})


@pytest.mark.parametrize("point", ["sftp.intent_recorded", "land.data_promoted", "sftp.cleared_away"])
def test_a_file_is_durable_before_the_server_loses_it(fetch, sync_logger, point):
    disk = Disk(fetch.folder, ["in", "staging", "state"], sync_logger)
    fetch.configure(after="delete")
    fetch.upload("a.csv", csv_of([1]))
    fetch(crash_at=point, env=disk.env)
    disk.lose_power(names_survive=False)
    fetch()
    assert (fetch.landed(), files_in(fetch.out)) == ({"a.csv": csv_of([1])}, {})


def test_a_file_that_was_archived_before_the_fetch_recovered_is_not_repeated(site, fetch):
    site.configure(archive="done")
    fetch.upload("a.csv", csv_of([1]))
    fetch(crash_at="land.synced")
    site.run()
    fetch()
    site.run()
    assert site.ids() == [1]


def test_a_newer_version_is_not_deleted_and_a_move_overwrites_nothing(fetch):
    fetch.configure(after={"move": "/sent"})
    fetch.upload("a.csv", "one")
    paused = fetch.start(pause_at="sftp.landed").wait_until_paused()
    fetch.upload("a.csv", "two")
    paused.resume().finish()
    fetch()
    fetch.upload("a.csv", "three")
    fetch()
    assert sorted(fetch.landed().values()) == ["one", "three", "two"]
    assert files_in(fetch.server.root) == {"sent/a.csv": b"two", "sent/a.csv.version-2": b"three"}
    fetch.configure(after={"move": "../out"})
    assert "another folder" in fetch(expect=1).stderr


def test_a_file_that_may_still_be_growing_is_left(fetch):
    fetch.configure(settle_seconds=None, after="delete")
    fetch.upload("young.csv", "x", modified=time.time())
    fetch.upload("old.csv", "x")
    fetch.upload("growing.csv", "x")

    def grow(_offset):
        if fetch.server.downloads[-1] == "growing.csv" and (fetch.out / "growing.csv").stat().st_size == 1:
            fetch.upload("growing.csv", "xy")

    fetch.server.before_read = grow
    assert fetch().json["unfinished"] == ["growing.csv", "young.csv"]
    assert (fetch.landed(), sorted(files_in(fetch.out))) == ({"old.csv": "x"}, ["growing.csv", "young.csv"])


def test_a_server_whose_clock_is_ahead_is_timed_by_ours(fetch):
    fetch.configure(settle_seconds=1)
    fetch.upload("a.csv", "x", modified=time.time() + 7200)
    fetch()
    time.sleep(1)
    fetch()
    assert fetch.landed() == {"a.csv": "x"}


def test_a_dropped_connection_is_ridden_out(fetch):
    files = {"a.csv": "small", "b.csv": csv_of(range(200_000))}
    for name, text in files.items():
        fetch.upload(name, text)

    def drop_once(offset):
        if offset > 2_000_000 and len(fetch.server.logins) == 1:
            fetch.server.drop_connections()

    fetch.server.before_read = drop_once
    fetch()
    assert (fetch.landed() == files, len(fetch.server.logins)) == (True, 2)


def test_names_stay_inside_the_directory_and_one_refusal_stops_no_other_file(fetch):
    fetch.configure(after="delete")
    fetch.server.odd_names = [b"../escaped.csv", b"a/../../escaped.csv", b"/tmp/escaped.csv"]
    fetch.server.refused = {("open", "locked.csv"), ("remove", "kept.csv")}
    for name in ("locked.csv", "kept.csv", "empty.csv", "line\nbreak.csv", os.fsdecode(b"\xdcber.csv"), "n" * 250):
        fetch.upload(name, "" if name == "empty.csv" else "x")
    (fetch.out / "link.csv").symlink_to("kept.csv")
    assert len(fetch(expect=1).json["errors"]) == 6
    assert sorted(name.lower() for name in fetch.landed()) == [
        "\\xdcber.csv",
        "empty.csv",
        "kept.csv",
        "line\\nbreak.csv",
        "link.csv",
    ]
    assert list(fetch.folder.rglob("escaped*")) == []


@pytest.mark.parametrize(
    ("known", "words"),
    [
        (lambda server: "", "is not in known_hosts"),
        (lambda server: server.known_hosts().replace(f":{server.port}", ":1"), "is not in known_hosts"),
        (lambda server: server.known_hosts(asyncssh.generate_private_key("ssh-ed25519")), "may be another server"),
        (lambda server: server.known_hosts(asyncssh.generate_private_key("ssh-rsa")), "may be another server"),
        (lambda server: f"{server.known_hosts()}@revoked {server.known_hosts()}", "revoked"),
    ],
)
def test_an_unknown_or_changed_host_key_is_refused_before_any_login(fetch, known, words):
    fetch.trust(known(fetch.server))
    error = fetch(expect=1).stderr
    assert words in error
    assert fetch.server.host_keys[0].get_fingerprint() in error
    assert fetch.server.logins == []


@pytest.mark.parametrize("kind", ["ssh-rsa", "ecdsa-sha2-nistp256"])
def test_known_hosts_as_people_keep_it(make_fetch, kind):
    fetch = make_fetch(host_key_types=["ssh-ed25519", kind])
    host, key = fetch.server.known_hosts().strip().split(" ", 1)
    salt = bytes(range(20))
    hashed = "|".join(base64.b64encode(part).decode() for part in (salt, hmac.digest(salt, host.encode(), "sha1")))
    fetch.trust(f"# partners\r\nnonsense\r\n@cert-authority * {key}\r\n|1|{hashed} {key} the bank\r\n")
    fetch()
    assert fetch.server.logins == [USER]


@pytest.mark.parametrize("options", [{}, {"password_auth": False}], ids=["plain", "interactive"])
def test_a_password(make_fetch, options):
    fetch = make_fetch(**options)
    fetch.configure(key=None, password="env:WORDS")
    fetch(env={"WORDS": PASSWORD})
    result = fetch(env={"WORDS": "wrong words"}, expect=1)
    assert "refused the login" in result.stderr
    assert "wrong words" not in result.stderr + result.stdout
    assert len(fetch.server.logins) == 2
    fetch.configure(password=PASSWORD)
    assert PASSWORD not in fetch(expect=1).stderr


def test_a_key_with_a_passphrase(fetch):
    key = fetch.server.client_key.export_private_key(passphrase="open up").decode()
    fetch.configure(key="env:KEY", passphrase="env:WORDS")
    fetch(env={"KEY": key.strip(), "WORDS": "open up"})
    assert "passphrase" in fetch(env={"KEY": key, "WORDS": "other"}, expect=1).stderr


def test_a_dry_run_connects_to_nothing_and_a_missing_folder_is_named(fetch):
    fetch.configure(path="elsewhere")
    assert fetch("--dry-run").json["dry_run"]
    assert (fetch.server.connections, (fetch.folder / "state").exists()) == ([], False)
    assert "cannot list 'elsewhere'" in fetch(expect=1).stderr


def test_a_backlog_of_snapshots_ends_with_the_newest_on_the_server(site, fetch):
    site.configure(write_mode="truncate")
    fetch.upload("snap_31122025.csv", csv_of([1]), modified=1_767_139_200)
    fetch.upload("snap_01012026.csv", csv_of([2]), modified=1_767_225_600)
    fetch()
    site.run()
    assert site.ids() == [2]
