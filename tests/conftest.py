import gc
import os
import shutil
import subprocess

import pytest

from tests.product import Viewcone
from tests.servers import MinioServer, RedisServer
from viewcone.coordinator.demo.town import plan_town, write_town
from viewcone.shared.store.folder import FolderBackend
from viewcone.shared.store.store import Store
from viewcone.workers.process import use_one_thread

TOWN_SIZE = (400, 300)
LONGEST = ("simulation", "faults", "deploy", "web", "library", "manual")
# A small job is done sooner than a second process starts.
ONE_PROCESS = {"VIEWCONE_PROCESSES": "1"}


def pytest_configure():
    use_one_thread()
    Viewcone.in_process = True


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no core waits for them at the end."""
    gc.freeze()  # or each full collection would walk through every library
    items.sort(key=lambda it: it.path.parent.name not in LONGEST)


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    """Four synthetic buildings, as train/<name>/, test/<name>/ and test/_unknown/. Read only."""
    folder = tmp_path_factory.mktemp("town")
    write_town(folder, plan_town(4), train=5, test=1, strangers=1, size=TOWN_SIZE)
    return folder


@pytest.fixture(scope="session")
def trained_once(tmp_path_factory, town):
    """The town, ingested and trained without the network. Read only: `trained` is a copy."""
    viewcone = Viewcone.embedded(tmp_path_factory.mktemp("trained") / "store")
    viewcone.run("ingest", town / "train")
    viewcone.run("train", "--no-deep")
    return viewcone


@pytest.fixture(scope="session")
def learnt_once(tmp_path_factory, trained_once):
    """The same with the network. Read only."""
    shutil.copytree(trained_once.settings.store, store := tmp_path_factory.mktemp("deep") / "store")
    (viewcone := Viewcone.embedded(store)).run("train", "--deep")
    return viewcone


@pytest.fixture
def trained(trained_once, tmp_path):
    shutil.copytree(trained_once.settings.store, tmp_path / "store")
    return Viewcone.embedded(tmp_path / "store", **ONE_PROCESS)


@pytest.fixture(scope="session")
def town_answers(trained_once, town):
    """What an undisturbed installation says of the town's test photos."""
    return trained_once.json("recognize", town / "test")


@pytest.fixture
def viewcone(tmp_path):
    """An embedded installation with an empty store."""
    return Viewcone.embedded(tmp_path / "store", **ONE_PROCESS)


@pytest.fixture
def store(tmp_path):
    return Store(FolderBackend(tmp_path / "store"))


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path / "servers") as server:
        yield server


@pytest.fixture
def minio_server(tmp_path):
    with MinioServer(tmp_path / "servers") as server:
        yield server


@pytest.fixture
def exiftool():
    if not shutil.which("exiftool"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("exiftool is not installed")
    return lambda *arguments, **options: subprocess.check_output(
        ["exiftool", *arguments], **options
    )
