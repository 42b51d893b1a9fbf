"""A protected value is found in no output, and in no file outside the Watched Directory."""

import base64
import re
import zlib

import pytest

from tests.loading.site import CDC, changes, column, counts
from tests.protection.support import (
    ENCRYPT,
    EXTENSIONS,
    HASH,
    QUARANTINE,
    drop_table,
    mend,
    read_lines,
    redrop,
    sidecar_of,
    use_format,
)

MARKER = "zqxMARKER"
COLUMNS = [
    column("id", "integer"),
    column("ssn", "string", **ENCRYPT),
    column("pin", "integer", required=False, **HASH),
    column("amount", "float"),
]
HEADER = [each["source"] for each in COLUMNS]


def everything_shown(site, with_preview=True):
    """Loads the directory, then gives all that any command prints or writes."""
    config = ("--config", "pipeline.yaml")
    results = [site.run("--log-level", "DEBUG", "--log-format", form, expect=None) for form in ("json", "text")]
    assert all(result.json["files_scanned"] for result in results)
    for flags in [(), ("--json",)]:
        results.append(site.program("status", *flags))
        results.append(site.program("verify", *config, "--dir", "in", *flags, expect=None))
    results.append(site.program("export-audit", "--output", "site/audit.html"))
    for path in site.inbox.iterdir():
        results.append(site.program("lineage", path.name))
        results.append(site.program("lineage", path.name, "--json"))
        results.append(site.program("validate", path, *config, "--json", expect=None))
        if with_preview:
            results.append(site.program("preview", path, *config, "--rows", "100", expect=None))
    files = [path for path in site.folder.rglob("*") if path.is_file() and site.inbox not in path.parents]
    page = (site.folder / "site/audit.html").read_text()
    data = "".join(zlib.decompress(base64.b64decode(b)).decode() for b in re.findall('id="data-[^>]*>([^<]*)<', page))
    assert all(path.name in data for path in site.inbox.iterdir())
    texts = [data, *(result.stdout + result.stderr for result in results)]
    return "\n".join(texts + [path.read_bytes().decode("latin-1") for path in files])


@pytest.mark.parametrize("quarantine", [{"enabled": False}, QUARANTINE], ids=["strict", "quarantine"])
@pytest.mark.parametrize("file_format", EXTENSIONS)
def test_good_and_bad_rows_of_every_format(site, file_format, quarantine):
    use_format(site, file_format, COLUMNS, quarantine=quarantine)
    drop_table(site, HEADER, [["1", MARKER, "8675309", "1.5"]], stem="good")
    drop_table(site, HEADER, [["2", MARKER, MARKER, "1.5"]], stem="bad_pin")
    drop_table(site, HEADER, [["3", MARKER, "8675309", "oops"]], stem="bad_neighbour")
    shown = everything_shown(site)
    assert site.ids() == [1]
    assert "the text (withheld) is not an integer" in shown
    assert MARKER not in shown
    assert "8675309" not in shown


CSV_HEAD = b"id,ssn,pin,amount\n"
GOOD_JSON = b'{"id":1,"ssn":"a","amount":1}\n'
DAMAGED = {
    "csv": [
        CSV_HEAD + b"1,@,7\n",
        CSV_HEAD + b"1,@,7,1.5,9\n",
        CSV_HEAD + b'1,"@"x,7,1.5\n',
        CSV_HEAD + b'1,a,7,"1.5\n2,@,7,1.5\n',
        CSV_HEAD + b"1,@\xff,7,1.5\n",
        CSV_HEAD + b"1,@\0,7,1.5\n",
        CSV_HEAD + b"1,1.5,7,@\n",  # two columns swapped
        CSV_HEAD + b"@,,7,1.5\n",
        CSV_HEAD + b"1, J,7,@\n",
        CSV_HEAD + b"1,x,y,@,\n",  # pushed to the right, past an empty last field
        b"1,@,7,1.5\n",  # no header
        b"1,@,amount,1.5\n",  # a row taken for one
        b"ssn,amount,id,pin@,1.5,1,7\na,1.5,2,7\n",  # a header run into its first row
        b'ssn,amount,id,pin@\na,1,1,"x"y\n',
        b"1,@\xff,7,1.5\n" + CSV_HEAD,
    ],
    "ndjson": [
        GOOD_JSON + b'{"id":2,"ssn":"@",\n',
        GOOD_JSON + b'["@"]\n',
        GOOD_JSON + b'{"id":2,"id":3,"ssn":"@","amount":1}\n',
        GOOD_JSON + b'{"id":2,"ssn":"@\\ud800","amount":1}\n',
        GOOD_JSON + b'{"id":2,"ssn":"@\xff","amount":1}\n',
        GOOD_JSON + b'{"id":2,"SSN":"@","Ssn":"@","amount":1}\n',
        GOOD_JSON + b'{"id":"x","ssn":"@","amount":1,"before":{"ssn":"@"}}\n',
        GOOD_JSON + b'{"ssn":"@","deep":' + b"[" * 2000 + b"]" * 2000 + b"}\n",
    ],
    "fixed_width": [
        b"1".ljust(24) + b"@\n",
        b"1".ljust(24) + b"@\xff\n",
        b"1".ljust(14) + b"@".ljust(24) + b"7".ljust(24) + b"1.5".ljust(24) + b"\n",
        b"1".ljust(72) + b"@".ljust(24) + b"7".ljust(24) + b"\n",
    ],
}


