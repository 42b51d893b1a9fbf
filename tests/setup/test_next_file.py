"""What `init` writes must not misread the Files that follow its sample."""

import pytest
import yaml

from tests.support.databases import Sqlite

RUN = ("run", "--dir", "incoming", "--config", "pipeline.yaml")


def start(filedge, sample):
    """The config that init writes. The sample is not loaded, so only the config knows of it."""
    (filedge.folder / "t.csv").write_text(sample)
    filedge("init", "t.csv", "--output-dir", ".", "--no-copy")
    return yaml.safe_load((filedge.folder / "pipeline.yaml").read_text())


def load(filedge, text):
    (filedge.folder / "incoming/next.csv").write_text(text)
    filedge(*RUN)
    return [row[:-2] for row in Sqlite(filedge.folder / "dest.db").query("SELECT * FROM t ORDER BY rowid")]


def refusal(filedge, text):
    (filedge.folder / "incoming/next.csv").write_text(text)
    errors = filedge(*RUN, expect=1).stderr
    assert Sqlite(filedge.folder / "dest.db").query("SELECT * FROM t") == []
    return errors


def column_of(*values, name="v"):
    return "".join(f'"{value}"\n' for value in (name, *values))


@pytest.mark.parametrize(
    ("sample", "later"),
    [(["1.250", "12.500"], ["1.250", "7,5"]), (["0.5"], ["1.250", "1.000.000"]), (["7,5"], ["1,250", "7.5"])],
)
def test_the_decimal_mark_is_pinned(filedge, sample, later):
    start(filedge, column_of(*sample))
    assert "decimal_separator" in refusal(filedge, column_of(*later))


@pytest.mark.parametrize(
    ("sample", "later", "loaded"),
    [
        ("25/04/2026", "03/04/2026", "2026-04-03"),
        ("4-25-2026", "3-4-2026", "2026-03-04"),
        ("25. 4. 2026", "3. 4. 2026", "2026-04-03"),
        ("Sat, 25/04/2026", "Fri, 03/04/2026", "2026-04-03"),
        ("25.04.2026 09:30", "03.04.2026 17:05", "2026-04-03T17:05:00+00:00"),
        ("4/25/2026 9:30:00 AM", "3/4/2026 5:05:09 PM", "2026-03-04T17:05:09+00:00"),
        ("25/04/2026T09:30:00.5+02:00", "03/04/2026T09:30:00.25-01:00", "2026-04-03T10:30:00.250000+00:00"),
        ("25/04/2026 09:30 UTC", "03/04/2026 09:30 UTC", "2026-04-03T09:30:00+00:00"),
    ],
)
def test_the_order_of_day_and_month_is_pinned(filedge, sample, later, loaded):
    start(filedge, column_of(sample))
    assert load(filedge, column_of(later)) == [(loaded,)]


def test_a_file_with_the_other_order_is_refused(filedge):
    start(filedge, column_of("03/04/2026 10:00", "25/04/2026 10:00"))
    assert "04/25/2026" in refusal(filedge, column_of("03/04/2026 10:00", "04/25/2026 10:00"))


def test_a_name_is_never_taken_for_a_variable(filedge):
    config = start(filedge, "${HOME},a$${b},$c\n1,2,3\n")
    assert [column["source"] for column in config["columns"]] == ["$${HOME}", "a$$${b}", "$c"]
