"""The audit site in Chromium. What both forms must do is tested on the exported page and on the served one."""

import re
import shlex

import pytest

from tests.loading.site import csv_of
from tests.site.deliveries import deliver
from tests.site.pages import Server, expect, exported, listed, search, visit
from tests.site.showcase import BAD, DAYS, LOST, PARTITIONS, Showcase
from tests.support.programs import Program

pytestmark = pytest.mark.xdist_group("browser")

MARKUP = "<img src=x onerror=alert(1)><!--<script>\"'&amp;"


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    with Program("filedge", tmp_path_factory.mktemp("month")) as program:
        yield Showcase(program)


def span(offsets):
    return "{:,}–{:,}".format(*offsets)


def test_it_opens_on_what_needs_attention_then_totals_and_offsets(browser, publish, month):
    with visit(browser, publish(month.program)) as page:
        expect(page.locator("#concerns h3")).to_have_text(["1 File failed for good", "2 gaps in offsets"])
        failure, gaps = page.locator(".concern").all()
        expect(gaps).to_be_in_viewport(ratio=1)
        for part in (month.names[BAD], month.site.error(), "payments-team"):
            expect(failure).to_contain_text(part)
        expect(gaps.locator("p.reason")).to_have_text(
            [
                f"{span(month.offsets[BAD])} not loaded: {month.names[BAD]} has failed",
                f"{span(month.offsets[LOST])} missing: no File has been seen",
            ]
        )
        [(rows,)] = month.site.destination.query("SELECT count(*) FROM orders")
        expect(page.locator("#totals .value")).to_contain_text([f"{rows:,}", str(DAYS * PARTITIONS - 2)])

        expect(page.locator(".verdict")).to_have_text(["Complete", "1 gap"] + ["Complete"] * 2 + ["1 gap", "Complete"])
        track = page.locator(".track").nth(LOST[1])
        bar, mark = track.bounding_box(), track.locator(".gap").bounding_box()
        share = month.offsets[LOST][0] / (month.offsets[DAYS - 1, LOST[1]][1] + 1)
        assert mark["x"] - bar["x"] == pytest.approx(share * bar["width"], abs=1)


def test_many_faults_are_counted_at_first_and_spelled_out_on_request(browser, site):
    for partition in range(10):
        deliver(site, f"{partition}.csv", csv_of([-partition]), offsets=(0, 0), partition=partition)
    for offset in (2, 4, 6, 8):
        deliver(site, f"9-{offset}.csv", csv_of([offset]), offsets=(offset, offset), partition=9)
    site.run()
    with visit(browser, exported(site.program)) as page:
        expect(page.locator(".verdict")).to_have_text(["Complete"] * 7 + ["4 gaps"])
        page.get_by_role("link", name="Show all 4").click()
        expect(page.locator(".verdict")).to_have_count(10)
        gaps = [f"{offset} missing: no File has been seen" for offset in (1, 3, 5, 7)]
        expect(page.locator("#coverage .reason")).to_have_text(gaps)


def test_quarantined_rows_are_counted_and_come_with_their_command(browser, site):
    site.configure(quarantine={"enabled": True, "dir": "set aside", "max_invalid_rows": 5})
    site.drop("a.csv", csv_of([1, "x", "y"]))
    site.run()
    assert "\nQUARANTINED ROWS: 2\n" in site.program("status").stdout
    with visit(browser, exported(site.program)) as page:
        expect(page.locator(".concern")).to_contain_text("2 rows set aside")
        page.locator(".concern a").click()
        command = page.locator("#detail pre").first.text_content()
    assert site.program(*shlex.split(command)[1:]).stdout.startswith("Wrote 2 row")


def test_the_chart_shows_each_day(browser, month):
    with visit(browser, exported(month.program)) as page:
        heights = page.locator("i.rows").evaluate_all("bars => bars.map(bar => parseFloat(bar.style.height))")
        # Midnight may have passed since the month was made, and taken its first day off the chart.
        days = month.rows_by_day[-len(heights) :]
        assert len(days) >= DAYS - 1
        assert [height / heights[-1] for height in heights] == pytest.approx([n / days[-1] for n in days], rel=0.001)

        page.locator("i.failed").hover()
        day = BAD[0]
        expect(page.locator("#readout")).to_have_text(
            f"{month.time_of(day):%Y-%m-%d}: {month.rows_by_day[day]:,} rows in 5 Files, 1 failed"
        )
        page.get_by_role("button", name="48 hours").click()
        expect(page.locator("#readout")).to_contain_text(f"{sum(month.rows_by_day[-2:]):,} rows in 11 Files")


