"""Images, built by buildah in a storage of their own."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from deploy.services import REPOSITORY

VIEWCONE = "localhost/viewcone"


class Image(NamedTuple):
    root: Path
    user: str
    environment: dict[str, str]


class Images:
    def __init__(self, work: Path) -> None:
        self._work, storage = work, work / "storage.conf"
        storage.write_text(
            f'[storage]\ndriver = "overlay"\ngraphroot = "{work}/images"\nrunroot = "{work}/run"\n'
        )
        self._environment = os.environ | {"CONTAINERS_STORAGE_CONF": str(storage)}

    def build(self, redis: str, minio: str) -> None:
        stand_ins = Path(__file__).with_name("stand-ins.sh")
        build = ["buildah", "build", "--isolation=chroot", "--layers", "--pull=never"]
        for command in (
            ["sh", str(stand_ins), str(self._work), redis, minio],
            [*build, "--file=deploy/Dockerfile", f"--tag={VIEWCONE}", "."],
        ):
            subprocess.run(command, cwd=REPOSITORY, env=self._environment, check=True)

    @contextmanager
    def mounted(self, name: str) -> Iterator[Image]:
        """Under an overlay, so that nothing reaches the image."""
        container = self._buildah("from", "--pull=never", name)
        try:
            config = json.loads(self._buildah("inspect", container))["OCIv1"]["config"]
            yield Image(
                Path(self._buildah("mount", container)),
                config.get("User", "root"),
                dict(each.split("=", 1) for each in config["Env"]),
            )
        finally:
            self._buildah("rm", container)

    def _buildah(self, *arguments: str) -> str:
        command = ["buildah", *arguments]
        return subprocess.check_output(command, env=self._environment, text=True).strip()
