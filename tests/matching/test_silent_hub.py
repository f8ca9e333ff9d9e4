"""Fetching weights from a hub on loopback that is silent, or only slow."""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save

from tests.product import Viewcone
from viewcone.shared.features.dinov2 import _REQUIRED_TENSORS

PATIENCE_S = 1
WEIGHTS = save({name: np.zeros(64, np.float32) for name in _REQUIRED_TENSORS})
FETCH = "from viewcone.shared.features.weights import fetch_weights; fetch_weights('some/network')"


class Hub(BaseHTTPRequestHandler):
    """Like the real one, it sends a file from another address, and offers Xet for it."""

    def do_HEAD(self):
        self.server.asked.append(self.path)
        if self.path.startswith(self.server.silent_at):
            self.server.closing.wait()
            return False
        is_file = self.path == "/file"
        self.send_response(200 if is_file else 302)
        for header in {
            "Content-Length": len(WEIGHTS) if is_file else 0,
            "Location": "/file",
            "X-Repo-Commit": "1" * 40,
            "ETag": "2" * 64,
            "X-Xet-Hash": "3" * 64,
            "X-Xet-Refresh-Route": f"http://127.0.0.1:{self.server.server_port}/xet",
        }.items():
            self.send_header(*map(str, header))
        self.end_headers()
        return is_file

    def do_GET(self):
        if self.do_HEAD():
            for start in range(0, len(WEIGHTS), step := len(WEIGHTS) // 8):
                self.server.closing.wait(PATIENCE_S / 4)
                self.wfile.write(WEIGHTS[start : start + step])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.silent_at, server.closing = [], "/", threading.Event()
        server.handle_error = lambda *_: None  # a client may hang up
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def beside_it(viewcone, hub, tmp_path):
    variables = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": tmp_path / "hub",
        "HF_HUB_CACHE": tmp_path / "hub",
        "HF_HUB_ETAG_TIMEOUT": PATIENCE_S,
        "HF_HUB_DOWNLOAD_TIMEOUT": PATIENCE_S,
        "HF_HUB_DISABLE_TELEMETRY": 1,
        "HF_HUB_DISABLE_XET": 0,
        "HF_HUB_OFFLINE": 0,
        "no_proxy": "127.0.0.1",
    }
    return Viewcone(viewcone.variables | {name: str(it) for name, it in variables.items()})


def fetch(viewcone):
    command = [sys.executable, "-c", FETCH]
    return subprocess.run(
        command, env=viewcone.environment, capture_output=True, text=True, timeout=50
    )


def test_a_training_asks_a_silent_hub_once_and_its_model_says_what_it_lacks(
    viewcone, beside_it, hub, town
):
    viewcone.run("ingest", min(town.glob("train/*/00.jpg")), "--landmark", "Hall")
    said = " ".join(beside_it.run("train", timeout=50).stderr.split())
    assert "without learned features" in said and "does not answer" in said
    assert len(hub.asked) == 1
    listed = viewcone.run("models").stdout
    assert "no learned features" in listed and "default" not in listed


def test_silence_of_the_host_that_has_the_file_is_given_up_too(beside_it, hub):
    hub.silent_at = "/file"
    assert "does not answer" in fetch(beside_it).stderr
    assert hub.asked.count("/file") == 1


def test_a_download_may_outlast_the_patience_and_then_outlasts_the_hub(beside_it, hub):
    hub.silent_at = "/xet"
    assert (done := fetch(beside_it)).returncode == 0, done.stderr
    hub.silent_at = "/"
    assert (done := fetch(beside_it)).returncode == 0, done.stderr
