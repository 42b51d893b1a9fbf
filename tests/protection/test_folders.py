"""Columns whose values are in the names of folders, as Spark and Hive write them."""

import pyarrow as pa
import pyarrow.dataset as ds
import pytest

from tests.loading.site import column, counts
from tests.protection.support import EXTENSIONS, HASH, QUARANTINE, drop_table, mend, redrop, sidecar_of, use_format

ID = column("id", "integer")
FROM_FOLDERS = [column("country", "string"), column("day", "date", required=False)]


def use_folders(site, file_format, columns, **settings):
    use_format(site, file_format, columns, file_pattern=f"**/*{EXTENSIONS[file_format]}", **settings)
    site.configure(columns=[*site.settings["columns"], *FROM_FOLDERS])


def drop_in(site, folder, header, rows):
    (site.inbox / folder).mkdir(parents=True)
    return drop_table(site, header, rows, stem=f"{folder}/data")


@pytest.mark.parametrize("file_format", EXTENSIONS)
def test_every_format(site, file_format):
    use_folders(site, file_format, [ID])
    path = drop_in(site, "country=S%C3%A3o%20Tom%C3%A9/day=2026-01-05", ["id"], [["1"]])
    drop_in(site, "Country=NO/day=__HIVE_DEFAULT_PARTITION__", ["id"], [["2"]])
    assert "lacks" not in site.run().stderr
    assert site.rows("id, country, day") == [(1, "São Tomé", "2026-01-05"), (2, "NO", None)]
    assert site.program("validate", path, "--config", "pipeline.yaml", "--json").json["warnings"] == []
    assert "São Tomé" in site.program("preview", path, "--config", "pipeline.yaml").stdout

    drop_in(site, "day=2026-01-06", ["id"], [["3"]])
    site.run(expect=1)
    assert "'country'" in site.error()


def test_a_dataset_that_pyarrow_wrote(site):
    countries = ["a/b", "x=y", "50% + 1", "配", "a b"]
    table = pa.table({"id": range(5), "country": countries, "day": ["2026-01-05", None] * 2 + [None]})
    ds.write_dataset(table, site.inbox, format="parquet", partitioning=["country", "day"], partitioning_flavor="hive")
    use_folders(site, "parquet", [ID])
    site.run()
    assert site.rows("id, country, day") == [tuple(row.values()) for row in table.to_pylist()]


def test_the_file_outranks_its_folder(site):
    use_folders(site, "csv", [ID])
    drop_in(site, "country=NO", ["id", "country"], [["1", "SE"]])
    site.run()
    assert site.rows("id, country") == [(1, "SE")]


def test_a_file_without_a_header(site):
    use_folders(site, "csv", [ID | {"source": 1}], csv={"header": False})
    site.drop("country=NO/data.csv", "1\n")
    site.run()
    assert site.rows("id, country") == [(1, "NO")]


def test_equal_bytes_differ_by_their_folders(site):
    use_folders(site, "csv", [ID])
    for folder in ["country=NO", "country=SE", "copy=1/country=SE"]:
        drop_in(site, folder, ["id"], [["1"]])
    site.run()
    assert site.rows("country") == [("NO",), ("SE",)]


@pytest.mark.parametrize("protection", [{}, HASH], ids=["plain", "hashed"])
@pytest.mark.parametrize("file_format", ["csv", "ndjson"])
def test_a_redropped_row_keeps_them(site, file_format, protection):
    use_folders(site, file_format, [ID, column("name", "string", **protection)], quarantine=QUARANTINE)
    drop_in(site, "country=NO/day=2026-01-05", ["id", "name"], [["x", "a"]])
    site.run()
    mend(sidecar_of(site), id=1)
    redrop(site, sidecar_of(site), "--output", "in/data.redrop.ndjson")
    assert counts(site.run(), "rows_committed") == (1,)
    assert site.rows("id, country, day") == [(1, "NO", "2026-01-05")]
