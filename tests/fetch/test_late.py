"""Records that appear after the cursor has passed their value."""

import datetime
import random

import pytest

from tests.fetch.servers import Answer, GitHub, Numbered, Stripe

START = datetime.datetime(2026, 1, 5, 9, tzinfo=datetime.UTC)
SPELLINGS = {
    "iso": lambda time: time.strftime("%Y-%m-%dT%H:%M:%SZ"),
    "zoned": lambda time: time.astimezone(datetime.timezone(-datetime.timedelta(hours=5))).isoformat(
        " ", "milliseconds"
    ),
    "seconds": lambda time: int(time.timestamp()),
    "milliseconds": lambda time: int(time.timestamp()) * 1000,
}


class Timed(Numbered):
    """Filters by `since`, which it takes only in the spelling of its own values."""

    spelling = "iso"

    def at(self, tick):
        return SPELLINGS[self.spelling](START + datetime.timedelta(seconds=tick))

    def record(self, number, tick):
        return {"id": number, "seq": self.at(tick)}

    def listing(self, request):
        since = request.query.get("since", "")
        assert len(since) in (0, len(str(self.at(0))))
        return [record for record in self.records if str(record["seq"]) > since]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_time_cursor_looks_back_five_minutes(new_scene, spelling):
    scene = new_scene(Timed)
    scene.api.spelling = spelling
    for ticks in [(1, 800, 998, 999, 1000), (701, 800), (), (950, 1001)]:
        scene.api.add(*ticks)
        scene.api.plan({})
        assert scene.fetch("--json").json["records"] == len(ticks)
    assert scene.api.requests[0].query["since"] == str(scene.api.at(700))
    scene.assert_each_record_once()


@pytest.mark.parametrize(("kind", "changes"), [(Stripe, {}), (GitHub, {}), (Numbered, {"lookback_seconds": 300})])
def test_random_delays_over_many_runs(new_scene, kind, changes):
    scene = new_scene(kind, page_size=5, **changes)
    chance = random.Random(3)
    for now in range(300, 700, 10):
        scene.api.add(*(now - chance.randrange(280) for _ in range(chance.randrange(4))))
        scene.fetch()
    scene.assert_each_record_once()


@pytest.mark.parametrize(("seconds", "count"), [(3600, 1), (0, 0)])
def test_another_lookback(new_scene, seconds, count):
    scene = new_scene(Stripe, lookback_seconds=seconds)
    scene.api.add(1, 3000, 3001)
    scene.fetch()
    scene.api.add(2)
    assert scene.fetch("--json").json["records"] == count


@pytest.mark.parametrize("cursor", [{}, {"param": "ignored"}, {"type": "natural"}])
@pytest.mark.parametrize("has_ids", [True, False])
def test_whatever_unseen_record_an_answer_holds_lands_once(new_scene, cursor, has_ids):
    scene = new_scene(Numbered, cursor={"field": "seq"} | cursor, page_size=2 if has_ids else 100)
    for ticks in [(10, 5000, 9000), (9001,), (9002,), (3,), (10, 3), (10,), ()]:
        if has_ids:
            scene.api.add(*ticks)
        else:
            scene.api.records += [{"seq": tick} for tick in ticks]
        assert scene.fetch("--json").json["records"] == len(ticks)
    assert sorted(scene.records(), key=str) == sorted(scene.api.records, key=str)
    assert len({path.read_bytes() for path in scene.files()}) == 6


def test_a_count_that_changes_in_a_record_of_the_lookback_does_not_land_it_again(new_scene):
    scene = new_scene(GitHub, type="http", paging="link", cursor={"param": "since", "field": "updated_at"})
    scene.api.add(1, 2, 3)
    scene.fetch()
    scene.api.records[0]["reactions"]["+1"] = 7
    scene.api.add(1)
    scene.fetch()
    scene.assert_each_record_once()


def test_records_dated_in_the_future_hide_no_others(new_scene):
    scene = new_scene(Timed)
    now = int((datetime.datetime.now(datetime.UTC) - START).total_seconds())
    for ticks in [(1, 10**9, 10**9 + 1), (now + 5,), ()]:
        scene.api.add(*ticks)
        scene.fetch()
    scene.assert_each_record_once()


@pytest.mark.parametrize("by_hand", [False, True])
def test_the_lookback_stops_where_the_user_said_to_start(new_scene, by_hand):
    scene = new_scene(Timed)
    scene.state.parent.mkdir()
    if by_hand:
        scene.state.write_text(f'{{"cursor": "{scene.api.at(2)}"}}')
    else:
        scene.configure(query={"since": scene.api.at(2)})
    for ticks in [(1, 2, 4, 5, 6), (3,)]:
        scene.api.add(*ticks)
        scene.fetch()
    assert sorted(scene.load().elements()) == ["3", "4", "5", "6"]


@pytest.mark.parametrize("cursor", [None, {"field": "commit.committer.date", "param": "since"}])
def test_a_merge_that_brings_in_old_commits(new_scene, cursor):
    scene = new_scene(GitHub, cursor=cursor)
    scene.configure(url=f"{scene.api.url}/repos/o/r/commits")
    dates = {}
    scene.api.answer = lambda request: Answer(
        [
            {"sha": sha, "commit": {"committer": {"date": date}}}
            for sha, date in dates.items()
            if date >= request.query.get("since", "")
        ]
    )
    for days in [{"a": 1, "b": 20, "c": 21}, {"merge": 22, "old": 2}, {}]:
        dates |= {sha: f"2026-01-{day:02}T00:00:00Z" for sha, day in days.items()}
        scene.fetch()
    assert sorted(record["sha"] for record in scene.records()) == sorted(dates)
