"""Where credentials come from. Every endpoint here is on loopback."""

import json
import sys

import pytest

from tests.loading.site import Site, csv_of
from tests.stores.places import StoreSite, is_listing
from tests.support import databases
from tests.support.fault_proxy import FaultProxy, Reply, matching
from tests.support.object_stores import ACCESS_KEY, REGION, SECRET_KEY

on_s3 = pytest.mark.parametrize("bucket", ["s3"], indirect=True)
NO_KEYS = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}
KEY_LINES = f"aws_access_key_id = {ACCESS_KEY}\naws_secret_access_key = {SECRET_KEY}\n"


def with_profile(site, config, credentials=""):
    (site.folder / "config").write_text(config)
    (site.folder / "credentials").write_text(credentials)
    files = {"AWS_CONFIG_FILE": "config", "AWS_SHARED_CREDENTIALS_FILE": "credentials"}
    return NO_KEYS | {name: str(site.folder / file) for name, file in files.items()} | {"AWS_PROFILE": "etl"}


@on_s3
def test_a_profile_gives_keys_and_a_region(site):
    site.drop("a.csv", csv_of([1]))
    env = with_profile(site, f"[profile etl]\nregion = {REGION}\n", f"[etl]\n{KEY_LINES}")
    site.run(env=env | {"AWS_REGION": "", "AWS_DEFAULT_REGION": ""})
    assert site.ids() == [1]
    assert all(f"/{REGION}/s3/" in each.headers["Authorization"] for each in site.proxy.requests)


ROLE = "role_arn = arn:aws:iam::123456789012:role/etl\n"
FROM_BASE = f"{ROLE}source_profile = base\n"


@on_s3
@pytest.mark.parametrize(
    ("config", "credentials"),
    [
        (f"[profile etl]\n{FROM_BASE}[profile base]\n{KEY_LINES}", ""),
        (f"[profile etl]\n{FROM_BASE}", f"[base]\n{KEY_LINES}"),
        (f"[profile etl]\n{FROM_BASE}[profile base]\nregion = {REGION}\n", f"[base]\n{KEY_LINES}"),
        ("", f"[etl]\n{FROM_BASE}[base]\n{KEY_LINES}"),
        (f"[profile etl]\n{ROLE}source_profile = etl\n", f"[etl]\n{KEY_LINES}"),
        (f"[profile etl]\n{FROM_BASE}[profile base]\ncredential_process = cat keys.json\n", ""),
    ],
)
def test_a_profile_that_assumes_a_role(site, config, credentials):
    site.drop("a.csv", csv_of([1]))
    keys = {"Version": 1, "AccessKeyId": ACCESS_KEY, "SecretAccessKey": SECRET_KEY}
    (site.folder / "keys.json").write_text(json.dumps(keys))
    site.run(env=with_profile(site, config, credentials))
    assert site.ids() == [1]
    assume, *others = site.proxy.requests
    assert b"Action=AssumeRole" in assume.body
    assert all(each.headers["X-Amz-Security-Token"] for each in others)


@on_s3
def test_a_role_that_is_reached_through_another(site):
    site.drop("a.csv", csv_of([1]))
    granted = f"""<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>{ACCESS_KEY}</AccessKeyId>
        <SecretAccessKey>{SECRET_KEY}</SecretAccessKey><Expiration>2099-01-01T00:00:00Z</Expiration>
        </Credentials></AssumeRoleResult></AssumeRoleResponse>"""
    site.proxy.answer(200, body=granted.encode(), when=matching("POST", body=b"role%2Fhub"))
    config = f"[profile etl]\n{FROM_BASE}external_id = x-1\nrole_session_name = nightly\n"
    config += "[profile base]\nrole_arn = arn:aws:iam::123456789012:role/hub\nsource_profile = me\n"
    site.run(env=with_profile(site, config, "[me]\naws_access_key_id = me\naws_secret_access_key = dummy\n"))
    assert site.ids() == [1]
    hub, etl = site.proxy.requests[:2]
    assert "Credential=me/" in hub.headers["Authorization"]
    assert {b"ExternalId=x-1", b"RoleSessionName=nightly"} <= set(etl.body.split(b"&"))


