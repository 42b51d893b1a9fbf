"""A file that is sent again, with rows that have loaded."""

import base64
import json
import shutil

import pytest

from tests.loading.deliveries import RIGHT, WRONG, history
from tests.loading.site import column, csv_of
from tests.loading.test_manifests import manifest


class TestResent:
    def test_it_is_refused_until_the_pipeline_says_what_to_do(self, any_site):
        site = any_site
        wrong = site.drop("a.csv", WRONG)
        site.run()
        site.drop("a.csv", RIGHT)
        site.run(expect=1)
        assert "resend: replace" in site.error()
        assert "resend: append" in site.error()
        assert site.rows("id, name") == [(1, "a"), (2, "wrong")]

        site.configure(resend="replace")
        site.run()
        assert site.rows("id, name") == [(1, "a"), (2, "right")]
        assert "resend: replace" in history(site, wrong)["replaced"]
        site.verify()

    def test_a_file_of_only_a_header_in_between_does_not_hide_it(self, site):
        for rows in ("1,a\n2,wrong\n", ""):
            site.drop("a.csv", "id,name\n" + rows)
            site.run()
        site.drop("a.csv", "id,name\n1,a\n2,right\n")
        assert "resend: replace" in site.run(expect=1).stderr
        assert site.ids() == [1, 2]

    def test_under_replace_an_earlier_version_can_come_back(self, every_site):
        every_site.configure(resend="replace")
        for ids in ([1, 2, 3], [1], [1, 2, 3], [1, 4], [1, 2, 3]):
            every_site.drop("a.csv", csv_of(ids))
            every_site.run()
            assert every_site.ids() == ids
        every_site.verify()

    def test_a_column_that_was_added_since_does_not_hide_it(self, every_site):
        site = every_site
        site.drop("a.csv", "id,name,more\n1,a,x\n2,wrong,y\n")
        site.run()
        site.destination.query("ALTER TABLE t ADD COLUMN more TEXT")
        site.configure(columns=[*site.settings["columns"], column("more", "string")])
        site.drop("a.csv", "id,name,more\n1,a,x\n2,right,y\n")
        site.run(expect=1)
        assert site.ids() == [1, 2]

    def test_append_keeps_both(self, every_site):
        every_site.configure(resend="append")
        for text in (WRONG, RIGHT):
            every_site.drop("a.csv", text)
            every_site.run()
        assert every_site.ids() == [1, 1, 2, 2]
        every_site.verify("--allow-reused-names")

    @pytest.mark.parametrize("resend", ["refuse", "replace"])
    def test_new_rows_under_an_old_name_load(self, any_site, resend):
        any_site.configure(resend=resend)
        for text in ("id,name\n1,a\n", "id,name\n1,A\n", "id,name\n2,a\n1,\n"):
            any_site.drop("daily.csv", text)
            any_site.run()
        assert any_site.ids() == [1, 1, 1, 2]
        any_site.verify("--allow-reused-names")

    def test_one_row_among_many_is_enough_however_it_is_spelled(self, every_site):
        site = every_site
        types = {"id": "integer", "f": "float", "d": "decimal(9,2)", "t": "timestamp", "j": "json", "b": "boolean"}
        site.configure(columns=[column(name, type_, required=False) for name, type_ in types.items()])
        others = ["".join(f"{n},,,,,\n" for n in range(start, start + 3000)) for start in (10, 5000)]
        site.drop("a.csv", "id,f,d,t,j,b\n1,0.5,2.50,2026-01-05T10:00:00Z,[1],\n" + others[0])
        site.run()
        site.drop("a.csv", "id,f,d,t,j,b\r\n" + others[1] + '"1",5e-1,2.5,2026-01-05 11:00 +0100,[ 1 ],\r\n')
        site.run(expect=1)
        assert "repeats rows" in site.error()

    @pytest.mark.parametrize("id_is_encrypted", [False, True])
    def test_encrypted_values_are_compared_in_the_clear(self, any_site, id_is_encrypted):
        site = any_site
        site.program.env["KEY"] = base64.b64encode(bytes(range(32))).decode()
        encrypt = {"encrypt": {"algorithm": "aes-256-gcm", "key": "env:KEY"}}
        site.configure(
            columns=[
                column("id", "string", **(encrypt if id_is_encrypted else {})),
                column("name", "string", **encrypt),
            ]
        )
        for text in ("id,name\n1,a\n1,a\n", "id,name\n1,b\n2,a\n"):
            site.drop("a.csv", text)
            site.run()
        site.drop("a.csv", "id,name\n3,c\n2,a\n")
        site.run(expect=1)
        assert len(site.rows()) == 4

    def test_it_is_known_after_a_failed_one_and_without_the_audit_db(self, site):
        site.drop("a.csv", WRONG)
        site.run()
        site.drop("a.csv", "id,name\nbad,\n")
        site.run(expect=1)
        site.audit.path.unlink()
        site.drop("a.csv", RIGHT)
        site.run(expect=1)
        assert site.ids() == [1, 2]

    def test_undoing_the_earlier_file_lets_it_load(self, site):
        wrong = site.drop("a.csv", WRONG)
        site.run()
        site.drop("a.csv", RIGHT)
        site.run(expect=1)
        site.program("undo", wrong, "--config=pipeline.yaml", "--yes")
        site.run()
        assert site.rows("id, name") == [(1, "a"), (2, "right")]

    def test_a_replaced_file_cannot_be_undone_or_brought_back_beside_its_successor(self, site):
        short = site.drop("a.csv", csv_of([1]))
        shutil.copy(site.inbox / "a.csv", site.inbox / "kept.csv")
        site.run()
        site.drop("a.csv", csv_of([1, 2]))
        site.run()
        assert (
            "another File holds them" in site.program("undo", short, "--config=pipeline.yaml", "--yes", expect=1).stderr
        )
        site.program("requeue", short, "--reload")
        site.run(expect=1)
        assert site.ids() == [1, 2]

    def test_files_with_offsets_are_never_resends(self, site):
        for first, ids in ((0, [1]), (1, [1, 2]), (3, [2, 3])):
            offsets = {"topic": "t", "partition": 0, "start_offset": first, "end_offset": first + len(ids)}
            event = json.loads(manifest(record_count=len(ids))) | {"inputs": [{"facets": {"_sourceRange": offsets}}]}
            site.drop("a.csv.manifest.json", json.dumps(event))
            site.drop("a.csv", csv_of(ids))
            site.run()
        assert site.ids() == [1, 1, 2, 2, 3]

    def test_two_directories_may_have_one_name_and_a_moved_one_is_the_same(self, site):
        site.drop("a.csv", csv_of([1]))
        site.run()
        (site.folder / "other").mkdir()
        (site.folder / "other" / "a.csv").write_text(csv_of([1, 2]))
        site.program("run", "--dir=other", "--config=pipeline.yaml")
        assert site.ids() == [1, 1, 2]
        (site.folder / "other").rename(site.folder / "moved")
        (site.folder / "moved" / "a.csv").write_text(csv_of([1, 2, 3]))
        site.program("run", "--dir=moved", "--config=pipeline.yaml")
        assert site.ids() == [1, 1, 2, 3]

    def test_a_slow_worker_with_the_shorter_file_repeats_no_row(self, postgres_site):
        site = postgres_site
        site.drop("a.csv", csv_of([1]))
        slow = site.start(pause_at="dest.rows_written").wait_until_paused()
        site.drop("a.csv", csv_of([1, 2]))
        site.run()
        slow.resume().finish()
        assert site.ids() == [1, 2]
