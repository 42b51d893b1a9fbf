"""The state file: Python Filedge's, earlier releases', and ones that cannot be trusted."""

import json
import pathlib
import shutil

import pytest

from tests.fetch.servers import GitHub, Numbered, Stripe

SAMPLES = pathlib.Path(__file__).with_name("samples")


@pytest.mark.parametrize(("kind", "changes"), [(Stripe, {"gzip": True}), (Numbered, {"id_field": []})])
def test_python_filedges_cursor_is_taken_over_with_its_ties(new_scene, kind, changes):
    scene = new_scene(kind)
    scene.configure(gzip=changes.get("gzip"))
    for ticks in [(1, 2), (3, 4, 4)]:
        scene.api.add(*ticks)
        scene.api.records[-1]["note"] = "café"
        scene.fetch_with_python_filedge()
    scene.configure(**changes)
    scene.api.add(4, 5)
    assert scene.fetch("--json").json["records"] == 2
    scene.assert_each_record_once()


def test_python_filedges_cursor_that_is_stuck_at_9(new_scene):
    scene = new_scene(Numbered)
    scene.api.add(8, 9, 10, 11)
    scene.fetch_with_python_filedge()
    assert json.loads(scene.state.read_text())["cursor"] == "9"
    assert "no new records since cursor '11'" in scene.fetch().stdout
    scene.load()
    shutil.rmtree(scene.folder / "landing")
    scene.api.add(11, 12)
    scene.fetch()
    scene.assert_each_record_once()


@pytest.mark.parametrize("earlier_run", [False, True])
def test_python_filedge_died_before_saving_its_cursor(new_scene, earlier_run):
    scene = new_scene(Numbered)
    scene.api.add(1, 2)
    if earlier_run:
        scene.fetch_with_python_filedge()
    before = scene.state.read_text() if earlier_run else None
    scene.api.add(3, 4)
    scene.fetch_with_python_filedge()
    scene.state.write_text(before) if before else scene.state.unlink()
    (scene.folder / "state/api.lock").mkdir()
    scene.api.add(4, 5)
    scene.fetch()
    scene.assert_each_record_once()


def test_python_filedges_cursor_without_its_files(new_scene):
    scene = new_scene(GitHub, name="my issues", cursor={"param": "since", "field": "updated_at"})
    scene.api.add(1, 2, 2)
    scene.fetch_with_python_filedge()
    scene.load()
    for path in scene.files():
        path.unlink()
    scene.api.add(3)
    assert "count as landed" in scene.fetch().stderr
    scene.api.add(3)
    scene.fetch()
    scene.assert_each_record_once()


def test_a_version_1_state_with_an_interrupted_file(new_scene):
    scene = new_scene(Numbered, id_field=[])
    shutil.copytree(SAMPLES / "v1", scene.folder / "state")
    scene.api.add(1, 2, 2, 3, 3, 4)
    scene.fetch()
    assert sorted(scene.load().elements()) == ["3", "4", "5", "6"]


@pytest.mark.parametrize("crash_at", [None, "fetch.staged", "fetch.intent_recorded"])
@pytest.mark.parametrize("param", ["created[gt]", ""])
def test_a_version_1_state_repeats_nothing_under_the_lookback(new_scene, param, crash_at):
    scene = new_scene(Stripe, cursor={"param": param})
    shutil.copytree(SAMPLES / "v1-stripe", scene.folder / "state")
    scene.api.add(1, 2, 3, 9, 9)  # what that release had landed
    scene.api.add(5, 9, 10, 11)
    scene.fetch(crash_at=crash_at)
    scene.api.add(4, 11)
    scene.fetch()
    assert scene.fetch("--json").json["records"] == 0
    assert sorted(scene.load().elements()) == sorted(f"ch_{number}" for number in range(6, 12))


@pytest.mark.parametrize("size", [None, 17])
def test_a_lost_list_of_seen_records_stops_the_run(new_scene, size):
    scene = new_scene(Stripe)
    scene.api.add(1, 2)
    scene.fetch()
    seen = scene.state.with_name("api.seen")
    seen.write_bytes(seen.read_bytes()[:size]) if size else seen.unlink()
    assert '{"cursor": "1767600002"}' in scene.fetch(expect=1).stderr
    scene.state.write_text('{"cursor": "1767600002"}')
    scene.api.add(3)
    scene.fetch()
    scene.assert_each_record_once()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"version": 3, "next": {}}', "has format 3, and this Filedge knows only 2. Upgrade Filedge."),
        ("", "damaged"),
        ("[]", "damaged"),
        ('{"version": 1, "cursor": "1"}', "damaged"),
        ('{"cursor": "soon"}', "'soon' is not a plain number"),
    ],
)
def test_a_state_that_cannot_be_trusted_is_refused_and_kept(new_scene, text, complaint):
    scene = new_scene(Numbered)
    scene.state.parent.mkdir()
    scene.state.write_text(text)
    assert complaint in scene.fetch(expect=1).stderr
    assert (scene.state.read_text(), scene.api.requests) == (text, [])


def test_a_lost_state_stops_the_run_until_a_cursor_is_given(new_scene):
    scene = new_scene(Numbered)
    scene.api.add(1, 2)
    scene.fetch()
    scene.state.unlink()
    scene.api.add(3)
    for flags in [("--dry-run",), ()]:
        assert "their records would land again" in scene.fetch(*flags, expect=1).stderr
    scene.state.write_text('{"cursor": 2}')
    scene.fetch()
    scene.assert_each_record_once()


def test_a_cursor_moved_by_hand_is_obeyed(new_scene):
    scene = new_scene(Numbered)
    scene.api.add(1, 2)
    scene.fetch()
    scene.api.add(3, 4)
    scene.state.write_text(json.dumps(json.loads(scene.state.read_text()) | {"cursor": "3"}))
    scene.fetch()
    assert sorted(record["seq"] for record in scene.records()) == [1, 2, 4]


def test_changed_settings(new_scene):
    scene = new_scene(Numbered)
    scene.api.add(1, 2)
    scene.fetch()
    scene.configure(id_field=[])
    assert "no new records" in scene.fetch().stdout
    scene.configure(cursor={"field": "id"})
    assert "a value of 'seq', but cursor.field is now 'id'" in scene.fetch(expect=1).stderr
