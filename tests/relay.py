"""A link to one of the tests' own servers, which can be slow, refuse requests or break replies."""

import socket
import threading
import time
from contextlib import suppress

from tests.servers import HOST

PIECE_BYTES = 16_384
_SLOW_DOWN = b"<Error><Code>SlowDown</Code><Message>Reduce your request rate.</Message></Error>"
SLOW_DOWN = (
    b"HTTP/1.1 503 Slow Down\r\nContent-Type: application/xml\r\nRetry-After: 60\r\n"
    b"Connection: close\r\nContent-Length: %d\r\n\r\n" % len(_SLOW_DOWN)
)


class Relay:
    def __init__(self, port):
        self.bytes_per_s = None  # towards the server, for all connections together
        self.refusals = 0  # requests still to be answered with S3's SlowDown
        self.breaks = 0  # replies still to be cut short, after the server has acted
        self.requests = []  # the start of each
        self._target, self._link = (HOST, port), threading.Lock()
        self._listener = socket.create_server((HOST, 0))
        # Small segments keep the sender's buffer as small as on a real link.
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1400)
        self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, PIECE_BYTES)
        self.port = self._listener.getsockname()[1]

    def __enter__(self):
        _in_background(self._accept)
        return self

    def __exit__(self, *exception):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                _in_background(self._serve, self._listener.accept()[0])

    def _serve(self, client):
        with suppress(OSError), client, socket.create_connection(self._target) as server:
            _in_background(self._pass_replies, server, client)
            is_refused = False
            while piece := client.recv(PIECE_BYTES):
                if b" HTTP/1.1\r\n" in piece:
                    self.requests.append(piece)
                    if is_refused := self.refusals > 0:
                        self.refusals -= 1
                        client.sendall(SLOW_DOWN + _SLOW_DOWN * (not piece.startswith(b"HEAD")))
                if self.bytes_per_s:
                    with self._link:
                        time.sleep(len(piece) / self.bytes_per_s)
                if not is_refused:
                    server.sendall(piece)
            server.shutdown(socket.SHUT_RDWR)

    def _pass_replies(self, server, client):
        with suppress(OSError):
            while piece := server.recv(PIECE_BYTES):
                if self.breaks:
                    self.breaks -= 1
                    client.sendall(piece[:-1] if len(piece) == PIECE_BYTES else b"")
                    break
                client.sendall(piece)
            client.shutdown(socket.SHUT_RDWR)


def _in_background(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()