@pytest.mark.parametrize("quarantine", [{"enabled": False}, QUARANTINE], ids=["strict", "quarantine"])
@pytest.mark.parametrize("file_format", DAMAGED)
def test_damaged_rows_and_headers(site, file_format, quarantine):
    use_format(site, file_format, COLUMNS, quarantine=quarantine)
    for number, content in enumerate(DAMAGED[file_format]):
        (site.inbox / f"{number}{EXTENSIONS[file_format]}").write_bytes(content.replace(b"@", MARKER.encode()))
    assert MARKER not in everything_shown(site)
    status = site.program("status", "--json").json
    assert status["FAILED"] + status["quarantined_rows"] == len(DAMAGED[file_format])


def test_a_row_that_is_taken_for_the_header_is_not_quoted(site):
    site.configure(columns=[column("id", "string"), column("amount", "float")])
    site.drop("none.csv", f"T1,{MARKER},Roe,5\n")
    site.drop("some.csv", f"id,{MARKER},Roe,5\n")
    assert MARKER not in everything_shown(site, with_preview=False)
    assert site.program("status", "--json").json["FAILED"] == 2


def test_a_new_key_is_not_quoted(site):
    site.configure(format="ndjson", columns=[column("id", "integer"), COLUMNS[1]])
    site.drop("a.ndjson", '{"id":1,"ssn":"a"}\n')
    site.drop("b.ndjson", f'{{"id":2,"ssn":"b","{MARKER}":1}}\n')
    errors = site.run().stderr
    assert "no earlier File had" in errors
    assert MARKER not in errors + site.program("lineage", "b.ndjson").stdout


def test_a_stray_comma_and_a_missing_field_in_one_row(site):
    texts = [column("note", "string"), column("name", "string")]
    site.configure(columns=[*texts, COLUMNS[1], COLUMNS[3]], quarantine=QUARANTINE)
    site.drop("data.csv", f"name,ssn,note,amount\nDoe,J,{MARKER},a note\n")
    assert MARKER not in everything_shown(site)
    assert read_lines(sidecar_of(site))[0]["row"] == {}


@pytest.mark.parametrize("file_format", EXTENSIONS)
def test_a_protected_value_that_slips_without_a_sign(site, file_format):
    use_format(site, file_format, [COLUMNS[0], column("name", "string"), COLUMNS[1]], quarantine=QUARANTINE)
    drop_table(site, ["id", "name", "ssn"], [[MARKER, "Roe", "2"], ["x", MARKER, "Roe"]])
    assert MARKER not in everything_shown(site)
    assert [line["row"] for line in read_lines(sidecar_of(site))] == [{}, {}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("short.csv", "id,pan,name,amount\nT2,@,Roe\n"),
        ("long.csv", "id,pan,name,amount\nT2,@,Roe,J,5\n"),
        ("quote.csv", 'id,pan,name,amount\nT2,"@"x,Roe,5\n'),
        ("cut.ndjson", '{"id":"T2","pan":"@",\n'),
        ("twice.ndjson", '{"id":"T2","id":"T3","pan":"@","amount":5}\n'),
    ],
)
def test_an_undeclared_field_reaches_only_the_terminal(site, name, content):
    site.configure(format=name.split(".")[1], columns=[column("id", "string"), column("amount", "float")])
    site.drop(name, content.replace("@", MARKER))
    assert MARKER not in everything_shown(site, with_preview=False)
    assert "row 1" in site.error()
    assert MARKER in site.program("validate", f"in/{name}", "--config", "pipeline.yaml", expect=1).stderr

    site.configure(quarantine=QUARANTINE)
    assert MARKER not in site.run().stderr
    assert MARKER not in read_lines(sidecar_of(site, name.split(".")[0]))[0]["error"]


