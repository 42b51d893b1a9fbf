"""Mended rows come back through the same pipeline, with the values that they would have had."""

import datetime
import json
import shutil
import stat
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from tests.formats.workbooks import save_rows
from tests.loading.site import column, counts, csv_of, ndjson_of
from tests.protection.support import (
    ENCRYPT,
    EXTENSIONS,
    HASH,
    QUARANTINE,
    decrypted,
    drop_table,
    hashed,
    mend,
    read_lines,
    redrop,
    sidecar_of,
    use_format,
    write_lines,
)

ID = column("id", "integer")
OUTPUT = ("--output", "in/data.redrop.ndjson")


@pytest.mark.parametrize("file_format", EXTENSIONS)
def test_every_format_with_protected_fields(site, file_format):
    columns = [ID, column("ssn", "string", **ENCRYPT), column("email", "string", **HASH), column("note", "string")]
    use_format(site, file_format, columns, quarantine=QUARANTINE)
    rows = [[str(i) if i != 150 else "x", f"ssn {i}", f"{i}@example.com", f"é{i}"] for i in range(300)]
    drop_table(site, ["id", "ssn", "email", "note"], rows)
    site.run()
    [line] = read_lines(sidecar_of(site))
    assert (line["row_number"], line["column"], line["row"]) == (151, "id", {})

    mend(sidecar_of(site), id="150")
    path = site.inbox / sidecar_of(site).name.replace("quarantine", "redrop")
    assert redrop(site, sidecar_of(site)).stdout == f"Wrote 1 row(s) to {path}\n"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    site.program("validate", path, "--config", "pipeline.yaml")
    site.run()
    assert [(i, decrypted(ssn), email, note) for i, ssn, email, note in site.rows("id, ssn, email, note")] == [
        (i, ssn, hashed(email), note) for i, (_, ssn, email, note) in enumerate(rows)
    ]


def assert_twins(site):
    """Row 1 is good, and its twin, but for a bad id, is quarantined. After a redrop the two must be equal."""
    site.run()
    mend(sidecar_of(site), id=2)
    redrop(site, sidecar_of(site), *OUTPUT)
    assert counts(site.run(), "rows_committed", "quarantined_rows") == (1, 0)
    first, twin, *_ = site.rows(", ".join(each["dest"] for each in site.settings["columns"]))
    assert twin == (2, *first[1:])


def declare(site, file_format, kinds, protection, **settings):
    columns = [column(name, required=False, **kind) for name, kind in kinds.items()]
    use_format(site, file_format, [ID, *(each | protection for each in columns)], quarantine=QUARANTINE, **settings)


plain_and_hashed = pytest.mark.parametrize("protection", [{}, HASH], ids=["plain", "hashed"])


def types(**kinds):
    return {name: {"type_": kind} for name, kind in kinds.items()}


@plain_and_hashed
@pytest.mark.parametrize("file_format", ["csv", "ndjson"])
def test_conventions_that_other_rows_settled(site, file_format, protection):
    kinds = types(n="decimal(9,2)", f="float", d="date", t="timestamp", j="json", e="string")
    declare(site, file_format, kinds, protection, timezone="Europe/Berlin", null_values=["NA"])
    twin = ["1.250", "1.250", "03/04/2026", "03/04/2026 10:00", '{"a": 1.10}', "NA"]
    settling = ["3", "3,5", "3.5", "04/13/2026", "13/04/2026 10:00", "1", ""]
    drop_table(site, ["id", *kinds], [["1", *twin], ["x", *twin], settling])
    assert_twins(site)


@plain_and_hashed
@pytest.mark.parametrize("file_format", EXTENSIONS)
def test_empty_and_dressed_values(site, file_format, protection):
    kinds = types(empty="string", money="decimal(9,2)") | {"share": {"type_": "float", "percent": "fraction"}}
    declare(site, file_format, kinds, protection)
    twin = ["", "(1.250 €)", "1.250%"]
    drop_table(site, ["id", *kinds], [["1", *twin], ["x", *twin], ["3", "a", "0,5 €", "0.5%"]])
    assert_twins(site)


