"""Every test on Snowflake also checks the statements that were sent; see assert_fit_for_snowflake."""

import base64
import hashlib
import json
import subprocess

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.destinations.tour import TOUR, append_undo_erase_and_migrate
from tests.loading.site import counts, csv_of
from tests.support.peers import peer
from tests.warehouses.snowflake import PASSWORD, assert_fit_for_snowflake, emulator
from tests.warehouses.suite import SNOWFLAKE

pytestmark = SNOWFLAKE

PYTHON_FILEDGE = """
import functools, sys, snowflake.connector as sf
sf.connect = functools.partial(sf.connect, protocol="http", host="127.0.0.1", port=int(sys.argv.pop(1)),
    platform_detection_timeout_seconds=0, session_parameters={"CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED": False})
from filedge.cli import cli; cli()
"""


def healthcheck(site, **options):
    return site.program("healthcheck", "--config", "pipeline.yaml", **options)


def verbs(statements):
    return [statement.split()[0] for statement in statements]


@pytest.mark.parametrize(
    "steps",
    [pytest.param(each, marks=[] if each is append_undo_erase_and_migrate else pytest.mark.heavy) for each in TOUR],
)
def test_tour(snowflake, steps):
    steps(snowflake)


def test_small_files_share_one_upload_and_one_transaction_with_the_ledger(snowflake):
    for number in range(30):
        snowflake.drop(f"{number}.csv", csv_of([number]))
    snowflake.run()
    sent, witness = snowflake.destination.sessions()
    assert verbs(witness) == ["ALTER", "ALTER", "SELECT"]
    load = verbs(sent)[verbs(sent).index("PUT") :]
    # The driver sends a PUT a second time, to have the emulator sign its URL.
    assert [verb for verb in load if verb != "SELECT"] == [
        *("PUT", "PUT", "CREATE", "BEGIN", "COPY", "COMMIT", "DROP"),
        *("BEGIN", "UPDATE", "MERGE", "INSERT", "COMMIT", "DROP"),
    ]
    login, _ = snowflake.destination.log()["logins"]
    assert snowflake.destination.log()["reports"] == 0
    assert login["CLIENT_ENVIRONMENT"]["PLATFORM"] == ["disabled"]
    # Nothing but Filedge has set this one's variable, and in the same way.
    assert "disabled" in login["CLIENT_ENVIRONMENT"]["CORE_LOAD_ERROR"]


@pytest.mark.parametrize(
    "statements",
    [
        ["BEGIN", "UPDATE l SET revision = revision", "CREATE TABLE x (a INT)"],
        ["BEGIN", "MERGE INTO l"],
        ["BEGIN", "BEGIN"],
        ["SELECT _source_file_hash FROM t"],
    ],
)
def test_the_check_of_the_statements_can_fail(statements):
    with pytest.raises(AssertionError):
        assert_fit_for_snowflake(["ALTER SESSION SET", *statements])


def test_an_error_is_followed_by_a_rollback(snowflake):
    snowflake.destination.query(
        "CREATE TABLE t (id BIGINT, name STRING NOT NULL, _source_file_hash STRING, _ingested_at TIMESTAMP)"
    )
    snowflake.load("a.csv", "id,name\n1,\n", expect=1)
    sent = verbs(snowflake.destination.sessions()[0])
    assert sent[sent.index("INSERT") + 1] == "ROLLBACK"
    assert snowflake.destination.query("SELECT state FROM _filedge_ledger_t") == [("head",)]


@pytest.mark.heavy
@pytest.mark.parametrize("point", ["dest.ledger_written", "dest.rows_written"])
def test_a_transaction_that_snowflake_has_ended_commits_nothing_more(snowflake, point):
    snowflake.drop("a.csv", csv_of([1]))
    frozen = snowflake.start(pause_at=point).wait_until_paused()
    snowflake.load("b.csv", csv_of([2]))
    assert counts(frozen.resume().finish(), "rows_committed") == (1,)
    assert snowflake.ids() == [1, 2]
    snowflake.assert_proved()


def test_a_session_that_has_missed_a_commit_repeats_no_row(snowflake):
    snowflake.drop("a.csv", csv_of([1, 2]))
    late = snowflake.start(pause_at="dest.changes_staged").wait_until_paused()
    snowflake.configure(stale_timeout_minutes=0)
    snowflake.destination.let_open_sessions_lag()
    assert counts(snowflake.run(), "rows_committed") == (2,)
    assert counts(late.resume().finish(), "rows_committed") == (0,)
    assert snowflake.ids() == [1, 2]
    snowflake.assert_proved()


def test_a_private_key_wins_over_a_password(snowflake):
    key = rsa.generate_private_key(65537, 2048)
    lock = serialization.BestAvailableEncryption(b"open sesame")
    (snowflake.folder / "key.p8").write_bytes(
        key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock)
    )
    env = {"SNOWFLAKE_PRIVATE_KEY_PATH": "key.p8"}
    assert "SNOWFLAKE_PRIVATE_KEY_PASSPHRASE must open it" in healthcheck(snowflake, env=env, expect=1).stderr
    healthcheck(snowflake, env=env | {"SNOWFLAKE_PRIVATE_KEY_PASSPHRASE": "open sesame"})
    [login] = snowflake.destination.log()["logins"]
    claims = json.loads(base64.urlsafe_b64decode(login["TOKEN"].split(".")[1] + "=="))
    public = key.public_key().public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    assert claims["iss"] == "ACME.ETL.SHA256:" + base64.b64encode(hashlib.sha256(public).digest()).decode()
    assert PASSWORD not in json.dumps(login)


@pytest.mark.heavy
def test_a_table_that_is_out_of_sight_keeps_its_ledger(snowflake):
    snowflake.load("a.csv", csv_of([1]))
    snowflake.destination.query("ALTER TABLE t RENAME TO hidden")
    snowflake.program("requeue", "--missing", "--config", "pipeline.yaml")
    assert "lost its rights" in snowflake.run(expect=1).stderr
    snowflake.destination.query("ALTER TABLE hidden RENAME TO t")
    snowflake.run()
    assert snowflake.ids() == [1]

    snowflake.destination.query("DROP TABLE t")
    snowflake.program("requeue", "--missing", "--config", "pipeline.yaml")
    snowflake.destination.query(snowflake.run(expect=1).stderr.splitlines()[-1])
    snowflake.run()
    assert snowflake.ids() == [1]


def test_what_is_missing_is_named(snowflake):
    assert "set SNOWFLAKE_PRIVATE_KEY_PATH" in healthcheck(snowflake, env={"SNOWFLAKE_PASSWORD": ""}, expect=1).stderr
    snowflake.configure(connector=snowflake.destination.connector | {"driver": "./none.so"})
    assert "cannot load Snowflake's ADBC driver" in healthcheck(snowflake, expect=1).stderr


@pytest.mark.heavy
def test_a_table_that_python_filedge_wrote_is_taken_over(snowflake):
    snowflake.drop("a.csv", csv_of([1]))
    command = [peer("snowflake") / "bin/python", "-c", PYTHON_FILEDGE, emulator().rsplit(":", 1)[1], *snowflake.RUN]
    env = snowflake.program.env | {"SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true"}
    subprocess.run(command, cwd=snowflake.folder, env=env, check=True)
    assert snowflake.ids() == [1]
    snowflake.load("b.csv", csv_of([2]))
    assert snowflake.rows("id, name") == [(1, "name 1"), (2, "name 2")]
    assert snowflake.verify()["findings"] == []