def test_by_keyboard_alone(browser, publish, month):
    with visit(browser, publish(month.program)) as page:
        keys = page.keyboard
        for _ in range(20):
            keys.press("Tab")
            if page.evaluate("document.activeElement.id") == "chart":
                break
        keys.press("Home")
        keys.press("ArrowRight")
        expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", re.compile(r": [\d,]+ rows in 6 Files"))

        name = month.names[3, 2]
        keys.press("/")
        keys.type(name.upper()[7:18])
        expect(listed(page)).to_have_text([name])
        for key in ("Tab", "Tab", "Enter"):
            keys.press(key)
        expect(page.get_by_role("dialog", name=name)).to_be_visible()
        keys.press("Escape")
        expect(page.get_by_role("dialog")).to_be_hidden()
        expect(listed(page)).to_be_focused()


def test_on_a_phone(browser, month):
    phone = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
    with visit(browser, exported(month.program), **phone) as page:
        overflow = "node => node.scrollWidth - 360"
        expect(listed(page)).to_have_count(25)
        assert page.locator("html").evaluate(overflow) <= 0
        page.get_by_role("link", name=month.names[BAD]).first.tap()
        page.get_by_text("As delivered").tap()
        assert page.get_by_role("dialog").evaluate(overflow) <= 0
        page.go_back()
        expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_files_history_manifest_and_sql(browser, publish, shared_site):
    shared_site.configure(name="feed", dest_table='odd "order"')
    huge = 2**62 + 1
    deliver(shared_site, "a.csv", csv_of([1, 2]), offsets=(huge, huge + 1))
    deliver(shared_site, "b.csv", csv_of([3, 4]), offsets=(huge + 1, huge + 2))
    shared_site.run()
    shared_site.drop("copy.csv", csv_of([1, 2]))
    shared_site.run()

    url = publish(shared_site.program, "--dest-table", 'odd "order"')
    with visit(browser, url) as page:
        expect(page.locator(".concern .reason")).to_have_text(f"{huge + 1:,} loaded by both a.csv and b.csv")
        search(page, "copy")
        expect(listed(page)).to_have_text(["a.csv"])
        listed(page).click()
        expect(page.locator(".history strong")).to_have_text(["delivered", "claimed", "committed", "duplicate"])
        address = page.url

    with visit(browser, address) as page:
        expect(page.get_by_role("dialog", name="a.csv")).to_be_visible()
        expect(page.get_by_role("dialog")).to_contain_text(f"orders, partition 0: {span((huge, huge + 1))}")
        manifest, sql = page.locator("#detail pre").all_text_contents()
        assert manifest == (shared_site.inbox / "a.csv.manifest.json").read_text()
        assert sorted(row[0] for row in shared_site.destination.query(sql)) == [1, 2]


def test_text_from_files_stays_text(browser, publish, shared_site):
    name = f"{MARKUP}  \x1b[2J\n\u202egpj.csv"
    shown_name = f"{MARKUP}  \\x1b[2J\\n\\u202egpj.csv"
    closing = "</script></title><b>\x07"
    shared_site.configure(name=MARKUP, retry_cap=1)
    text = 'id,name\n"</script><b onclick=alert(1)>""\x07",y\n'
    deliver(shared_site, name, text, offsets=(0, 0), topic=closing, source=closing, owner=closing)
    shared_site.run(expect=1)

    with visit(browser, publish(shared_site.program, "--title", closing)) as page:
        shown = "</script></title><b>\\x07"
        assert page.title() == f"{shown} · Filedge audit"
        assert page.locator(".concern a").first.text_content() == shown_name
        assert page.locator(".owner").text_content() == f"Owner: {shown}"
        assert page.locator("#coverage h3").text_content() == f"{shown} → {MARKUP}"
        assert '</script><b onclick=alert(1)>"\\x07' in page.locator("#rows .reason").text_content()

        search(page, "<IMG src=x")
        page.wait_for_url(re.compile("text="))
        listed(page).click()
        expect(page.get_by_role("dialog")).to_be_visible()
        assert page.locator("#file-title").text_content() == shown_name
        assert page.locator("#file-title .escape").all_text_contents() == ["\\x1b", "\\n", "\\u202e"]
        assert page.locator(".error").text_content() == shared_site.error()
        assert page.locator("img, b").count() == 0
        assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", page.get_by_role("dialog").text_content())

        # The command that it suggests does its job when pasted.
        command = page.locator("#detail pre").first.text_content()
        assert shared_site.program(*shlex.split(command)[1:]).stdout.startswith("Requeued: ")