@plain_and_hashed
def test_typed_values_of_parquet(site, protection):
    values = {
        "f32": ("float", pa.scalar(0.1, pa.float32())),
        "inf": ("float", pa.scalar(float("-inf"))),
        "big": ("integer", pa.scalar(2.0**62)),
        "wide": ("decimal(38,3)", pa.scalar(Decimal("12345678901234567890123456789012345.678"))),
        "digits": ("string", pa.scalar(1e21)),
        "flag": ("string", pa.scalar(True)),
        "utc": ("timestamp", pa.scalar(1, pa.timestamp("us", "UTC"))),
        "wall": ("timestamp", pa.scalar(1, pa.timestamp("us"))),
        "day": ("json", pa.scalar(datetime.date(2026, 1, 5))),
        "clock": ("json", pa.scalar(datetime.time(8, 30))),
        "items": ("json", pa.scalar([{"a": "é"}])),
    }
    declare(site, "parquet", types(**{name: values[name][0] for name in values}), protection, timezone="Asia/Tokyo")
    site.configure(columns=[*site.settings["columns"], column("blob", "string", binary="base64", **protection)])
    table = {"blob": [b"\xff\0"] * 2} | {name: pa.repeat(value, 2) for name, (_, value) in values.items()}
    pq.write_table(pa.table({"id": ["1", "x"]} | table), site.inbox / "data.parquet")
    assert_twins(site)


@plain_and_hashed
def test_typed_values_of_a_sheet(site, protection):
    kinds = types(f="float", s="string", b="boolean") | {"d": {"type_": "date", "date_format": "%d.%m.%Y"}}
    declare(site, "excel", kinds, protection)
    twin = [0.1234567890123456, 0.1234567890123456, True, datetime.date(2026, 4, 3)]
    save_rows(site.inbox / "data.xlsx", [["Report"], ["ID", *kinds], [1, *twin], ["x", *twin]])
    assert_twins(site)


@plain_and_hashed
def test_another_encoding_and_columns_by_position(site, protection):
    columns = [column("1", "integer", dest="id"), column("2", "string", dest="name", **protection)]
    site.configure(columns=columns, quarantine=QUARANTINE, encoding="cp1252", csv={"header": False})
    (site.inbox / "data.csv").write_bytes("1,café\nx,café\n".encode("cp1252"))
    site.run()
    mend(sidecar_of(site), **{"1": "2"})
    redrop(site, sidecar_of(site), *OUTPUT)
    site.run()
    assert site.rows("name") == [(hashed("café") if protection else "café",)] * 2


@pytest.mark.parametrize(
    ("kind", "cell"), [("float", b"1.250"), ("json", b"{oops"), ("string", b"caf\xe9"), ("date", b"03/04/2026")]
)
def test_a_value_that_was_not_mended_is_refused_again(site, kind, cell):
    site.configure(columns=[ID, column("v", kind)], quarantine=QUARANTINE)
    (site.inbox / "data.csv").write_bytes(b"id;v\n1;" + cell + b"\n")
    site.run()
    redrop(site, sidecar_of(site), *OUTPUT)
    assert counts(site.run(), "rows_committed", "quarantined_rows") == (0, 1)


def test_a_sidecar_of_python_filedge(site):
    site.configure(quarantine=QUARANTINE)
    site.drop("data.csv", csv_of([1, "é"]))
    site.run_python_filedge()
    path = sidecar_of(site).with_name(sidecar_of(site).name.replace("quarantine", "redrop"))
    assert redrop(site, sidecar_of(site)).stdout == f"Wrote 1 row(s) to {path}\n"
    assert read_lines(path) == [{"id": "é", "name": "name é"}]
    write_lines(site.inbox / path.name, [{"id": "2", "name": "name é"}])
    site.run()
    assert site.ids() == [1, 2]


