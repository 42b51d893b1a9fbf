"""`encrypt` and `hash` store what Python's cryptography and hmac say they should."""

import base64
import random
import struct

import pytest

from tests.loading.site import CDC, changes, column, csv_of, ndjson_of
from tests.protection.support import ENCRYPT, ENCRYPT_KEY, HASH, decrypted, drop_table, hashed, use_format

ID = column("id", "integer")


def name(**more):
    return column("name", "string", required=False, **more)


def test_values_of_every_length_and_null(sql_site):
    values = ["", "zoë 配😀", *("x" * length for length in [*range(1, 140), 5_000, 300_000])]
    sql_site.configure(format="ndjson", columns=[ID, name(**ENCRYPT), name(dest="digest", **HASH)])
    sql_site.drop("a.ndjson", ndjson_of({"id": i, "name": value} for i, value in enumerate([None, *values])))
    sql_site.run()
    first, *rows = sql_site.rows("id, name, digest")
    assert first == (0, None, None)
    assert [(decrypted(secret), digest) for _, secret, digest in rows] == [(value, hashed(value)) for value in values]


def test_a_large_file_repeats_no_nonce(site):
    site.configure(columns=[ID, name(**ENCRYPT), column("digest", "integer", **HASH)])
    site.drop("a.csv", "id,digest,name\n" + "".join(f"{i},{i},the same every time\n" for i in range(60_000)))
    site.run()
    rows = site.rows("id, name, digest")
    assert len({base64.b64decode(secret)[1:13] for _, secret, _ in rows}) == 60_000
    assert {decrypted(secret) for _, secret, _ in rows} == {"the same every time"}
    assert [digest for _, _, digest in rows] == [hashed(str(i)) for i in range(60_000)]


def test_hashes_of_every_type_equal_python_filedges(site):
    rng = random.Random(1)
    floats = [struct.unpack("d", rng.randbytes(8))[0] for _ in range(200)] + [10.0**n for n in range(-8, 24)]
    samples = {
        "string": [" a b ", "007"],
        "integer": ["007", "-12", " 5 "],
        "float": ["3", "-0.0", "1.50", "nan", "-inf", *map(repr, floats)],
        "boolean": ["yes", "0", "TRUE"],
        "date": ["2026-01-05", "0001-02-03"],
        "timestamp": ["2026-01-05 09:15:00+00:00", "2026-01-05T09:15:00.25Z"],
    }
    rows = [[str(i), *(values[i % len(values)] for values in samples.values())] for i in range(len(samples["float"]))]
    names = [f"a_{kind}" for kind in samples]
    site.configure(columns=[ID, *(column(f"a_{kind}", kind, **HASH) for kind in samples)])
    drop_table(site, ["id", *names], rows)
    site.run_python_filedge()
    theirs = site.rows(", ".join(["id", *names]))

    site.configure(dest_table="ours", timezone="Asia/Tokyo")
    site.run("--audit-db-url", "sqlite:///ours.db")
    assert len(theirs) == len(rows)
    assert site.rows(", ".join(["id", *names])) == theirs


def test_a_hash_covers_the_value_and_not_its_spelling(site):
    columns = [column("n", "decimal(9,2)", **HASH), column("d", "date", **HASH), column("j", "json", **HASH)]
    use_format(site, "csv", columns)
    drop_table(site, ["n", "d", "j"], [["1.234,5", "31/01/2026", '{"a": [1, 2]}']])
    site.run()
    assert site.rows("n, d, j") == [(hashed("1234.50"), hashed("2026-01-31"), hashed('{"a":[1,2]}'))]


def test_one_instant_has_one_hash(site):
    use_format(site, "csv", [column("seen", "timestamp", **HASH)], timezone="Asia/Tokyo")
    drop_table(site, ["seen"], [["2026-01-05T09:15:00+01:00"], ["2026-01-05 08:15Z"], ["2026-01-05 17:15"]])
    site.run()
    assert site.rows("seen") == [(hashed("2026-01-05T08:15:00+00:00"),)] * 3


def test_a_column_is_not_both_encrypted_and_hashed(site):
    site.configure(columns=[ID, name(**ENCRYPT, **HASH)])
    assert "both encrypt and hash" in site.run(expect=1).stderr


