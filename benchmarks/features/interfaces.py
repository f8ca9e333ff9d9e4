"""The features as their users call them. An interface has a method for each one that it offers."""

import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import viewcone
from benchmarks.timing import photos_in
from tests.api.serving import Client, Served
from tests.product import COMMAND, Viewcone, Worker
from tests.servers import MinioServer, RedisServer

POLL_S = 0.1


@dataclass(frozen=True)
class Photos:
    """A folder with train/ and test/."""

    folder: Path

    @property
    def train(self) -> list[Path]:
        return sorted(self.folder.glob("train/*/*"))

    @property
    def test(self) -> list[Path]:
        return sorted(self.folder.glob("test/*/*"))

    @property
    def known(self) -> list[Path]:
        return photos_in(self.folder / "test")

    @property
    def landmark(self) -> str:
        return self.known[0].parent.name


@dataclass
class Commands:
    photos: Photos
    installation: Viewcone
    scratch: Path
    program: Sequence[str | Path] = tuple(COMMAND)

    def _run(self, *arguments: object) -> None:
        line, environment = [*self.program, *map(str, arguments)], self.installation.environment
        done = subprocess.run(line, env=environment, cwd=self.scratch, capture_output=True)
        assert not done.returncode, done.stderr.decode()

    def learn(self) -> None:
        self._run("ingest", self.photos.folder / "train")
        self._run("train")

    def train(self) -> None:
        self._run("train")

    def recognize(self, photo: Path) -> None:
        self._run("recognize", photo)

    def recognize_all(self) -> None:
        self._run("recognize", self.photos.folder / "test")

    def list_landmarks(self) -> None:
        self._run("landmarks")

    def edit(self, photo: Path) -> None:
        self._run("landmarks", "describe", self.photos.landmark, f"note={photo.name}")

    def inspect(self, photo: Path) -> None:
        self._run("inspect", photo)

    def audit(self) -> None:
        self._run("audit")

    def hold_out(self) -> None:
        self._run("evaluate", "--holdout", "--split-shoots")

    def add(self) -> None:
        self._run("ingest", self.photos.known[0], "--landmark", self.photos.landmark)
        self._run("train")

    def label(self) -> None:
        self._run("label", self.photos.folder / "test", "--out", self.scratch / "labels")

    def export(self) -> None:
        self._run("store", "export", self.scratch / "export")


@dataclass
class Library:
    photos: Photos

    def learn(self) -> None:
        self._recognizer = viewcone.Recognizer.fit(self.photos.folder / "train")

    def recognize(self, photo: Path) -> None:
        self._recognizer.recognize(photo)

    def recognize_all(self) -> None:
        for photo in self.photos.test:
            self.recognize(photo)


@dataclass
class Http:
    photos: Photos
    admin: Client

    def _job(self, route: str, **options: object) -> None:
        job = self.admin.call("POST", f"/v1/{route}", 202, **options)
        while not job["ended_at"]:
            time.sleep(POLL_S)
            job = self.admin.call("GET", f"/v1/jobs/{job['id']}")
        assert job["state"] == "done", job

    def _files(self, paths: Sequence[Path]) -> list[tuple[str, tuple[str, bytes]]]:
        return [("photos", (f"{it.parent.name}/{it.name}", it.read_bytes())) for it in paths]

    def learn(self) -> None:
        self._job("photos", files=self._files(self.photos.train))
        self.train()
        self._landmark = self.admin.call("GET", "/v1/landmarks")["items"][0]["id"]

    def train(self) -> None:
        self._job("models")

    def recognize(self, photo: Path) -> None:
        self.admin.recognize(photo)

    def recognize_all(self) -> None:
        for photo in self.photos.test:
            self.recognize(photo)

    def list_landmarks(self) -> None:
        self.admin.call("GET", "/v1/landmarks")

    def edit(self, photo: Path) -> None:
        fields = {"fields": {"note": photo.name}}
        self.admin.call("PATCH", f"/v1/landmarks/{self._landmark}", json=fields)

    def inspect(self, photo: Path) -> None:
        self.admin.call("POST", "/v1/photos:inspect", files={"photo": photo.read_bytes()})

    def audit(self) -> None:
        self._job("audit")

    def hold_out(self) -> None:
        self._job("holdout", json={"keep_shoots": False})

    def add(self) -> None:
        self._job("photos", files=self._files(self.photos.known[:1]))
        self.train()

    def label(self) -> None:
        self._job("photos:label", files=self._files(self.photos.test))


@contextmanager
def opened(name: str, photos: Photos, scratch: Path, release: Path | None) -> Iterator[object]:
    """With an empty store. Servers and workers are ready before anything is timed."""
    scratch.mkdir()
    embedded = Viewcone.embedded(scratch / "store")
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, scratch)
        if name == "Python":
            yield Library(photos)
        elif name == "HTTP":
            yield Http(photos, stack.enter_context(Served(embedded, scratch)).admin)
        elif name == "Cluster":
            servers = [stack.enter_context(kind(scratch)) for kind in (RedisServer, MinioServer)]
            cluster = Viewcone.on_servers(*servers)
            cluster.store()
            stack.enter_context(Worker(cluster, scratch / "worker")).wait_until_ready()
            yield Commands(photos, cluster, scratch)
        elif name == "Release":
            without_ours = Viewcone(embedded.variables | {"PYTHONPATH": ""})
            yield Commands(photos, without_ours, scratch, [release])
        else:
            yield Commands(photos, embedded, scratch)
