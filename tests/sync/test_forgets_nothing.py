"""A photo goes only when its file is known to be gone, and gets back all it had if it returns."""

import shutil

import numpy as np
import pytest

from tests.curation.curator import finish, table
from tests.inputs.saved_lists import zipped
from tests.inputs.test_videos_and_zips import SIZE, write_video
from tests.product import Viewcone
from tests.sync.syncing import evict, names, photos, retag, sync
from viewcone.coordinator.actions.ingest import find_sync, submit_ingest

XMP = (
    '<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<Description GPSLatitude="10,30N" GPSLongitude="20,0E" creator="Ann"/></RDF>'
)


def said(viewcone):
    """What people have said of each photo, by its file's name."""
    details = "landmark", "author", "licence", "showable", "latitude"
    listed = viewcone.json("photos")
    return {it["photo"].rpartition("/")[2]: [it[each] for each in details] for it in listed}


def sources(viewcone):
    return {photo["photo"] for photo in viewcone.json("photos")}


def on_disk(folder):
    return set(map(str, folder.glob("*/*.jpg")))


def close_undo_window(viewcone):
    Viewcone({**viewcone.variables, "VIEWCONE_JOB_DAYS": "1e-9"}).run("store", "reclaim")


@pytest.fixture
def curated(synced, folder):
    synced.run("photos", "credit", *folder.glob("*/*"), "--author", "Ann", "--show")
    synced.run("photos", "move", folder / "Arch/0.jpg", "--to", "Chapel")
    synced.run("landmarks", "rename", "Arch", "Old Arch")
    return synced


@pytest.mark.parametrize("how", ["at once", "late", "saved again", "renamed", "by ingest"])
def test_files_that_return_get_back_all_that_they_had(curated, folder, pictures, how):
    before, landmarks = said(curated), names(curated)
    away = folder.rename(folder.with_name("away"))
    folder.mkdir()
    assert sync(curated, folder, "--force", removed=9)["removed_landmarks"] == ["Bridge", "Chapel"]
    if how != "at once":
        close_undo_window(curated)
    if how == "saved again":
        retag(away / "Arch/0.jpg")
        pictures[3].save(away / "Bridge/3.jpg", quality=50)
    if how == "renamed":
        (away / "Arch").rename(away / "Gate")
    away.rename(folder)
    command = "ingest", folder, *([] if how == "by ingest" else ["--sync"])
    curated.run(*command)
    assert (said(curated), names(curated)) == (before, landmarks)

    curated.run("ingest", "--undo", "last")
    assert not said(curated) and list(names(curated)) == ["Old Arch"]
    curated.run(*command)
    assert (said(curated), names(curated)) == (before, landmarks)
    assert sources(curated) == on_disk(folder) and sync(curated, folder)["job"] is None
    curated.run("store", "check")


def test_landmarks_that_were_merged_take_their_files_back(synced, folder):
    synced.run("landmarks", "merge", "Arch", "Bridge")
    before, away = said(synced), folder.rename(folder.with_name("away"))
    folder.mkdir()
    sync(synced, folder, "--force", removed=9)
    away.rename(folder)
    sync(synced, folder, added=9)
    assert said(synced) == before


def test_a_removed_photo_stays_out_when_its_file_returns_changed(synced, folder, pictures):
    synced.run("photos", "remove", folder / "Arch/0.jpg")
    (folder / "Arch/0.jpg").unlink()
    sync(synced, folder)
    pictures[0].save(folder / "Bridge/0.jpg", quality=50)
    assert sync(synced, folder)["respected"] == {"left out, as they were removed": 1}


@pytest.mark.parametrize("how", ["moved", "linked", "copied first", "unzipped"])
def test_a_folder_is_followed_to_another_path(viewcone, folder, pictures, how):
    archive = folder.with_name("archive")
    if how == "unzipped":
        files = {str(it.relative_to(folder.parent)): it.read_bytes() for it in folder.glob("*/*")}
        (first := folder.with_suffix(".zip")).write_bytes(zipped(files))
    viewcone.run("ingest", first if how == "unzipped" else folder)
    viewcone.run("photos", "credit", *folder.glob("*/*"), "--author", "Ann")
    before, paths = said(viewcone), sources(viewcone)
    if how == "copied first":
        shutil.copytree(folder, archive)
        sync(viewcone, archive)
        assert sources(viewcone) == paths
        shutil.rmtree(folder)
    else:
        folder.rename(archive)
    if how == "linked":
        folder.symlink_to(archive)
    if how == "unzipped":
        first.unlink()
    (archive / "Arch/0.jpg").unlink()
    pictures[3].save(archive / "Bridge/3.jpg", quality=50)
    sync(viewcone, archive, moved=7, removed=1, replaced=1)
    assert sources(viewcone) == on_disk(archive)
    assert said(viewcone) == {name: it for name, it in before.items() if name != "0.jpg"}
    viewcone.run("ingest", "--undo", "last")
    assert sources(viewcone) == paths
    (archive / "Arch/1.jpg").unlink()
    sync(viewcone, archive, moved=6, removed=2, replaced=1)


