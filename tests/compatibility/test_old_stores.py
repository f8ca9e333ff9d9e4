"""A store of every recorded format opens whole."""

import json
import re
import tarfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from tests.compatibility.record import answers
from tests.product import Viewcone
from viewcone.shared.catalogue.edits import migrate
from viewcone.shared.catalogue.storage import live_pages, read_catalogue
from viewcone.shared.store import keys, tree
from viewcone.shared.store.checksum import FORMAT
from viewcone.shared.store.folder import FolderBackend
from viewcone.shared.store.store import Store, backend_at

FORMATS = [1, 2]


class Recorded:
    """A recorded store, put byte for byte into a folder or a bucket."""

    def __init__(self, version, place, request):
        self.folder = folder = request.getfixturevalue("tmp_path")
        with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.xz")) as archive:
            archive.extractall(folder, filter="data")
        self.expected = json.loads((folder / "expected.json").read_text())
        self.viewcone = Viewcone.embedded(folder / "store")
        if place == "s3":
            minio = request.getfixturevalue("minio_server")
            self.viewcone = Viewcone.embedded("s3://viewcone", **minio.environment)
        self.backend = backend_at(self.viewcone.settings.store, self.viewcone.settings)
        source = FolderBackend(folder / "store")
        self.objects = {entry.key: source.get(entry.key).data for entry in source.entries("")}
        self.backend.prepare()
        self.put_back(self.objects if place == "s3" else [])

    def put_back(self, wanted):
        for key in wanted:
            self.backend.put(key, self.objects[key])

    def formats(self):
        """Of the marker and the records. A release refuses any that is later than its own."""
        checksummed = (
            self.backend.get(key).data for key in (keys.MARKER, keys.CATALOGUE, keys.REGISTRY)
        )
        return {int(re.search(rb"format=(\d+)", data)[1]) for data in checksummed}

    def check_lists(self):
        for name, then in self.expected["lists"].items():
            # Since then there may be more fields, and more jobs.
            now = (
                self.viewcone.json(name)[-len(then) :]
                if name == "jobs"
                else self.viewcone.json(name)
            )
            for old, new in zip(then, now, strict=True):
                assert {field: new[field] for field in old} == old

    def check_answers(self):
        kept = {Path(photo["photo"]).parent.name for photo in self.expected["lists"]["photos"]}
        shown = sorted(folder.name for folder in self.folder.glob("test/[!_]*"))
        for model, then in self.expected["answers"].items():
            now = answers(self.viewcone, self.folder, model)
            for name, old, new in zip(shown, then, now, strict=True):
                # A removed landmark got another's name in format 1, and may be "unknown" now.
                assert new == old or (name not in kept and new[0] is None)


@pytest.mark.parametrize("version", FORMATS)
def test_a_store_lists_and_answers_before_and_after_it_is_migrated(version, request, tmp_path):
    old = Recorded(version, "folder", request)
    old.check_lists()
    old.check_answers()
    old.viewcone.run("store", "export", tmp_path / "export")
    Viewcone.embedded(tmp_path / "restored").run("store", "import", tmp_path / "store")
    assert old.formats() == {version}

    said = old.viewcone.run("store", "check").stderr
    assert f"format {FORMAT}" in said and ("pages" in said) == (version == 1)
    assert old.formats() == {FORMAT}
    old.check_lists()
    old.viewcone.run("store", "reclaim")
    old.check_answers()
    assert old.viewcone.json("train", "--no-deep")[0]["published"]
    old.check_answers()


class KilledError(BaseException):
    pass


class Dying:
    """A backend whose process dies at its n-th write."""

    def __init__(self, backend, writes):
        self._backend, self._writes, self._left = backend, count(), writes

    def __getattr__(self, name):
        if name.startswith(("put", "delete")) and next(self._writes) >= self._left:
            raise KilledError
        return getattr(self._backend, name)


@pytest.mark.parametrize("place", ["folder", "s3"])
def test_a_migration_may_be_killed_at_any_write(place, request, monkeypatch):
    monkeypatch.setattr(tree, "LEAF_BYTES", 3000)
    old = Recorded(1, place, request)
    rows = list(read_catalogue(Store(old.backend)).tree.scan())
    for writes in count():
        old.put_back([keys.MARKER, keys.CATALOGUE, keys.replica(keys.CATALOGUE), keys.REGISTRY])
        for prefix in (keys.PAGES, keys.replica(keys.PAGES), "locks/"):
            old.backend.delete_under(prefix)
        has_ended = False
        with suppress(KilledError):
            migrate(Store(Dying(old.backend, writes)))
            has_ended = True
        # No page is written while 0.1.0 could still change the record that it is made from.
        assert old.formats() == {FORMAT} or not any(old.backend.entries(keys.PAGES))
        assert list(read_catalogue(Store(old.backend)).tree.scan()) == rows
        old.backend.delete(keys.CATALOGUE_LOCK)  # or the next writer would wait two seconds
        migrate(store := Store(old.backend))
        assert live_pages(store)[1] and list(read_catalogue(store).tree.scan()) == rows
        if has_ended:
            break
    assert writes > 10
    old.viewcone.run("store", "check")
    old.check_lists()
    old.check_answers()