@pytest.mark.parametrize("hash_key", [bytes(range(32)), bytes(range(64)), bytes(range(200))])
def test_a_key_file_holds_raw_bytes(site, hash_key):
    (site.folder / "e.key").write_bytes(ENCRYPT_KEY[::-1] + b"\n")
    (site.folder / "h.key").write_bytes(hash_key)
    encrypt = {"algorithm": "aes-256-gcm", "key": f"secrets:{site.folder}/e.key"}
    hash_ = {"algorithm": "hmac-sha256", "key": f"secrets:{site.folder}/h.key"}
    site.configure(columns=[name(encrypt=encrypt), name(dest="digest", hash=hash_)])
    site.drop("a.csv", "name\nann\n")
    site.run()
    [(secret, digest)] = site.rows("name, digest")
    assert (decrypted(secret, ENCRYPT_KEY[::-1]), digest) == ("ann", hashed("ann", hash_key))


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("ENCRYPT_KEY", "", "'ENCRYPT_KEY' is not set"),
        ("ENCRYPT_KEY", "hunter2-hunter2", "is not base64"),
        ("ENCRYPT_KEY", base64.b64encode(b"k" * 33).decode(), "has 33 bytes, but aes-256-gcm needs exactly 32"),
        ("HASH_KEY", base64.b64encode(b"k" * 31).decode(), "has 31 bytes, but hmac-sha256 needs at least 32"),
    ],
)
def test_a_bad_key_stops_the_run_before_anything_is_written(site, variable, value, words):
    site.configure(columns=[column("id", "integer", **HASH), name(**ENCRYPT)])
    site.drop("a.csv", csv_of([1]))
    error = site.run(env={variable: value}, expect=1).stderr
    assert words in error
    assert "pipeline.yaml:" in error
    assert not value or value not in error
    assert list(site.folder.glob("*.db")) == []


def test_validate_and_preview_need_no_key(site):
    site.configure(columns=[ID, name(**ENCRYPT)])
    site.drop("a.csv", "id,name\n1,ann\n2,\n")
    site.program("validate", "in/a.csv", "--config", "pipeline.yaml", env={"ENCRYPT_KEY": ""})
    table = site.program("preview", "in/a.csv", "--config", "pipeline.yaml", env={"ENCRYPT_KEY": ""}).stdout
    assert [line.split()[-1] for line in table.splitlines() if "│" in line] == ["name", "encrypted", "***", "NULL"]


def use_cdc(site, key=HASH, sequence=None):
    columns = [column("id", "integer", **key), column("seq", "integer", **sequence or {}), name(**ENCRYPT)]
    site.configure(format="ndjson", write_mode="cdc", cdc=CDC, columns=columns)


def test_cdc_by_a_hashed_key_collapses_identical_changes(sql_site):
    use_cdc(sql_site)
    sql_site.drop("1.ndjson", changes(("c", 1, 1, "a"), ("c", 1, 1, "a"), ("c", 2, 1, "a"), ("c", 3, 1, "c")))
    sql_site.drop("2.ndjson", changes(("d", 3, 2), ("c", 4, 1, "old"), ("u", 4, 2, "new")))
    sql_site.drop("3.ndjson", changes(("c", 3, 1, "replayed")))
    sql_site.run()
    rows = dict(sql_site.rows("id, name"))
    assert {key: decrypted(rows[key]) for key in rows} == {hashed("1"): "a", hashed("2"): "a", hashed("4"): "new"}
    assert len(set(rows.values())) == 3

    sql_site.drop("4.ndjson", changes(("u", 1, 5, "x"), ("u", 1, 5, "y")))
    sql_site.run(expect=1)
    assert "different changes" in sql_site.error()


def test_what_cannot_identify_or_order_changes(site):
    use_cdc(site, sequence=HASH)
    assert "a hashed column cannot order changes" in site.run(expect=1).stderr
    use_cdc(site)
    site.configure(cdc=CDC | {"keys": ["name"]})
    assert "an encrypted column cannot be a CDC key" in site.run(expect=1).stderr


def test_an_empty_string_is_not_null(sql_site):
    sql_site.configure(format="ndjson", columns=[ID, name(), column("text", "string")])
    sql_site.drop("a.ndjson", ndjson_of([{"id": 1, "name": "", "text": ""}, {"id": 2, "name": None, "text": ""}]))
    sql_site.run()
    assert sql_site.rows("id, name, text") == [(1, "", ""), (2, None, "")]
