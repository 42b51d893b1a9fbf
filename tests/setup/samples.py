"""Running `init` on a sample, and then the pipeline that it made."""

import re
import shlex

import yaml

from tests.support.databases import Sqlite

RUN = ("run", "--dir", "incoming", "--config", "pipeline.yaml")


class Start:
    """A pipeline for the table t, in the test's folder. Text is written as UTF-8."""

    def __init__(self, filedge):
        self.filedge, self.folder = filedge, filedge.folder

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)

    def init(self, contents, *flags, name="t.csv", expect=0):
        self.write(name, contents)
        return self.filedge("init", name, "--table", "t", "--output-dir", ".", *flags, expect=expect)

    @property
    def config(self):
        return yaml.safe_load((self.folder / "pipeline.yaml").read_text())

    @property
    def names(self):
        return [column["dest"] for column in self.config["columns"]]

    def rows(self):
        return [row[:-2] for row in Sqlite(self.folder / "dest.db").query("SELECT * FROM t ORDER BY rowid")]

    def load(self, contents, *flags, name="t.csv"):
        """The table's column names, and then its rows."""
        self.init(contents, *flags, name=name)
        self.filedge(*RUN)
        return [tuple(self.names), *self.rows()]

    def advice(self, contents, *flags, name="t.csv"):
        """Each run of flags in the refusal."""
        error = self.init(contents, *flags, name=name, expect=1).stderr
        assert not (self.folder / "pipeline.yaml").exists()
        value = r"(?: (?:\d+|'[^']+'|first|last|none|base64|utf-\d+|cp\d+|latin-1))?"
        return [shlex.split(run) for run in re.findall(rf"--[a-z-]+{value}(?: --[a-z-]+{value})*", error)]

    def load_next(self, sample, later, name="t.csv"):
        """The rows of `later`. The sample is not loaded, so only the config knows of it."""
        self.init(sample, "--no-copy", name=name)
        self.write(f"incoming/{name}", later)
        self.filedge(*RUN)
        return self.rows()

    def refusal_of_next(self, sample, later, name="t.csv"):
        self.init(sample, "--no-copy", name=name)
        self.write(f"incoming/{name}", later)
        errors = self.filedge(*RUN, expect=1).stderr
        assert self.rows() == []
        return errors


def column_of(*values, name="v"):
    return "".join(f'k,"{value}"\n' for value in (name, *values)).replace("k,", "key,", 1)