def test_the_sample_of_version_1(site, request):
    samples = shutil.copytree(request.path.with_name("samples"), site.folder / "samples")
    flags = ("--config", samples / "pipeline.yaml", "--original", samples / "people.csv", "--output", "out.ndjson")
    redrop(site, samples / "people.quarantine.ndjson", *flags)
    assert read_lines(site.folder / "out.ndjson") == [{"id": "two", "ssn": "000-00-0002"}]

    (samples / ".people.quarantine.ndjson.redropped").write_text(f"1\n{'0' * 64}\n/srv/a.redrop.ndjson\n2\n")
    assert "to '/srv/a.redrop.ndjson'" in redrop(site, samples / "people.quarantine.ndjson", *flags, expect=1).stderr
    (samples / ".people.quarantine.ndjson.redropped").write_text("2\n\n\n")
    assert "a newer Filedge" in redrop(site, samples / "people.quarantine.ndjson", *flags, expect=1).stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"row": {"id": 1}', "not one valid JSON object"),
        ('{"row_number": 1}', 'needs "row"'),
        ('{"row": [1]}', 'needs "row"'),
        ('{"row": {}, "text": "1,a,b"}', "Write the fields into it"),
        ('{"row": {"id": 1}, "version": 2}', "Upgrade Filedge"),
        ('{"row": {"id": 1}, "row_number": 1, "omitted": {"fields": 3}}', "not as Filedge wrote it"),
    ],
)
def test_a_malformed_sidecar_writes_nothing(site, line, words):
    (site.folder / "s.ndjson").write_text('{"row": {"id": 1}}\n\n' + line)
    error = redrop(site, "s.ndjson", *OUTPUT, expect=1).stderr
    assert "s.ndjson:3: " in error
    assert words in error
    assert list(site.inbox.iterdir()) == []


def test_digits_and_escapes_pass_untouched(site):
    (site.folder / "s.ndjson").write_text('{"row": {"n": 1.10000000000000000000001, "s": "\\u00e9"}}\n')
    redrop(site, "s.ndjson")
    assert (site.folder / "s.redrop.ndjson").read_text() == '{"n":1.10000000000000000000001,"s":"\\u00e9"}\n'
    assert "would overwrite" in redrop(site, "s.ndjson", "--output", "./s.ndjson", expect=1).stderr


@pytest.fixture
def secret_sidecar(site):
    site.configure(columns=[ID, column("name", "string", **HASH)], quarantine=QUARANTINE)
    site.drop("data.csv", csv_of([1, "x", 3]))
    site.run()
    mend(sidecar_of(site), id="2")
    return sidecar_of(site)


def test_the_original_must_be_the_same_file(site, secret_sidecar):
    shutil.move(site.inbox / "data.csv", site.folder / "archived.csv")
    assert "Pass --original" in redrop(site, secret_sidecar, expect=1).stderr
    site.drop("data.csv", csv_of([7, 8, 9]))
    assert "is not the File that they came from" in redrop(site, secret_sidecar, expect=1).stderr
    redrop(site, secret_sidecar, "--original", "archived.csv", *OUTPUT)
    assert read_lines(site.folder / OUTPUT[1]) == [{"id": "2", "name": "name x"}]


def test_another_rows_secret_is_never_attached(site, secret_sidecar):
    write_lines(secret_sidecar, [line | {"row_number": 3} for line in read_lines(secret_sidecar)])
    assert "not the row that was set aside" in redrop(site, secret_sidecar, expect=1).stderr


def test_a_field_written_into_the_row_wins(site, secret_sidecar):
    mend(secret_sidecar, name="corrected")
    redrop(site, secret_sidecar)
    site.run()
    assert site.rows("id, name")[1] == (2, hashed("corrected"))


