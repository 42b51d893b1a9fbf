"""Input past each limit is refused, naming the limit, within a gigabyte of address space."""

import gzip
import resource

import pytest
import zstandard

MIB = 1 << 20
CAPPED = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))}
TEXT = ["v string"]


def bomb(start, filler, mib, compress=gzip.compress):
    return compress(start) + compress(filler * (MIB // len(filler))) * mib


@pytest.mark.parametrize(
    ("name", "start", "filler"),
    [
        ("data.csv.gz", b"", b"\0"),
        ("data.csv.gz", b"v\n", b"x"),
        ("data.csv.gz", b"v\n", b","),
        ("data.csv.gz", b'v\nfine\n"', b"never closed\n"),
        ("data.ndjson.gz", b'{"v":"', b"x"),
        ("data.txt.gz", b"", b"x"),
    ],
)
def test_a_gzip_bomb_is_refused(drop, name, start, filler):
    columns = [("v string", {"start": 1, "width": 1})] if ".txt" in name else TEXT
    assert "64 MiB" in drop(bomb(start, filler, 4_096), columns, name=name).refusal(**CAPPED)


def test_a_zstd_bomb_is_refused(drop):
    content = bomb(b"v\n", b"x", 16_384, zstandard.compress)
    assert "line 2: the record" in drop(content, TEXT, name="data.csv.zst").refusal(**CAPPED)


@pytest.mark.parametrize(
    ("name", "head", "before", "after", "line_end"),
    [("data.csv", "v\n", "", "", ""), ("data.csv", "v\n", '"', '"', "\r\n"), ("data.ndjson", "", '{"v":"', '"}', "\n")],
)
def test_a_record_may_have_exactly_64_mib(drop, name, head, before, after, line_end):
    def verdict(size):
        record = before + "x" * (size - len(before + after)) + after
        return drop(head + record + line_end, TEXT, name=name).validate(expect=None, **CAPPED).stderr

    assert "1 rows checked, no failures" in verdict(64 * MIB)
    assert "64 MiB" in verdict(64 * MIB + 1)


def test_memory_does_not_follow_the_inflated_size(drop):
    file = drop(bomb(b"v\n", b"x" * 1_023 + b"\n", 1_500), TEXT, name="data.csv.gz")
    assert file.validate("--json", **CAPPED).json["rows_checked"] == 1_500 * 1_024


def test_memory_does_not_follow_the_size_of_an_array(drop):
    item = b'{"v":"' + b"x" * 1_015 + b'"},'
    file = drop(bomb(b"[", item, 1_200) + gzip.compress(b'{"v":"x"}]'), TEXT, name="data.ndjson.gz")
    assert file.validate("--json", **CAPPED).json["rows_checked"] == 1_200 * 1_024 + 1


@pytest.mark.parametrize("depth", [1_025, 5_000_000])
def test_deep_json_is_refused_even_if_undeclared(drop, depth):
    line = '{"v":"x","deep":' + "[" * (depth - 1) + "]" * (depth - 1) + "}"
    assert "1,024" in drop(line, TEXT, name="data.ndjson").refusal(**CAPPED)


@pytest.mark.parametrize("count", [16_385, 5_000_000])
def test_too_many_columns_are_refused(drop, count):
    assert "16,384" in drop("v" + ",x" * (count - 1) + "\n", TEXT).refusal(**CAPPED)
