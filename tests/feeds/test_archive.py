"""Moving Files that have loaded, and finding them again."""

import os
import pathlib
import shutil
import tempfile

import pytest
import yaml

from tests.feeds.support import DAY, add_columns, clock_at, files_in, trace
from tests.loading.site import counts, csv_of
from tests.loading.test_watch import NO_POLLING, Watcher
from tests.stores.places import StoreSite
from tests.support.power_loss import Disk

MANIFEST = '{"job": {"namespace": "bank", "name": "settlements"}}'
POINTS = [
    "archive.begun",
    "archive.manifest_held",
    "archive.held",
    "archive.arrived",
    "archive.arrived:2",
    "archive.moved",
]


def deliver(site):
    files = {"a.csv": csv_of([1]), "a.csv.manifest.json": MANIFEST, "b.csv": csv_of([2])}
    for name, text in files.items():
        site.drop(name, text)
    return {name: text.encode() for name, text in files.items()}


@pytest.fixture
def feed(site):
    site.configure(archive="done")
    return site


@pytest.fixture
def other_disk(tmp_path):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        assert os.stat(folder).st_dev != tmp_path.stat().st_dev
        yield pathlib.Path(folder)


def test_loaded_files_move_with_their_manifests_and_the_others_stay(site):
    site.configure(archive="done/%Y/%m", timezone="Pacific/Auckland", file_pattern="**/*.csv")
    moved = deliver(site) | {"eu/copy.csv": csv_of([1]).encode()}
    site.drop("eu/copy.csv", csv_of([1]))
    site.drop("bad.csv", "id\nx\n")
    site.drop("notes.txt", "x")
    assert site.run(env=clock_at("2031-01-31 20:00:00"), expect=1).json["archived"] == 3
    assert files_in(site.folder / "done/2031/02") == moved
    assert sorted(files_in(site.inbox)) == ["bad.csv", "notes.txt"]
    assert site.events("b.csv")[-1] == "archived"


def test_verify_trace_erase_and_reload_find_a_file_there(shared_site):
    site = shared_site
    add_columns(site, DAY)
    site.configure(archive="done/%Y")
    for day in ("05", "06"):
        site.drop(f"settle_202701{day}.csv", csv_of([1]))
    site.run()
    site.destination.query("UPDATE t SET name = 'edited' WHERE day = '2027-01-06'")
    [finding] = site.verify(expect=1)["findings"]
    assert "Row 1, line 2: column 'name' differs" in finding["problem"]
    site.program("requeue", "settle_20270106.csv", "--reload")
    site.run()
    assert site.verify()["findings"] == []
    row = trace(site, "day=2027-01-06")
    assert (row["line"], row["values"]["name"]) == (2, "name 1")
    assert pathlib.Path(row["archived_at"]).read_text() == csv_of([1])
    erase = ("erase", "--config", "pipeline.yaml", "--where", "id=1", "--reason", "asked", "--yes")
    assert row["archived_at"] in site.program(*erase).stdout


def test_a_name_that_is_taken_is_never_overwritten(feed):
    for ids in ([1], [2], [2], [2]):
        feed.drop("a.csv", csv_of(ids))
        feed.run()
    archived = files_in(feed.folder / "done")
    assert archived.pop("a.csv") == csv_of([1]).encode()
    assert [(name.split("/")[1], text) for name, text in archived.items()] == [("a.csv", csv_of([2]).encode())] * 3
    assert feed.ids() == [1, 2]
    feed.drop("a.csv", csv_of([3]))
    assert feed.verify()["findings"] == []


def test_an_archived_file_that_is_altered_is_a_finding(feed):
    deliver(feed)
    feed.run()
    (feed.folder / "done/b.csv").write_text(csv_of([3]))
    assert [(each["kind"], each["filename"]) for each in feed.verify(expect=1)["findings"]] == [
        ("file_altered", "b.csv")
    ]


@pytest.mark.parametrize("is_copied", [False, True])
@pytest.mark.parametrize("point", POINTS)
def test_a_kill_at_each_step_loses_and_repeats_nothing(site, other_disk, point, is_copied):
    done = other_disk if is_copied else site.folder / "done"
    site.configure(archive=str(done))
    files = deliver(site)
    site.run(crash_at=point)
    site.run()
    assert (files_in(done), files_in(site.inbox), site.ids()) == (files, {}, [1, 2])
    assert site.events("a.csv").count("archived") == site.events("b.csv").count("archived") == 1


@pytest.mark.parametrize("names_survive", [False, True])
@pytest.mark.parametrize("point", ["archive.held", "archive.arrived:2", "archive.moved", None])
def test_a_power_cut_loses_no_file(feed, sync_logger, point, names_survive):
    disk = Disk(feed.folder, ["in", "done"], sync_logger)
    files = deliver(feed)
    feed.program.env |= disk.env
    os.spawnvpe(os.P_WAIT, "sync", ["sync", feed.folder, feed.inbox, *feed.inbox.iterdir()], os.environ | disk.env)
    feed.run(crash_at=point)
    disk.lose_power(names_survive)
    feed.inbox.mkdir(exist_ok=True)
    feed.run()
    assert set(files_in(feed.folder / "done").values()) == set(files.values())
    assert feed.ids() == [1, 2]


