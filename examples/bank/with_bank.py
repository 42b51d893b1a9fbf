"""Start the bank's SFTP server and a chat hook on loopback, make the keys, run a command here, and stop."""

import os
import pathlib
import subprocess
import sys

from tests.feeds.support import Hook
from tests.support.pgp import Gpg
from tests.support.sftp import SftpServer

with SftpServer(pathlib.Path("server").resolve()) as server, Gpg() as gpg, Hook(pathlib.Path("chat.log")) as hook:
    (server.root / "out").mkdir()
    pathlib.Path("keys").mkdir()
    pathlib.Path("keys/known_hosts").write_text(server.known_hosts())
    server.client_key.write_private_key("keys/ssh")
    sources = pathlib.Path("sources.yaml")
    sources.write_text(sources.read_text().replace("port: 22", f"port: {server.port}"))
    variables = {
        "HOOK": hook.url,
        "OUR_PGP_KEY": (gpg.home / "us.secret").read_text(),
        "BANK_PGP_KEY": (gpg.home / "bank.public").read_text(),
        "BANK_KEYRING": str(gpg.home),
    }
    sys.exit(subprocess.call(sys.argv[1:], env=os.environ | variables))