@pytest.mark.parametrize(
    ("kind", "values", "words", "parts"),
    [
        ("float", ["731,482"], "could be either of two numbers", ["731,482", "731.482", "731482"]),
        ("float", ["86753.5", "86753.5", "24681,5"], "separator than other values", ["86753.5", "24681,5"]),
        ("date", ["31/01/1931", "31/01/1931", "01/30/1932"], "order than other values", ["01/1931", "30/1932"]),
    ],
)
def test_a_doubt_about_a_convention_gives_no_example(site, kind, values, words, parts):
    use_format(site, "csv", [column("v", kind, **HASH)])
    drop_table(site, ["v"], [[value] for value in values])
    shown = everything_shown(site)
    assert words in shown
    assert [part for part in parts if part in shown] == []


def test_changes_that_tie_or_have_an_unknown_operation(site):
    columns = [column("id", "string", **HASH), column("seq", "integer"), column("name", "string", **ENCRYPT)]
    site.configure(format="ndjson", write_mode="cdc", cdc=CDC, columns=columns)
    site.drop("tie.ndjson", changes(("c", MARKER, 1, MARKER), ("c", MARKER, 1, "other")))
    site.drop("operation.ndjson", changes((MARKER, MARKER, 1, MARKER)))
    assert MARKER not in everything_shown(site)
    assert site.program("status", "--json").json["FAILED"] == 2


def test_postgres_quotes_only_what_was_stored(make_site):
    site = make_site("postgres")
    site.program.env["KEY"] = "A" * 43 + "="
    site.configure(columns=[column("name", "string", hash={"algorithm": "hmac-sha256", "key": "env:KEY"})])
    site.run()
    site.destination.query("ALTER TABLE t ADD CHECK (length(name) < 20)")
    site.drop("a.csv", f"name\n{MARKER}\n")
    shown = everything_shown(site)
    assert "check constraint" in shown
    assert MARKER not in shown


@pytest.mark.parametrize(
    ("file_format", "plain", "secret"),
    [
        ("ndjson", {"source": "who.ssn"}, {"source": "who.ssn"}),
        ("ndjson", {"source": "Who"}, {"source": "who.ssn"}),
        ("parquet", {"source": "who.ssn"}, {"source": "who"}),
        ("csv", {"source": "Tax ID"}, {"source": "tax_id"}),
        ("csv", {"source": ["code", "ssn"]}, {"source": ["tax_id", "ssn"]}),
        ("csv", {"position": 2}, {"position": 2}),
    ],
)
def test_no_column_may_read_what_another_protects(site, file_format, plain, secret):
    columns = [{"dest": "copy", "type": "json"} | plain, {"dest": "secret", "type": "string"} | secret | HASH]
    site.configure(format=file_format, columns=columns)
    path = drop_table(site, ["who", "ssn"], [["1", MARKER]])
    words = "the column 'copy' would store in the clear what 'secret' protects"
    assert words in site.run(expect=1).stderr
    assert words in site.program("preview", path, "--config", "pipeline.yaml", expect=2).stderr
    assert list(site.folder.glob("*.db")) == []


def test_a_redrop_leaves_the_value_only_in_the_watched_directory(site):
    use_format(site, "csv", COLUMNS, quarantine=QUARANTINE)
    drop_table(site, HEADER, [["x", MARKER, "", "1.5"]])
    site.run()
    assert read_lines(sidecar_of(site))[0]["row"] == {}
    mend(sidecar_of(site), id="1")
    output = redrop(site, sidecar_of(site))
    assert MARKER not in output.stdout + output.stderr + everything_shown(site)
    assert counts(site.program("status", "--json"), "COMMITTED", "FAILED") == (2, 0)
    assert site.rows("id, amount") == [(1, 1.5)]
