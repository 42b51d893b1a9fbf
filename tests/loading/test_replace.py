import threading

from tests.loading.site import column, counts, named


def table(site):
    return dict(site.rows("id, name"))


def test_a_file_replaces_the_days_that_it_has(any_site):
    any_site.use_replace()
    any_site.load("a.csv", named({1: "mon", 2: "mon", 3: "tue", 4: "Mon"}))
    any_site.load("b.csv", "id,name\n5,mon\n5,mon\n6,wed\n")
    assert any_site.rows("id, name") == [(3, "tue"), (4, "Mon"), (5, "mon"), (5, "mon"), (6, "wed")]
    any_site.assert_proved()
    any_site.destination.query("UPDATE t SET id = 33 WHERE id = 3")
    report = any_site.program("verify", "--config", "pipeline.yaml", "--json", expect=1).json
    assert [(each["kind"], each["filename"]) for each in report["findings"]] == [("values_altered", "a.csv")]


def test_the_day_can_come_from_the_path(every_site):
    day = {"from": "path", "pattern": r"_(\d{8})", "dest": "day", "type": "date"}
    every_site.configure(columns=[column("id", "integer"), day], write_mode="replace", replace={"by": ["day"]})
    every_site.load("s_20261202.csv", "id\n2\n")
    every_site.load("s_20261201.csv", "id\n2\n")
    every_site.load("s_20261201.csv", "id\n1\n")
    assert every_site.rows("id, CAST(day AS TEXT)") == [(1, "2026-12-01"), (2, "2026-12-02")]
    every_site.load("s_20261201.csv", "id\n2\n")
    assert every_site.ids() == [2, 2]
    every_site.assert_proved()


def test_a_bad_correction_leaves_the_day(every_site):
    every_site.use_replace()
    every_site.load("a.csv", named({1: "mon", 2: "mon"}))
    every_site.load("a.csv", named({1: "mon", "bad": "mon"}), expect=1)
    assert table(every_site) == {1: "mon", 2: "mon"}


def test_a_late_file_loads_only_the_days_that_no_later_one_has(any_site):
    any_site.use_replace()
    any_site.load("x_20261201.csv", named({1: "mon", 2: "tue"}))
    any_site.load("x_20261203.csv", named({3: "tue"}))
    any_site.load("x_20261202.csv", named({4: "mon", 5: "tue", 6: "wed"}))
    assert table(any_site) == {3: "tue", 4: "mon", 6: "wed"}
    any_site.program("requeue", "x_20261202.csv", "--reload")
    any_site.run()
    assert table(any_site) == {3: "tue", 4: "mon", 6: "wed"}
    any_site.assert_proved()


def test_a_copy_is_a_duplicate_while_its_rows_are_in_the_table(site):
    site.use_replace()
    site.load("mon.csv", named({1: "mon"}))
    site.load("tue.csv", named({2: "tue"}))
    site.drop("copy.csv", named({1: "mon"}))
    assert counts(site.run(), "committed", "duplicates") == (0, 1)
    site.load("mon.csv", named({3: "mon"}))
    site.load("another copy.csv", named({1: "mon"}), expect=1)
    assert "sent again by mistake" in site.error()
    assert table(site) == {2: "tue", 3: "mon"}


def test_a_day_that_an_erasure_has_emptied_stays_replaced(every_site):
    every_site.use_replace()
    every_site.load("a.csv", named({1: "mon", 2: "mon"}))
    every_site.load("b.csv", named({1: "mon"}))
    every_site.program("erase", "--config", "pipeline.yaml", "--where", "id=1", "--reason=asked", "--yes")
    every_site.program("requeue", "a.csv", "--reload")
    every_site.run()
    assert table(every_site) == {}
    every_site.assert_proved()


def test_readers_never_see_a_day_half_replaced(shared_site):
    shared_site.use_replace()
    size = 20_000
    shared_site.load("0.csv", named(dict.fromkeys(range(size), "mon")))
    seen, done = set(), threading.Event()

    def read():
        while not done.wait(0.002):
            seen.update(shared_site.destination.query("SELECT count(*), count(DISTINCT _source_file_hash) FROM t"))

    reader = threading.Thread(target=read)
    reader.start()
    try:
        for number in range(1, 6):
            shared_site.drop(f"{number}.csv", named(dict.fromkeys(range(number, number + size), "mon")))
        shared_site.run()
    finally:
        done.set()
        reader.join()
    assert seen == {(size, 1)}
    assert shared_site.ids()[0] == 5
