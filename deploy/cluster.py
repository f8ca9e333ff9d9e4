"""`make cluster`: every service in the foreground, from ./.env, with data in ./.cluster/."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from deploy.services import LOOPBACK, REPOSITORY, Service, port_variable, read_services
from viewcone.shared.errors import UnavailableError, ViewconeError

DATA = Path(".cluster")
START_TIMEOUT_S = 300
POLL_S = 0.2
LOG_LINES_SHOWN = 10
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

SEARCH_PATH = os.pathsep.join(
    [str(Path(sys.executable).parent), *os.get_exec_path(), str(REPOSITORY / ".servers" / "bin")]
)
# As in a container, the settings of the calling shell stay outside.
OWN_PREFIXES = ("VIEWCONE_", "AWS_", "CELERY_", "FLOWER_", "MINIO_")

READY = """\
The cluster is ready.
  Page and API  http://{host}:{serve}  key: VIEWCONE_API_KEY in .env
  Flower        http://{host}:{flower}  user: viewcone, password: FLOWER_PASSWORD in .env
  Redis         {host}:{redis}
  MinIO         {host}:{minio}
  Data and logs {data}/
In another terminal, in this folder:
  . ./.env && . .venv/bin/activate
  viewcone ingest FOLDER
Ctrl-C stops everything, and keeps the data."""


class Process:
    """A running service."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self._log = DATA / f"{service.name}.log"
        self._folder = DATA / service.name
        self._folder.mkdir(exist_ok=True)
        with self._log.open("ab") as log:
            self._popen = subprocess.Popen(
                service.command,
                cwd=self._folder,
                env=environment_of(service),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # out of Ctrl-C's reach, so that they stop in order
            )

    def require_running(self) -> None:
        if self.has_exited():
            raise self.failure(f"stopped with status {self._popen.returncode}")

    def has_exited(self) -> bool:
        return self._popen.poll() is not None

    def send(self, stop_signal: signal.Signals) -> None:
        self._popen.send_signal(stop_signal)

    def failure(self, what: str) -> UnavailableError:
        lines = self._log.read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:]
        heading = f"{self.service.name} {what}. The end of {self._log}:"
        return UnavailableError("\n  ".join([heading, *lines]))


class Cluster:
    def __init__(self, services: Collection[Service]) -> None:
        self._services = services
        self._running: list[Process] = []
        self._stop_requests = 0

    def run(self) -> None:
        """Serve until asked to stop, or until a service does."""
        for stop_signal in STOP_SIGNALS:
            signal.signal(stop_signal, self._hear)
        DATA.mkdir(mode=0o700, exist_ok=True)
        try:
            self._start([each for each in self._services if not each.has_dependencies])
            self._start([each for each in self._services if each.has_dependencies])
            if self._goes_on():
                ports = {service.name: service.port for service in self._services}
                say(READY.format(host=LOOPBACK, data=DATA.resolve(), **ports))
            while self._goes_on():
                time.sleep(POLL_S)
        finally:
            say("Stopping, once the tasks in hand are done. Ctrl-C again stops at once.")
            self._stop([each for each in self._running if each.service.has_dependencies])
            self._stop(self._running)

    def _hear(self, number: int, _frame: object) -> None:
        # Only Ctrl-C can be meant twice: make and a closing terminal repeat the other signals.
        if number == signal.SIGINT or not self._stop_requests:
            self._stop_requests += 1

    def _goes_on(self) -> bool:
        for process in self._running:
            process.require_running()
        return not self._stop_requests

    def _start(self, services: list[Service]) -> None:
        if not self._goes_on():
            return
        say(f"Starting {', '.join(service.name for service in services)}.")
        self._running.extend(map(Process, services))
        deadline = time.monotonic() + START_TIMEOUT_S
        # Those with a port come first: their checks cost the others' start-up nothing.
        for process in sorted(self._running[-len(services) :], key=_has_no_port):
            while self._goes_on() and not is_healthy(process.service):
                if time.monotonic() > deadline:
                    raise process.failure(f"is not healthy after {START_TIMEOUT_S} s")
                time.sleep(POLL_S)

    def _stop(self, processes: list[Process]) -> None:
        for process in processes:
            process.send(signal.SIGTERM)
        while left := [process for process in processes if not process.has_exited()]:
            if self._stop_requests > 1:
                for process in left:
                    process.send(signal.SIGKILL)
            time.sleep(POLL_S)


def _has_no_port(process: Process) -> bool:
    return process.service.port is None


def environment_of(service: Service) -> dict[str, str]:
    outer = {name: value for name, value in os.environ.items() if not name.startswith(OWN_PREFIXES)}
    return outer | {"PATH": SEARCH_PATH, "PYTHONUNBUFFERED": "1"} | service.environment


def is_healthy(service: Service) -> bool:
    check = subprocess.run(service.health_check, env=environment_of(service), capture_output=True)
    return check.returncode == 0


def require_programs(services: Collection[Service]) -> None:
    for service in services:
        for program in (service.health_check[0], service.command[0]):
            if not shutil.which(program, path=SEARCH_PATH):
                raise UnavailableError(f"the {service.name} service needs {program} on PATH")


def require_free_ports(services: Collection[Service]) -> None:
    for service in services:
        try:
            if service.port:
                socket.create_server((LOOPBACK, service.port)).close()
        except OSError as error:
            raise UnavailableError(
                f"{service.name} cannot have port {service.port}: {os.strerror(error.errno or 0)}. "
                f"Stop what uses it, or change {port_variable(service.name)} in .env"
            ) from None


def say(text: str) -> None:
    with suppress(OSError):  # the terminal may be gone, and the services must still be stopped
        print(text, flush=True)


def main() -> None:
    try:
        services = read_services(Path(".env")).values()
        require_free_ports(services)
        require_programs(services)
        Cluster(services).run()
    except ViewconeError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