def test_a_protected_record_without_fields_must_be_written_whole(site):
    site.configure(columns=[ID, column("name", "string", required=False, **HASH)], quarantine=QUARANTINE)
    site.drop("data.csv", "id,name\n1,a\n2,b,c\n3,d\n")
    site.run()
    mend(sidecar_of(site), id="2")
    assert "no value: name" in redrop(site, sidecar_of(site), expect=1).stderr
    mend(sidecar_of(site), name="b,c")
    redrop(site, sidecar_of(site))
    site.run()
    assert site.rows("id, name")[1] == (2, hashed("b,c"))


def test_protected_values_stay_out_of_the_quarantine_folder(site, secret_sidecar):
    assert "quarantine folder" in redrop(site, secret_sidecar, "--output", "quarantine/a.ndjson", expect=1).stderr
    assert "in the clear" in redrop(site, secret_sidecar, "--output", "a.ndjson").stderr


def test_a_sidecar_is_not_redropped_twice_by_accident(site):
    site.configure(quarantine=QUARANTINE)
    site.drop("data.csv", csv_of([1, "x"]))
    site.run()
    redrop(site, sidecar_of(site), *OUTPUT)
    redrop(site, sidecar_of(site), *OUTPUT)
    mend(sidecar_of(site), id="2")
    assert "would load twice" in redrop(site, sidecar_of(site), "--output", "in/b.redrop.ndjson", expect=1).stderr
    redrop(site, sidecar_of(site), *OUTPUT, "--again")
    site.run()
    assert site.ids() == [1, 2]


@pytest.mark.parametrize("undo_first", [False, True])
def test_a_reload_does_not_repeat_a_redropped_row(site, undo_first):
    def reload(**options):
        if undo_first:
            site.program("undo", "data.csv", "--config", "pipeline.yaml", "--yes", "--reason", "again")
        site.program("requeue", "data.csv", "--reload")
        return site.run(**options)

    site.configure(quarantine=QUARANTINE)
    site.drop("data.csv", csv_of([1, "x"]))
    site.run()
    mend(sidecar_of(site), id="2")
    redrop(site, sidecar_of(site), *OUTPUT)
    site.run()
    reload()
    assert site.rows("name") == [("name 1",), ("name x",)]

    site.configure(null_values=["x"], columns=[ID | {"required": False}, column("name", "string")])
    error = reload(expect=1).stderr
    assert f"row 2: it loads now, but was also redropped to '{site.folder / OUTPUT[1]}'" in error
    assert site.rows("name").count(("name x",)) == 1

    site.program("undo", "data.redrop.ndjson", "--config", "pipeline.yaml", "--yes", "--reason", "loads now")
    (note,) = (site.folder / "quarantine").glob(".*.redropped")
    assert note.name in error
    note.unlink()
    site.run()
    assert site.rows("name") == [("name 1",), ("name x",)]


def test_no_other_file_is_replaced(site):
    (site.folder / "s.ndjson").write_text('{"row": {"id": 1}}\n')
    site.drop("data.redrop.ndjson", '{"id":7}\n')
    assert "is already there" in redrop(site, "s.ndjson", *OUTPUT, "--again", expect=1).stderr
    assert read_lines(site.folder / OUTPUT[1]) == [{"id": 7}]


def test_a_redrop_file_has_a_quarantine_of_its_own(site):
    columns = [ID, column("who.name", "string", dest="name", **HASH)]
    site.configure(format="ndjson", columns=columns, quarantine=QUARANTINE, file_pattern="data.jsonl")
    site.drop("data.jsonl", ndjson_of([{"id": "x", "who": {"name": "ann"}}]))
    site.run()
    redrop(site, sidecar_of(site))
    site.run()
    mend(sidecar_of(site, "data.*.redrop"), id=1)
    redrop(site, sidecar_of(site, "data.*.redrop"))
    site.run()
    assert site.rows("id, name") == [(1, hashed("ann"))]


