"""A broker that comes back without the end of its logs, and gives their offsets to new messages."""

import contextlib
import os
import signal
from collections.abc import Iterator

import pytest

from tests.materialize.scene import Scene
from tests.support.kafka import Kafka
from tests.support.programs import Process

pytestmark = pytest.mark.xdist_group("truncation")

# A member that outlasts the broker's restart, and so never takes its partitions over again.
FOLLOWING = {"trigger": "continuous", "batch_timeout_seconds": 0, "librdkafka": {"session.timeout.ms": 300_000}}
NAMES = ("shorter", "as_long", "longer", "staged", "unstaged", "idle", "busy", "intact")


class Aftermath:
    """Partition 0 of each scene had 7 messages, and the broker has kept 3; all of them, in "intact"."""

    def __init__(self, scenes: dict[str, Scene], kafka: Kafka) -> None:
        self.scenes, self.followers = scenes, dict[str, Process]()
        logs = {name: kafka.folder / "data" / f"{scenes[name].topic}-0" / f"{0:020}.log" for name in NAMES[:-1]}
        for scene in scenes.values():
            scene.send(3)
        sizes = {log: log.stat().st_size for log in logs.values()}
        for name, scene in scenes.items():
            scene.send(4)
            self.read(name)
        kafka.stop()
        for log, size in sizes.items():
            os.truncate(log, size)
            for index in log.parent.glob("*index"):
                index.unlink()
        kafka.start()

    def read(self, name: str) -> None:
        scene = self.scenes[name]
        if name in ("staged", "unstaged"):
            scene.configure(batch_size=2)
            scene.run(crash_at="materialize.intent_committed")
        elif name != "busy":
            scene.run()
        if name in ("idle", "busy", "intact"):
            scene.configure(**FOLLOWING)
            self.followers[name] = follower = scene.start()
            next(line for line in follower.stderr if "materialize.assigned" in line)
            scene.wait_until_caught_up()
            follower.send_signal(signal.SIGSTOP)


@pytest.fixture(scope="module")
def aftermath(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Aftermath]:
    with Kafka(tmp_path_factory.mktemp("broker")) as kafka, contextlib.ExitStack() as stack:
        scenes = {name: stack.enter_context(Scene(tmp_path_factory.mktemp(name), kafka, 2)) for name in NAMES}
        yield Aftermath(scenes, kafka)


def assert_it_asks(error: str) -> None:
    assert "partition 0 of" in error
    assert "lost the messages from offset 3 on" in error
    assert "--accept-truncation" in error
    assert "partition 1 of" not in error


@pytest.mark.parametrize(("name", "added"), [("shorter", 2), ("as_long", 4), ("longer", 6), ("staged", 6)])
def test_a_run_stops_and_then_lands_the_new_messages_too(aftermath: Aftermath, name: str, added: int) -> None:
    scene = aftermath.scenes[name]
    scene.send(added)
    files = scene.files()
    assert_it_asks(scene.run("--start", "latest", "--accept-lost-offsets", expect=1).stderr)
    assert scene.files() == files
    scene.run("--accept-truncation", config=scene.write_config("other.yaml", state_dir="other"))
    scene.run()
    scene.send(1)
    scene.run()
    scene.assert_each_message_once()


def test_an_intent_is_rebuilt_only_from_the_messages_that_are_left(aftermath: Aftermath) -> None:
    scene = aftermath.scenes["unstaged"]
    lost = [entry for entry in scene.sent if entry[0] == 0][3:]
    scene.wipe("staging")
    scene.send(6)
    assert_it_asks(scene.run(expect=1).stderr)
    assert "landing 1 File, now neither" in (error := scene.run("--accept-truncation", expect=1).stderr)
    assert ".0.0000000002-0000000003.ndjson" in error
    scene.run("--accept-truncation", "--resolve-intent", "redo")
    scene.sent = [entry for entry in scene.sent if entry not in lost]
    scene.assert_each_message_once()


@pytest.mark.parametrize("name", ["idle", "busy"])
def test_a_running_instance_stops(aftermath: Aftermath, name: str) -> None:
    scene = aftermath.scenes[name]
    scene.send(6)
    assert_it_asks(aftermath.followers[name].resume().finish(1).stderr)
    scene.configure(trigger="drain")
    scene.run("--accept-truncation")
    scene.assert_each_message_once()


def test_a_new_leader_with_every_message_stops_nothing(aftermath: Aftermath) -> None:
    scene, follower = aftermath.scenes["intact"], aftermath.followers["intact"]
    scene.send(6)
    follower.resume()
    scene.wait_until_caught_up()
    follower.terminate()
    follower.finish()
    scene.assert_each_message_once()
