"""What the tests of a partner's feed share."""

import http.server
import io
import json
import pathlib
import sys
import threading
import zipfile

DAY = {"from": "path", "pattern": r"settle_(\d{8})", "dest": "day", "type": "date"}
LINE = {"from": "line", "dest": "line", "type": "integer"}
QUARANTINE = {"enabled": True, "dir": "bad", "max_invalid_rows": 5}


def add_columns(site, *columns):
    site.configure(columns=[*site.settings["columns"], *columns])


def as_text(rows):
    return [tuple(None if value is None else str(value) for value in row) for row in rows]


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.csv", text)
    return packed.getvalue()


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def refusal(site, name, contents):
    """Why `run` refuses the File. `validate` must say the same, and no row of it may land."""
    site.drop(name, contents)
    assert site.run(expect=1).json["rows_committed"] == 0
    checked = site.program("validate", f"in/{name}", "--config", "pipeline.yaml", "--json", expect=None)
    assert checked.returncode in (1, 2), checked.stderr
    assert checked.json["failures"][0]["error"].rstrip(".") in site.error()
    return site.error()


def trace(site, condition):
    [row] = site.program("trace", "--config", "pipeline.yaml", "--where", condition, "--json").json["rows"]
    return row


def redrop(site, name):
    [sidecar] = (site.folder / "bad").glob("*.quarantine.ndjson")
    site.program("redrop-quarantine", "--sidecar", sidecar, "--config", "pipeline.yaml", "--output", f"in/{name}")


def clock_at(utc):
    """Variables that start a program's clock at this time, such as 2027-03-28 07:00:00."""
    return {
        "LD_PRELOAD": str(pathlib.Path(sys.prefix, "lib/faketime/libfaketimeMT.so.1")),
        "FAKETIME": f"@{utc}",
        "TZ": "UTC",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "NO_FAKE_STAT": "1",
    }


class Hook(http.server.ThreadingHTTPServer):
    """Keeps the text of each POST that it accepts, also in the file `log`."""

    SECRET = "T000/B000/very-secret"

    def __init__(self, log=None):
        super().__init__(("127.0.0.1", 0), HookHandler)
        self.texts, self.status, self.log = [], 200, log
        self.url = f"http://127.0.0.1:{self.server_port}/{self.SECRET}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class HookHandler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200 and self.headers["Content-Type"] == "application/json":
            self.server.texts.append(body["text"])
            if self.server.log:
                self.server.log.write_text("".join(text + "\n" for text in self.server.texts))
        self.send_response(self.server.status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass
