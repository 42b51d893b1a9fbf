"""A File that has failed keeps the checks red until its rows are in, or someone says that they are not wanted."""

import pytest

from tests.loading.site import counts, csv_of

BAD = csv_of([1, "bad"])


def assert_checks(site, pass_):
    site.program("status", "--check", expect=0 if pass_ else 1)
    findings = site.verify("--allow-reused-names", expect=0 if pass_ else 1)["findings"]
    assert [finding["kind"] for finding in findings] == ([] if pass_ else ["failed_for_good"])


@pytest.mark.parametrize("attempts", [1, 3])
def test_mending_it_under_its_name_settles_it(shared_site, attempts):
    site = shared_site
    bad = site.drop("a.csv", BAD)
    for _ in range(attempts):
        site.run(expect=1)
    assert_checks(site, pass_=attempts < 3)
    site.drop("a.csv", csv_of([1, 2]))
    site.run()
    assert_checks(site, pass_=True)
    assert site.events(bad)[-1] == "mended"
    status = site.program("status", "--json").json
    assert (status["FAILED"], status["settled"], status["recent_failures"]) == (0, 1, [])


def test_the_next_days_file_does_not_settle_it(shared_site):
    site = shared_site
    site.drop("daily.csv", csv_of([7]))
    site.run()
    lost = site.drop("daily.csv", BAD)
    site.run(expect=1)
    site.drop("daily.csv", csv_of([9]))
    site.run()
    assert_checks(site, pass_=False)

    # Nor does requeuing what is not there.
    site.program("requeue", "--all-terminal-failed", "--yes")
    site.run()
    assert_checks(site, pass_=False)

    site.program("dismiss", "daily.csv", "--reason", "the partner has no such day")
    assert_checks(site, pass_=True)
    event = site.program("lineage", lost, "--json").json["history"][-1]
    assert (event["event"], event["detail"]) == ("dismissed", "the partner has no such day")
    assert "@" in event["actor"]


def test_removing_it_does_not_settle_it_nor_does_a_namesake_in_another_folder(site):
    site.configure(file_pattern="**/*.csv")
    site.drop("monday/a.csv", BAD)
    site.run(expect=1)
    (site.inbox / "monday" / "a.csv").unlink()
    site.drop("tuesday/a.csv", csv_of([2]))
    site.run()
    assert_checks(site, pass_=False)


def test_a_dismissed_file_is_not_tried_until_it_is_requeued(site):
    site.drop("a.csv", BAD)
    site.run(expect=1)
    site.program("dismiss", "a.csv", "--reason", "a test file")
    assert counts(site.run(), "failed", "skipped") == (0, 0)
    site.configure(null_values=["bad"], columns=[each | {"required": False} for each in site.settings["columns"]])
    site.program("requeue", "a.csv")
    assert counts(site.run(), "rows_committed") == (2,)


def test_dismiss_needs_one_failure_and_a_reason(site):
    site.drop("good.csv", csv_of([7]))
    for text in (BAD, BAD + "3,c\n"):
        site.drop("a.csv", text)
        site.run(expect=1)
    site.program("dismiss", "a.csv", expect=2)
    site.program("dismiss", "a.csv", "--reason", " ", expect=2)
    assert "several" in site.program("dismiss", "a.csv", "--reason=why", expect=1).stderr
    assert "no failure" in site.program("dismiss", "good.csv", "--reason=why", expect=1).stderr
    assert "no File found" in site.program("dismiss", "other.csv", "--reason=why", expect=1).stderr


@pytest.mark.parametrize("first_day", ["a duplicate", "not in the Audit DB"])
def test_a_name_has_loaded_before_also_if_its_first_file_was(site, first_day):
    if first_day == "a duplicate":
        site.drop("a.csv", csv_of([7]))
    site.drop("daily.csv", csv_of([7]))
    site.run()
    if first_day != "a duplicate":
        site.audit.path.unlink()
    site.drop("daily.csv", BAD)
    site.run(expect=1)
    site.drop("daily.csv", csv_of([9]))
    site.run()
    site.program("status", "--check", expect=1)


def test_mending_it_under_a_new_name_settles_it(site):
    site.drop("a.csv", BAD)
    site.run(expect=1)
    (site.inbox / "a.csv").rename(site.inbox / "b.csv").write_text(csv_of([1, 2]))
    site.run()
    assert_checks(site, pass_=True)
