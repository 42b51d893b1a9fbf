"""Loopback servers that page, order, filter and limit as each API's documentation says."""

import collections
import dataclasses
import http.server
import json
import threading
import urllib.parse

TOKEN = "sk_test_hunter2"


@dataclasses.dataclass
class Request:
    path: str
    query: dict
    headers: dict


@dataclasses.dataclass
class Answer:
    body: object  # bytes are sent as they are
    status: int = 200
    headers: dict = dataclasses.field(default_factory=dict)
    cut_short: bool = False


class Server:
    """`script[n]` is the Answer to the nth request from now, or a function to call before answering it.

    Requests for a page 0 are counted apart, and answered by `page_zero`.
    """

    def __init__(self):
        self.records, self.requests, self.script = [], [], {}
        self.page_zero_requests = []
        outer = self

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                url = urllib.parse.urlsplit(self.path)
                headers = {name.lower(): value for name, value in self.headers.items()}
                answer = outer.handle(Request(url.path, dict(urllib.parse.parse_qsl(url.query)), headers))
                body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body, indent=2).encode()
                self.send_response(answer.status)
                for name, value in ({"Content-Length": len(body)} | answer.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body[: len(body) // 2] if answer.cut_short else body)
                self.close_connection = answer.cut_short

            def log_message(self, *_):
                pass

        self.http = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.http.shutdown()
        self.http.server_close()

    def plan(self, script):
        self.requests.clear()
        self.script = script

    def page_zero(self, request):
        return Answer({"message": "page must be at least 1"}, 400)

    def handle(self, request):
        if request.query.get("page") == "0":
            self.page_zero_requests.append(request)
            return self.page_zero(request)
        self.requests.append(request)
        step = self.script.pop(len(self.requests), None)
        if isinstance(step, Answer):
            return step
        if step:
            step()
        return self.answer(request)

    def link(self, request, **changes):
        return f"{self.url}{request.path}?{urllib.parse.urlencode(request.query | changes)}"


class Numbered(Server):
    """A top-level array in numbered pages, filtered by `since` on the field `seq`."""

    largest_page, inclusive, newest_first = 1000, False, False

    def source(self):
        return {"type": "http", "url": f"{self.url}/items", "cursor": {"param": "since", "field": "seq"}}

    def add(self, *ticks):
        first = len(self.records) + 1
        self.records += [self.record(number, tick) for number, tick in enumerate(ticks, first)]

    def record(self, number, tick):
        return {"id": number, "seq": tick}

    def ids(self):
        return collections.Counter(str(record["id"]) for record in self.records)

    def listing(self, request):
        since = int(request.query.get("since", -1)) - ("since" in request.query and self.inclusive)
        records = sorted((record for record in self.records if record["seq"] > since), key=lambda record: record["seq"])
        return records[::-1] if self.newest_first else records

    def size(self, request):
        return min(int(request.query.get("per_page", 30)), self.largest_page)

    def answer(self, request):
        start = (int(request.query.get("page", 1)) - 1) * self.size(request)
        return Answer(self.listing(request)[start : start + self.size(request)])


class Tokens(Numbered):
    """Records at a path, and an opaque token that is absent on the last page."""

    def source(self):
        paging = {"paging": "token", "token_param": "pageToken", "next_path": "meta.next"}
        return super().source() | paging | {"record_path": "result.items"}

    def answer(self, request):
        start = int(request.query.get("pageToken", "+/=0").removeprefix("+/="))
        listing, end = self.listing(request), start + self.size(request)
        meta = {"next": f"+/={end}"} if end < len(listing) else {}
        return Answer({"result": {"items": listing[start:end]}, "meta": meta})


class GitHub(Numbered):
    """A repository's issues: newest created first, at most 100 a page, `since` by updated_at, and a Link header."""

    largest_page = 100

    def source(self):
        return {"type": "github", "url": f"{self.url}/repos/o/r/issues", "credential_env": "API_TOKEN"}

    def record(self, number, tick):
        return {"id": number, "updated_at": f"2026-01-05T09:{tick // 60:02}:{tick % 60:02}Z", "reactions": {"+1": 0}}

    def answer(self, request):
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return Answer({"message": "Bad credentials"}, 401)
        # The documentation says "after", so a record at `since` is left out.
        listing = [record for record in self.records[::-1] if record["updated_at"] > request.query.get("since", "")]
        if request.query.get("state") != "all":
            listing = [record for record in listing if record.get("state") != "closed"]
        page, size = int(request.query.get("page", 1)), self.size(request)
        last = -(-len(listing) // size)
        pages = ({"prev": page - 1} if page > 1 else {}) | ({"next": page + 1, "last": last} if page < last else {})
        request = dataclasses.replace(request, path="/repositories/1/issues")
        links = ", ".join(f'<{self.link(request, page=number)}>; rel="{name}"' for name, number in pages.items())
        return Answer(listing[(page - 1) * size : page * size], headers={"Link": links} if links else {})


class Stripe(Numbered):
    """A list of charges: newest first, `limit` from 1 to 100, `starting_after` an id, and `has_more`."""

    resource, filters = "charges", ("created[gt]",)

    def source(self):
        return {"type": "stripe", "api_base": self.url, "resource": self.resource, "credential_env": "API_TOKEN"}

    def record(self, number, tick):
        return {"id": f"ch_{number}", "object": "charge", "created": 1_767_600_000 + tick, "status": "pending"}

    def answer(self, request):
        query, key = request.query, request.headers.get("authorization", "").removeprefix("Bearer ")
        if key != TOKEN:
            return Answer({"error": {"message": f"Invalid API Key provided: {key}"}}, 401)
        limit = int(query.get("limit", 10))
        unknown = set(query) - {"limit", "starting_after", *self.filters}
        if request.path != f"/v1/{self.resource}" or unknown or not 1 <= limit <= 100:
            return Answer({"error": {"message": f"Received unknown parameter: {unknown}"}}, 400)
        listing = sorted(self.records, key=lambda record: record["created"])[::-1]
        if "starting_after" in query:
            listing = listing[[record["id"] for record in listing].index(query["starting_after"]) + 1 :]
        listing = [record for record in listing if record["created"] > int(query.get("created[gt]", 0))]
        listing = [record for record in listing if self.shows(record, query)]
        return Answer({"object": "list", "data": listing[:limit], "has_more": len(listing) > limit})

    def shows(self, record, query):
        return True


class Edgar(Numbered):
    """One company concept: every fact in one answer, for callers that say who they are. `val` serves as the id."""

    def source(self):
        concept = {"cik": 320193, "concept": "Revenues", "unit": "USD", "user_agent": "Acme data@example.com"}
        return {"type": "edgar", "api_base": self.url} | concept

    def record(self, number, tick):
        return {"end": "2025-09-30", "val": number, "accn": f"0000320193-26-{tick:06}", "filed": f"2026-01-{tick:02}"}

    def ids(self):
        return collections.Counter(str(record["val"]) for record in self.records)

    def answer(self, request):
        if "@" not in request.headers.get("user-agent", ""):
            return Answer(b"<html><title>Your Request Originates from an Undeclared Automated Tool</title>", 403)
        if request.path != "/api/xbrl/companyconcept/CIK0000320193/us-gaap/Revenues.json":
            return Answer(b"<Error><Code>NoSuchKey</Code></Error>", 404)
        # A frame marks the fact of its period that was filed last.
        facts = [*self.records[:-1], *(record | {"frame": "CY2025Q3"} for record in self.records[-1:])]
        return Answer({"cik": 320193, "tag": "Revenues", "units": {"EUR": [{"val": -1}], "USD": facts}})
