"""While the name of a new bucket spreads, S3 answers 307 with another address, and perhaps the bucket's region."""

import math

import pytest

from tests.stores.places import is_upload
from tests.support.fault_proxy import FaultProxy, Reply
from tests.support.object_stores import REGION


@pytest.mark.parametrize("bucket", ["s3"], indirect=True)
@pytest.mark.parametrize("headers", [[], [("x-amz-bucket-region", REGION)]])
@pytest.mark.parametrize("region", [REGION, "us-east-1"])
def test_an_upload_is_signed_anew_for_the_address_it_is_sent_on_to(filedge, bucket, proxy, headers, region):
    (filedge.folder / "small").mkdir()
    (filedge.folder / "small/a.ndjson").write_bytes(b'{"id":1}\n')

    def send_on(request, connection):
        body = b"<Error><Code>TemporaryRedirect</Code></Error>"
        connection.reply(Reply(307, [("Location", f"{other.url}{request.path}"), *headers], body))

    with FaultProxy(bucket.server.url) as other:
        fault = proxy.add("307", send_on, when=is_upload, times=math.inf)
        env = bucket.env_through(proxy.url) | {"AWS_REGION": region, "TMPDIR": str(filedge.folder)}
        result = filedge("compact", "--watched-dir", "small", "--output", bucket.url("out"), "--json", env=env)
    (name,) = result.json["batches"]
    assert bucket.get(f"out/{name}") == b'{"id":1}\n'
    assert fault.hits >= len(bucket.keys())
    assert all(each.headers["If-None-Match"] == "*" for each in other.requests)
