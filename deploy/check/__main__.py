"""Build the image, then use both deployments on a synthetic town, and restart each service.

It needs root on Debian, `make install-dev servers`, micromamba, and the packages buildah,
bubblewrap, debootstrap and iproute2.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from deploy.check.container import CheckError, Container
from deploy.check.deployment import Services, deployed, services_in
from deploy.check.images import Images
from deploy.services import COMPOSE_FILE, REPOSITORY
from viewcone.coordinator.demo.town import plan_town, write_town
from viewcone.shared.config import DEFAULT_WEIGHTS

FETCH_WEIGHTS = (
    f"import viewcone.shared.features.weights as w; w.fetch_weights('{DEFAULT_WEIGHTS}')"
)
CONFINEMENT = "id -u; grep CapEff /proc/self/status; findmnt -no OPTIONS / | cut -d, -f1"


class Visitor:
    """Asks the server by its name, from another container."""

    def __init__(self, client: Container, key: str, photos: Path) -> None:
        self._client, self._key = client, key
        self._queries = [path.relative_to(photos) for path in sorted(photos.glob("test/*/*"))]

    def get(self, path: str, *options: str) -> str:
        patiently = ["--retry", "30", "--retry-delay", "2", "--retry-all-errors"]
        key = ["--header", f"Authorization: Bearer {self._key}"]
        url = f"http://serve:8000/{path}"
        return self._client.run("curl", "-fsS", *patiently, *key, *options, url)

    def check_page(self) -> None:
        files = re.findall(r'(?:src|href)="(page/[^"]+)"', self.get(""))
        require(any(file.endswith(".js") for file in files), "the page has no script")
        for file in files:
            self.get(file, "--output", "/dev/null")

    def check_answers(self, count: int | None = None) -> None:
        self.get("readyz")
        for query in self._queries[:count]:
            # The form is sent once: a server that says it is ready must answer.
            form = ["--retry", "0", "--form", f'photo=@"/photos/{query}"', "--form", "wait=60"]
            answer = json.loads(self.get("v1/recognize", *form))
            require(answer.get("landmark") == query.parent.name, f"{query} got {answer}")


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise CheckError(complaint)


def check(services: Services, images: Images, folder: Path) -> None:
    def passed(what: str) -> None:
        print(f"{folder.name}: {what}", flush=True)

    with deployed(services, images, folder) as containers:
        passed(f"healthy: {', '.join(services)}")
        serve = containers["serve"]
        confinement = serve.run("sh", "-c", CONFINEMENT).split()
        require(confinement == ["10001", "CapEff:", "0" * 16, "ro"], f"unconfined: {confinement}")
        key = json.loads(serve.run("viewcone", "keys", "add", "me", "--admin", "--json"))["secret"]
        visitor = Visitor(containers["client"], key, folder / "photos")
        visitor.check_page()
        passed("serves the page as user 10001, read-only and with no capabilities")

        serve.run("python", "-c", FETCH_WEIGHTS, online=True)
        serve.run("viewcone", "ingest", "/photos/train")
        serve.run("viewcone", "train")
        model = json.loads(serve.run("viewcone", "models", "--json"))
        require(DEFAULT_WEIGHTS in json.dumps(model), f"no learned features in {model}")
        visitor.check_answers()
        passed("ingests, trains with learned features, and names every new view")
        if "minio" in services:
            require(any(folder.glob("volumes/cache/.cache/viewcone/parts/*/*@*")), "nothing cached")
            passed("keeps large parts on the cache volume")
        logs = "".join(containers[name].log.read_text() for name in services)
        require("reclaimed" in logs, "nothing has reclaimed")
        passed("reclaims on its schedule")

        for name in services:
            containers[name].stop()
            containers[name].start()
            containers[name].wait_until_healthy()
            visitor.check_answers(1)
            passed(f"answers after a restart of {name}")
        serve.run("viewcone", "ingest", "/photos/test")
        serve.run("viewcone", "train")
        visitor.check_answers()
        serve.run("viewcone", "store", "check")
        passed("ingests and trains again, and its store is sound")


def main() -> None:
    parser = argparse.ArgumentParser("python -m deploy.check", description=__doc__)
    parser.add_argument("folder", type=Path, help="for images, volumes and logs: about 3 GB")
    work = parser.parse_args().folder.resolve()
    work.mkdir(parents=True, exist_ok=True)
    (work / ".env").unlink(missing_ok=True)
    subprocess.run(["sh", REPOSITORY / "deploy/write-env.sh"], cwd=work, check=True)
    with (work / ".env").open("a") as settings:
        settings.write("VIEWCONE_PROCESSES=1\n")
    alone = services_in(REPOSITORY / "deploy/alone.yml", work)
    cluster = services_in(COMPOSE_FILE, work)
    images = Images(work)
    try:
        images.build(cluster["redis"]["image"], cluster["minio"]["image"])
        for name, services in {"alone": alone, "cluster": cluster}.items():
            shutil.rmtree(folder := work / name, ignore_errors=True)
            write_town(folder / "photos", plan_town(3), 4, 1, 0, size=(400, 300))
            check(services, images, folder)
    except (CheckError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
