import datetime
import random
import subprocess
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.programs import BUILD


def save(drop, columns, **options):
    pq.write_table(pa.table(columns), drop.parquet, **options)


def test_only_the_module_links_arrow():
    def libraries(path):
        return subprocess.run(["ldd", BUILD / path], capture_output=True, text=True, check=True).stdout

    assert "libarrow" in libraries("lib/filedge-parquet.so")
    assert "libarrow" not in libraries("bin/filedge")


def test_int96_covers_every_year(drop):
    moments = [datetime.datetime.min, datetime.datetime(1969, 12, 31, 23, 59, 59, 5), datetime.datetime.max]
    save(drop, {"t": moments}, use_deprecated_int96_timestamps=True)
    assert drop.load({"t": "timestamp"}, timezone="Asia/Tokyo") == [(t.isoformat() + "+00:00",) for t in moments]


@pytest.mark.parametrize(
    ("footer", "is_julian"),
    [
        ({"org.apache.spark.version": "2.4.8"}, True),
        (
            {
                "org.apache.spark.version": "3.5.0",
                "org.apache.spark.legacyDateTime": "",
                "org.apache.spark.legacyINT96": "",
            },
            True,
        ),
        ({"writer.date.proleptic": "false"}, True),
        ({"org.apache.spark.version": "3.5.0"}, False),
    ],
)
@pytest.mark.parametrize("int96", [False, True])
def test_the_footer_may_say_that_old_days_are_julian(drop, footer, is_julian, int96):
    # The same day in the Gregorian calendar and the Julian.
    days = {"0001-01-02": "0001-01-04", "1066-10-20": "1066-10-14", "1500-03-11": "1500-03-01"}
    days |= {"1582-10-14": "1582-10-04", "1582-10-15": "1582-10-15", "2022-01-08": "2022-01-08"}
    moments = [datetime.datetime.fromisoformat(day + "T23:00:00+00:00") for day in days]
    table = pa.table({"d": [moment.date() for moment in moments], "t": moments}).replace_schema_metadata(footer)
    pq.write_table(table, drop.parquet, use_deprecated_int96_timestamps=int96)
    expected = days.values() if is_julian else days
    assert drop.load({"d": "date", "t": "timestamp"}) == [(day, day + "T23:00:00+00:00") for day in expected]


def test_timestamps_in_every_unit_and_zone(drop):
    columns = {
        "local": pa.array([datetime.datetime(2023, 8, 1, 9)], pa.timestamp("ms")),
        "utc": pa.array([86_400_000_001], pa.timestamp("us", "Asia/Tokyo")),
        "nanos": pa.array([-1], pa.timestamp("ns", "UTC")),
    }
    save(drop, columns)
    assert drop.load(dict.fromkeys(columns, "timestamp"), timezone="America/New_York") == [
        ("2023-08-01T13:00:00+00:00", "1970-01-02T00:00:00.000001+00:00", "1969-12-31T23:59:59.999999+00:00")
    ]


def test_nanoseconds_are_kept_in_text(drop):
    nanos = [-1, 7, 1_000, 123_456_789]
    texts = [
        "1969-12-31T23:59:59.999999999",
        *(f"1970-01-01T00:00:00.{n}" for n in ("000000007", "000001", "123456789")),
    ]
    utc = pa.array(nanos, pa.timestamp("ns", "UTC"))
    save(drop, {"local": pa.array(nanos, pa.timestamp("ns")), "utc": utc, "in": pa.StructArray.from_arrays([utc], "t")})
    assert drop.load({"local": "string", "utc": "json", "in": "json"}) == [
        (text, f'"{text}+00:00"', f'{{"t":"{text}+00:00"}}') for text in texts
    ]
    save(drop, {"t": utc}, use_deprecated_int96_timestamps=True)
    assert drop.load({"t": "string"}) == [(text + "+00:00",) for text in texts]
    save(drop, {"t": utc[1:2]})
    assert "has a time of day" in drop.refusal({"t": "date"})


