"""Real Redis and MinIO servers on loopback, for tests and benchmarks."""

import os
import random
import secrets
import shutil
import socket
import subprocess
import time
from pathlib import Path

import minio
import pytest
import redis
import urllib3

INSTALLED_PROGRAMS = Path(__file__).resolve().parents[1] / ".servers" / "bin"
HOST = "127.0.0.1"
START_TIMEOUT_S = 60
STOP_TIMEOUT_S = 10


def find_program(name):
    """Return the program's path from PATH, else from where `make test` installs it, else None."""
    return shutil.which(name) or shutil.which(name, path=INSTALLED_PROGRAMS)


def require(name):
    """Return the program's path. Without it the calling test is skipped, or fails in CI."""
    program = find_program(name)
    if program is None:
        if os.environ.get("CI"):
            pytest.fail(f"{name} is not installed, and CI may not skip its tests", pytrace=False)
        pytest.skip(f"{name} is not installed: see `make test`")
    return program


def free_port():
    """Pick a port below the range for outgoing connections, so it stays free across a restart."""
    while True:
        port = random.SystemRandom().randrange(15_000, 32_000)
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
        return port


class Server:
    """A server that keeps its port and data from one `start()` to the next.

    Its data and log go in `folder` under the program's name, so servers can share a folder.
    """

    program: str

    def __init__(self, folder, host=HOST, launcher=()):
        self.host, self.launcher = host, launcher
        self.executable = require(self.program)
        self.port = free_port()
        self.data = Path(folder).resolve() / self.program
        self.log = self.data.with_suffix(".log")
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        """Start the server unless it is running, and return once it serves requests."""
        if self.process is None or self.process.poll() is not None:
            self.data.mkdir(parents=True, exist_ok=True)
            with self.log.open("ab") as log:
                self.process = self._launch(log)
            try:
                self._wait_until_ready()
            except BaseException:
                self.kill()
                raise
        return self

    def stop(self):
        """Shut down in good order."""
        if self.process is not None:
            self.process.terminate()
            try:
                self.process.wait(STOP_TIMEOUT_S)
            finally:
                self.kill()

    def kill(self):
        """Stop at once, as a crash would."""
        if self.process is not None:
            self.process.kill()
            self.process.wait()
            self.process = None

    def _wait_until_ready(self):
        deadline = time.monotonic() + START_TIMEOUT_S
        while not self._is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{self.program} did not start:\n{self.log.read_text()}")
            time.sleep(0.05)

    def _launch(self, log):
        raise NotImplementedError

    def _is_ready(self):
        raise NotImplementedError


class RedisServer(Server):
    program = "redis-server"
    options = ()

    @property
    def url(self):
        return f"redis://{self.host}:{self.port}/0"

    def restart_empty(self):
        """Crash, lose every message, and come back on the same port."""
        self.kill()
        shutil.rmtree(self.data)
        self.start()

    def _launch(self, log):
        address = ["--bind", self.host, "--port", str(self.port), "--protected-mode", "no"]
        # Without these, Redis forgets its queues when it is killed.
        persistence = ["--dir", self.data, "--appendonly", "yes", "--appendfsync", "always"]
        command = [*self.launcher, self.executable, *address, *persistence, *self.options]
        return subprocess.Popen(command, stdout=log, stderr=log)

    def _is_ready(self):
        try:
            with redis.Redis.from_url(self.url, socket_timeout=2) as client:
                return client.ping()
        except redis.RedisError:
            return False


class MinioServer(Server):
    program = "minio"

    def __init__(self, folder, host=HOST, launcher=()):
        super().__init__(folder, host, launcher)
        self.endpoint = f"{host}:{self.port}"
        self.access_key = "viewcone"
        self.secret_key = secrets.token_hex(16)

    @property
    def environment(self):
        """The variables that point Viewcone at this server."""
        return {
            "AWS_ENDPOINT_URL": f"http://{self.endpoint}",
            "AWS_ACCESS_KEY_ID": self.access_key,
            "AWS_SECRET_ACCESS_KEY": self.secret_key,
        }

    def _launch(self, log):
        command = [*self.launcher, self.executable, "server", self.data, "--address", self.endpoint]
        settings = {
            "HOME": str(self.data.parent),
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
            "MINIO_ROOT_USER": self.access_key,
            "MINIO_ROOT_PASSWORD": self.secret_key,
        }
        return subprocess.Popen(command, env=os.environ | settings, stdout=log, stderr=log)

    def _is_ready(self):
        # The port opens before storage does, so only a real request tells.
        with urllib3.PoolManager(retries=False, timeout=2) as pool:
            client = minio.Minio(
                self.endpoint,
                access_key=self.access_key,
                secret_key=self.secret_key,
                secure=False,
                http_client=pool,
            )
            try:
                client.list_buckets()
            except (urllib3.exceptions.HTTPError, minio.error.MinioException):
                return False
        return True
