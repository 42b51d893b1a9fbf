"""Stands before a broker's SASL_SSL port, and drops the first connections at the moment when they log in."""

import contextlib
import socket
import socketserver
import ssl
import threading
from collections.abc import Iterator

from tests.support.kafka import Kafka

SASL_AUTHENTICATE = 36


def read_frame(connection: ssl.SSLSocket) -> bytes:
    frame = b""
    while missing := (4 + int.from_bytes(frame[:4]) if len(frame) >= 4 else 4) - len(frame):
        if not (more := connection.recv(missing)):
            raise ConnectionResetError
        frame += more
    return frame


class LoginCutter(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, kafka: Kafka, cuts: int) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.kafka, self.cuts_left = kafka, cuts
        self.address = f"127.0.0.1:{self.server_address[1]}"


class Relay(socketserver.BaseRequestHandler):
    server: LoginCutter

    def handle(self) -> None:
        kafka = self.server.kafka
        as_broker = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        as_broker.load_cert_chain(kafka.folder / "keystore.pem")
        as_client = ssl.create_default_context(cafile=kafka.ca_file)
        with (
            contextlib.suppress(OSError),
            as_broker.wrap_socket(self.request, server_side=True) as client,
            as_client.wrap_socket(
                socket.create_connection(("127.0.0.1", kafka.ports[1])), server_hostname="127.0.0.1"
            ) as broker,
        ):
            while True:
                request = read_frame(client)
                if int.from_bytes(request[4:6]) == SASL_AUTHENTICATE and self.server.cuts_left > 0:
                    self.server.cuts_left -= 1
                    return
                broker.sendall(request)
                client.sendall(read_frame(broker))


@contextlib.contextmanager
def cutting_logins(kafka: Kafka, cuts: int) -> Iterator[LoginCutter]:
    with LoginCutter(kafka, cuts) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
