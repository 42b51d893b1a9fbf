"""So many Files that one group is prepared while another is written."""

import collections

import pytest

from tests.loading.site import counts, csv_of, named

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


class TestMediumFilesOnDuckDb:
    """Files of 9 MB: eight of them are a group, and ten need two."""

    ROWS = 20_000
    PADDING = "x" * 450

    def text_of(self, number, rows=ROWS):
        ids = range(number * 10**6, number * 10**6 + rows)
        return named(dict.fromkeys(ids, f"{number} {self.PADDING}"))

    @pytest.fixture
    def medium(self, make_site):
        site = make_site("duckdb")
        self.hashes = [site.drop(f"{number}.csv", self.text_of(number)) for number in range(10)]
        return site

    def assert_holds(self, site, numbers):
        """Each of these Files' rows once, in order, under that File's hash."""
        found = site.destination.query(
            "SELECT id // 1000000, _source_file_hash, count(*), count(DISTINCT id) FROM t GROUP BY ALL ORDER BY 1"
        )
        assert found == [(number, self.hashes[number], self.ROWS, self.ROWS) for number in numbers]
        backward = "SELECT count(*) FROM (SELECT id < lag(id) OVER (ORDER BY rowid) AS is_back FROM t) WHERE is_back"
        assert site.destination.query(backward) == [(0,)]

    def test_they_share_commits(self, medium):
        medium.run()
        self.assert_holds(medium, range(10))
        assert medium.destination.query("SELECT count(*) FROM t GROUP BY _ingested_at ORDER BY _ingested_at") == [
            (8 * self.ROWS,),
            (2 * self.ROWS,),
        ]
        medium.assert_proved()

    @pytest.mark.parametrize("rows", [ROWS, 3 * ROWS], ids=["held", "too large to hold"])
    def test_a_bad_last_row_fails_only_its_file(self, medium, rows):
        medium.drop("3.csv", self.text_of(3, rows) + "x,y\n")
        assert counts(medium.run(expect=1), "committed", "failed") == (9, 1)
        assert f"{rows + 1}" in medium.error().replace(",", "")
        self.assert_holds(medium, [number for number in range(10) if number != 3])

    def test_one_that_is_too_large_to_hold_keeps_its_place(self, medium):
        medium.drop("3.csv", self.text_of(3, 3 * self.ROWS))
        medium.run()
        assert in_written_order(medium) == [
            number * 10**6 + row for number in range(10) for row in range(self.ROWS * (3 if number == 3 else 1))
        ]
        medium.assert_proved()

    @pytest.mark.parametrize("point", ["dest.writing_rows:30", "dest.rows_written:2", "dest.committed"])
    def test_a_crash_repeats_nothing(self, medium, point):
        medium.run(crash_at=point)
        medium.run()
        self.assert_holds(medium, range(10))