@pytest.mark.parametrize("dies", [False, True])
def test_a_new_file_that_takes_the_name_meanwhile_is_loaded(feed, dies):
    feed.drop("a.csv", csv_of([1]))
    paused = feed.start(pause_at="archive.begun", crash_at="archive.held" if dies else None).wait_until_paused()
    feed.drop("a.csv", csv_of([2]))
    paused.resume().finish(None)
    if dies:
        feed.drop("a.csv", csv_of([3]))
    feed.run()
    assert feed.ids() == ([1, 2, 3] if dies else [1, 2])
    assert files_in(feed.inbox) == {}


def test_two_workers_move_each_file_once(shared_site):
    shared_site.configure(archive="done")
    files = deliver(shared_site)
    paused = shared_site.start(pause_at="archive.held").wait_until_paused()
    assert shared_site.run().json["archived"] == 0
    assert paused.resume().finish().json["archived"] == 2
    assert files_in(shared_site.folder / "done") == files


def test_an_archive_that_cannot_be_written_stops_no_load(feed):
    (feed.folder / "done").write_text("a file")
    files = deliver(feed)
    assert "cannot be archived" in feed.run(expect=1).stderr
    assert (feed.ids(), files_in(feed.inbox)) == ([1, 2], files)
    (feed.folder / "done").unlink()
    feed.run()
    assert files_in(feed.folder / "done") == files


def test_an_archive_inside_the_directory_is_not_loaded_and_a_link_is_archived_as_its_file(site):
    site.configure(archive="in/done/%Y", file_pattern="**")
    (site.folder / "real.csv").write_text(csv_of([1]))
    (site.inbox / "a.csv").symlink_to("../real.csv")
    site.run()
    assert counts(site.run(), "files_scanned", "archived") == (0, 0)
    assert list(files_in(site.inbox).values()) == [csv_of([1]).encode()]
    site.configure(archive="in/%Y")
    assert "a folder of its own" in site.run(expect=1).stderr


def test_a_file_waits_for_the_other_pipelines_of_its_directory(feed):
    other = {key: value for key, value in feed.settings.items() if key != "archive"} | {"dest_table": "u"}
    (feed.folder / "other.yaml").write_text(yaml.safe_dump(other))
    run_other = ("run", "--dir", "in", "--config", "other.yaml")
    feed.program(*run_other)
    deliver(feed)
    assert "until pipeline 'u' has loaded them" in feed.run().stderr
    feed.program(*run_other)
    assert feed.run().json["archived"] == 2


def test_a_watcher_archives(feed):
    watcher = Watcher(feed, NO_POLLING)
    for count in (1, 2):
        feed.drop("a.csv", csv_of([count]))
        watcher.wait_for_total("archived", count)
    watcher.stop()
    assert feed.ids() == [1, 2]


@pytest.mark.parametrize("point", ["archive.begun", "archive.arrived", "archive.arrived:2"])
@pytest.mark.parametrize("store", ["s3", "gcs"])
def test_from_a_bucket_to_a_bucket(request, filedge, store, point):
    site = StoreSite(filedge, request.getfixturevalue(f"{store}_server").new_bucket())
    site.configure(archive=site.bucket.url("done"))
    files = deliver(site)
    site.run(crash_at=point)
    site.run()
    assert sorted(site.bucket.keys()) == sorted(f"done/{name}" for name in files)
    assert {name: site.bucket.get(f"done/{name}") for name in files} == files
    site.program("requeue", "a.csv", "--reload")
    assert site.run().json["committed"] == 1
    report = site.verify()
    assert (site.ids(), report["findings"], report["notes"]) == ([1, 2], [], [])


def test_from_a_folder_to_a_bucket(site, s3_server):
    bucket = s3_server.new_bucket()
    site.program.env |= bucket.env
    site.configure(archive=bucket.url("done"))
    files = deliver(site)
    site.run()
    assert ({name: bucket.get(f"done/{name}") for name in files}, files_in(site.inbox)) == (files, {})
    shutil.rmtree(site.inbox)
    assert trace(site, "id=2")["line"] == 2


def test_a_file_that_ends_inside_a_record_waits_for_its_writer(feed):
    feed.drop("a.csv", "name,id\na,12")
    assert feed.run().json["archived"] == 0
    with open(feed.inbox / "a.csv", "a") as file:
        file.write("345")
    assert feed.run(env=clock_at("2099-01-01 00:00:00")).json["archived"] == 1
    assert feed.ids() == [12345]


def test_an_earlier_archive_inside_the_directory_does_not_load_again(site):
    add_columns(site, {"from": "path", "pattern": "^([^/]+)/", "dest": "folder", "type": "string"})
    site.configure(archive="in/done", file_pattern="**/*.csv")
    site.drop("x/a.csv", csv_of([1]))
    site.run()
    site.configure(archive="old")
    for _ in range(2):
        assert "archived here earlier" in site.run().stderr
    assert site.rows("folder") == [("x",)]
    site.configure(archive="in")
    site.program("validate", "in/done/x/a.csv", "--config", "pipeline.yaml", "--dir", "in", expect=2)