def test_each_standing_and_pipeline_can_be_chosen(browser, publish, shared_site):
    old = "updated_at = '2020-01-01T00:00:00.000000+00:00'"
    records = {
        "failed": "state = 'FAILED', attempt_count = 3",
        "stuck": f"state = 'PENDING', {old}",
        "retrying": "state = 'FAILED', attempt_count = 1",
        "quarantined": "quarantined_row_count = 2, quarantine_path = 'q/x.ndjson'",
        "gone": f"state = 'PENDING', passed_over = 'gone', {old}",
        "undone": "passed_over = 'undone', row_count = 0",
        "waiting": "state = 'PENDING'",
        "loading": "state = 'PROCESSING', worker_id = NULL",
        "loaded": "error_message = 'an earlier attempt'",
        "superseded": "passed_over = 'superseded'",
    }
    for number, standing in enumerate(records):
        shared_site.drop(f"{standing}.csv", csv_of([number]))
    shared_site.run()
    for standing, change in records.items():
        shared_site.audit.query(f"UPDATE etl_file_audit SET {change} WHERE filename = '{standing}.csv'")
    shared_site.configure(dest_table="other", file_pattern="100*")
    shared_site.drop("100%_sure.csv", csv_of([100]))
    shared_site.run()

    with visit(browser, publish(shared_site.program)) as page:
        expect(page.locator("#concerns h3")).to_have_text(
            ["1 File failed for good", "1 File stuck", "1 File failing", "1 File with quarantined rows"]
        )
        expect(page.locator("#totals .value").first).to_have_text("3")
        for text, found in [("%", ["100%_sure.csv"]), ("earlier", []), ("_", ["100%_sure.csv"])]:
            search(page, text)
            expect(listed(page)).to_have_text(found)
        search(page, "")
        page.get_by_label("Pipeline").select_option(label="t")
        for standing in records:
            page.get_by_label("State").select_option(standing)
            expect(listed(page)).to_have_text([f"{standing}.csv"])
        page.get_by_label("Pipeline").select_option(label="other")
        expect(page.locator("#attention-title")).to_have_text("Nothing needs attention")


def test_python_filedges_audit_db_is_shown_as_it_is(browser, publish, shared_site):
    shared_site.drop("good.csv", csv_of([1, 2]))
    shared_site.drop("bad.csv", "id,name\nx,y\n")
    shared_site.run_python_filedge(expect=1)
    with visit(browser, publish(shared_site.program)) as page:
        expect(page.locator("#readout")).to_contain_text("2 rows in 1 File, 1 failed")
        search(page, "good")
        expect(listed(page)).to_have_text(["good.csv"])
        listed(page).click()
        expect(page.get_by_role("dialog")).to_contain_text("Python Filedge kept none.")


def test_the_served_page_follows_the_audit_db_and_says_when_it_cannot(browser, site):
    server = Server(site.program)
    with visit(browser, server.url) as page:
        expect(page.locator("#attention-title")).to_have_text("No Files yet")
        site.drop("a.csv", csv_of([1]))
        site.run()
        expect(page.locator("#attention-title")).to_have_text("Nothing needs attention")
        expect(listed(page)).to_have_text(["a.csv"])

        server.process.terminate()
        server.process.finish()
        expect(page.get_by_role("alert")).to_contain_text("The server does not answer.")


def test_a_hundred_thousand_files(browser, publish, site):
    site.drop("first.csv", csv_of([1]))
    site.run()
    site.audit.query(
        """WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < 100000)
        INSERT INTO etl_file_audit (pipeline, content_hash, filename, state, row_count, created_at, updated_at)
        SELECT pipeline, printf('%08xa%055d', n, 0), 'part-' || n || '.csv', state, 1, created_at, updated_at
        FROM numbers, (SELECT * FROM etl_file_audit LIMIT 1)"""
    )
    with visit(browser, publish(site.program)) as page:
        expect(page.locator("#showing")).to_have_text("1–25 of 100,000 Files")
        page.get_by_role("button", name="Older").click()
        expect(listed(page).first).to_have_text("part-99975.csv")
        search(page, "part-777")
        expect(page.locator("#showing")).to_have_text("1–25 of 111 Files")
        search(page, f"{54321:08X}")
        expect(listed(page)).to_have_text(["part-54321.csv"])
        search(page, "first")
        expect(listed(page)).to_have_text(["first.csv"])
        listed(page).click()
        expect(page.locator(".history strong")).to_have_text(["delivered", "claimed", "committed"])
        assert page.locator("body :not(script)").count() < 1000