def test_a_distant_timestamp_does_not_wrap_around(drop):
    save(drop, {"t": pa.array([2**64 // 1000 + 1], pa.timestamp("ms"))})
    assert "outside the years" in drop.refusal({"t": "timestamp"})


@pytest.mark.parametrize("as_integer", [False, True])
@pytest.mark.parametrize("digits", [3, 9, 18, 25, 38, 60])
def test_decimals_of_every_width(drop, digits, as_integer):
    values = ["-0.01", "1.28", "-" + "9" * (min(digits, 38) - 2) + ".99"]
    kind = pa.decimal128(digits, 2) if digits <= 38 else pa.decimal256(digits, 2)
    save(drop, {"d": pa.array(map(Decimal, values), kind)}, store_decimal_as_integer=as_integer)
    assert drop.load({"d": "decimal(38,2)"}) == [(value,) for value in values]


def test_a_decimal_past_128_bits_loads_as_text_only(drop):
    save(drop, {"d": pa.array([Decimal("-" + "7" * 50 + ".5")], pa.decimal256(60, 1))})
    assert drop.load({"d": "string"}) == [("-" + "7" * 50 + ".5",)]
    assert "too large" in drop.refusal({"d": "decimal(38,1)"})


def test_unsigned_integers(drop):
    save(drop, {f"u{bits}": pa.array([2**bits - 1], f"uint{bits}") for bits in (8, 16, 32, 64)})
    columns = {"u8": "integer", "u16": "integer", "u32": "integer", "u64": "decimal(20,0)"}
    assert drop.load(columns) == [(255, 65535, 2**32 - 1, str(2**64 - 1))]
    assert "64-bit" in drop.refusal({"u64": "integer"})


def test_floats_go_by_their_shortest_digits(drop):
    save(drop, {"single": pa.array([1.1], pa.float32()), "double": [19.99], "half": pa.array([1.5], pa.float16())})
    assert drop.load({"single": "string", "double": "decimal(9,2)", "half": "float"}) == [("1.1", "19.99", 1.5)]


def test_types_that_become_text(drop):
    identifier = "0192f0c1-7a3b-7c00-8d11-22aabbccddee"
    values = f"""uuid '{identifier}' u, time '08:05:01.25' t, interval '14 months 3 days 2 seconds' i,
                 encode('é') b, json '{{"a": 1}}' j, null n"""
    duckdb.sql(f"select {values}").write_parquet(str(drop.parquet))
    assert drop.load(dict.fromkeys("utib", "string") | {"j": "json", "n": "string?"}) == [
        (identifier, "08:05:01.250000", "P14M3DT2.000S", "é", '{"a":1}', None)
    ]


def test_bytes_that_are_not_text(drop):
    bad = pa.array([b"ok", b"x" * 20 + b"\xff"])
    save(drop, {"raw": bad, "claimed": bad.view(pa.string()), "inside": [[b"ok"], [b"\xff"]]})
    for column in ("raw", "claimed", "inside"):
        assert "not UTF-8" in drop.refusal({column: "string"})


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
@pytest.mark.parametrize("page_version", ["1.0", "2.0"])
def test_codecs_delta_encodings_and_pages_of_nulls(drop, codec, page_version):
    numbers = [None if 300 <= i < 900 else (-3) ** (i % 40) for i in range(1500)]
    words = [None if i % 7 == 0 else f"prefix-{i // 3:05}" for i in range(1500)]
    encodings = {"n": "DELTA_BINARY_PACKED", "w": "DELTA_BYTE_ARRAY", "l": "DELTA_LENGTH_BYTE_ARRAY"}
    layout = {"data_page_size": 64, "write_batch_size": 50, "data_page_version": page_version, "use_dictionary": False}
    save(drop, {"n": numbers, "w": words, "l": words}, compression=codec, column_encoding=encodings, **layout)
    assert drop.load({"n": "integer?", "w": "string?", "l": "string?"}) == list(zip(numbers, words, words, strict=True))


def test_nested_values_and_paths(drop):
    columns = {
        "user": [{"name": "", "tags": [["a", None], [], None], "geo": {"lat": 1.5}, "id": 1}, None],
        "user.id": [10, 20],
        "counts": pa.array([[(1, datetime.date(2020, 1, 2))], []], pa.map_(pa.int32(), pa.date32())),
        "labels": pa.array([[("x", "no"), ("env", "prod")], None], pa.map_(pa.string(), pa.string())),
    }
    save(drop, columns)
    wanted = {
        "user": "json?",
        "user.id": "integer",
        "user.geo.lat": "float?",
        "counts": "string",
        "labels.env": "string?",
    }
    user = '{"name":"","tags":[["a",null],[],null],"geo":{"lat":1.5},"id":1}'
    assert drop.load(wanted) == [(user, 10, 1.5, '{"1":"2020-01-02"}', "prod"), (None, 20, None, "{}", None)]


def test_nan_has_no_place_in_json(drop):
    save(drop, {"v": [[1.0], [float("nan")]]})
    assert "NaN" in drop.refusal({"v": "json"})


@pytest.mark.parametrize("use_dictionary", [True, False])
def test_an_empty_string_is_not_null(drop, use_dictionary):
    save(drop, {"a": ["", "é"], "b": ["", None], "n": ["", "1"]}, use_dictionary=use_dictionary)
    assert drop.load({"a": "string", "b": "string?", "n": "integer?"}) == [("", "", None), ("é", None, 1)]


def test_names_match_exactly_then_loosely(drop):
    save(drop, {"ID": [9], "id": [1], "FULL_NAME": ["x"], "Home": [{"Zip": "z"}], "_key": [9], "A": [1], "a_": [2]})
    columns = {"id": "integer", "fullName": "string", "home.zip": "string", "key": "integer?"}
    assert drop.load(columns) == [(1, "x", "z", None)]
    assert "spell one of them exactly" in drop.refusal({"a": "integer"})
    assert "could be this column or" in drop.refusal({"fullName": "string", "full name": "string"})


def test_a_name_that_appears_twice(drop):
    pq.write_table(pa.table([[1], [2]], names=["a", "a"]), drop.parquet)
    assert "twice" in drop.refusal({"a": "integer"})


def test_a_file_without_rows(drop):
    save(drop, {"a": pa.array([], pa.int64()), "b": pa.array([], pa.list_(pa.string()))})
    assert drop.load({"a": "integer", "b": "json"}) == []


def test_checksums_are_verified_in_declared_columns_only(drop):
    options = {"compression": "none", "write_page_checksum": True, "write_statistics": False}
    save(drop, {"id": [1], "note": ["paid 100"]}, **options)
    drop.parquet.write_bytes(drop.parquet.read_bytes().replace(b"paid 100", b"paid 900"))
    assert "checksum" in drop.refusal({"id": "integer", "note": "string"})
    assert drop.load({"id": "integer"}) == [(1,)]


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"", "cut short"), (b"PAR1" + bytes(50), "cut short"), (b"a,b\n", "not a Parquet"), (b"PARE" * 5, "encrypted")],
)
def test_files_that_cannot_be_opened(drop, content, words):
    drop.parquet.write_bytes(content)
    assert words in drop.refusal({"a": "string"})


def test_damage_anywhere_fails_the_file_and_not_the_run(drop):
    numbers = range(200)
    columns = {
        "n": numbers,
        "s": [f"v{i % 9}" for i in numbers],
        "l": [[{"a": i, "b": "x"}] * (i % 3) for i in numbers],
    }
    save(drop, columns, compression="none", row_group_size=100, store_schema=False)
    whole, rng = drop.parquet.read_bytes(), random.Random(1)
    for copy in range(400):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[rng.randrange(len(whole))] = rng.randrange(256)
        drop.path(f"{copy}.parquet").write_bytes(damaged)
    drop.configure({"n": "integer", "s": "string", "l": "json"})
    drop.run(expect=1)
    words = drop.result.stdout.split()
    committed, failed = int(words[1]), int(words[3])
    assert committed > 0
    assert (committed + failed, len(drop.rows())) == (401, committed * 200)


def test_a_schema_deep_enough_to_overflow_the_stack(drop):
    group, leaf = b"\x35\x02\x18\x01a\x15\x02\x00", b"\x15\x02\x25\x02\x18\x01a\x00"
    list_of_2_to_the_18 = b"\x19\xfc\x80\x80\x10"
    footer = b"\x15\x02" + list_of_2_to_the_18 + group * (2**18 - 1) + leaf + b"\x16\x00\x19\x0c\x00"
    drop.parquet.write_bytes(b"PAR1" + footer + len(footer).to_bytes(4, "little") + b"PAR1")
    assert "1,024" in drop.refusal({"a": "json"})


@pytest.mark.parametrize("compression", ["snappy", "zstd"])
@pytest.mark.parametrize("use_dictionary", [True, False])
@pytest.mark.parametrize("halves", [(b"a\xc3", b"\xa9b"), (b"a\xc3", b"x" * 0xA9)])
def test_a_character_cannot_span_two_values(drop, halves, use_dictionary, compression):
    save(drop, {"b": ["é".encode(), None, *halves]}, use_dictionary=use_dictionary, compression=compression)
    assert "row 3, column 'b': 'a\\xc3' is not UTF-8" in drop.refusal({"b": "string?"})


@pytest.mark.parametrize("use_dictionary", [True, False])
@pytest.mark.parametrize("bad", ["\0", "a\0", "x" * 200 + "\0"], ids=["alone", "last", "long"])
@pytest.mark.parametrize("row", [1, 2, 1000, 3000])
def test_validate_finds_one_nul_among_many_texts(drop, use_dictionary, bad, row):
    texts = [["", None, f"text {number}"][number % 3] for number in range(3000)]
    save(drop, {"clean": texts, "s": [*texts[: row - 1], bad, *texts[row:]]}, use_dictionary=use_dictionary)
    drop.configure({"clean": "string?", "s": "string?"})
    report = drop.filedge("validate", drop.parquet, "--config", "pipeline.yaml", "--json", expect=1).json
    [failure] = report["failures"]
    assert (failure["row"], failure["column"]) == (row, "s")
    assert "NUL" in failure["error"]


def test_a_footer_past_the_limit(drop):
    size = (256 << 20) + 1
    with open(drop.parquet, "wb") as file:
        file.write(b"PAR1")
        file.seek(size, 1)
        file.write(size.to_bytes(4, "little") + b"PAR1")
    drop.configure({"a": "string"})
    assert "256 MiB" in drop.filedge("validate", drop.parquet, "--config", "pipeline.yaml", expect=2).stderr


@pytest.mark.parametrize("compression", ["snappy", "zstd"])
def test_a_page_past_the_limit(drop, compression):
    def varint(number):
        return bytes(number >> shift & 0x7F | (0x80 if shift < 28 else 0) for shift in range(0, 35, 7))

    table = pa.table({"s": ["x" * 1000]}, pa.schema([pa.field("s", pa.string(), nullable=False)]))
    options = {"use_dictionary": False, "write_statistics": False, "data_page_version": "1.0"}
    pq.write_table(table, drop.parquet, compression=compression, **options)
    # A page's header gives its two sizes, and Snappy gives the first again. Here they grow at the cost of its data.
    content, size = drop.parquet.read_bytes(), 513 << 20
    assert content[4:10] == b"\x15\x00\x15\xd8\x0f\x15"
    data = content.index(b"\xec\x07" if compression == "snappy" else b"\x28\xb5\x2f\xfd")
    header = content[:7] + varint(2 * size) + bytes([0x15, content[10] - 2 * 3]) + content[11:data]
    drop.parquet.write_bytes(header + varint(size) + content[data + 8 :])
    assert "512 MiB" in drop.refusal({"s": "string"})


def test_more_columns_than_the_limit(drop):
    save(drop, {f"c{i}": pa.array([], pa.int8()) for i in range(16_385)}, store_schema=False)
    assert "16,384" in drop.refusal({"c0": "integer"})


def test_a_nested_record_past_the_limit(drop):
    items = pa.DictionaryArray.from_arrays([0] * 65, ["x" * (1 << 20)])
    save(drop, {"l": pa.ListArray.from_arrays([0, 65], items)}, store_schema=False)
    assert "64 MiB" in drop.refusal({"l": "json"})


def test_a_record_past_the_limit(drop):
    save(drop, {"s": ["x" * (65 << 20)]}, compression="zstd")
    assert "64 MiB" in drop.refusal({"s": "string"})


def test_memory_does_not_follow_the_row_group(drop):
    values = pa.DictionaryArray.from_arrays([0] * 1500, ["x" * (1 << 20)])
    save(drop, {"s": values}, store_schema=False)
    drop.configure({"s": "string"})
    args = ("validate", drop.parquet, "--config", "pipeline.yaml", "--json")
    assert drop.filedge(*args, preexec_fn=drop.cap_memory).json["rows_checked"] == 1500
