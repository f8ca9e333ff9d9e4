"""An erased photo stays out whatever happens to its metadata, and its path is not kept."""

from pathlib import Path

import pytest

from tests.curation.curator import contents, finish, id_of
from tests.sync.syncing import photos, retag, sync
from viewcone.coordinator.actions.ingest import find_sync, submit_ingest
from viewcone.shared.catalogue.edits import edit_catalogue

ERASED = {"left out, as they were erased": 1}


def is_in_store(viewcone, path):
    stored = contents(viewcone.store()).values()
    return any(
        tombstone in data for data in stored for tombstone in (bytes(path), path.read_bytes())
    )


def test_it_stays_out_of_every_way_in(synced, folder, exiftool):
    synced.run("photos", "erase", path := folder / "Arch/0.jpg")
    exiftool("-Rating=3", "-GPSLatitude=10", "-GPSLongitude=20", "-overwrite_original", path)
    assert sync(synced, folder)["respected"] == ERASED
    assert synced.json("ingest", folder, "--restore")[0]["respected"] == ERASED
    refusal = synced.run("checks", "add", path, "--landmark", "Arch", status=1)
    assert "it was erased" in refusal.stderr
    assert len(photos(synced)) == 8 and not is_in_store(synced, path)


def test_it_stays_out_of_a_pile(synced, folder):
    synced.run("photos", "erase", path := folder / "Arch/0.jpg")
    retag(path)
    proposals = synced.json("label", folder / "Arch", "--no-deep")
    assert sorted(Path(it["photo"]).name for it in proposals) == ["1.jpg", "2.jpg"]
    assert not is_in_store(synced, path)


def test_a_file_that_was_retagged_since_erases_its_photo(synced, folder):
    retag(path := folder / "Arch/0.jpg")
    synced.run("photos", "erase", path)
    assert len(photos(synced)) == 8 and not is_in_store(synced, path)


def test_a_copy_that_was_not_chosen_stays(synced, folder):
    (copy := folder / "Arch/copy.jpg").write_bytes((folder / "Arch/0.jpg").read_bytes())
    retag(copy)
    sync(synced, folder, added=1)
    assert "copies" in synced.run("photos", "erase", copy).stdout
    synced.run("ingest", "--sync", folder, "--restore")
    assert "Arch/0.jpg" in photos(synced)


def test_a_retagged_file_on_its_way_in_is_erased_too(synced, folder):
    photo, store = id_of(path := folder / "Arch/0.jpg"), synced.store()
    retag(path)
    job = submit_ingest(store, find_sync([folder], None))
    synced.run("photos", "erase", photo)
    assert finish(store, job).went_well
    assert len(photos(synced)) == 8 and not is_in_store(synced, path)


@pytest.mark.parametrize("seen", ["by a sync", "by erasing it again", "in exiftool's backup"])
def test_what_an_earlier_release_erased_is_learnt_from_its_file(synced, folder, exiftool, seen):
    synced.run("photos", "erase", path := folder / "Arch/0.jpg")
    # 0.2.0 kept only the file's hash.
    edit_catalogue(synced.store(), lambda draft: draft.erased_pictures.clear())
    if seen == "by a sync":
        sync(synced, folder)
    if seen == "by erasing it again":
        synced.run("photos", "erase", path)
    exiftool("-Rating=3", path, *([] if "backup" in seen else ["-overwrite_original"]))
    assert sync(synced, folder)["respected"] == ERASED
    path.with_name("0.jpg_original").unlink(missing_ok=True)
    assert sync(synced, folder)["respected"] == ERASED and not is_in_store(synced, path)


def test_exiftools_backup_is_no_second_photo(synced, folder, exiftool):
    synced.run("photos", "credit", path := folder / "Arch/0.jpg", "--author", "Ann")
    exiftool("-Rating=3", path)
    sync(synced, folder, replaced=1)
    assert photos(synced)["Arch/0.jpg"]["author"] == "Ann"
