"""So many small Files that one group is prepared while another is written."""

import collections

import pytest

from tests.loading.site import counts, csv_of

FILES = 1200


@pytest.fixture
def crowded(site):
    for number in range(FILES):
        (site.inbox / f"{number}.csv").write_text(csv_of([number]))
    return site


def in_written_order(site):
    return [number for (number,) in site.destination.query("SELECT id FROM t ORDER BY rowid")]


def test_they_are_written_in_order_around_a_bad_one(crowded):
    crowded.drop("700.csv", "id,name\nx,y\n")
    assert counts(crowded.run(expect=1), "committed", "failed") == (FILES - 1, 1)
    assert in_written_order(crowded) == [number for number in range(FILES) if number != 700]


def test_every_file_is_logged_in_every_phase_and_in_order(crowded):
    logs = crowded.run().logs
    paths = [f"in/{number}.csv" for number in range(FILES)]
    for event in ["hashing.advance", "registering.advance"]:
        assert [line["path"] for line in logs if line["event"] == f"pipeline.{event}"] == paths
    actions = collections.defaultdict(list)
    for line in logs:
        if line.get("phase") == "loading" and "path" in line:
            actions[line["path"]].append(line["action"])
    assert actions == {path: ["file_start", "file_finish", "advance"] for path in paths}
    assert [line["ts"] for line in logs] == sorted(line["ts"] for line in logs)


def test_no_log_line_is_held_back_while_the_destination_is_waited_for(site):
    for number in range(5):
        site.drop(f"{number}.csv", csv_of([number]))
    logs = site.run(crash_at="dest.rows_written").logs
    assert [line["action"] for line in logs].count("file_start") == 5


@pytest.mark.parametrize("point", ["audit.claimed:2", "dest.rows_written:2", "dest.committed:2", "audit.finishing"])
def test_a_crash_with_several_groups_in_flight_repeats_nothing(crowded, point):
    crowded.run(crash_at=point)
    crowded.run()
    assert in_written_order(crowded) == list(range(FILES))
    crowded.program("verify", "--config", "pipeline.yaml")


def test_no_group_overtakes_one_that_could_not_be_written(crowded):
    crowded.configure(lock_timeout_seconds=1)
    running = crowded.start("--log-level=ERROR", pause_at="run.hashed").wait_until_paused()
    with crowded.destination.session() as other:
        other.execute("BEGIN IMMEDIATE")
        assert "stayed locked" in running.resume().finish(expect=1).stderr
    assert collections.Counter(record[1:] for record in crowded.records()) == {("PENDING", 0): FILES}
    crowded.run()
    assert in_written_order(crowded) == list(range(FILES))
