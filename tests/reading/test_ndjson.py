import json

import pytest


def ndjson(drop, lines, columns, **settings):
    return drop("\n".join(lines), columns, name="data.ndjson", **settings)


def test_integers_are_exact_quoted_or_not(drop):
    lines = ['{"n":9007199254740995}', '{"n":"-9223372036854775808"}', '{"n":2.0}']
    assert ndjson(drop, lines, ["n integer"]).rows() == [(9007199254740995,), (-(2**63),), (2,)]


def test_a_string_column_keeps_digits_and_nesting(drop):
    lines = ['{"v":1.10}', '{"v":12345678901234567890123}', '{"v": {"a": [1, "b c"]}}', '{"v":true}', '{"v":""}']
    stored = ["1.10", "12345678901234567890123", '{"a":[1,"b c"]}', "true", ""]
    assert ndjson(drop, lines, ["v string?"]).rows() == [(value,) for value in stored]


def test_only_line_ends_end_a_record(drop):
    text = "a\u2028b\u2029c\u0085d"
    assert ndjson(drop, [f'{{"v":"{text}"}}\r', "", '{"v":"\\n"}'], ["v string"]).rows() == [(text,), ("\n",)]


def test_a_dotted_source_is_a_key_or_else_a_path(drop):
    lines = ['{"a":{"b":1}}', '{"a":{"b":1},"a.b":2}', '{"a":null}', '{"a":[{"b":3}]}']
    assert ndjson(drop, lines, ["a.b integer?"]).rows() == [(1,), (2,), (None,), (None,)]


def test_a_key_may_come_late_and_go_again(drop):
    lines = ['{"n":1}'] * 100_000 + ['{"late":"x","n":2}', '{"n":3}']
    rows = ndjson(drop, lines, ["n integer", "late string?"]).rows()
    assert rows == [(1, None)] * 100_000 + [(2, "x"), (3, None)]


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_of_objects_loads_by_file_pattern(drop, indent):
    records = [{"n": n, "tags": ["a]", {"b": n}]} for n in range(40_000)]
    file = drop(json.dumps(records, indent=indent), ["n integer"], "data.json", format="ndjson", file_pattern="*.json")
    assert file.rows() == [(n,) for n in range(40_000)]


def test_counts_from_1970_load_with_their_unit(drop):
    columns = [("d date", {"epoch": "days"}), ("t timestamp", {"epoch": "us"})]
    rows = ndjson(drop, ['{"d":-1,"t":86400000001}'], columns, timezone="Asia/Tokyo").rows()
    assert rows == [("1969-12-31", "1970-01-02T00:00:00.000001+00:00")]


def test_a_key_matches_as_a_header_does(drop):
    lines = ['{"userID":1}', '{"user_id":2}', '{"UserId":9,"userId":3}']
    assert ndjson(drop, lines, ["userId integer?"]).rows() == [(1,), (2,), (3,)]


@pytest.mark.parametrize(
    ("line", "spec", "word"),
    [
        ('{"v":10000000000000000000}', "v integer?", "64-bit"),
        ('{"v":true}', "v integer?", "not an integer"),
        ('{"v":1700000000}', "v timestamp?", "epoch"),
        ('{"v":20240105}', "v date?", "epoch"),
        ('{"v":"a","other":None}', "v string?", "valid JSON"),
        ('{"v":"a"},{"v":"b"}', "v string?", "valid JSON"),
        ('{"v":"a","v":"b"}', "v string?", "twice"),
        ('[{"v":"a"}]', "v string?", "one object per line"),
        ('{"v":"unfinis', "v string?", "cut short"),
    ],
)
def test_refuses_the_line(drop, line, spec, word):
    refusal = ndjson(drop, ["{}", "", line], [spec]).refusal()
    assert "row 2, line 3" in refusal
    assert word in refusal
