"""What a delivery is does not rest on the Audit DB, nor only on the last File of its path."""

import shutil

import pytest

from tests.loading.deliveries import add_lines, packed
from tests.loading.site import column, counts, csv_of, ndjson_of


def lose_audit_db(site):
    site.program.env["FILEDGE_AUDIT_DB_URL"] = "sqlite:///another-audit.db"


@pytest.mark.parametrize("make_other", [shutil.copy, shutil.move])
def test_a_copy_or_a_renamed_file_that_grows_after_the_audit_db_is_lost(any_site, make_other):
    site = any_site
    site.drop("a.csv", csv_of([1, 2]))
    site.run()
    make_other(site.inbox / "a.csv", site.inbox / "b.csv")
    site.run()
    lose_audit_db(site)
    add_lines(site, "b.csv", "3,name 3\n")
    site.run()
    assert site.ids() == [1, 2, 3]


def test_an_unpacked_copy_that_is_corrected_after_the_audit_db_is_lost(site):
    site.drop("a.csv.gz", packed(csv_of([1, 2])))
    site.drop("b.csv", csv_of([1, 2]))
    site.run()
    lose_audit_db(site)
    site.drop("b.csv", csv_of([3, 2]))
    site.run(expect=1)
    assert "repeats rows of 'a.csv.gz'" in site.error()
    assert site.ids() == [1, 2]


@pytest.mark.parametrize("pack", [False, True])
def test_an_unchanged_later_snapshot_outranks_a_late_one_without_the_audit_db(every_site, pack):
    site = every_site
    site.configure(write_mode="truncate")
    site.drop("c_20261201.csv", csv_of([1]))
    site.run()
    site.drop(*(("c_20261203.csv.gz", packed(csv_of([1]))) if pack else ("c_20261203.csv", csv_of([1]))))
    site.run()
    lose_audit_db(site)
    for path in site.inbox.iterdir():
        path.unlink()
    site.drop("c_20261202.csv", csv_of([2]))
    assert counts(site.run(), "superseded", "committed") == (1, 0)
    site.drop("c_20261204.csv", csv_of([4]))
    site.run()
    assert site.ids() == [4]


def send_days(site, count):
    hashes = []
    for day in range(1, count + 1):
        hashes.append(site.drop("daily.csv", csv_of([day])))
        site.run()
    return hashes


def test_a_file_that_starts_with_an_older_one_of_its_path_is_refused_until_that_is_undone(site):
    first, *_ = send_days(site, 7)
    site.drop("daily.csv", csv_of([1, 100]))
    site.run(expect=1)
    assert f"filedge undo {first[:12]}" in site.error()
    assert site.ids() == list(range(1, 8))
    site.program("undo", first, "--config", "pipeline.yaml", "--reason", "sent again", "--yes")
    site.run()
    assert site.ids() == [*range(1, 8), 100]


def test_however_many_files_its_path_has_had_since(site):
    hashes = send_days(site, 205)
    for day in (1, 100, 101, 150, 203):
        refused = site.drop("daily.csv", csv_of([day, 1000]))
        site.run(expect=1)
        assert f"filedge undo {hashes[day - 1][:12]}" in site.program("lineage", refused).stdout
    assert site.ids() == list(range(1, 206))


@pytest.mark.parametrize(
    ("resend", "sent", "held"),
    [("replace", [1, 100], [1, 2, 3, 100]), ("append", [1, 100], [1, 1, 2, 3, 100]), ("replace", [1, 2, 3, 4], None)],
)
def test_resend_says_what_becomes_of_it_unless_it_also_repeats_the_last(site, resend, sent, held):
    site.configure(resend=resend)
    send_days(site, 3)
    site.drop("daily.csv", csv_of(sent))
    site.run(expect=0 if held else 1)
    assert site.ids() == (held or [1, 2, 3])


class TestConventions:
    @pytest.fixture(autouse=True)
    def amounts(self, site):
        site.configure(columns=[column("id", "integer"), column("amount", "float")])

    def load(self, site, number, amount, expect=0):
        digest = site.drop(f"{number}.csv", f'id,amount\n{number},"{amount}"\n')
        site.run(expect=expect)
        return digest

    def undo(self, site, digest):
        site.program("undo", digest, "--config", "pipeline.yaml", "--reason", "wrong", "--yes")

    @pytest.mark.parametrize(("taught", "settling", "held"), [("7,5", "7.5", 1.25), ("7.5", "7,5", 1250)])
    def test_one_that_an_undone_file_settled_is_in_doubt(self, site, taught, settling, held):
        teacher = self.load(site, 1, taught)
        self.load(site, 2, "3")
        self.undo(site, teacher)
        self.load(site, 3, "1.250", expect=1)
        assert "decimal_separator" in site.error()
        site.drop("4.csv", f'id,amount\n4,"{settling}"\n')
        site.run(expect=None)
        site.run()
        assert site.rows("id, amount") == [(2, 3), (3, held), (4, 7.5)]

    def test_it_stays_when_another_file_is_undone(self, site):
        self.load(site, 1, "7,5")
        self.undo(site, self.load(site, 2, "8,5"))
        self.load(site, 3, "1.250")
        assert site.rows("id, amount") == [(1, 7.5), (3, 1250)]

    def test_a_declared_one_stays_when_the_option_is_removed(self, site):
        self.load(site, 1, "7,5")
        plain = site.settings["columns"]
        site.configure(columns=[plain[0], plain[1] | {"decimal_separator": "."}])
        self.load(site, 2, "8.5")
        site.configure(columns=plain)
        self.load(site, 3, "1.250")
        assert site.rows("id, amount") == [(1, 7.5), (2, 8.5), (3, 1.25)]


class TestCompacted:
    def compact(self, site, *files, flags=()):
        optional = [column(name, "integer", required=False) for name in ("id", "amount")]
        site.configure(format="ndjson", columns=optional)
        (site.folder / "small").mkdir()
        for number, records in enumerate(files):
            (site.folder / f"small/{number}.ndjson").write_text(ndjson_of(records))
        site.program("compact", "--watched-dir", "small", "--output", "in", *flags)

    @pytest.mark.parametrize(
        ("second", "complaint"),
        [({"error": "rate limit"}, "no record has this or any"), ({"id": 3, "total": 30}, "may have been renamed")],
    )
    def test_a_file_that_would_fail_alone_fails_its_batch(self, site, second, complaint):
        self.compact(site, [{"id": 1, "amount": 10}, {"id": 2, "amount": 20}], [second], [{"id": 4, "amount": 40}])
        site.run(expect=1)
        assert "in '1.ndjson', which was compacted into lines 3 to 3" in site.error()
        assert complaint in site.error()
        assert site.ids() == []

    def test_keys_that_come_and_go_load(self, site):
        self.compact(site, [{"id": 1, "amount": 10}, {"id": 2}], [{"id": 3, "note": "x"}])
        site.run()
        assert site.rows("id, amount") == [(1, 10), (2, None), (3, None)]

    def test_every_file_of_a_large_batch_is_a_duplicate(self, site):
        self.compact(site, *([{"id": number}] for number in range(2100)), flags=("--max-files", 2100))
        assert counts(site.run(), "committed") == (1,)
        for number in (0, 2099):
            shutil.copy(site.folder / f"small/{number}.ndjson", site.inbox)
        assert counts(site.run(), "duplicates", "committed") == (2, 0)
        assert site.ids() == list(range(2100))