def test_pipelines_that_share_a_directory_take_only_their_own(site):
    site.configure(quarantine=QUARANTINE, file_pattern="orders_*.csv.gz")
    site.drop("orders_1.csv.0123456789ab.redrop.ndjson", '{"id":1}\n')
    site.drop("refunds_1.csv.0123456789ab.redrop.ndjson", '{"id":2}\n')
    site.run()
    assert site.ids() == [1]


def test_a_pipeline_that_requires_manifests_gets_one(site):
    site.configure(quarantine=QUARANTINE, source_manifest="required")
    site.drop("data.csv", csv_of(["x"]))
    site.drop("data.csv.manifest.json", json.dumps({"job": {"namespace": "a", "name": "b"}}))
    site.run()
    mend(sidecar_of(site), id="1")
    redrop(site, sidecar_of(site), "--config", "pipeline.yaml", *OUTPUT)
    site.run()
    manifest = site.program("lineage", "data.redrop.ndjson", "--json").json["source_manifest"]
    assert (site.ids(), manifest["source_name"]) == ([1], sidecar_of(site).name)


def test_a_warning_when_the_pipeline_will_pass_the_file_over(site):
    site.configure(quarantine=QUARANTINE)
    entry = {"id": "p", "folder": ".", "watched_directory": "in", "audit_db": "env:URL", "audit_export": "a.html"}
    (site.folder / "pipeline-registry.yaml").write_text(yaml.safe_dump({"version": 1, "pipelines": [entry]}))
    (site.folder / "s.ndjson").write_text('{"row": {"id": 1}}\n')
    assert "*.redrop.ndjson" in redrop(site, "s.ndjson", "--pipeline", "p", "--output", "in/a.ndjson").stderr
    assert redrop(site, "s.ndjson", "--pipeline", "p", *OUTPUT).stderr == ""
    redrop(site, "s.ndjson", "--pipeline", "p", "--config", "pipeline.yaml", expect=2)


def test_a_second_redrop_is_refused_while_the_first_is_still_there(site):
    site.configure(quarantine=QUARANTINE)
    site.drop("data.csv", csv_of([1, "x"]))
    site.run()
    redrop(site, sidecar_of(site), *OUTPUT)
    mend(sidecar_of(site), id="2")
    flags = ("--output", "in/b.redrop.ndjson", "--again")
    error = redrop(site, sidecar_of(site), *flags, expect=1).stderr
    assert f"remove the earlier redrop, '{site.folder / OUTPUT[1]}'" in error
    (site.folder / OUTPUT[1]).unlink()
    redrop(site, sidecar_of(site), *flags)


def test_the_same_bad_row_of_two_files_comes_back_twice(site):
    site.configure(quarantine=QUARANTINE)
    for stem, good in [("a", 1), ("b", 2), ("c", 3)]:
        site.drop(f"{stem}.csv", csv_of([good, "x"]))
    site.run()
    for stem in "abcb":
        mend(sidecar_of(site, stem), id="9")
        redrop(site, sidecar_of(site, stem), "--output", f"in/{stem}.redrop.ndjson")
    site.run()
    assert site.ids() == [1, 2, 3, 9, 9, 9]


@pytest.mark.parametrize("afterwards", ["renamed", "mended"])
def test_undo_names_a_redrop_of_any_name(site, afterwards):
    site.configure(quarantine=QUARANTINE)
    site.drop("data.csv", csv_of([1, "x"]))
    site.run()
    mend(sidecar_of(site), id="2")
    path = site.inbox / "fixed.redrop.ndjson"
    redrop(site, sidecar_of(site), "--output", path)
    if afterwards == "renamed":
        path = path.rename(site.inbox / "other.redrop.ndjson")
    else:
        path.write_text('{"id": 3, "name": "x"}\n')
    site.drop("unrelated.redrop.ndjson", '{"id": 4, "name": "y"}\n')
    site.run()
    [warning] = site.program("undo", "data.csv", "--config", "pipeline.yaml", "--yes").stderr.splitlines()
    assert f"'{path.name}'" in warning
    assert "Undo it too" in warning
