"""Four workers under random kills, stalls, dropped connections and server restarts, while a partner adds, grows, packs,
renames and corrects Files. `./dev soak` runs it in full.
"""

import collections
import datetime
import gzip
import hashlib
import os
import random
import re
import signal
import subprocess
import time

FULL = os.environ.get("FILEDGE_SOAK") == "full"
FILES, FAULTS = (1000, 400) if FULL else (200, 40)
WORKERS = 4
STALE_SECONDS = 0.6


class Fleet:
    def __init__(self, site, server, rng):
        self.site, self.server, self.rng = site, server, rng
        self.workers = [self.start_one() for _ in range(WORKERS)]
        self.waking = {}
        self.faults = collections.Counter()

    def start_one(self):
        return self.site.start("--workers=2", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def tend(self, seconds):
        """Wake those whose stall is over, and replace those that have ended."""
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            for worker in [worker for worker, when in self.waking.items() if when < time.monotonic()]:
                worker.resume()
                del self.waking[worker]
            for number, worker in enumerate(self.workers):
                if worker.poll() is not None:
                    assert worker.returncode in (0, 1, -signal.SIGKILL)
                    self.workers[number] = self.start_one()
            time.sleep(0.01)

    def victim(self):
        """A worker that holds a claim if there is one, so that faults land where they can do harm."""
        claims = self.site.audit.query("SELECT DISTINCT worker_id FROM etl_file_audit WHERE state = 'PROCESSING'")
        pids = {int(worker_id.split(":")[-2]) for (worker_id,) in claims}
        return self.rng.choice([worker for worker in self.workers if worker.pid in pids] or self.workers)

    def inflict(self, fault):
        self.faults[fault] += 1
        if fault == "kill":
            self.victim().kill()
        elif fault == "stall":
            worker = self.victim()
            worker.send_signal(signal.SIGSTOP)
            self.waking[worker] = time.monotonic() + 2 * STALE_SECONDS
        elif fault == "drop":
            self.server.drop_connections()
        else:
            self.server.crash()
            self.server.start()

    def retire(self):
        for worker in self.workers:
            worker.resume()
        for worker in self.workers:
            worker.wait(timeout=200)


class Partner:
    """Delivers Files and changes them. The model: the table holds the latest rows of each, once."""

    def __init__(self, site, rng):
        self.site, self.rng = site, rng
        self.files = {}  # the rows that each name holds now
        self.unseen_names = set()
        self.unseen_corrections = set()
        self.row_count = 0
        self.changes = collections.Counter()
        self.diary = []

    def new_rows(self, count):
        self.row_count += count
        return [(number, f"name {number}") for number in range(self.row_count - count, self.row_count)]

    def encode(self, name, text):
        return gzip.compress(text.encode()) if name.endswith(".gz") else text.encode()

    def lines(self, rows):
        return "".join(f"{number},{name}\n" for number, name in rows)

    def send(self, name, rows):
        self.files[name] = rows
        self.site.drop(name, self.encode(name, "id,name\n" + self.lines(rows)))

    def add_file(self):
        size = self.rng.choice([1, 10, 100, 2000]) if len(self.files) % 100 else 70_000
        self.send(f"{self.row_count}.csv", self.new_rows(size))

    def change_a_file(self, wait):
        # Once a file has a new name, only a run that has seen it there can tell whose place a later one takes.
        seen = dict(self.site.audit.query("SELECT path, content_hash FROM etl_file_paths"))
        self.unseen_names -= seen.keys()
        name = self.rng.choice([name for name in self.files if name not in self.unseen_names][-12:])
        # Likewise, nothing ties a correction to its File if it gets a new name before any run has seen it.
        if seen.get(name) == hashlib.sha256((self.site.inbox / name).read_bytes()).hexdigest():
            self.unseen_corrections.discard(name)
        changes = ["grow", "resend"] + ([] if name.endswith(".gz") else ["gzip"])
        change = self.rng.choice(changes + ([] if name in self.unseen_corrections else ["rename"]))
        self.changes[change] += 1
        self.diary.append((datetime.datetime.now(datetime.UTC).isoformat(), name, change))
        rows = self.files.pop(name)
        if change == "grow":
            more = self.new_rows(self.rng.choice([1, 50]))
            self.files[name] = rows + more
            added = self.encode(name, self.lines(more))
            with open(self.site.inbox / name, "ab", buffering=0) as file:
                file.write(added[:-3])
                wait()
                file.write(added[-3:])
        elif change == "resend":
            self.unseen_corrections.add(name)
            self.send(name, [rows[0], *((number, text + "!") for number, text in rows[1:-1]), *self.new_rows(1)])
        else:
            new_name = name + ".gz" if change == "gzip" else "moved-" + name
            subprocess.run(
                ["gzip", name] if change == "gzip" else ["mv", name, new_name], cwd=self.site.inbox, check=True
            )
            self.files[new_name] = rows
            self.unseen_names.add(new_name)

    def all_rows(self):
        return sorted(row for rows in self.files.values() for row in rows)


def history_of_wrong_rows(site, partner):
    """What the partner and the workers did with the Files whose rows differ from the model's."""
    found, expected = collections.Counter(site.rows("id, name")), collections.Counter(partner.all_rows())
    wrong = {number for number, _ in (found - expected) + (expected - found)}
    paths = [name for name, rows in partner.files.items() if wrong & dict(rows).keys()]
    stems = {re.search(r"\d+", path)[0] for path in paths}
    events = site.audit.query(
        "SELECT e.occurred_at::text, coalesce(e.path, a.delivered_path), e.kind, left(a.content_hash, 8), "
        "left(a.follows, 8), e.detail FROM etl_file_events e JOIN etl_file_audit a USING (content_hash)"
    )
    lines = [line for line in partner.diary + events if re.search(r"\d+", line[1])[0] in stems]
    return "\n".join(" ".join(map(str, line)) for line in sorted(lines, key=lambda line: line[0].replace(" ", "T")))


def test_every_row_lands_once_and_no_file_is_charged(postgres, postgres_site):
    site, seed = postgres_site, random.randrange(10**9) if FULL else 1
    print(f"seed {seed}")
    rng = random.Random(seed)
    site.configure(resend="replace", retry_cap=1, stale_timeout_minutes=STALE_SECONDS / 60, lock_timeout_seconds=1)
    site.run()
    # Slow writes, as over a network, so that workers are usually in the middle of one.
    site.destination.query(
        "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.1); RETURN NULL; END';"
        "CREATE TRIGGER dawdle AFTER INSERT ON t EXECUTE FUNCTION dawdle()"
    )

    fleet = Fleet(site, postgres, rng)
    partner = Partner(site, rng)
    for step in range(FAULTS):
        while len(partner.files) < FILES * (step + 1) // FAULTS:
            partner.add_file()
        partner.change_a_file(wait=lambda: fleet.tend(0.1))
        fleet.tend(rng.uniform(0.1, 0.4))
        partner.change_a_file(wait=lambda: fleet.tend(0.1))
        fleet.inflict("restart" if step % 40 == 20 else rng.choice(["kill", "kill", "stall", "drop"]))
    fleet.retire()
    site.run()

    query, expected = site.destination.query, partner.all_rows()
    assert site.rows("id, name") == expected, history_of_wrong_rows(site, partner)
    in_table = dict(query("SELECT _source_file_hash, count(*) FROM t GROUP BY 1"))
    assert sorted(in_table.values()) == sorted(map(len, partner.files.values()))
    assert dict(query("SELECT content_hash, row_count FROM _filedge_ledger WHERE row_count > 0")) == in_table
    assert dict(query("SELECT content_hash, row_count FROM etl_file_audit WHERE row_count > 0")) == in_table
    assert query("SELECT filename, state FROM etl_file_audit WHERE state <> 'COMMITTED' AND passed_over IS NULL") == []
    assert {attempts for _, _, attempts in site.records()} == {0}
    report = site.verify()
    assert [report[key] for key in ("table_rows", "proved_files", "compared_files")] == [
        len(expected),
        *[len(in_table)] * 2,
    ], report["notes"]
    events = dict(query("SELECT kind, count(*) FROM etl_file_events GROUP BY 1"))
    print(f"{len(expected)} rows; faults {dict(fleet.faults)}; changes {dict(partner.changes)}; events {events}")
    assert min(events["reclaimed"], events["replaced"], events["duplicate"]) > 0
