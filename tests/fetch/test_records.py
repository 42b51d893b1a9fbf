"""Each record lands once, as it was sent, whatever the API does between requests and between runs."""

import json
import random
import re
import subprocess

import pytest

from tests.fetch.conftest import ENV, manifest_of
from tests.fetch.servers import Answer, Edgar, GitHub, Numbered, Stripe, Tokens
from tests.support.programs import BUILD, INHERITED


@pytest.mark.parametrize("kind", [Numbered, Tokens, GitHub, Stripe, Edgar])
def test_records_that_share_the_cursors_value_are_neither_lost_nor_repeated(new_scene, kind):
    scene = new_scene(kind, page_size=2)
    assert scene.fetch().stdout == "api: no new records since cursor None; nothing promoted.\n"
    for ticks in [(8,), (8, 8, 8), (), (8, 9, 9), (9,), (9, 10, 11), (11,), ()]:
        scene.api.add(*ticks)
        assert scene.fetch("--json").json["records"] == len(ticks)
    scene.assert_each_record_once()
    assert len(scene.files()) == 6


@pytest.mark.parametrize(("inclusive", "newest_first"), [(False, True), (True, False), (True, True)])
def test_random_arrivals_during_and_between_runs(new_scene, inclusive, newest_first):
    scene = new_scene(Numbered, page_size=3)
    scene.api.inclusive, scene.api.newest_first = inclusive, newest_first
    chance, clock = random.Random(7), [95]

    def arrive():
        for _ in range(chance.randrange(5)):
            clock[0] += chance.random() < 0.4
            scene.api.add(clock[0])

    for _ in range(12):
        arrive()
        scene.api.plan({2: arrive, 3: arrive})
        scene.fetch()
    scene.api.plan({})
    scene.fetch()
    assert clock[0] > 100
    scene.assert_each_record_once()


def test_the_summary_the_name_and_the_manifest(new_scene):
    scene = new_scene(Stripe, stripe_version="2025-03-31", gzip=True)
    scene.api.add(1, 2)
    first = scene.fetch().stdout
    scene.api.add(3)
    scene.fetch()
    old, new = sorted(scene.files(), reverse=True)
    assert first == f"api: fetched 2 records (None -> '1767600002'); promoted landing/{old.name}\n"
    assert re.fullmatch(r"api-1767600002-1767600003-[\d-]{10}T[\d-]{8}\.\d{6}-00-00\.ndjson\.gz", new.name)
    manifest = manifest_of(new)
    assert manifest["job"] == {"namespace": "stripe", "name": "api"}
    assert manifest["inputs"][0]["facets"]["_sourceRange"] == {
        "cursor_param": "created[gt]",
        "cursor_field": "created",
        "from": "1767600002",
        "to": "1767600003",
        "resource": "charges",
    }
    assert scene.api.requests[0].headers["stripe-version"] == "2025-03-31"
    assert scene.fetch().stdout == "api: no new records since cursor '1767600003'; nothing promoted.\n"
    assert list((scene.folder / "staging").iterdir()) == []
    scene.assert_each_record_once()


def test_digits_escapes_and_key_order_stay_as_sent(new_scene):
    scene = new_scene(Numbered)
    line = r'{"seq":1,"n":[1.10,1E+400,123456789012345678901234567890,-0],"a b":"\u00e9 é \" ] \\","id":1}'
    scene.api.plan({1: Answer(("\ufeff[\n " + line.replace(",", " ,\r\n\t") + "\n]").encode())})
    scene.fetch()
    assert scene.files()[0].read_text() == line + "\n"


def test_a_cursor_goes_from_9_to_10(new_scene):
    scene = new_scene(Numbered, id_field="seq")
    for tick in (9, 10, 11):
        scene.api.add(tick)
        scene.api.plan({})
        scene.fetch()
    assert scene.api.requests[0].query["since"] == "10"
    assert json.loads(scene.state.read_text())["cursor"] == "11"
    scene.assert_each_record_once()


def test_a_record_that_appears_late_just_below_the_cursor(new_scene):
    scene = new_scene(Stripe)
    for ticks in [(1, 9), (5,), (9,), ()]:
        scene.api.add(*ticks)
        scene.fetch()
    scene.assert_each_record_once()


@pytest.mark.parametrize("kind", [Numbered, GitHub, Stripe])
def test_a_record_at_the_cursor_that_changes_does_not_land_again(new_scene, kind):
    scene = new_scene(kind)
    scene.api.add(1, 2)
    scene.fetch()
    scene.api.records[-1] |= {"status": "succeeded", "reactions": {"+1": 1}}
    assert scene.fetch("--json").json["records"] == 0


def test_under_an_updated_at_cursor_a_second_change_in_the_same_second_lands(new_scene):
    scene = new_scene(Numbered, cursor={"field": "updated_at"}, paging="none")
    first = {"id": 1, "updated_at": "2026-01-05T09:00:00Z", "state": "open", "price": 1.5}
    respelled = rb'[{"price":1.50,"state":"\u006fpen","updated_at":"2026-01-05T09:00:00Z","id":1}]'
    for body in ([first], respelled, [first | {"state": "closed"}]):
        scene.api.plan({1: Answer(body)})
        scene.fetch()
    assert [record["state"] for record in scene.records()] == ["open", "closed"]


def test_equal_records_without_an_id_are_each_kept(new_scene):
    scene = new_scene(Tokens, page_size=2)
    for count in (3, 5, 5):
        scene.api.records = [{"seq": 1, "sale": "tea"}, *[{"seq": 2, "sale": "tea"}] * count]
        scene.fetch()
        assert len(scene.records()) == 1 + count


@pytest.mark.parametrize("has_landed", [False, True])
def test_a_record_without_an_id_that_an_arrival_pushes_onto_the_next_page(new_scene, has_landed):
    scene = new_scene(Numbered, page_size=3, cursor={"field": "seq"})
    scene.api.newest_first = True
    scene.api.records = [{"seq": tick} for tick in (1, 2, 2, 3, 4, 5)]
    if has_landed:
        scene.fetch()
    scene.api.plan({2: lambda: scene.api.records.append({"seq": 6})})
    for _ in range(2):
        scene.fetch()
    assert sorted(scene.records(), key=str) == scene.api.records


def test_an_equal_record_that_comes_alone_is_not_taken_for_a_file_sent_twice(new_scene):
    scene = new_scene(Numbered)
    for _ in range(3):
        scene.api.records.append({"seq": 1})
        scene.fetch()
    assert len({path.read_bytes() for path in scene.files()}) == len(scene.records()) == 3


def test_a_removal_that_empties_the_second_page_of_a_server_with_a_cap(new_scene):
    scene = new_scene(Numbered)
    scene.api.newest_first, scene.api.largest_page = True, 2
    scene.api.add(1, 2, 3)
    scene.api.plan({2: lambda: scene.api.records.pop(1)})
    scene.fetch()
    assert len(scene.records()) == 3


def test_a_record_that_a_removal_pulls_onto_a_page_already_read(new_scene):
    def story(**changes):
        scene = new_scene(Numbered, page_size=2, **changes)
        scene.api.add(1, 2, 3, 4, 5)
        scene.api.plan({2: lambda: scene.api.records.pop(0)})
        scene.fetch()
        return sorted(record["id"] for record in scene.records())

    assert story() == [1, 2, 3, 4, 5]
    assert story(recheck=False) == [1, 2, 4, 5]


def test_an_issue_that_changes_behind_the_reader_is_not_passed_by_one_ahead(new_scene):
    scene = new_scene(GitHub, page_size=2)
    scene.api.add(1, 2, 3, 4)

    def change():
        scene.api.records[3], scene.api.records[0] = scene.api.record(4, 50), scene.api.record(1, 51)

    scene.api.plan({2: change})
    scene.fetch()
    assert [record for record in scene.api.records if record not in scene.records()] == []
    assert len(scene.records()) == 5


def test_records_that_never_read_the_same_stop_the_run(new_scene):
    scene = new_scene(Numbered, page_size=2, id_field=[])
    scene.api.add(1, 2, 3)
    plain = scene.api.answer
    scene.api.answer = lambda r: Answer([each | {"nonce": len(scene.api.requests)} for each in plain(r).body])
    assert "id_field" in scene.fetch(expect=1).stderr
    assert scene.files() == []
    scene.configure(id_field="id")
    scene.fetch()
    scene.assert_each_record_once()


def test_an_api_that_ignores_the_filter_repeats_nothing_and_is_pointed_out(new_scene):
    scene = new_scene(Numbered, cursor={"param": "sinse", "field": "seq"})
    scene.api.add(1, 2, 3)
    scene.fetch()
    scene.api.add(4)
    assert "'sinse' filters by 'seq'" in scene.fetch().stderr
    scene.assert_each_record_once()


def test_memory_does_not_follow_the_bytes_fetched(new_scene):
    scene = new_scene(Numbered, recheck=False)
    pages, filler = 150, b"x" * 10_000

    def answer(request):
        page = int(request.query["page"])
        numbers = range(page * 100, page * 100 + 100) if page <= pages else ()
        return Answer(b"[" + b",".join(b'{"id":%d,"seq":%d,"text":"%s"}' % (n, n, filler) for n in numbers) + b"]")

    scene.api.answer = answer
    command = ["time", "--format=%M", "--output=peak", BUILD / "bin/filedge-fetch", *scene.arguments()]
    subprocess.run(command, cwd=scene.folder, env=INHERITED | ENV, check=True, capture_output=True)
    assert scene.files()[0].stat().st_size > 150e6
    assert int((scene.folder / "peak").read_text()) < 60_000
