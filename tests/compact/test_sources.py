"""Compacting what the materializer lands, and compacting in buckets."""

import collections
import contextlib
import json
import sqlite3
import urllib.parse

import pytest

from tests.compact.conftest import kafka_manifest, lines_of
from tests.materialize.scene import Scene as KafkaScene
from tests.support.fault_proxy import FaultProxy, Reply, matching


@pytest.mark.xdist_group("kafka")
def test_from_kafka_to_a_table_that_verifies(tmp_path, kafka):
    with KafkaScene(tmp_path, kafka, partitions=2, batch_size=2, gzip=True) as scene:
        compact = "compact", "--watched-dir", "landing", "--output", "batches", "--max-files", 4, "--delete-source"
        scene.send(7)
        scene.run()
        scene.filedge(*compact, crash_at="compact.input_deleted:2")
        scene.send(3)
        scene.run()
        scene.filedge(*compact)
        scene.filedge("run", "--config", "pipeline.yaml", "--dir", "batches")
        report = scene.filedge("verify", "--config", "pipeline.yaml", "--dir", "batches", "--json").json
        assert [(each["first_offset"], each["last_offset"]) for each in report["partitions"]] == [(0, 9), (0, 9)]
        with contextlib.closing(sqlite3.connect(tmp_path / "table.db")) as table:
            rows = table.execute("SELECT k_partition, id FROM orders").fetchall()
        assert collections.Counter(rows) == collections.Counter(scene.sent)
        assert list(scene.landing.iterdir()) == []


@pytest.mark.parametrize("server", ["s3_server", "gcs_server"])
def test_from_a_bucket_to_a_bucket_through_kills(scene, request, server):
    bucket = request.getfixturevalue(server).new_bucket()
    scene.filedge.env |= bucket.env | {"TMPDIR": str(scene.folder)}
    scene.ids, scene.next_offset = list(range(7)), 7
    for offset in scene.ids:
        bucket.put(f"small/{offset}.ndjson.manifest.json", json.dumps(kafka_manifest(offset, offset, 1)).encode())
        bucket.put(f"small/{offset}.ndjson", lines_of([offset]))
    places = "--watched-dir", bucket.url("small"), "--output", bucket.url("batches")
    for point in ["compact.recorded", "land.data_promoted:2", "compact.manifest_deleted", None]:
        scene.filedge("compact", *places, "--max-files", 2, "--delete-source", crash_at=point)
    assert bucket.keys("small/") == []
    scene.assert_each_line_once(bucket.url("batches"))


@pytest.mark.parametrize("server", ["s3_server", "gcs_server"])
@pytest.mark.parametrize("point", ["compact.marked_landed", "compact.manifest_deleted"])
def test_an_object_replaced_by_one_of_the_same_size_and_second_is_not_deleted(scene, request, server, point):
    bucket = request.getfixturevalue(server).new_bucket()
    scene.filedge.env |= bucket.env
    command = "compact", "--watched-dir", bucket.url("small"), "--output", "landing", "--delete-source", "--json"
    bucket.put("small/a.ndjson", lines_of([1]))
    process = scene.filedge.start(*command, pause_at=point).wait_until_paused()
    bucket.put("small/a.ndjson", lines_of([2]))
    assert process.resume().finish().json["deleted"] == 0
    assert scene.filedge(*command).json["deleted"] == 1
    assert (scene.text(), bucket.keys()) == (lines_of([1, 2]), [])


def holds_for(bucket, deletion):
    """The condition of a deletion, which Amazon and Google honour, and these two servers do not."""
    if bucket.scheme == "s3":
        etag = bucket.client.head_object(Bucket=bucket.name, Key="small/a.ndjson")["ETag"]
        return deletion.headers.get("If-Match", etag) == etag
    url = urllib.parse.urlsplit(deletion.path)
    generation = json.loads(bucket.server.call("GET", url.path))["generation"]
    return dict(urllib.parse.parse_qsl(url.query)).get("ifGenerationMatch", generation) == generation


@pytest.mark.parametrize("server", ["s3_server", "gcs_server"])
@pytest.mark.parametrize("is_replaced", [False, True])
def test_an_object_replaced_while_its_deletion_is_on_the_way(scene, request, server, is_replaced):
    bucket = request.getfixturevalue(server).new_bucket()
    bucket.put("small/a.ndjson", lines_of([1]))

    def act(deletion, connection):
        if is_replaced:
            bucket.put("small/a.ndjson", lines_of([2]))
        connection.reply(proxy.forward(deletion) if holds_for(bucket, deletion) else Reply(412))

    with FaultProxy(bucket.server.url) as proxy:
        fault = proxy.add("race", act, when=matching("DELETE"))
        places = "--watched-dir", bucket.url("small"), "--output", "landing"
        scene.filedge("compact", *places, "--delete-source", env=bucket.env_through(proxy.url))
    assert fault.spent
    assert bucket.keys() == ["small/a.ndjson"] * is_replaced
