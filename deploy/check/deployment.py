"""A Compose file's services, started side by side."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from deploy.check.container import Container
from deploy.check.images import VIEWCONE, Images
from deploy.check.network import network
from deploy.cluster import SEARCH_PATH

Services = dict[str, dict[str, Any]]


def services_in(file: Path, home: Path) -> Services:
    """As Compose itself reads them, with the .env in `home`."""
    command = ["docker-compose", f"--file={file}", "--project-directory=.", "config"]
    environment = {"PATH": SEARCH_PATH, "HOME": os.fspath(home)}
    printed = subprocess.check_output(
        [*command, "--format=json"], cwd=home, env=environment, text=True
    )
    # It prints a compose file, so a dollar is doubled still.
    return json.loads(printed.replace("$$", "$"))["services"]


@contextmanager
def deployed(services: Services, images: Images, folder: Path) -> Iterator[dict[str, Container]]:
    """Healthy, on new volumes. There is a `client` too, which is like `serve` and never started."""
    (folder / "volumes").mkdir()
    with ExitStack() as stack:
        hosts = stack.enter_context(network([*services, "client"]))
        lines = [f"{host.address} {name}\n" for name, host in hosts.items()]
        (folder / "hosts").write_text("".join(["127.0.0.1 localhost\n", *lines]))
        containers = {}
        for name, service in (services | {"client": services["serve"]}).items():
            image = stack.enter_context(images.mounted(service.get("image", VIEWCONE)))
            containers[name] = Container(name, service, image, hosts[name], folder)
            stack.callback(containers[name].kill)
        for is_later in (False, True):
            wave = [containers[it] for it in services if ("depends_on" in services[it]) == is_later]
            for container in wave:
                container.start()
            for container in reversed(wave):  # the workers' checks cost most, so they come last
                container.wait_until_healthy()
        yield containers
