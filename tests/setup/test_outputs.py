"""A path that the user names for output: what may be replaced there, and what not."""

import os

import pytest

RUN = ("run", "--dir", "incoming", "--config", "pipeline.yaml")
EXPORT = ("export-audit", "--output")
INSPECT = ("inspect", "incoming/orders.csv", "--output")
METRICS = (*RUN, "--metrics-file")

# How a page of release 1.0.0 starts.
RELEASED_EXPORT = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Filedge audit</title>
"""


@pytest.fixture
def folder(filedge, tmp_path):
    (tmp_path / "orders.csv").write_text("id\n1\n")
    filedge("init", "orders.csv", "--output-dir", ".")
    filedge(*RUN)
    (tmp_path / "index.html").write_text("<!DOCTYPE html>\n<title>Our shop</title>\n")
    (tmp_path / "node.prom").write_text("# HELP node_load1 Load.\nnode_load1 1\n")
    (tmp_path / "link").symlink_to("dest.db")
    return tmp_path


@pytest.mark.parametrize("command", [EXPORT, INSPECT, METRICS], ids=lambda command: command[0])
def test_other_files_are_left_alone(filedge, folder, command):
    for name in ("dest.db", "pipeline.yaml", "index.html", "node.prom", "link", "orders.csv"):
        before = (folder / name).read_bytes()
        assert "was not replaced" in filedge(*command, name, expect=1).stderr
        assert (folder / name).read_bytes() == before


@pytest.mark.parametrize(
    ("command", "start"), [(EXPORT, "<!DOCTYPE"), (INSPECT, "columns:")], ids=["export", "inspect"]
)
def test_force_replaces_a_file_but_nothing_else(filedge, folder, command, start):
    assert "--force" in filedge(*command, "node.prom", expect=1).stderr
    filedge(*command, "node.prom", "--force")
    assert (folder / "node.prom").read_text().startswith(start)
    os.mkfifo(folder / "pipe")
    for name in ("pipe", "incoming"):
        assert "not a regular file" in filedge(*command, name, "--force", expect=1).stderr
    assert (folder / "pipe").is_fifo()


@pytest.mark.parametrize("command", [EXPORT, METRICS], ids=lambda command: command[0])
def test_an_empty_file_and_an_earlier_output_are_replaced(filedge, folder, command):
    (folder / "out").touch()
    (folder / "latest").symlink_to("out")
    filedge(*command, "out")
    first = (folder / "out").read_text()
    (folder / "incoming/more.csv").write_text("id\n2\n")
    filedge(*RUN)
    filedge(*command, "latest")
    assert "" != first != (folder / "out").read_text()
    assert (folder / "latest").is_symlink()


def test_an_export_of_the_first_release_is_replaced(filedge, folder):
    (folder / "audit.html").write_text(RELEASED_EXPORT)
    filedge(*EXPORT, "audit.html")
    assert (folder / "audit.html").read_text().endswith("</html>\n")
