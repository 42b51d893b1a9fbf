"""What becomes of a file that is still being written, has grown, was packed, or is sent again."""

import base64
import gzip
import io
import itertools
import json
import os
import pathlib
import shutil
import subprocess
import time
import zipfile

import pytest
import zstandard

from tests.loading.site import changes, column, counts, csv_of
from tests.loading.test_manifests import manifest
from tests.support.preload import preloadable

WRONG, RIGHT = "id,name\n1,a\n2,wrong\n", "id,name\n1,a\n2,right\n"


def packed(text, mtime=0):
    return gzip.compress(text.encode(), mtime=mtime)


def add_lines(site, name, text):
    with open(site.inbox / name, "a") as file:
        file.write(text)


def history(site, file):
    return {each["event"]: each["detail"] for each in site.program("lineage", file, "--json").json["history"]}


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
