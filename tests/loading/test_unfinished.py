"""A file that is still being written."""

import itertools
import pathlib
import time

import pytest

from tests.loading.deliveries import add_lines
from tests.loading.site import column, counts, csv_of
from tests.loading.test_manifests import manifest
from tests.support.preload import preloadable


class TestStillBeingWritten:
    def test_a_file_that_is_open_for_writing_is_put_off(self, every_site):
        site = every_site
        site.configure(columns=[column("id", "string"), column("amount", "decimal(12,2)")])
        with open(site.inbox / "a.csv", "w") as writer:
            writer.write("id,amount\nT1,5.00\nT2,12")
            writer.flush()
            for flags in ((), ("--assume-finished",)):
                result = site.run(*flags)
                assert counts(result, "committed", "new_files", "put_off") == (0, 0, 1)
                assert "open for writing" in result.stderr
            writer.write("34.50\n")
        site.run()
        assert [(key, str(amount)) for key, amount in site.rows("id, amount")] == [("T1", "5.00"), ("T2", "1234.50")]

    @pytest.fixture
    def unseen(self, site):
        site.program.env["LD_PRELOAD"] = preloadable(pathlib.Path(__file__).with_name("unseen_writers.c"), site.folder)
        return site

    def test_another_users_new_file_waits_unless_something_vouches_for_it(self, unseen):
        unseen.drop("a.csv", csv_of([1]))
        facets = {
            "_filedgeManifest": {
                "manifest_version": "1",
                "content_sha256": unseen.drop("b.csv", csv_of([2])),
                "record_count": 1,
            }
        }
        unseen.drop("b.csv.manifest.json", manifest(run={"runId": "r", "facets": facets}))
        result = unseen.run()
        assert counts(result, "committed", "put_off") == (1, 1)
        assert "--assume-finished" in result.stderr
        assert unseen.ids() == [2]
        unseen.run("--assume-finished")
        assert unseen.ids() == [1, 2]

    def test_on_a_network_file_system_a_run_waits_to_see_which_files_change(self, unseen):
        for number in (1, 2):
            unseen.drop(f"{number}.csv", csv_of([number]))
        run = unseen.start(env={"ON_NFS": "1"})
        for number in itertools.takewhile(lambda _: run.poll() is None, itertools.count(3)):
            add_lines(unseen, "2.csv", f"{number},x\n")
            time.sleep(1)
        assert counts(run.finish(), "committed", "put_off") == (1, 1)
        assert unseen.ids() == [1]

    def test_a_loaded_file_that_is_only_held_open_is_no_news(self, site):
        site.drop("a.csv", csv_of([1]))
        site.run()
        with open(site.inbox / "a.csv", "a"):
            assert counts(site.run(), "put_off") == (0,)

    @pytest.mark.parametrize("suffix", [".filepart", ".partial", ".uploading", ".FILEPART"])
    def test_an_upload_under_a_temporary_name_never_loads(self, site, suffix):
        site.configure(file_pattern="*")
        site.drop("a.csv" + suffix, csv_of([1]))
        assert counts(site.run(), "files_scanned") == (0,)

    def test_a_half_written_file_that_was_closed_is_put_right_when_it_is_finished(self, site):
        site.drop("a.csv", "id,name\n1,a\n2,ha")
        site.run()
        add_lines(site, "a.csv", "lf\n")
        site.run()
        assert site.rows("id, name") == [(1, "a"), (2, "half")]
