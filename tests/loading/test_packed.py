"""Files that are equal after unpacking, and archives."""

import io
import subprocess
import zipfile

import pytest
import zstandard

from tests.loading.deliveries import history, packed
from tests.loading.site import changes, counts, csv_of


class TestEqualAfterUnpacking:
    def test_gzip_of_a_loaded_file_is_a_duplicate(self, any_site):
        site = any_site
        plain = site.drop("a.csv", csv_of([1, 2]))
        site.run()
        subprocess.run(["gzip", site.inbox / "a.csv"], check=True)
        assert counts(site.run(), "new_files", "duplicates", "committed") == (0, 1, 0)
        assert site.rows("id, _source_file_hash") == [(1, plain), (2, plain)]
        assert plain[:12] in history(site, "a.csv.gz")["duplicate"]
        assert site.program("status", "--check", "--json").json["COMMITTED"] == 1
        assert site.verify()["loaded_files"] == 1

    def test_any_packing_under_any_name_in_any_order(self, every_site):
        site, text = every_site, csv_of([1])
        first = site.drop("1.csv.gz", packed(text))
        site.drop("2.csv.gz", packed(text, mtime=1))
        assert counts(site.run(), "committed", "duplicates") == (1, 1)
        site.drop("3.csv", text)
        site.drop("4.csv.zst", zstandard.compress(text.encode()))
        site.drop("5.csv", packed(text[:5]) + packed(text[5:]))
        assert counts(site.run(), "committed", "duplicates") == (0, 3)
        assert site.rows("_source_file_hash") == [(first,)]

    def test_without_the_audit_db(self, site):
        site.drop("a.csv.gz", packed(csv_of([1])))
        site.run()
        site.audit.path.unlink()
        site.drop("b.csv.gz", packed(csv_of([1]), mtime=1))
        site.run()
        assert site.ids() == [1]

    def test_truncate_does_not_go_back(self, any_site):
        site = any_site
        site.configure(write_mode="truncate")
        site.drop("a.csv", csv_of([1]))
        site.drop("b.csv", csv_of([2]))
        site.run()
        (site.inbox / "a.csv").unlink()
        site.drop("a.csv.gz", packed(csv_of([1])))
        assert counts(site.run(), "duplicates") == (1,)
        assert site.ids() == [2]

    def test_cdc_does_not_go_back(self, any_site):
        site = any_site
        site.use_cdc()
        site.drop("1.ndjson", changes(("c", 1, 1, "old")))
        site.drop("2.ndjson", changes(("u", 1, 1, "new")))
        site.drop("3.ndjson.gz", packed(changes(("c", 1, 1, "old"))))
        site.drop("4.ndjson", changes(("c", 2, 1, "other")))
        site.run()
        assert site.rows("id, name") == [(1, "new"), (2, "other")]

    def test_a_reload_of_the_packed_copy_replaces_the_rows(self, site):
        site.drop("a.csv", csv_of([1]))
        site.run()
        (site.inbox / "a.csv").unlink()
        copy = site.drop("a.csv.gz", packed(csv_of([1])))
        site.run()
        site.program("requeue", "a.csv.gz", "--reload")
        site.run()
        assert site.rows("_source_file_hash") == [(copy,)]
        site.verify()

    def test_a_file_that_was_packed_since_can_be_loaded_again(self, site):
        plain = site.drop("a.csv", csv_of([1]))
        site.run()
        subprocess.run(["gzip", site.inbox / "a.csv"], check=True)
        site.run()
        site.program("undo", plain, "--config=pipeline.yaml", "--yes")
        site.program("requeue", plain)
        site.run()
        assert site.rows("_source_file_hash") == [(plain,)]
        site.verify()

    @pytest.mark.parametrize(("mode", "ids"), [("append", [2, 3, 4]), ("truncate", [3, 4])])
    def test_a_lost_table_comes_back_as_it_was(self, site, mode, ids):
        site.configure(write_mode=mode)
        for name, rows in (("1.csv", [1]), ("2.csv", [2]), ("3.csv", [3])):
            site.drop(name, csv_of(rows))
        site.run()
        subprocess.run("gzip 1.csv 2.csv; gzip -c 3.csv > 0.csv.gz", shell=True, check=True, cwd=site.inbox)
        site.run()
        site.drop("3.csv", csv_of([3, 4]))
        site.run()
        if mode == "append":
            site.program("undo", "1.csv", "--config=pipeline.yaml", "--yes")
        site.destination.query("DROP TABLE t")
        site.program("requeue", "--missing", "--config=pipeline.yaml")
        site.run()
        assert site.ids() == ids
        site.verify()

    def test_two_workers_with_a_copy_each(self, postgres_site):
        site = postgres_site
        site.drop("a.csv", csv_of([1]))
        slow = site.start(pause_at="dest.rows_written").wait_until_paused()
        site.drop("b.csv.gz", packed(csv_of([1])))
        site.run()
        slow.resume().finish()
        assert site.ids() == [1]
        site.verify()


def archive(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as file:
        for name, ids in members.items():
            file.writestr(f"{name}.csv", csv_of(ids))
    return data.getvalue()


class TestArchives:
    def test_one_is_a_duplicate_if_all_members_have_loaded_and_refused_if_some_have(self, every_site):
        site = every_site
        site.drop("1.csv.zip", archive(a=[1], b=[2]))
        site.drop("2.csv", csv_of([3]))
        site.drop("3.csv.zip", archive(x=[3], y=[1]))
        site.drop("4.csv", csv_of([2]))
        assert counts(site.run(), "committed", "duplicates") == (2, 2)
        site.drop("5.csv.zip", archive(new=[4], old=[2]))
        site.run(expect=1)
        assert "'old.csv'" in site.error()
        assert site.ids() == [1, 2, 3]

    def test_a_member_without_rows_may_be_in_each(self, site):
        for day in (1, 2):
            site.drop(f"{day}.csv.zip", archive(orders=[day], refunds=[]))
        site.run()
        assert site.ids() == [1, 2]

    def test_a_snapshot_may_have_an_unchanged_member(self, site):
        site.configure(write_mode="truncate")
        for day in (1, 2):
            site.drop(f"{day}.csv.zip", archive(north=[day], south=[9]))
        site.run()
        assert site.ids() == [2, 9]

    def test_a_corrected_one_replaces_its_earlier_self_but_a_member_never_does(self, site):
        site.configure(resend="replace")
        for second in ([2], [3]):
            site.drop("z.csv.zip", archive(a=[1], b=second))
            site.run()
        site.drop("a.csv", csv_of([1]))
        site.run()
        site.program("requeue", "a.csv", "--reload")
        site.run(expect=1)
        site.drop("a.csv", csv_of([1, 4]))
        site.run(expect=1)
        assert site.ids() == [1, 3]

    def test_one_that_was_a_duplicate_and_gains_a_member_is_refused(self, site):
        site.configure(resend="replace")
        for number in (1, 2):
            site.drop(f"{number}.csv", csv_of([number]))
        site.drop("z.csv.zip", archive(a=[1], b=[2]))
        site.run()
        site.drop("z.csv.zip", archive(a=[1], b=[2], c=[3]))
        site.run(expect=1)
        assert site.ids() == [1, 2]
