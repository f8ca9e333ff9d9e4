"""One tab's way to the server: a proxy that cuts, delays and loses, as its weather says."""

import random
import threading
import time
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.servers import HOST

# The chances that a request is cut off, is late, and loses its reply.
WEATHERS = {
    "calm": (0, 0, 0),
    "cut": (1, 0, 0),
    "slow": (0, 0.6, 0),
    "deaf": (0, 0, 1),
    "rough": (0.2, 0.2, 0.3),
}
LONGEST_DELAY_S = 0.8


class Network(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, address, seed):
        super().__init__((HOST, 0), _Relaying)
        self.target, self.chance = address.removeprefix("http://"), random.Random(seed)
        self.address = f"http://{HOST}:{self.server_port}"
        self.weather, self.writes, self.faults = "calm", set(), 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request, client_address):
        """A tab that reloads hangs up."""


class _Relaying(BaseHTTPRequestHandler):
    def relay(self):
        network = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        odds = WEATHERS[network.weather if self.path.startswith("/v1/") else "calm"]
        is_cut, is_late, is_lost = (network.chance.random() < each for each in odds)
        network.faults += is_cut or is_late or is_lost
        if is_cut:
            return
        if self.command != "GET":
            network.writes.add(self)
        try:
            time.sleep(is_late * LONGEST_DELAY_S * network.chance.random())
            with closing(HTTPConnection(network.target)) as server:
                server.request(self.command, self.path, body, dict(self.headers))
                content = (reply := server.getresponse()).read()
        finally:
            network.writes.discard(self)
        time.sleep(is_late * LONGEST_DELAY_S * network.chance.random())
        if not is_lost:
            self.send_response_only(reply.status)
            for header in reply.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = relay  # noqa: N815

    def log_message(self, *_):
        pass
