"""Killed anywhere, the fetcher still gets each record into the table once."""

import collections
import shutil
import signal

import pytest

from tests.fetch.servers import GitHub, Numbered, Stripe
from tests.support.power_loss import Disk

POINTS = [
    "fetch.page_read",
    "fetch.staged",
    "fetch.copy_kept",
    "fetch.intent_recorded",
    "land.sidecar_promoted",
    "land.data_promoted",
    "land.synced",
    "fetch.position_recorded",
]


def under_way(new_scene, kind=Stripe, **changes):
    scene = new_scene(kind, page_size=2, **changes)
    scene.api.add(1, 2)
    scene.fetch()
    scene.api.add(2, 3, 4)
    return scene


def test_these_are_all_the_points(new_scene):
    scene = under_way(new_scene)
    scene.fetch(trace=scene.folder / "trace")
    assert list(collections.Counter((scene.folder / "trace").read_text().split())) == POINTS


@pytest.mark.parametrize("point", POINTS)
@pytest.mark.parametrize(("kind", "gzip"), [(Stripe, False), (GitHub, True)])
def test_a_kill_and_new_records_before_the_next_run(new_scene, point, kind, gzip):
    scene = under_way(new_scene, kind, gzip=gzip)
    scene.fetch(crash_at=point)
    scene.api.add(4, 5)
    scene.fetch()
    scene.assert_each_record_once()
    assert len(scene.records()) == 7
    assert list(scene.folder.glob("staging/*")) == list(scene.folder.glob("state/*.tmp")) == []


@pytest.mark.parametrize("point", POINTS[2:])
def test_a_kill_then_a_load_that_archives_and_a_lost_staging_folder(new_scene, point):
    scene = under_way(new_scene, gzip=True)
    scene.fetch(crash_at=point)
    scene.load()
    for folder in ("landing", "staging"):
        shutil.rmtree(scene.folder / folder)
    scene.api.add(4, 5)
    scene.configure(gzip=False)
    scene.fetch()
    scene.assert_each_record_once()


@pytest.mark.parametrize("point", POINTS[4:])
def test_a_kill_while_finishing_after_a_kill(new_scene, point):
    scene = under_way(new_scene)
    scene.fetch(crash_at="fetch.intent_recorded")
    scene.api.add(4)
    scene.fetch(crash_at=point)
    scene.api.add(4, 5)
    scene.fetch()
    scene.assert_each_record_once()


@pytest.mark.parametrize("names_survive", [False, True])
@pytest.mark.parametrize("point", POINTS[3:])
def test_a_power_cut(new_scene, sync_logger, point, names_survive):
    scene = new_scene(Stripe)
    disk = Disk(scene.folder, ("staging", "state", "landing"), sync_logger)
    scene.api.add(1, 2)
    scene.fetch(crash_at=point, env=disk.env)
    if point in POINTS[5:] and names_survive:
        scene.load()
    disk.lose_power(names_survive)
    scene.api.add(2, 3)
    scene.fetch()
    scene.assert_each_record_once()


def test_an_interrupted_file_lands_even_while_the_api_is_down(new_scene):
    scene = under_way(new_scene, retry_seconds=0)
    scene.fetch(crash_at="fetch.intent_recorded")
    assert "fetched 3 records" in scene.fetch(env={"API_TOKEN": "revoked"}, expect=1).stdout
    scene.assert_each_record_once()


def test_a_lost_copy_stops_the_run_and_says_what_to_do(new_scene):
    scene = under_way(new_scene)
    scene.fetch(crash_at="fetch.intent_recorded")
    (scene.folder / "state/api.pending.tmp").unlink()
    shutil.rmtree(scene.folder / "staging")
    assert 'take "intent" out of' in scene.fetch(expect=1).stderr
    assert len(scene.files()) == 1


def test_a_second_fetcher_of_the_same_source_does_nothing(new_scene):
    scene = under_way(new_scene, Numbered)
    first = scene.fetcher.start(*scene.arguments(), pause_at="fetch.page_read").wait_until_paused()
    assert "another filedge-fetch is running" in scene.fetch(expect=1).stderr
    first.resume().finish()
    scene.assert_each_record_once()


def test_sigterm_leaves_nothing_behind(new_scene):
    scene = under_way(new_scene)
    process = scene.fetcher.start(*scene.arguments(), pause_at="fetch.page_read").wait_until_paused()
    process.terminate()
    process.resume().finish(128 + signal.SIGTERM)
    assert len(scene.files()) == 1
    assert list(scene.folder.glob("staging/*")) == []


def test_landing_in_a_bucket_through_a_kill(new_scene, s3_server):
    bucket = s3_server.new_bucket()
    scene = new_scene(Stripe, watched_directory=bucket.url("landing"))
    scene.fetcher.env |= bucket.env
    scene.filedge.env |= bucket.env
    for tick, point in enumerate(["land.sidecar_promoted", "land.data_promoted", None], 1):
        scene.api.add(tick, tick + 1)
        scene.fetch(crash_at=point)
    scene.assert_each_record_once()
