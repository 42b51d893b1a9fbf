"""A file that has grown since it loaded."""

import os
import subprocess
import time

import pytest

from tests.loading.deliveries import add_lines, history, packed
from tests.loading.site import counts, csv_of


class TestGrown:
    def test_its_rows_replace_the_shorter_files(self, any_site):
        site = any_site
        first = site.drop("a.csv", csv_of([1, 2]))
        site.drop("b.csv", csv_of([9]))
        site.run()
        for count in (3, 4):
            longest = site.drop("a.csv", csv_of(range(1, count + 1)))
            assert counts(site.run(), "committed", "rows_committed") == (1, count)
        assert site.rows("id") == [(1,), (2,), (3,), (4,), (9,)]
        assert site.rows("_source_file_hash").count((longest,)) == 4
        assert "has grown from it" in history(site, first)["replaced"]
        assert "in place of those of 'a.csv'" in history(site, longest)["committed"]
        assert [site.verify()[key] for key in ("loaded_files", "replaced_files")] == [2, 2]

    @pytest.mark.parametrize("lose_audit_db", [False, True])
    @pytest.mark.parametrize("names", [("a.csv", "a.csv.gz"), ("a.csv.gz", "a.csv"), ("a.csv.gz", "a.csv.gz")])
    def test_packing_does_not_hide_it(self, site, names, lose_audit_db):
        for name, ids in zip(names, ([1], [1, 2]), strict=True):
            for old in site.inbox.iterdir():
                old.unlink()
            site.drop(name, packed(csv_of(ids)) if name.endswith(".gz") else csv_of(ids))
            site.run()
            if lose_audit_db:
                site.audit.path.unlink()
        assert site.ids() == [1, 2]

    @pytest.mark.parametrize("runs_between", [False, True])
    def test_renaming_does_not_hide_it(self, site, runs_between):
        site.drop("log.csv", csv_of([1]))
        site.run()
        (site.inbox / "log.csv").rename(site.inbox / "log.1.csv")
        if runs_between:
            site.run()
        add_lines(site, "log.1.csv", "2,b\n")
        site.drop("log.csv", csv_of([3]))
        site.run()
        assert site.ids() == [1, 2, 3]

    @pytest.mark.parametrize("name", ["a-1.csv.gz", "a.csv.1.gz", "a_20260105.csv.gz"])
    def test_rotating_does_not_hide_it(self, site, name):
        site.configure(file_pattern="a*")
        site.drop("a.csv", csv_of([1]))
        site.run()
        site.drop(name, packed(csv_of([1, 2])))
        site.drop("a.csv", csv_of([3]))
        site.run()
        assert site.ids() == [1, 2, 3]

    @pytest.mark.parametrize("copy", ["backup.csv", "0.csv.gz"])
    def test_a_copy_that_sorts_first_does_not_hide_it(self, site, copy):
        site.drop("daily.csv", csv_of([1]))
        site.run()
        site.drop("daily.csv", csv_of([1, 2]))
        site.drop(copy, packed(csv_of([1, 2])) if copy.endswith(".gz") else csv_of([1, 2]))
        site.run()
        assert site.ids() == [1, 2]

    @pytest.mark.parametrize("lose_audit_db", [False, True])
    @pytest.mark.parametrize("between", ["", "id,name\n", csv_of([9])], ids=["empty", "a header", "undone"])
    def test_an_empty_or_undone_file_in_between_does_not_hide_it(self, site, between, lose_audit_db):
        for text in (csv_of([1]), between):
            hash_ = site.drop("a.csv", text)
            site.run()
        if "9" in between:
            site.program("undo", hash_, "--config=pipeline.yaml", "--yes")
        if lose_audit_db:
            site.audit.path.unlink()
        site.drop("a.csv", csv_of([1, 2]))
        site.run()
        assert site.ids() == [1, 2]

    def test_files_that_began_alike_never_replace_each_other(self, site):
        site.configure(resend="replace")
        for name in ("a.csv", "b.csv"):
            site.drop(name, "id,name\n")
        site.run()
        site.drop("a.csv", csv_of([1]))
        site.run()
        site.drop("b.csv", csv_of([1, 5]))
        site.run(expect=1)
        assert site.ids() == [1]

    def test_an_older_packed_copy_never_replaces_it(self, site):
        site.configure(resend="replace")
        site.drop("a.csv.gz", packed(csv_of([1])))
        os.utime(site.inbox / "a.csv.gz", (time.time() - 5,) * 2)
        site.drop("a.csv", csv_of([1, 2]))
        site.run(expect=1)
        assert site.ids() == [1, 2]

    def test_verify_passes_after_the_audit_db_is_lost(self, site):
        site.drop("a.csv", csv_of([1]))
        site.run()
        site.drop("a.csv", csv_of([1, 2]))
        site.run()
        subprocess.run(["gzip", site.inbox / "a.csv"], check=True)
        site.run()
        site.audit.path.unlink()
        site.run()
        site.verify()

    def test_another_file_that_starts_the_same_is_a_file_of_its_own(self, site):
        site.drop("monday.csv", csv_of([1]))
        site.run()
        (site.inbox / "monday.csv").unlink()
        site.drop("tuesday.csv", csv_of([1, 2]))
        site.run()
        assert site.ids() == [1, 1, 2]

    def test_a_bad_new_line_leaves_the_rows_and_mending_it_settles_the_failure(self, every_site):
        site = every_site
        site.drop("a.csv", csv_of([1]))
        site.run()
        site.drop("a.csv", csv_of([1, "bad"]))
        site.run(expect=1)
        assert site.ids() == [1]
        site.drop("a.csv", csv_of([1, 2]))
        site.run()
        assert site.ids() == [1, 2]
        site.program("status", "--check")

    def test_the_shorter_file_stays_out_when_it_comes_again(self, site):
        for ids in ([1], [1, 2], [1], [1, 2, 3]):
            site.drop("a.csv", csv_of(ids))
            site.run()
        assert site.ids() == [1, 2, 3]

    def test_a_key_of_the_users_is_not_in_the_way(self, shared_site):
        site = shared_site
        site.drop("a.csv", csv_of([1]))
        site.run()
        site.destination.query("CREATE UNIQUE INDEX users_own ON t (id)")
        site.drop("a.csv", csv_of([1, 2]))
        site.run()
        site.configure(resend="replace")
        site.drop("a.csv", csv_of([2, 3]))
        site.run()
        assert site.ids() == [2, 3]

    def test_many_grow_at_once(self, shared_site):
        for extra in (0, 1):
            for number in range(600):
                shared_site.drop(f"{number}.csv", csv_of(range(2 * number, 2 * number + 1 + extra)))
            shared_site.run()
        assert shared_site.ids() == list(range(1200))

    @pytest.mark.parametrize(
        "point", ["dest.old_rows_deleted", "dest.ledger_written", "dest.committed", "audit.finishing"]
    )
    def test_a_kill_leaves_the_old_rows_or_the_new(self, every_site, point):
        site = every_site
        first = site.drop("a.csv", csv_of([1]))
        site.run()
        site.drop("a.csv", csv_of([1, 2]))
        site.run(crash_at=point)
        assert site.ids() in ([1], [1, 2])
        site.run()
        assert site.ids() == [1, 2]
        assert site.events(first).count("replaced") == 1
        site.verify()

    def test_its_sidecar_is_retired_and_redropped_rows_do_not_come_twice(self, site):
        site.configure(quarantine={"enabled": True, "dir": "q", "max_invalid_rows": 5})
        site.drop("a.csv", csv_of([1, "bad"]))
        site.run()
        site.drop("a.csv", csv_of([1, "bad", 3]))
        site.run()
        [sidecar] = (site.folder / "q").glob("*.quarantine.ndjson")
        sidecar.write_text(sidecar.read_text().replace('"id":"bad"', '"id":"2"'))
        site.program("redrop-quarantine", "--sidecar", sidecar, "--output", "in/a.redrop.ndjson")
        site.run()
        site.drop("a.csv", csv_of([1, "bad", 3, 4]))
        site.run(expect=1)
        assert "redropped" in site.error()
        assert site.ids() == [1, 2, 3]