@on_s3
@pytest.mark.parametrize(
    ("base", "complaint"),
    [
        ("", "profile 'base' gives no keys"),
        (f"{ROLE}source_profile = etl\n", "leads in a circle"),
        (KEY_LINES.replace(SECRET_KEY, "hunter2hunter2"), "profile 'etl' could not be assumed"),
        # With no token in its home, the SDK asks no server.
        ("sso_start_url = http://127.0.0.1:1\nsso_role_name = r\n", "aws sso login --profile base"),
    ],
)
def test_a_role_that_cannot_be_assumed_says_why(site, base, complaint):
    env = with_profile(site, f"[profile etl]\n{FROM_BASE}[profile base]\n{base}")
    error = site.run(env=env | {"HOME": str(site.folder), "AWS_ENDPOINT_URL_SSO": site.proxy.url}, expect=1).stderr
    assert complaint in error
    assert "hunter2" not in error


@on_s3
def test_keys_that_have_expired_are_fetched_again(site):
    site.drop("a.csv", csv_of([1]))
    keys = {"Version": 1, "AccessKeyId": ACCESS_KEY, "SecretAccessKey": SECRET_KEY}
    keys = json.dumps(keys | {"Expiration": "2099-01-01T00:00:00Z"})
    calls = site.folder / "calls"
    (site.folder / "keys.py").write_text(f"open({str(calls)!r}, 'a').write('.')\nprint({keys!r})\n")
    env = with_profile(site, f"[profile etl]\ncredential_process = {sys.executable} {site.folder}/keys.py\n")
    expired = b"<Error><Code>ExpiredToken</Code><Message>The token has expired.</Message></Error>"
    fetches = []

    def has_the_first_keys(request):
        fetches.append(calls.read_text())
        return is_listing(request) and fetches[-1] == fetches[0]

    site.proxy.answer(400, body=expired, when=has_the_first_keys, times=99)
    site.run(env=env)
    assert site.proxy.requests[0].status == 400
    assert len(set(fetches)) == 2
    assert site.ids() == [1]


@on_s3
def test_wrong_or_missing_keys_are_named_at_once_and_never_shown(site):
    wrong = site.run("--log-level=DEBUG", env={"AWS_SECRET_ACCESS_KEY": "hunter2hunter2"}, expect=1).stderr
    assert "signature" in wrong
    assert "hunter2" not in wrong
    missing = site.run(env=NO_KEYS, expect=1).stderr
    assert "No AWS credentials were found" in missing
    assert "trying again" not in wrong + missing


def test_google_credentials_are_renewed_as_they_expire(filedge, gcs_server):
    def grant(_):
        token = {"access_token": f"token-{len(issuer.requests)}", "token_type": "Bearer", "expires_in": 1}
        return Reply(200, [("Content-Type", "application/json")], json.dumps(token).encode())

    with FaultProxy(grant) as issuer, FaultProxy(gcs_server.url) as proxy:
        site = StoreSite(filedge, gcs_server.new_bucket(), proxy)
        site.drop("a.csv", csv_of([1]))
        user = {"type": "authorized_user", "client_id": "a", "client_secret": "b", "refresh_token": "c"}
        (site.folder / "user.json").write_text(json.dumps(user | {"token_uri": f"{issuer.url}/token"}))
        refusal = proxy.answer(401, when=is_listing)
        site.run(
            env={
                "STORAGE_EMULATOR_HOST": "",
                "CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE": f"{proxy.url}/storage/v1/",
                "GOOGLE_APPLICATION_CREDENTIALS": str(site.folder / "user.json"),
                # Nothing here uses TLS, so whatever tries to leave this machine ends at the issuer.
                "https_proxy": issuer.url,
            }
        )
        assert refusal.spent
        assert site.ids() == [1]
        tokens = [each.headers["Authorization"] for each in proxy.requests]
        assert tokens[0].startswith("Bearer token-")
        assert tokens[-1] != tokens[0]


def test_a_local_run_loads_no_cloud_sdk(filedge, tmp_path):
    site = Site(filedge, databases.Sqlite(tmp_path / "dest.db"), databases.Sqlite(tmp_path / "audit.db"))
    site.drop("a.csv", csv_of([1]))
    run = site.start(pause_at="audit.finished").wait_until_paused()
    with open(f"/proc/{run.pid}/maps") as maps:
        libraries = maps.read()
    assert "libsqlite" in libraries
    assert not [name for name in ("libarrow", "libaws", "libgoogle_cloud") if name in libraries]
