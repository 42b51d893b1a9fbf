"""The site says how things are: in Chromium, exported and served, on a SQLite and a PostgreSQL Audit DB."""

import io
import re
import signal
import subprocess

import pypdf
import pytest

from tests.loading.site import column, csv_of
from tests.proof.support import load_two, verify
from tests.protection.support import QUARANTINE, mend, sidecar_of
from tests.site.pages import Server, expect, exported, listed, search, visit
from tests.support.programs import BUILD, INHERITED

pytestmark = pytest.mark.xdist_group("browser")


def paste(site, command, expect=0):
    """In a shell, in another folder, and with the Audit DB's URL set only if the page must not hold it."""
    env = (
        INHERITED
        | {"PATH": f"{BUILD / 'bin'}:{INHERITED['PATH']}"}
        | (site.program.env if site.audit.kind == "postgres" else {})
    )
    result = subprocess.run(["sh", "-c", command], cwd=site.folder.parent, env=env, capture_output=True, text=True)
    assert result.returncode == expect, (command, result.stderr)


def command_of(page, name):
    listed(page).get_by_text(name, exact=True).click()
    return page.locator("#detail pre").first.text_content()


def test_the_last_proof_or_that_there_is_none(browser, publish, shared_site):
    site = shared_site
    load_two(site)
    with visit(browser, publish(site.program)) as page:
        expect(page.locator("#answers .value")).to_have_text(["Worked", "Nothing", "Never verified"])
        expect(page.locator("#last-proof")).to_be_in_viewport(ratio=1)
        paste(site, page.locator("#last-proof pre").text_content())
    with visit(browser, publish(site.program)) as page:
        expect(page.locator("#last-proof")).to_contain_text(
            re.compile(r"Proved.*\d\d:\d\d:\d\d UTC.*Every value of 2 Files")
        )

    site.destination.query("DELETE FROM t WHERE id = 1")
    verify(site, expect=1)
    with visit(browser, publish(site.program)) as page:
        expect(page.locator("#answers .value")).to_have_text(["Worked", "Yes", "1 finding"])
        expect(page.locator("#attention-title")).to_have_text("Needs attention")
        expect(page.locator(".concern")).to_contain_text("The table has 2 rows of it, and should have 3.")
        expect(page.locator(".concern .tag")).to_have_text("t")
        paste(site, page.locator(".concern pre").text_content(), expect=1)


def test_a_run_that_stopped_on_a_schema_error(browser, publish, shared_site):
    load_two(shared_site)
    shared_site.configure(columns=[column("other", "integer")])
    shared_site.run(expect=1)
    with visit(browser, publish(shared_site.program)) as page:
        expect(page.locator("#last-run")).to_contain_text(re.compile(r"Stopped.*\d\d:\d\d:\d\d UTC"))
        expect(page.locator("#concerns h3")).to_have_text("The last run stopped")
        expect(page.locator(".concern")).to_contain_text("Schema error: table 't' does not match")


def test_a_quarantined_row_is_shown_then_redropped_cleared_and_linked(browser, publish, shared_site):
    site = shared_site
    site.configure(quarantine=QUARANTINE, file_pattern="**/*.csv")
    site.drop("sub folder/data.csv", csv_of([1, "two"]))
    site.run()
    with visit(browser, publish(site.program)) as page:
        expect(page.locator(".concern")).to_contain_text("Row 2, line 3, column 'id': 'two' is not an integer")
        command = command_of(page, "data.csv")
        expect(page.locator("#detail .error")).to_contain_text("Row 2, line 3, column 'id'")
    mend(sidecar_of(site), id="2")
    paste(site, command)
    site.run()
    assert site.ids() == [1, 2]

    with visit(browser, publish(site.program)) as page:
        expect(page.locator("#attention-title")).to_have_text("Nothing needs attention")
        listed(page).get_by_text("data.csv", exact=True).click()
        page.locator("dt:text-is('Redropped as') + dd a").click()
        expect(page.locator("#file-title")).to_contain_text(".redrop.ndjson")
        page.locator("dt:text-is('Redrop of') + dd a").click()
        expect(page.locator("#file-title")).to_have_text("data.csv")


