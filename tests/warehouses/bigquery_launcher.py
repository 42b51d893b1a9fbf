"""Starts local-bigquery so that it downloads nothing, runs MERGE in a transaction, and words errors as BigQuery.

DuckDB checks its own makers' signature on the copy of DuckLake.
With COLLATION=nocase, text compares in every dataset as it does in one whose default collation is und:ci.
"""

import os
import pathlib
import re

import duckdb
import duckdb_extension_ducklake
from local_bigquery.cli import main
from local_bigquery.errors import DUCKDB_ERRORS
from local_bigquery.jobs import merge
from local_bigquery.sql.dialect import FUNCTIONS
from local_bigquery.sql.rules import NODE_RULES
from sqlglot import exp

connect, run_merge = duckdb.connect, merge.run


def connect_offline(config=None):
    """A time zone among the first settings would make DuckDB download the ICU that it has built in."""
    connection = connect(config={"autoinstall_known_extensions": False})
    for name, value in ((config or {}) | {"default_collation": os.environ["COLLATION"]}).items():
        connection.execute(f"SET GLOBAL {name} = '{value}'")
    return connection


def without_collation(node, _context):
    """The emulator drops COLLATE(text, ''), because its columns have no collation to remove."""
    if isinstance(node, exp.Collate) and node.expression == exp.Literal.string(""):
        return exp.paren(exp.Collate(this=node.this, expression=exp.to_identifier("binary", quoted=True)))
    return node


class NoNestedBegin:
    """The emulator's MERGE tries BEGIN to learn whether a transaction is open, and DuckDB then aborts that one."""

    def __init__(self, cursor):
        self.cursor = cursor

    def transaction(self):
        return self.cursor.execute("SELECT current_transaction_id()").fetchone()

    def execute(self, statement, *parameters):
        if statement == "BEGIN" and self.transaction() == self.transaction():
            raise duckdb.TransactionException
        return self.cursor.execute(statement, *parameters)


[ducklake] = pathlib.Path(duckdb_extension_ducklake.__file__).parent.rglob("*.duckdb_extension")
connect_offline().install_extension(str(ducklake))
duckdb.connect = connect_offline
merge.run = lambda cursor, *rest: run_merge(NoNestedBegin(cursor), *rest)
NODE_RULES.insert(0, without_collation)
DUCKDB_ERRORS += [
    (re.compile(pattern), "invalidQuery", message)
    for pattern, message in {
        r"Failed to commit DuckLake (?P<name>transaction)": "Transaction is aborted due to concurrent update",
        r"NOT NULL constraint failed: \S+\.(?P<name>\w+)": "Required field {name} cannot be null",
    }.items()
]
# These need an extension that is not packaged.
FUNCTIONS[:] = [path for path in FUNCTIONS if path.stem != "geography"]
main()
