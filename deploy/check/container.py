"""One service of a Compose file, confined as that file says, in namespaces made by bubblewrap."""

import os
import re
import subprocess
import time
from pathlib import Path
from typing import Any

import psutil

from deploy.check.images import Image
from deploy.check.network import Host

START_TIMEOUT_S = 600
# What a download needs on a machine behind a proxy.
ONLINE_VARIABLES = re.compile(r"HF_HUB_\w+|SSL_CERT_FILE|(?i:https_proxy)")


class CheckError(Exception):
    pass


class Container:
    """`folder` holds what a deployment's containers share: `hosts`, `photos`, volumes and logs."""

    def __init__(
        self, name: str, service: dict[str, Any], image: Image, host: Host, folder: Path
    ) -> None:
        self.name, self.log = name, folder / f"{name}.log"
        self._service, self._image, self._host = service, image, host
        self._process: subprocess.Popen[bytes] | None = None
        user = service.get("user", image.user).partition(":")[0]
        accounts = (line.split(":") for line in (image.root / "etc/passwd").read_text().split("\n"))
        _, _, self._uid, self._gid, _, self._home, _ = next(it for it in accounts if user in it[:3])

        (image.root / "photos").mkdir()
        for file in ("etc/hosts", "etc/resolv.conf"):
            (image.root / file).touch()
        self._mounts: list[object] = ["--ro-bind", folder / "hosts", "/etc/hosts"]
        self._mounts += ["--ro-bind", folder / "photos", "/photos"]
        for mount in service["volumes"]:
            volume = folder / "volumes" / mount["source"]
            if not volume.exists():  # a new volume takes the content and owner of its mount point
                subprocess.run(["cp", "-a", f"{image.root}{mount['target']}", volume], check=True)
            self._mounts += ["--bind", volume, mount["target"]]
        for path in (*service.get("tmpfs", ()), "/dev/shm"):
            self._mounts += ["--perms", "1777", "--tmpfs", path]

    def start(self) -> None:
        with self.log.open("ab") as log:
            command = self._confined(self._service["command"], self._service.get("init", False))
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def wait_until_healthy(self) -> None:
        check, deadline = self._service["healthcheck"]["test"][1:], time.time() + START_TIMEOUT_S
        while subprocess.run(self._confined(check), capture_output=True).returncode:
            if not self._process or self._process.poll() is not None or time.time() > deadline:
                raise CheckError(f"{self.name} is not healthy: see {self.log}")
            time.sleep(5 if check[0] == "viewcone" else 1)

    def stop(self) -> None:
        """With SIGTERM, and within the time that Compose would allow."""
        assert self._process
        # Docker's init passes a signal on, and bubblewrap's does not.
        main, *below = psutil.Process(self._process.pid).children(recursive=True)
        (below[0] if self._service.get("init") else main).terminate()
        minutes, seconds = re.findall(r"(?:(\d+)m)?(\d+)s", self._grace())[0]
        try:
            status = self._process.wait(60 * int(minutes or 0) + int(seconds))
        except subprocess.TimeoutExpired:
            raise CheckError(f"{self.name} did not stop within {self._grace()}") from None
        if status not in (0, 128 + 15):
            raise CheckError(f"{self.name} stopped with status {status}: see {self.log}")

    def kill(self) -> None:
        if self._process and self._process.poll() is None:
            # A change of user undoes --die-with-parent. The end of process 1 ends all below it.
            for first in psutil.Process(self._process.pid).children():
                first.kill()
            self._process.kill()
            self._process.wait()

    def run(self, *command: str, online: bool = False) -> str:
        """Like `docker compose exec`. `online` gives it this machine's network instead."""
        done = subprocess.run(
            self._confined(list(command), online=online), capture_output=True, text=True
        )
        if done.returncode:
            raise CheckError(f"{command[0]} failed in {self.name}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def _grace(self) -> str:
        return self._service.get("stop_grace_period", "10s")

    def _confined(self, command: list[str], init: bool = True, online: bool = False) -> list[str]:
        service = self._service
        environment = {"HOME": self._home} | self._image.environment | service["environment"]
        words: list[object] = ["bwrap", "--die-with-parent", "--unshare-pid", "--unshare-ipc"]
        words += ["--unshare-uts", "--hostname", self.name, *([] if init else ["--as-pid-1"])]
        words += ["--ro-bind" if service.get("read_only") else "--bind", self._image.root, "/"]
        words += ["--proc", "/proc", "--dev", "/dev", *self._mounts]
        if online:
            words += ["--ro-bind", "/etc/resolv.conf", "/etc/resolv.conf"]
            environment |= {k: v for k, v in os.environ.items() if ONLINE_VARIABLES.fullmatch(k)}
        else:
            words[:0] = ["nsenter", f"--net=/run/netns/{self._host.namespace}"]
        words += ["--chdir", service.get("working_dir", "/"), "--clearenv"]
        for variable in environment.items():
            words += ["--setenv", *variable]
        words += ["setpriv", f"--reuid={self._uid}", f"--regid={self._gid}", "--clear-groups"]
        words += ["--no-new-privs", "--bounding-set=-all", "--inh-caps=-all", "--ambient-caps=-all"]
        return [*map(str, words), *command]