def test_a_moved_folder_keeps_a_tables_labels_though_every_file_was_retagged(viewcone, folder):
    rows = [(path, "Town Hall") for path in sorted(folder.glob("*/*"))]
    viewcone.run("ingest", table(folder.with_name("t.csv"), ("path", "landmark"), *rows))
    archive = folder.rename(folder.with_name("archive"))
    for path in archive.glob("*/*"):
        retag(path)
    sync(viewcone, archive, replaced=9)
    assert list(names(viewcone)) == ["Town Hall"] and sources(viewcone) == on_disk(archive)


def test_a_few_copies_do_not_make_a_folder_stand_for_one_that_is_away(synced, folder):
    away = folder.rename(folder.with_name("not mounted"))
    shutil.copytree(away / "Arch", (few := folder.with_name("few")) / "Arch")
    sync(synced, few, moved=3)
    assert len(said(synced)) == 9


def test_photos_stay_while_their_files_are_there(viewcone, folder, pictures):
    for number, name in ((10, "tour.mp4"), (11, "cut.mp4")):
        picture = pictures[number].convert("RGB").resize(SIZE)
        write_video(folder / "Arch" / name, [np.array(picture)] * 3)
    pictures[12].save(loose := folder.with_name("12.jpg"))
    (folder / "more.zip").write_bytes(zipped({"Dock/12.jpg": loose.read_bytes()}))
    (folder / "Arch/1.jpg").rename(folder / "Arch/no suffix")
    (folder / "Arch/2.jpg").rename(odd := folder / "Arch/two\nlines.jpg")
    viewcone.run("ingest", folder, folder / "more.zip")
    before = said(viewcone)
    assert len(before) == 12

    pictures[13].save(folder / "Arch/tour.jpg")
    for emptied in ("cut.mp4", "no suffix"):
        (folder / "Arch" / emptied).write_bytes(b"")
    for path in (folder / "Arch/0.jpg", odd):
        evict(path)
    assert sync(viewcone, folder, "--force", added=1)["unread"] == 6
    assert sync(viewcone, folder)["job"] is None
    archive = folder.rename(folder.with_name("archive"))
    sync(viewcone, archive, moved=13)
    assert before.items() <= said(viewcone).items()

    (archive / "more.zip").write_bytes(b"half a zip")
    sync(viewcone, archive)
    (archive / "more.zip").write_bytes(zipped({"Dock/notes.txt": b""}))
    for name in ("cut.mp4", "tour.mp4", ".0.jpg.icloud"):
        (archive / "Arch" / name).unlink()
    sync(viewcone, archive, removed=4)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_text(XMP[:80]),
        lambda path: path.write_text(""),
        lambda path: path.unlink() or path.symlink_to("not mounted"),
        evict,
    ],
    ids=["cut short", "empty", "broken link", "evicted"],
)
def test_a_sidecar_that_cannot_be_read_still_says_what_it_said(synced, folder, spoil):
    (sidecar := folder / "Arch/0.jpg.xmp").write_text(XMP)
    (folder / "Arch/0.jpg.json").write_text('{"geoData":{"latitude":1,"longitude":2}}')
    sync(synced, folder)
    before = said(synced)
    assert photos(synced)["Arch/0.jpg"]["latitude"] == 10.5
    spoil(sidecar)
    status = int(sidecar.is_symlink())  # a broken link is a failure of its own
    synced.run("ingest", folder, status=status)
    retag(folder / "Arch/0.jpg")
    [report] = synced.json("ingest", "--sync", folder, status=status)
    assert said(synced) == before and (report["replaced"], report["unread_sidecars"]) == (1, 1)


@pytest.mark.parametrize("order", [1, -1])
def test_two_syncs_of_one_file_may_end_in_any_order(curated, folder, order):
    before, store, jobs = said(curated), curated.store(), []
    for note in (b"one star", b"two stars"):
        retag(folder / "Arch/0.jpg", note)
        jobs.append(submit_ingest(store, find_sync([folder], None)))
    for job in jobs[::order]:
        finish(store, job)
    curated.run("ingest", "--sync", folder)
    assert said(curated) == before and len(curated.json("photos")) == 9
