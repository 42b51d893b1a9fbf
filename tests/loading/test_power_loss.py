"""After a power cut a SQLite table has every acknowledged File whole, and of any other all rows or none."""

import pytest

from tests.loading.site import csv_of
from tests.support.power_loss import Disk

DATABASES = ("dest.db*", "audit.db*")
OLD, NEW = range(30_000), range(30_000, 90_000)

# The names of the first two show that these Files take both of the fast ways into SQLite.
BEFORE_COMMIT = ["sqlite.page_copied:40", "sqlite.writing_behind:3", "dest.ledger_written"]
AFTER_COMMIT = ["dest.committed", "audit.finished", None]


def cut_power(site, disk, point, names_survive=False, written_out=()):
    site.drop("1.csv", csv_of(OLD))
    site.run(env=disk.env)
    site.drop("2.csv", csv_of(NEW))
    site.run(env=disk.env, crash_at=point)
    disk.lose_power(names_survive, written_out)


def assert_holds(site, ids):
    assert site.destination.query("PRAGMA integrity_check") == [("ok",)]
    assert site.destination.query("SELECT name FROM sqlite_master WHERE name = 't'")
    assert site.rows("id, name") == [(number, f"name {number}") for number in ids]


@pytest.mark.parametrize("point", BEFORE_COMMIT + AFTER_COMMIT)
@pytest.mark.parametrize(
    ("mode", "names_survive", "written_out"),
    [
        ("append", False, ()),
        ("append", False, ("dest.db",)),
        ("truncate", True, ("dest.db",)),
        ("truncate", True, ("dest.db-journal", "audit.db")),
    ],
)
def test_a_power_cut(site, sync_logger, point, mode, names_survive, written_out):
    site.configure(write_mode=mode)
    cut_power(site, Disk(site.folder, DATABASES, sync_logger), point, names_survive, written_out)
    finally_held = [*OLD, *NEW] if mode == "append" else NEW
    assert_holds(site, OLD if point in BEFORE_COMMIT else finally_held)
    site.run()
    assert_holds(site, finally_held)
    site.verify()


@pytest.mark.parametrize("ignore", ["files", "folders"])
def test_this_check_notices_a_missing_sync(site, sync_logger, ignore):
    cut_power(site, Disk(site.folder, DATABASES, sync_logger, ignore), None)
    with pytest.raises(AssertionError):
        assert_holds(site, [*OLD, *NEW])
