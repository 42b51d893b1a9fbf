"""A real PostgreSQL server on a free loopback port."""

import contextlib
import os
import pathlib
import pwd
import shutil
import socket
import subprocess
import tempfile
import uuid

import psycopg2

PASSWORD = "hunter2-very-secret"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, standby_of=None, **settings):
        self.primary = standby_of
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="filedge-postgres-", dir="/var/tmp"))
        self.port = free_port()
        self.settings = {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": ""} | settings
        self.owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else None

    def _run(self, program, *args):
        user = {"user": self.owner.pw_uid, "group": self.owner.pw_gid, "extra_groups": []} if self.owner else {}
        command = [pathlib.Path(os.environ["FILEDGE_POSTGRES"]) / "bin" / program, "-D", self.folder / "data", *args]
        result = subprocess.run(command, cwd=self.folder, env={"PATH": os.defpath}, capture_output=True, **user)
        assert result.returncode == 0, result.stdout + result.stderr

    def _create(self):
        (self.folder / "password").write_text(PASSWORD)
        (self.folder / "password").chmod(0o644)
        # An English collation, as most servers have: it does not sort by bytes.
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"]
        self._run("initdb", "--no-sync", "--username=etl", "--pwfile=password", "--auth=scram-sha-256", *locale)

    def __enter__(self):
        if self.owner:
            os.chown(self.folder, self.owner.pw_uid, self.owner.pw_gid)
        if self.primary:
            self._run("pg_basebackup", "--no-sync", "--checkpoint=fast", "-R", f"--dbname={self.primary.url()}")
        else:
            self._create()
        with open(self.folder / "data" / "postgresql.conf", "a") as conf:
            conf.writelines(f"{name} = '{value}'\n" for name, value in self.settings.items())
        self.start()
        return self

    def __exit__(self, *_):
        with contextlib.suppress(AssertionError):
            self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--timeout=120", "--log=log")

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def url(self, database="postgres"):
        return f"postgresql://etl:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self, template="/template1"):
        """Create an empty database, or a copy of the one at a URL, and return its URL."""
        name = "db_" + uuid.uuid4().hex
        query(self.url(), f"CREATE DATABASE {name} TEMPLATE {template.rsplit('/', 1)[1]} STRATEGY file_copy")
        return self.url(name)

    def drop_database(self, url):
        query(self.url(), f"DROP DATABASE {url.rsplit('/', 1)[1]} WITH (FORCE)")

    def drop_connections(self):
        """Cut every connection of Filedge's."""
        query(self.url(), "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'filedge'")


@contextlib.contextmanager
def session(url):
    with contextlib.closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        yield connection.cursor()


def query(url, statement):
    with session(url) as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else []
