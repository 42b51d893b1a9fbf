"""An SFTP server on loopback, by asyncssh."""

import asyncio
import os
import threading

import asyncssh

USER, PASSWORD = "bank", "open sesame"


class SftpServer:
    """Serves `root`. A test may set `before_read`, which gets each read's offset, and `odd_names`, which are listed."""

    def __init__(self, root, host_key_types=("ssh-ed25519",), **options):
        self.root, self.options = root, options
        root.mkdir(parents=True, exist_ok=True)
        self.host_keys = [asyncssh.generate_private_key(kind) for kind in host_key_types]
        self.client_key = asyncssh.generate_private_key("ssh-ed25519")
        self.downloads, self.logins, self.connections, self.odd_names, self.refused = [], [], [], [], set()
        self.before_read = lambda offset: None

    def known_hosts(self, key=None):
        return f"[127.0.0.1]:{self.port} {(key or self.host_keys[-1]).export_public_key().decode()}"

    def drop_connections(self):
        for connection in self.connections:
            connection.abort()

    def __enter__(self):
        self.loop = asyncio.new_event_loop()
        self.listener = self.loop.run_until_complete(self.listen())
        self.port = self.listener.get_port()
        self.thread = threading.Thread(target=self.loop.run_forever)
        self.thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self.close(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()

    async def close(self):
        self.drop_connections()
        self.listener.close()
        await self.listener.wait_closed()

    async def listen(self):
        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_factory=lambda: Doorman(self),
            sftp_factory=lambda channel: Files(channel, self),
            server_host_keys=self.host_keys,
            **self.options,
        )


class Doorman(asyncssh.SSHServer):
    def __init__(self, server):
        self.server = server

    def connection_made(self, connection):
        self.server.connections.append(connection)

    def begin_auth(self, username):
        self.server.logins.append(username)
        return True

    def public_key_auth_supported(self):
        return True

    def password_auth_supported(self):
        return True

    def validate_public_key(self, username, key):
        return username == USER and key == self.server.client_key.convert_to_public()

    def validate_password(self, username, password):
        return (username, password) == (USER, PASSWORD)


class Files(asyncssh.SFTPServer):
    def __init__(self, channel, server):
        super().__init__(channel, chroot=os.fsencode(server.root))
        self.server = server

    def check(self, action, path):
        if (action, os.fsdecode(os.path.basename(path))) in self.server.refused:
            raise asyncssh.SFTPPermissionDenied("no")

    def open(self, path, flags, attributes):
        self.check("open", path)
        self.server.downloads.append(os.fsdecode(os.path.basename(path)))
        return super().open(path, flags, attributes)

    def read(self, file, offset, size):
        self.server.before_read(offset)
        return super().read(file, offset, size)

    def remove(self, path):
        self.check("remove", path)
        return super().remove(path)

    async def scandir(self, path):
        async for name in super().scandir(path):
            yield name
        for name in self.server.odd_names:
            yield asyncssh.SFTPName(name, attrs=asyncssh.SFTPAttrs(size=1, permissions=0o100644, atime=1, mtime=1))