def test_a_file_with_a_long_history_prints_on_as_many_sheets_as_it_takes(browser, shared_site):
    for number in range(60):
        shared_site.drop(f"copy-{number:02}.csv", csv_of([1]))
    shared_site.run()
    with visit(browser, exported(shared_site.program, "--title=Orders of the north")) as page:
        listed(page).click()
        expect(page.get_by_role("dialog")).to_be_visible()
        sheets = [
            " ".join(sheet.extract_text().split()) for sheet in pypdf.PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
        ]
    assert len(sheets) >= 4
    assert re.search(r"Filedge audit · Orders of the north · Exported \d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC", sheets[0])
    assert set(re.findall(r"copy-\d\d", " ".join(sheets))) == {f"copy-{number:02}" for number in range(60)}
    assert "SELECT" in sheets[-1]


def test_the_command_for_a_file_that_will_be_retried_works_as_pasted(browser, publish, shared_site):
    site = shared_site
    if site.destination.kind == "sqlite":
        site.configure(connector={"type": "sqlite", "url": "sqlite:///dest.db"})
    site.drop("a.csv", "id,name\nNA,x\n")
    site.run(expect=1)
    with visit(browser, publish(site.program)) as page:
        command = command_of(page, "a.csv")
    site.configure(columns=[column("id", "integer", required=False, null_values=["NA"]), column("name", "string")])
    paste(site, command)
    assert site.rows("name") == [("x",)]


def test_the_table_is_the_recorded_one(browser, publish, shared_site):
    site = shared_site
    site.configure(name="returns_eu", dest_table="returns")
    load_two(site)
    assert re.search(r"^dest_table: +returns$", site.program("lineage", "b.csv").stdout, re.MULTILINE)
    with visit(browser, publish(site.program)) as page:
        assert sorted(row[0] for row in site.destination.query(command_of(page, "b.csv"))) == [4, 5]


def test_under_truncate_the_totals_are_the_tables(browser, publish, shared_site):
    site = shared_site
    site.configure(write_mode="truncate")
    for number, size in enumerate([1, 2, 3, 4, 1]):
        site.drop(f"{number}.csv", csv_of(range(10 * number, 10 * number + size)))
        site.run()
    with visit(browser, publish(site.program)) as page:
        expect(page.locator("#rows .badge")).to_have_text(["Loaded"] + ["Replaced"] * 4)
        expect(page.locator("#totals .value").first).to_have_text(str(len(site.ids())))
        expect(page.locator("#readout")).to_contain_text("11 rows in 5 Files")


def test_the_live_page_shows_a_duplicate_and_says_when_the_server_hangs(browser, shared_site):
    site = shared_site
    load_two(site)
    server = Server(site.program)
    with visit(browser, server.url) as page:
        listed(page).get_by_text("b.csv").click()
        site.drop("again.csv", csv_of([4, 5]))
        site.run()
        expect(page.locator(".history strong").last).to_have_text("duplicate")
        page.keyboard.press("Escape")
        expect(page.locator("#totals")).to_contain_text("1 duplicate")

        server.process.send_signal(signal.SIGSTOP)
        expect(page.get_by_role("alert")).to_contain_text("The server does not answer.")
        expect(page.locator("#as-of")).to_contain_text("Not live")
        server.process.send_signal(signal.SIGCONT)
        expect(page.locator("#as-of")).to_contain_text("Live, as of")


def test_the_small_ones(browser, publish, shared_site):
    site = shared_site
    site.configure(file_pattern="**/*.csv")
    hashes = [site.drop(f"{'north' if number else 'south'}/{number}.csv", csv_of([number])) for number in range(60)]
    site.drop("north/notes.txt", "not a File")
    site.run()
    url = publish(site.program)
    with visit(browser, url) as page:
        page.get_by_role("button", name="Older").click()
        expect(page.locator("#showing")).to_contain_text("26–50")
        expect(listed(page).first).to_be_in_viewport()

        search(page, "notes")
        expect(page.locator("#ignored")).to_have_text("north/notes.txt was left out: not matched by file_pattern")
        search(page, "south/")
        expect(listed(page)).to_have_text(["0.csv"])

        for _ in range(3):
            listed(page).click()
            page.get_by_role("button", name="Close").click()
            page.wait_for_url(lambda address: "file=" not in address)
        page.go_back()
        assert page.url == "about:blank"

    with visit(browser, f"{url}#file={hashes[7][:12].upper()}") as page:
        expect(page.get_by_role("dialog", name="7.csv")).to_be_visible()


def test_a_late_feed_is_missing(browser, publish, site):
    site.configure(expect={"by": "00:00"})
    site.run()
    with visit(browser, publish(site.program)) as page:
        expect(page.locator("#missing")).to_contain_text(re.compile("Yes.*1 feed late"))
        expect(page.locator("body")).to_contain_text("None is on record")
