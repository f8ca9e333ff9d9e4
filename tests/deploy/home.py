"""A folder from which an operator runs the cluster."""

import json
import os
import subprocess
import sys

from dotenv import dotenv_values, set_key

from deploy.services import COMPOSE_FILE, REPOSITORY, read_services
from tests.product import Viewcone
from tests.servers import free_port, require

SECRETS = ("REDIS_PASSWORD", "MINIO_PASSWORD", "FLOWER_PASSWORD", "VIEWCONE_API_KEY")
PORTS = ("REDIS_PORT", "MINIO_PORT", "FLOWER_PORT", "SERVE_PORT")


class Home:
    """It has a generated .env, changed to use free ports."""

    def __init__(self, folder):
        self.folder, self.env_file = folder, folder / ".env"
        self.write_env()
        ports = set()
        while len(ports) < len(PORTS):
            ports.add(free_port())
        for name, port in zip(PORTS, ports, strict=True):
            self[name] = port
        self["VIEWCONE_PROCESSES"] = 1

    def __getitem__(self, name):
        return dotenv_values(self.env_file)[name]

    def __setitem__(self, name, value):
        set_key(self.env_file, name, str(value), quote_mode="never")

    @property
    def services(self):
        return read_services(self.env_file)

    def write_env(self):
        script = REPOSITORY / "deploy" / "write-env.sh"
        return subprocess.run(["sh", script], cwd=self.folder, capture_output=True, check=True)

    def leaks_in(self, text):
        return [name for name in SECRETS if self[name] in text]

    def viewcone(self):
        """The command line of a shell that has run `. ./.env`."""
        exported = subprocess.check_output(
            ["sh", "-c", ". ./.env && env"], cwd=self.folder, env={"PATH": os.defpath}, text=True
        )
        pairs = (line.split("=", 1) for line in exported.splitlines())
        return Viewcone({name: value for name, value in pairs if name not in ("PATH", "PWD")})

    def compose_config(self, **variables):
        command = [require("docker-compose"), "--file", COMPOSE_FILE, "--project-directory", "."]
        return subprocess.run(
            [*command, "config", "--format", "json"],
            cwd=self.folder,
            env={"HOME": str(self.folder), **variables},
            capture_output=True,
            text=True,
        )

    def containers(self, **variables):
        done = self.compose_config(**variables)
        assert (done.returncode, done.stderr) == (0, "")
        # It prints a compose file, so a dollar is doubled still.
        return json.loads(done.stdout.replace("$$", "$"))["services"]

    def start_cluster(self, **options):
        """What `make cluster` runs, after it has installed."""
        return subprocess.Popen(
            [sys.executable, "-m", "deploy.cluster"],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(REPOSITORY)},
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options},
        )
