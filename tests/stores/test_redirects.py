"""While the name of a new bucket spreads, S3 answers 307 with another address, and perhaps the bucket's region."""

import math

import pytest

from tests.stores.places import is_upload
from tests.support.fault_proxy import FaultProxy, Reply
from tests.support.object_stores import REGION


@pytest.mark.parametrize("bucket", ["s3"], indirect=True)
@pytest.mark.parametrize(("region", "times"), [(None, math.inf), (REGION, math.inf), ("eu-central-1", 1)])
def test_an_upload_is_signed_anew_for_the_address_it_is_sent_on_to(filedge, bucket, proxy, region, times):
    (filedge.folder / "small").mkdir()
    (filedge.folder / "small/a.ndjson").write_bytes(b'{"id":1}\n')

    def send_on(request, connection):
        headers = [("Location", f"{other.url}{request.path}")] + ([("x-amz-bucket-region", region)] if region else [])
        connection.reply(Reply(307, headers, b"<Error><Code>TemporaryRedirect</Code></Error>"))

    with FaultProxy(bucket.server.url) as other:
        fault = proxy.add("307", send_on, when=is_upload, times=times)
        env = bucket.env_through(proxy.url) | {"TMPDIR": str(filedge.folder)}
        result = filedge("compact", "--watched-dir", "small", "--output", bucket.url("out"), "--json", env=env)
    (name,) = result.json["batches"]
    assert bucket.get(f"out/{name}") == b'{"id":1}\n'
    assert len(other.requests) == fault.hits > 0
    for request in other.requests:
        assert f"/{region or REGION}/s3/" in request.headers["Authorization"]
        assert (request.headers["Host"], request.headers["If-None-Match"]) == (other.address, "*")
