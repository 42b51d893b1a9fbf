"""Files that are encrypted or signed."""

import gzip
import pathlib
import random
import re

import pytest

from tests.feeds.support import QUARANTINE, clock_at, files_in, redrop, refusal, trace, zipped
from tests.loading.site import counts, csv_of
from tests.support.pgp import PASSPHRASE
from tests.support.programs import wait_for

# Several blocks, and more than is kept in memory.
LARGE = csv_of(range(150_000))


@pytest.fixture
def feed(site, gpg):
    site.configure(pgp={"key": gpg.secret("us"), "signed_by": [gpg.public("bank")]})
    return site


def test_every_way_of_wrapping_loads_and_its_signer_is_recorded(feed, gpg):
    feed.drop("1.csv.pgp", gpg.seal(csv_of([1])))
    feed.drop("2.CSV.ASC", gpg.seal(csv_of([2]), "--armor").replace(b"\n", b"\r\n"))
    feed.drop("3.csv.gz.gpg", gpg.seal(gzip.compress(csv_of([3]).encode())))
    feed.drop("4.csv.zip.pgp", gpg.seal(zipped(a=csv_of([4]), b=csv_of([5]))))
    feed.drop("6.pgp", gpg.seal(csv_of([6]), to=None))
    feed.drop("7.csv.asc", gpg("--clear-sign", "--local-user", "bank@", given=csv_of([7]).encode()))
    feed.drop("8.csv.pgp", gpg.seal(gpg.seal(csv_of([8]), to=None), by=None))
    feed.drop("9.csv", gpg.seal(csv_of([9])))
    feed.run()
    assert feed.ids() == list(range(1, 10))
    row = trace(feed, "id=5")
    assert (row["member"], row["line"]) == ("b.csv", 2)
    assert row["signer"].startswith(gpg.fingerprint("bank"))
    report = feed.verify()
    assert (report["findings"], report["notes"]) == ([], [])


def test_one_text_encrypted_twice_is_a_duplicate_and_one_that_grew_is_not_repeated(feed, gpg):
    feed.drop("a.csv.pgp", gpg.seal(csv_of([1])))
    feed.run()
    feed.drop("b.csv.pgp", gpg.seal(csv_of([1]), "--armor"))
    assert counts(feed.run(), "duplicates", "committed") == (1, 0)
    feed.drop("a.csv.pgp", gpg.seal(csv_of([1, 2])))
    feed.run()
    assert feed.ids() == [1, 2]


@pytest.mark.parametrize("by", ["bank", None])
@pytest.mark.parametrize("options", [["-z0"], [], ["--armor"]])
def test_a_message_that_is_cut_or_altered_anywhere_lands_no_row(site, gpg, options, by):
    site.configure(pgp={"key": gpg.secret("us")} | ({"signed_by": gpg.public(by)} if by else {}))
    whole, rng = gpg.seal(LARGE, *options, by=by), random.Random(5)
    end = len(whole) - (40 if "--armor" in options else 1)
    for place in [end, end - 25, len(whole) * 97 // 100, rng.randrange(end), 50]:
        site.drop(f"cut-{place}.csv.pgp", whole[:place])
        other = b"B" if whole[place : place + 1] == b"A" else b"A"
        site.drop(f"altered-{place}.csv.pgp", whole[:place] + other + whole[place + 1 :])
    site.drop("empty.csv.pgp", b"")
    assert counts(site.run(expect=1), "failed", "committed") == (11, 0)
    site.drop("whole.csv.pgp", whole)
    site.configure(retry_cap=1)
    assert site.run().json["rows_committed"] == 150_000 == len(site.ids())


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda gpg, text: gpg.seal(text, by=None), "is not signed"),
        (lambda gpg, text: gpg.seal(text, by="stranger"), "which signed_by does not list"),
        (lambda gpg, text: gpg.seal(text, by="us"), "which signed_by does not list"),
        (lambda gpg, text: gpg.seal(text, to="stranger"), "which is not the pipeline's"),
        (lambda gpg, text: text, "not a PGP message"),
        (lambda gpg, text: gpg.seal(text, "-z0", to=None).replace(b"name 1", b"name 2"), "altered after it was signed"),
        (lambda gpg, text: gpg.seal(text)[:-9], "cut short"),
    ],
)
def test_what_the_sender_did_not_sign_is_refused(feed, gpg, make, words):
    assert words in refusal(feed, "a.csv.pgp", make(gpg, csv_of([1])))


def test_text_around_a_signed_message_never_loads(feed, gpg):
    signed = gpg("--clear-sign", "--local-user", "bank@", given=csv_of([1]).encode())
    feed.drop("a.csv.asc", b"id,name\n7,before\n" + signed + b"8,after\n")
    feed.drop("b.csv", csv_of([9]))
    feed.run(expect=1)
    assert set(feed.ids()) <= {1}


