import base64
import json

import pytest

from tests.loading.site import column
from tests.protection.support import ENCRYPT, HASH, KEYS, encrypted, hashed

KEY = ("--key", "env:ENCRYPT_KEY")


def test_values_from_arguments_or_stdin(site):
    values = ["zoë", "two\nlines", "x" * 1000]
    assert site.program("decrypt", *KEY, encrypted("a"), encrypted("b")).stdout == "a\nb\n"
    (site.folder / "values").write_text("\r\n".join([*map(encrypted, values), "", encrypted("")]))
    with open(site.folder / "values") as stdin:
        output = site.program("decrypt", *KEY, "--json", stdin=stdin).stdout
    assert [json.loads(line) for line in output.splitlines()] == [*values, None, ""]


def test_the_pipeline_names_the_key(site):
    columns = [column("ssn", "string", **ENCRYPT), column("email", "string", **HASH)]
    site.configure(columns=columns)
    decrypt = ("decrypt", "--config", "pipeline.yaml", encrypted("a"))
    assert site.program(*decrypt).stdout == "a\n"
    assert "a hash cannot be read back" in site.program(*decrypt, "--column", "email", expect=1).stderr

    other = {"algorithm": "aes-256-gcm", "key": "env:OTHER"}
    site.configure(columns=[column("card", "string", encrypt=other), *columns])
    assert "'card', 'ssn'" in site.program(*decrypt, expect=2).stderr
    assert site.program(*decrypt, "--column", "ssn").stdout == "a\n"


def test_previous_keys_are_tried_too(site):
    rotated = {"algorithm": "aes-256-gcm", "key": "env:NEW", "previous_keys": ["env:OLDEST", "env:ENCRYPT_KEY"]}
    site.configure(columns=[column("ssn", "string", encrypt=rotated)])
    site.program.env |= {"NEW": "A" * 43 + "=", "OLDEST": "B" * 42 + "A="}
    assert site.program("decrypt", "--config", "pipeline.yaml", encrypted("a")).stdout == "a\n"


@pytest.mark.parametrize("position", [1, 12, 13, 28, 29, -1])
def test_an_altered_value_is_refused(site, position):
    frame = bytearray(base64.b64decode(encrypted("a secret")))
    frame[position] ^= 1
    result = site.program("decrypt", *KEY, encrypted("a"), base64.b64encode(frame).decode(), expect=1)
    assert result.stdout == "a\n"
    assert "value 2 does not decrypt with this key" in result.stderr


@pytest.mark.parametrize("value", ["000-11-2222", "AQID", hashed("a"), base64.b64encode(b"\2" * 40).decode()])
def test_what_is_no_encrypted_value_is_not_repeated(site, value):
    error = site.program("decrypt", *KEY, value, expect=1).stderr
    assert "is not an encrypted value" in error
    assert value not in error


def test_a_key_typed_in_place_of_its_reference_is_not_repeated(site):
    error = site.program("decrypt", "--key", KEYS["ENCRYPT_KEY"], encrypted("a"), expect=1).stderr
    assert "env:NAME" in error
    assert KEYS["ENCRYPT_KEY"] not in error
