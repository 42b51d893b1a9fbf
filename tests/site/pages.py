"""Opening the audit site, exported or served."""

import contextlib
import http.client
import re
import urllib.parse

from tests.support.chromium import playwright

PATIENCE_MS = 60_000


def expect(actual):
    api = playwright()
    api.expect.set_options(timeout=PATIENCE_MS)
    return api.expect(actual)


class Server:
    def __init__(self, program, *flags, **options):
        self.process = program.start(
            "serve", "--port=0", *flags, **{"env": {"DISPLAY": "", "WAYLAND_DISPLAY": ""}} | options
        )
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        self.url = re.search(r"http://\S+", line)[0]
        self.port = urllib.parse.urlsplit(self.url).port

    def request(self, path, method="GET", host=None):
        """The response, with its body as `text`. It always goes to this server, whatever Host it names."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, headers={} if host is None else {"Host": host})
            response = connection.getresponse()
            response.text = response.read().decode()
            return response


def exported(program, *flags):
    program("export-audit", "--output", "site/audit.html", *flags)
    return (program.folder / "site/audit.html").as_uri()


@contextlib.contextmanager
def visit(browser, url, **options):
    """A page that must raise no error, open no dialog, and ask for nothing outside its own address."""
    incidents = []
    with contextlib.closing(browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options)) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: incidents.append(error))
        page.on("dialog", lambda dialog: (incidents.append(dialog.message), dialog.dismiss()))
        # A request that fails is the page's to report; a breach of its policy is an incident.
        page.on("console", lambda line: "Failed to load resource" in line.text or incidents.append(line.text))
        page.on("request", lambda request: request.url.startswith(url.split("#")[0]) or incidents.append(request.url))
        page.goto(url)
        expect(page.locator("#attention-title")).not_to_contain_text("Reading")
        yield page
    assert incidents == []


def listed(page):
    return page.locator("#rows a")


def search(page, text):
    page.get_by_label("Search Files").fill(text)
