"""A PostgreSQL table of customers that Debezium follows, seeded random changes to it, and its rows as values."""

import contextlib
import datetime
import decimal
import json
import random

import confluent_kafka

from tests.support import postgres
from tests.support.debezium import TOPIC, Debezium
from tests.support.kafka import QUIET, Kafka

TABLE = """CREATE TABLE customers (id serial PRIMARY KEY, plan text NOT NULL, balance numeric(12, 2), rate numeric,
    joined_on date, seen_at timestamp, paid_at timestamptz, wakes_at time, active boolean, tags jsonb, bio text)"""


def instant(value):
    time = datetime.datetime.fromisoformat(str(value))
    return time if time.tzinfo else time.replace(tzinfo=datetime.UTC)


READERS = {
    "id": int,
    "plan": str,
    "balance": decimal.Decimal,
    "rate": decimal.Decimal,
    "joined_on": str,
    "seen_at": instant,
    "paid_at": instant,
    "wakes_at": lambda value: datetime.time.fromisoformat(str(value)),
    "active": bool,
    "tags": lambda value: json.loads(value) if isinstance(value, str) else value,
    "bio": str,
}


def values_in(rows):
    """The same, whichever database gave the rows."""
    return [[None if v is None else read(v) for read, v in zip(READERS.values(), row, strict=True)] for row in rows]


def customers_in(database):
    return values_in(database.query(f"SELECT {', '.join(READERS)} FROM customers ORDER BY id"))


class Workload:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def values(self):
        pick = self.random
        moment = datetime.datetime(1960, 1, 1) + datetime.timedelta(microseconds=pick.randrange(3 * 10**15))
        values = {
            "balance": decimal.Decimal(pick.randrange(-(10**11), 10**11)).scaleb(-2),
            "rate": decimal.Decimal(pick.randrange(-(10**6), 10**6)).scaleb(-pick.randrange(5)),
            "joined_on": moment.date(),
            "seen_at": moment,
            "paid_at": moment.replace(tzinfo=datetime.UTC),
            "wakes_at": moment.time(),
            "active": pick.random() < 0.5,
            "tags": json.dumps({"n": pick.randrange(100)}),
            # PostgreSQL stores a long value apart, and leaves it out of the updates that do not change it.
            "bio": pick.randbytes(pick.choice([5, 4000])).hex(),
        }
        values = {name: None if pick.random() < 0.1 else value for name, value in values.items()}
        return values | {"plan": pick.choice(["free", "team", "büro", ""])}

    def insert(self, cursor):
        row = self.values()
        cursor.execute(f"INSERT INTO customers ({', '.join(row)}) VALUES %s RETURNING id", [tuple(row.values())])
        return cursor.fetchone()[0]

    def change(self, cursor):
        cursor.execute("SELECT id FROM customers ORDER BY id")
        kind, (target,) = self.random.random(), self.random.choice(cursor.fetchall() or [[0]])
        if kind < 0.25:
            self.insert(cursor)
        elif kind < 0.35:
            cursor.execute("DELETE FROM customers WHERE id = %s", [target])
        elif kind < 0.45:
            cursor.execute("UPDATE customers SET id = DEFAULT WHERE id = %s", [target])
        else:
            changed = dict(self.random.sample(sorted(self.values().items()), 2))
            assignments = ", ".join(f"{name} = %s" for name in changed)
            cursor.execute(f"UPDATE customers SET {assignments} WHERE id = %s", [*changed.values(), target])

    def run(self, url, brokers, count):
        """Returns once the changes are in the topic."""
        with postgres.session(url) as cursor:
            for _ in range(count):
                self.change(cursor)
            wait_for_customer(brokers, self.insert(cursor))


def wait_for_customer(brokers, number):
    settings = QUIET | {"bootstrap.servers": brokers, "group.id": "unused", "enable.auto.commit": False}
    with contextlib.closing(confluent_kafka.Consumer(settings)) as reader:
        partitions = reader.list_topics(TOPIC, timeout=60).topics[TOPIC].partitions
        reader.assign([confluent_kafka.TopicPartition(TOPIC, partition, 0) for partition in partitions])
        while f'{{"id":{number}}}'.encode() not in (reader.poll(120).key() or b""):
            pass


@contextlib.contextmanager
def open_shop(folder, customers, has_wrapper=True):
    """Gives the broker and the database's URL, after a first snapshot during which a transaction was open."""
    with postgres.Postgres(wal_level="logical", fsync="off") as server, Kafka(folder) as kafka:
        kafka.create_topic(TOPIC, partitions=2)
        with postgres.session(server.url()) as cursor:
            cursor.execute(TABLE)
            workload = Workload(0)
            numbers = [workload.insert(cursor) for _ in range(customers)]
            # Debezium would make these two, but PostgreSQL makes a slot only when no transaction is open.
            cursor.execute("CREATE PUBLICATION dbz_publication FOR ALL TABLES")
            cursor.execute("SELECT pg_create_logical_replication_slot('debezium', 'pgoutput')")
            cursor.execute("BEGIN; UPDATE customers SET plan = 'business' WHERE id % 2 = 1")
            postgres.query(server.url(), "CREATE TABLE other_work AS SELECT 1")
            with Debezium(folder, kafka.address, server, has_wrapper):
                wait_for_customer(kafka.address, numbers[-1])
                cursor.execute("COMMIT")
                yield kafka, server.url()
