"""Several pipelines that load one table, and Files that `compact` has merged."""

import gzip

import openpyxl
import pytest
import yaml

from tests.loading.site import column, counts, ndjson_of


def run_other(site, *flags, expect, **changed):
    (site.folder / "other.yaml").write_text(yaml.safe_dump(site.settings | changed))
    return site.program("run", "--dir=in", "--config=other.yaml", "--json", *flags, expect=expect)


@pytest.mark.parametrize("flags", [(), ("--audit-db-url=sqlite:///other.db",)], ids=["one Audit DB", "two"])
@pytest.mark.parametrize("name", [{}, {"name": "february"}], ids=["one name", "two"])
def test_another_sheet_of_a_loaded_workbook_is_refused_and_never_called_committed(every_site, name, flags):
    site = every_site
    book = openpyxl.Workbook()
    for title, number in (("Jan", 1), ("Feb", 2)):
        sheet = book.create_sheet(title)
        sheet.append(["id", "name"])
        sheet.append([number, title])
    book.save(site.inbox / "book.xlsx")
    site.configure(format="excel", excel={"sheet": "Jan"})
    site.run()
    result = run_other(site, *flags, expect=1, excel={"sheet": "Feb"}, **name)
    assert "another sheet" in result.stderr
    assert not result.stdout or result.json["committed"] == 0
    assert site.ids() == [1]
    site.run()


def test_other_columns_of_a_loaded_file_likewise(site):
    site.drop("a.csv", "id,other_id,name\n1,2,a\n")
    site.run()
    other = [column("id", "integer", source="other_id"), column("name", "string")]
    assert counts(run_other(site, expect=1, name="other", columns=other), "committed", "failed") == (0, 1)
    site.program("dismiss", "a.csv", "--pipeline-name=other", "--reason=not wanted")
    site.program("verify", "--config=other.yaml")


def test_a_pipeline_that_reads_alike_finds_it_loaded(site):
    site.drop("a.csv", "id,name\n1,a\n")
    site.run()
    assert counts(run_other(site, expect=0, name="renamed"), "already_loaded") == (1,)
    assert site.ids() == [1]


class TestCompacted:
    @pytest.fixture
    def small(self, site):
        site.configure(format="ndjson")
        site.drop("a.ndjson", ndjson_of([{"id": 1}]))
        site.run()
        site.drop("b.ndjson", ndjson_of([{"id": 2}]))
        return site

    def load_compacted(self, site, expect):
        # Not told of the Audit DB.
        site.program("compact", "--watched-dir=in", "--output=out", env={"FILEDGE_AUDIT_DB_URL": ""})
        return site.program("run", "--dir=out", "--config=pipeline.yaml", expect=expect)

    @pytest.mark.parametrize("since", ["nothing", "packed", "grown"])
    def test_one_that_holds_a_loaded_file_is_refused(self, small, since):
        if since == "packed":
            small.drop("c.ndjson.gz", gzip.compress((small.inbox / "a.ndjson").read_bytes()))
            (small.inbox / "a.ndjson").unlink()
        elif since == "grown":
            small.drop("a.ndjson", ndjson_of([{"id": 1}, {"id": 3}]))
        assert "'a.ndjson'" in self.load_compacted(small, expect=1).stderr
        assert small.ids() == [1]

    def test_it_loads_once_that_file_is_undone(self, small):
        small.program("undo", "a.ndjson", "--config=pipeline.yaml", "--yes")
        self.load_compacted(small, expect=0)
        assert small.ids() == [1, 2]

    def test_the_small_files_of_a_loaded_one_are_duplicates(self, small):
        small.configure(dest_table="fresh", name="fresh")
        self.load_compacted(small, expect=0)
        assert counts(small.run(), "committed", "duplicates") == (0, 2)
        assert small.ids() == [1, 2]
        small.verify()

    @pytest.mark.parametrize(
        ("setting", "cause"),
        [({"write_mode": "truncate"}, "snapshot"), ({"source_manifest": "required"}, "manifest_missing")],
    )
    def test_merging_gets_round_no_rule(self, small, setting, cause):
        small.configure(dest_table="fresh", **setting)
        assert cause in self.load_compacted(small, expect=1).stderr
        assert small.ids() == []
