"""Lines as the materializer lands them, for a table's changes and for a compacted topic."""

import collections
import datetime
import itertools

from tests.loading.site import column, ndjson_of

UNCHANGED = "__debezium_unavailable_value"


class Topic:
    """Gives each message its partition, offset and time. Its clock ticks once for each."""

    def __init__(self, partitions=1):
        self.partitions, self.lines, self.ends = partitions, [], collections.Counter()

    def send(self, key, value, **origin):
        partition = key % self.partitions
        time = datetime.datetime.fromtimestamp(len(self.lines), datetime.UTC).isoformat()
        place = {"topic": "people", "partition": partition, "offset": self.ends[partition], "timestamp": time}
        self.ends[partition] += 1
        origin |= {"key": str(key)} | ({"tombstone": True} if value is None else {})
        self.lines.append((value or {}) | {"_kafka": place | origin})

    def take(self):
        """The NDJSON of what was sent since the last call."""
        fresh = [line for line in self.lines if line]
        self.lines = [None] * len(self.lines)
        return ndjson_of(fresh)

    def files(self, rng, longest):
        """Each partition cut into ranges, in no order."""
        files = []
        for partition in self.ends:
            lines = (line for line in self.lines if line["_kafka"]["partition"] == partition)
            while batch := list(itertools.islice(lines, rng.randint(1, longest))):
                files.append(ndjson_of(batch))
        rng.shuffle(files)
        return files


class People(Topic):
    """A table, and the messages that Debezium sends for it. `bio` is the column with long values."""

    def __init__(self, partitions=1):
        super().__init__(partitions)
        self.table = {}

    def change(self, op, key, before=None, after=None, lsn=None):
        source = {"lsn": lsn or len(self.lines) + 1}
        self.send(key, {"before": before, "after": after, "source": source, "op": op, "ts_us": len(self.lines) * 10**6})

    def insert(self, key, name, bio, op="c"):
        self.table[key] = {"id": key, "name": name, "bio": bio}
        self.change(op, key, after=dict(self.table[key]))

    def update(self, key, **changed):
        self.table[key] |= changed
        self.change("u", key, after=self.table[key] | {"bio": changed.get("bio", UNCHANGED)})

    def delete(self, key, lsn=None):
        self.change("d", key, before={"id": key, "name": "", "bio": None}, lsn=lsn)
        self.send(key, None)
        return self.table.pop(key)

    def move(self, key, new_key):
        lsn = len(self.lines) + 1
        self.table[new_key] = self.delete(key, lsn) | {"id": new_key}
        self.change("c", new_key, after=self.table[new_key] | {"bio": UNCHANGED}, lsn=lsn)

    def truncate(self):
        self.table.clear()
        self.change("t", 0)

    def rows(self):
        return sorted(tuple(row.values()) for row in self.table.values())


def mirror_people(site, envelope="debezium", **bio):
    columns = [column("id", "integer"), column("name", "string"), column("bio", "string", required=False, **bio)]
    site.configure(format="ndjson", write_mode="cdc", cdc={"envelope": envelope, "keys": ["id"]}, columns=columns)
