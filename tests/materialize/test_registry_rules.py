"""Contexts, soft deletion and tokens, which Apicurio lacks: a stand-in answers as Confluent's registry does."""

import base64
import json
import math
import urllib.parse
from collections.abc import Callable, Iterator
from typing import Any

import pytest

from tests.materialize.scene import Scene
from tests.support.fault_proxy import FaultProxy, Reply, Request, matching

pytestmark = pytest.mark.xdist_group("kafka")

Version = dict[str, Any]


def version(subject: str, number: int, name: str, fields: dict[str, str], **more: Any) -> Version:
    schema = {"type": "record", "name": name, "fields": [{"name": key, "type": fields[key]} for key in fields]}
    return {"subject": subject, "version": 1, "id": number, "schema": json.dumps(schema)} | more


def message(schema_id: int, number: int) -> bytes:
    return b"\0" + schema_id.to_bytes(4) + bytes([2 * number])


class StandIn:
    def __init__(self) -> None:
        self.versions: list[Version] = []
        self.falls_back = True  # from a subject that lacks the id, to the default context

    def __call__(self, request: Request) -> Reply:
        url = urllib.parse.urlsplit(request.path)
        query = dict(urllib.parse.parse_qsl(url.query))
        match [urllib.parse.unquote(step) for step in url.path.split("/")[1:]]:
            case ["schemas", "ids", number]:
                having = [entry for entry in self.versions if entry["id"] == int(number)]
                found = [entry for entry in having if entry["subject"].split(":")[-1] == query.get("subject")]
                if self.falls_back or "subject" not in query:
                    found += [entry for entry in having if ":" not in entry["subject"]]
            case ["subjects", subject, "versions", "1" | "latest"]:
                found = [entry for entry in self.versions if entry["subject"] == subject]
                found = [entry for entry in found if not entry.get("deleted") or query.get("deleted") == "true"]
        return Reply(200 if found else 404, body=json.dumps(found[0] if found else {"error_code": 40403}).encode())


@pytest.fixture
def stand_in() -> StandIn:
    return StandIn()


@pytest.fixture
def proxy(stand_in: StandIn) -> Iterator[FaultProxy]:
    with FaultProxy(stand_in) as server:
        yield server


@pytest.fixture
def scene(new_scene: Callable[..., Scene], proxy: FaultProxy) -> Scene:
    return new_scene(format="avro", schema_registry={"url": proxy.url})


def test_an_id_and_its_references_are_those_of_the_topics_context(scene: Scene, stand_in: StandIn) -> None:
    references = [{"name": "Money", "subject": "money", "version": 1}]
    stand_in.versions = [
        version("stock-value", 1, "Stock", {"shelf": "long"}),
        version("money", 2, "Money", {"dollars": "long"}),
        version(f":.eu:{scene.topic}-value", 1, "Order", {"total": "Money"}, references=references),
        version(":.eu:money", 2, "Money", {"euros": "long"}, deleted=True),
    ]
    scene.kafka.produce(scene.topic, [message(1, 7)])
    scene.run()
    assert [record.get("total") for record in scene.records()] == [{"euros": 7}]


def test_a_subject_named_after_the_record_is_found_by_any_registry(scene: Scene, stand_in: StandIn) -> None:
    stand_in.versions, stand_in.falls_back = [version("shop.Order", 1, "Order", {"id": "long"})], False
    scene.kafka.produce(scene.topic, [message(1, 7)])
    scene.run()
    assert scene.load() == [(0, 0, 7)]


def send_by_two_schemas(scene: Scene, stand_in: StandIn, proxy: FaultProxy) -> None:
    """The token "secret-1" is good for the first schema only, and "secret-2" for the second."""
    stand_in.versions = [version("any", number, "Order", {"id": "long"}) for number in (1, 2)]
    scene.kafka.produce(scene.topic, [message(1, 7), message(2, 8)])

    def is_refused(request: Request) -> bool:
        number = 2 if request.path.startswith("/schemas/ids/2") else 1
        return request.method == "GET" and request.headers["Authorization"] != f"Bearer secret-{number}"

    proxy.answer(401, when=is_refused, times=math.inf)


def test_a_token_in_a_file_is_read_again_once_it_is_refused(scene: Scene, stand_in: StandIn, proxy: FaultProxy) -> None:
    (token := scene.folder / "token").write_text("secret-1\n")
    send_by_two_schemas(scene, stand_in, proxy)
    proxy.before(lambda _: token.write_text("secret-2\n"))
    scene.configure(schema_registry={"url": proxy.url, "credentials": {"bearer_token": f"secrets:{token}"}})
    scene.run()
    assert scene.load() == [(0, 0, 7), (0, 1, 8)]


def test_oauth_tokens_are_renewed_and_name_the_cluster(scene: Scene, stand_in: StandIn, proxy: FaultProxy) -> None:
    send_by_two_schemas(scene, stand_in, proxy)
    for number in (1, 2):
        issued = json.dumps({"access_token": f"secret-{number}", "expires_in": 3600}).encode()
        proxy.answer(200, body=issued, when=matching("POST", "^/token$", b"^grant_type=client_credentials&scope=read$"))
    settings = {"url": proxy.url, "token_url": f"{proxy.url}/token", "scope": "read"}
    settings |= {"logical_cluster": "lsrc-1", "identity_pool": "pool-2"}
    scene.configure(schema_registry=settings)
    assert "'client_id' and 'client_secret' go together" in scene.run(expect=1).stderr

    scene.configure(schema_registry=settings | {"credentials": {"client_id": "env:ID", "client_secret": "env:WORD"}})
    result = scene.run(env={"ID": "reader", "WORD": "secret-word"})
    assert scene.load() == [(0, 0, 7), (0, 1, 8)]
    assert "secret-" not in result.stdout + result.stderr
    logins = [request.headers["Authorization"] for request in proxy.requests if request.method == "POST"]
    assert logins == ["Basic " + base64.b64encode(b"reader:secret-word").decode()] * 2
    headers = [request.headers for request in proxy.requests if request.method == "GET"]
    assert {(sent["target-sr-cluster"], sent["Confluent-Identity-Pool-Id"]) for sent in headers} == {
        ("lsrc-1", "pool-2")
    }