def test_two_messages_in_one_file_are_not_taken_for_the_first(feed, gpg):
    for n, options in enumerate([[], ["--armor"]]):
        feed.drop(f"{n}.csv.pgp", gpg.seal(csv_of([n]), *options) + gpg.seal("5,more\n", *options))
    assert counts(feed.run(expect=1), "failed", "committed") == (2, 0)


def test_a_passphrase_unlocks_the_key_and_a_wrong_one_charges_no_file(site, gpg):
    site.configure(pgp={"key": [gpg.secret("us"), gpg.secret("locked")], "passphrase": "env:WORDS"})
    site.drop("a.csv.pgp", gpg.seal(csv_of([1]), to="locked"))
    stopped = site.run(env={"WORDS": "wrong words"}, expect=1)
    assert "passphrase" in stopped.stderr
    assert "wrong words" not in stopped.stderr
    assert site.records() == [("a.csv.pgp", "PENDING", 0)]
    site.run(env={"WORDS": PASSPHRASE})
    assert site.ids() == [1]


def test_a_missing_gpg_says_what_to_install(feed):
    assert "apt install gnupg" in feed.run(env={"PATH": "/nowhere"}, expect=1).stderr
    assert (
        "apt install gnupg"
        in feed.program("healthcheck", "--config", "pipeline.yaml", env={"PATH": "/nowhere"}, expect=1).stderr
    )


def test_without_a_pgp_block_the_file_is_named(site, gpg):
    site.drop("a.csv.pgp", gpg.seal(csv_of([1])))
    assert "a pgp: block opens it" in site.run().stderr
    assert "pgp: block" in refusal(site, "b.csv", gpg.seal(csv_of([1])))


def test_no_clear_text_touches_the_disk_and_no_keyring_is_touched_or_left(feed, gpg):
    home = feed.folder / "home"
    home.mkdir()
    feed.drop("a.csv.pgp", gpg.seal(LARGE, "-z0"))
    env = {"HOME": str(home), "GNUPGHOME": str(home / "keys"), "TMPDIR": str(home)}
    paused = feed.start(env=env, pause_at="dest.writing_rows").wait_until_paused()
    process = pathlib.Path(f"/proc/{paused.pid}")
    scratch = [fd.read_bytes() for fd in (process / "fd").iterdir() if str(fd.readlink()).startswith(str(home))]
    assert sum(map(len, scratch)) > len(LARGE) / 2
    assert not any(b",name " in bytes_ for bytes_ in scratch)
    children = (process / f"task/{paused.pid}/children").read_text().split()
    commands = "".join(pathlib.Path(f"/proc/{child}/cmdline").read_text() for child in children)
    keyring = pathlib.Path(re.search(r"/[\w/]+/filedge-pgp-\w+", commands)[0])
    assert keyring.exists()
    paused.kill()
    wait_for(lambda: not keyring.exists())
    assert list(home.iterdir()) == []


def test_a_bad_row_stays_encrypted_and_only_our_own_redrop_needs_no_signature(feed, gpg):
    feed.configure(quarantine=QUARANTINE, archive="done")
    feed.drop("a.csv.pgp", gpg.seal("id,name\n1,a\noops,hush\n"))
    result = feed.run()
    assert "hush" not in result.stderr + str(files_in(feed.folder))
    [sidecar] = (feed.folder / "bad").iterdir()
    sidecar.write_text(re.sub(r'"row": ?\{\}', '"row": {"id": 2}', sidecar.read_text()))
    redrop(feed, "a.redrop.ndjson")
    feed.run()
    assert feed.rows("id, name") == [(1, "a"), (2, "hush")]
    assert (feed.verify()["notes"], list(files_in(feed.folder / "done"))) == ([], ["a.csv.pgp"])
    assert "is not signed" in refusal(feed, "forged.redrop.ndjson", '{"id": 3}\n')


def test_an_expired_key_refuses_new_files_and_the_old_are_still_proved(site, gpg):
    gpg("--quick-generate-key", "<brief@example.com>", "future-default", "default", "1y")
    site.program.env["THEIRS"] = gpg("--armor", "--export", "brief@").decode()
    site.configure(pgp={"signed_by": "env:THEIRS"})
    site.drop("a.csv.asc", gpg.seal(csv_of([1]), to=None, by="brief"))
    site.run()
    site.drop("b.csv.asc", gpg.seal(csv_of([2]), to=None, by="brief"))
    site.program.env |= clock_at("2099-01-01 00:00:00")
    site.run(expect=1)
    assert "current key" in site.error()
    assert trace(site, "id=1")["line"] == 2


def test_a_text_that_was_corrected_comes_back_encrypted_anew(feed, gpg):
    feed.configure(resend="replace")
    for ids in ([1, 2], [1, 3], [1, 2], [1, 2], [1, 3], [1, 2]):
        feed.drop("a.csv.pgp", gpg.seal(csv_of(ids)))
        feed.run()
        assert feed.ids() == ids
