"""verify: each partition's offsets are in the table once."""

from tests.proof.support import VERIFY, drop_range, findings, follow_remedy, verify


def extents(report):
    return [(each["partition"], each["first_offset"], each["last_offset"]) for each in report["partitions"]]


def test_ranges_that_meet_are_clean_in_any_order(shared_site):
    drop_range(shared_site, 15, 19)
    drop_range(shared_site, 12, 30, partition=1)
    shared_site.run()
    drop_range(shared_site, 10, 14)
    shared_site.run()
    assert extents(verify(shared_site)) == [(0, 10, 19), (1, 12, 30)]


def test_an_end_is_exclusive_when_the_count_says_so(site):
    drop_range(site, 0, 4, end=5)
    drop_range(site, 5, 9, end=10)
    site.run()
    assert extents(verify(site)) == [(0, 0, 9)]


def test_a_missing_file_is_a_gap_until_it_arrives_or_is_allowed(shared_site):
    drop_range(shared_site, 0, 4)
    drop_range(shared_site, 10, 14)
    shared_site.run()
    [finding] = verify(shared_site, expect=1)["findings"]
    assert (finding["kind"], finding["filename"]) == ("offset_gap", "p0-0-4.csv")
    assert "offsets 5-9 of topic 'orders', partition 0" in finding["problem"]

    verify(shared_site, "--allow-gap", "orders:0:5-9")
    for too_little in ("orders:0:5-8", "orders:1:5-9", "refunds:0:5-9"):
        verify(shared_site, "--allow-gap", too_little, expect=1)
    assert "TOPIC:PARTITION:FIRST-LAST" in shared_site.program(*VERIFY, "--allow-gap", "5-9", expect=2).stderr

    drop_range(shared_site, 5, 9)
    shared_site.run()
    verify(shared_site)


def test_a_failed_file_is_named_as_the_gap_even_at_the_end(site):
    drop_range(site, 0, 4)
    drop_range(site, 5, 9)
    site.drop("p0-5-9.csv", "id,name\nx,y\n")
    site.configure(retry_cap=1)
    site.run(expect=1)
    assert findings(site) == [("offset_gap", "p0-5-9.csv"), ("failed_for_good", "p0-5-9.csv")]


def test_a_file_that_waits_for_a_run_is_no_gap(site):
    drop_range(site, 0, 4)
    drop_range(site, 10, 14)
    site.run()
    drop_range(site, 5, 9)
    site.program("requeue", "p0-0-4.csv", "--reload")
    site.run(crash_at="audit.claimed")
    assert all(gap["waiting"] for gap in verify(site)["partitions"][0]["gaps"])


def test_an_overlap_is_found_and_the_remedy_mends_it(shared_site):
    drop_range(shared_site, 0, 9)
    drop_range(shared_site, 3, 5)
    shared_site.run()
    [finding] = verify(shared_site, expect=1)["findings"]
    assert (finding["kind"], finding["filename"]) == ("offset_overlap", "p0-3-5.csv")
    assert "offsets 3-5" in finding["problem"]
    assert "p0-0-9.csv" in finding["problem"]
    follow_remedy(shared_site, adding=["--yes"])
    verify(shared_site)
    assert shared_site.ids() == list(range(10))


def test_the_remedies_for_overlaps_lose_no_offset(site):
    for first, last in [(0, 2), (3, 4), (0, 4), (4, 6)]:
        drop_range(site, first, last)
        site.run()
    remedies = {finding["filename"]: finding["remedy"] for finding in verify(site, expect=1)["findings"]}
    assert {name for name, remedy in remedies.items() if "filedge undo" in remedy} == {"p0-0-2.csv", "p0-3-4.csv"}
    assert "offsets of its own" in remedies["p0-4-6.csv"]


def test_a_second_delivery_of_one_range_is_no_overlap(site):
    drop_range(site, 0, 4)
    drop_range(site, 0, 4, name="resent.csv")
    site.run()
    assert verify(site)["table_rows"] == 5


def test_other_offsets_with_equal_bytes_are_a_gap(site):
    drop_range(site, 0, 4)
    drop_range(site, 5, 9)
    site.drop("p0-5-9.csv", (site.inbox / "p0-0-4.csv").read_text())
    site.run()
    [finding] = verify(site, expect=1)["findings"]
    assert (finding["kind"], finding["filename"]) == ("offset_gap", "p0-5-9.csv")
    assert "same bytes" in finding["problem"]


def test_a_gap_is_found_among_thousands_of_files(site):
    for offset in set(range(2100)) - {1500}:
        drop_range(site, offset, offset)
    site.run("--log-level=ERROR")
    assert findings(site) == [("offset_gap", "p0-1499-1499.csv")]
