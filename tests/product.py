"""Driving Viewcone as its users do: through the command."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import psutil

from tests.in_process import run_here
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import open_store

COMMAND = [sys.executable, "-m", "viewcone"]
REPOSITORY = Path(__file__).resolve().parents[1]
PATIENCE_S = 240
SETTINGS = ("VIEWCONE_", "AWS_")
# The developer's own settings, and one that would make every command compile its source.
NOT_INHERITED = (*SETTINGS, "PYTHONDONTWRITEBYTECODE")


def until(condition, patience_s=PATIENCE_S):
    """Poll until `condition` gives something true, and return that."""
    deadline = time.monotonic() + patience_s
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return outcome


@dataclass
class Viewcone:
    """One installation: a store, and the variables that lead to it."""

    variables: dict
    launcher: tuple = ()  # what goes before the command of a process that is started
    # Tests turn this on. Benchmarks time real processes.
    in_process: ClassVar[bool] = False

    @classmethod
    def embedded(cls, store, **variables):
        return cls({"VIEWCONE_STORE": str(store), "VIEWCONE_PROCESSES": "2", **variables})

    @classmethod
    def on_servers(cls, redis, minio, bucket="viewcone", **variables):
        addresses = {"VIEWCONE_STORE": f"s3://{bucket}", "VIEWCONE_BROKER": redis.url}
        return cls({**addresses, **minio.environment, **variables})

    @property
    def environment(self):
        clean = {k: v for k, v in os.environ.items() if not k.startswith(NOT_INHERITED)}
        return {**clean, "PYTHONPATH": str(REPOSITORY), **self.variables}

    @property
    def settings(self):
        named = {
            name.removeprefix("VIEWCONE_").lower() if name.startswith("VIEWCONE_") else name: value
            for name, value in self.variables.items()
            if name.startswith(SETTINGS)
        }
        return Settings(**{"broker": None, **named})

    def store(self):
        return open_store(self.settings)

    def run(self, *arguments, status=0, own_process=False, **options):
        """Run a command to its end, and require this exit status.

        In tests it runs in this process, unless it asks for its own or has other options or
        variables than a folder and Viewcone's settings.
        """
        arguments = [str(argument) for argument in arguments]
        is_plain = options.keys() <= {"cwd"} and all(
            name.startswith(SETTINGS) for name in self.variables
        )
        if self.in_process and is_plain and not own_process:
            done = run_here(arguments, self.environment, **options)
        else:
            done = subprocess.run(
                [*COMMAND, *arguments],
                env=self.environment,
                capture_output=True,
                encoding="utf-8",
                **{"timeout": PATIENCE_S, **options},
            )
        assert done.returncode == status, f"{done.returncode}\n{done.stdout}\n{done.stderr}"
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        """The command's JSON Lines."""
        lines = self.run(*arguments, "--json", **options).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        # A shell that runs the tests in the background makes them ignore Ctrl-C.
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        command = [*self.launcher, *COMMAND, *map(str, arguments)]
        return subprocess.Popen(
            command, env=self.environment, encoding="utf-8", start_new_session=True, **options
        )


class Worker:
    """`viewcone worker`, in a folder of its own, with its log there."""

    def __init__(self, viewcone, folder, *arguments):
        self.viewcone, self.folder, self.arguments = viewcone, Path(folder), arguments
        self.log = self.folder / "worker.log"
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.log.open("a") as log:
            self.process = self.viewcone.start(
                "worker", *self.arguments, cwd=self.folder, stdout=log, stderr=log
            )
        return self

    def wait_until_ready(self, nodes=1):
        until(lambda: self.log.read_text().count(" ready.") >= nodes or self.has_exited())
        assert not self.has_exited(), self.log.read_text()
        return self

    def has_exited(self):
        return self.process.poll() is not None

    def kill(self):
        """SIGKILL for it and all its processes, as when its machine dies."""
        if self.process and not self.has_exited():
            kill_tree(self.process)


@contextmanager
def frozen(*processes):
    def send(which):
        for process in processes:
            with suppress(ProcessLookupError):
                os.kill(process.pid, which)

    send(signal.SIGSTOP)
    try:
        yield
    finally:
        send(signal.SIGCONT)


def kill_tree(process):
    for member in [process, *psutil.Process(process.pid).children(recursive=True)]:
        try:
            os.kill(member.pid, signal.SIGKILL)
        except ProcessLookupError:
            continue
    process.wait()
