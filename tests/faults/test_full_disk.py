"""One command frees a store whose disk has not a byte left."""

import shutil

import pytest

from tests.curation.curator import known, train
from tests.faults.disks import fill, mounted
from tests.product import Viewcone
from tests.servers import MinioServer
from viewcone.coordinator.actions.photos import remove_photos
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.store import keys

RESERVE = "upkeep/reserve"


@pytest.fixture(scope="module")
def grown(trained_once, tmp_path_factory):
    """With an old model, and a removed photo that only it knows."""
    viewcone = Viewcone.embedded(tmp_path_factory.mktemp("grown") / "store")
    shutil.copytree(trained_once.settings.store, viewcone.settings.store)
    store = viewcone.store()
    remove_photos(store, [min(read_catalogue(store).labels())])
    train(store, full=True)
    return viewcone


@pytest.fixture
def disk(tmp_path):
    with mounted(tmp_path / "disk", "96m") as disk:
        yield disk


def require_recovery(viewcone, disk, town):
    fill(disk)
    refusal = viewcone.run("ingest", known(town / "test")[0], "--landmark", "New", status=1).stderr
    [report] = viewcone.json("store", "reclaim", "--keep-models", 0)
    assert len(report["dropped_models"]) == 1
    assert len(viewcone.store().keys_under(keys.ORIGINALS)) == 19
    viewcone.run("ingest", known(town / "test")[0], "--landmark", "New")
    viewcone.run("store", "check")
    assert "is full" in refusal and "viewcone store reclaim" in refusal


@pytest.mark.parametrize("has_reserve", [True, False], ids=["today's", "an earlier release's"])
def test_a_folder_recovers(has_reserve, grown, disk, town):
    shutil.copytree(grown.settings.store, disk / "store")
    viewcone = Viewcone.embedded(disk / "store")
    if not has_reserve:
        viewcone.store().backend.delete(RESERVE)
    require_recovery(viewcone, disk, town)
    assert viewcone.store().has(RESERVE)


def test_a_bucket_recovers(grown, disk, town, tmp_path):
    minio = MinioServer(disk)
    minio.log = tmp_path / "minio.log"
    with minio:
        viewcone = Viewcone.embedded("s3://viewcone", **minio.environment)
        viewcone.run("store", "import", grown.settings.store)
        require_recovery(viewcone, disk, town)


def test_with_nothing_to_free_reclaim_deletes_nothing_that_is_in_use(trained_once, disk, town):
    shutil.copytree(trained_once.settings.store, disk / "store")
    viewcone = Viewcone.embedded(disk / "store")
    before = [viewcone.store().entries(prefix) for prefix in keys.LASTING]
    fill(disk)
    assert viewcone.json("store", "reclaim")[0]["objects"] == 0
    assert [viewcone.store().entries(prefix) for prefix in keys.LASTING] == before
