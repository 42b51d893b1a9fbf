"""A kill cannot find a missing fsync. Here the machine also forgets every write that was not synced."""

import fnmatch
import pathlib
import shutil

import pytest

from tests.support.preload import preloadable


@pytest.fixture(scope="session")
def sync_logger(tmp_path_factory):
    return preloadable(pathlib.Path(__file__).with_name("sync_log.c"), tmp_path_factory.mktemp("preload"))


class Disk:
    """Works out from the notes of sync_log.c what a folder's entries that match `patterns` hold after a power cut."""

    def __init__(self, root, patterns, sync_logger, ignore=""):
        self.root, self.patterns, self.notes = root, patterns, root / "sync-log"
        self.notes.mkdir()
        self.env = {"LD_PRELOAD": sync_logger, "SYNC_LOG": str(self.notes), "SYNC_IGNORE": ignore}

    def note(self, inode, kind):
        path = self.notes / f"{inode}.{kind}"
        return path.read_bytes() if path.exists() else b""

    def is_affected(self, name):
        return any(fnmatch.fnmatch(name, pattern) for pattern in self.patterns)

    def affected(self):
        return [path for path in self.root.iterdir() if self.is_affected(path.name)]

    def files_by_synced_names(self, inode, path):
        entries = [line.split(" ", 1) for line in self.note(inode, "names").decode().splitlines()]
        for child, name in entries:
            if name in (".", "..") or (path == self.root and not self.is_affected(name)):
                continue
            if (self.notes / f"{child}.link").exists():
                yield path / name, child
            else:
                yield from self.files_by_synced_names(child, path / name)

    def files_by_current_names(self):
        paths = [path for top in self.affected() for path in (top, *top.rglob("*")) if path.is_file()]
        return [(path, path.stat().st_ino) for path in paths]

    def lose_power(self, names_survive, written_out=()):
        """Contents survive as they were last synced, but for the files named in `written_out`, whose every write has
        reached the disk. Names that were not synced survive all, or none."""
        files = (
            self.files_by_current_names()
            if names_survive
            else self.files_by_synced_names(self.root.stat().st_ino, self.root)
        )
        contents = {
            path: path.read_bytes() if path.name in written_out and path.exists() else self.note(inode, "bytes")
            for path, inode in files
        }
        for path in self.affected():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        for path, data in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
