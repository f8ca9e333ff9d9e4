import random
import shutil

from tests.curation.curator import contents
from tests.product import Viewcone
from tests.sync.syncing import names, photos, sync
from viewcone.coordinator.actions import deliveries
from viewcone.coordinator.actions.ingest import find_delivery, find_sync, idle_sync, submit_ingest
from viewcone.coordinator.actions.undo import undo_ingest
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.jobs import ledger, runner


def test_a_sync_follows_files_and_folders_and_can_be_undone(synced, folder, pictures):
    before, landmarks = photos(synced), names(synced)
    (folder / "Arch/0.jpg").unlink()
    (folder / "Arch/1.jpg").rename(folder / "Bridge/1.jpg")
    pictures[3].save(folder / "Bridge/3.jpg", quality=50)
    pictures[9].save(folder / "Bridge/9.jpg")
    (folder / "Chapel").rename(folder / "Church")
    counts = {"added": 1, "removed": 1, "moved": 4, "replaced": 1}

    preview = sync(synced, folder, "--dry-run", **counts)
    assert preview["removals"] == [str(folder / "Arch/0.jpg")] and photos(synced) == before
    assert sync(synced, folder, **counts)["renamed"] == {"Chapel": "Church"}
    on_disk = {str(it.relative_to(folder)): it.parent.name for it in folder.glob("*/*")}
    assert {path: it["landmark"] for path, it in photos(synced).items()} == on_disk
    assert names(synced)["Church"] == landmarks["Chapel"]

    synced.run("store", "reclaim")
    synced.run("ingest", "--undo", "last")
    assert (photos(synced), names(synced)) == (before, landmarks)
    synced.run("store", "check")
    sync(synced, folder, **counts)


def test_the_curators_edits_stand(synced, folder, pictures):
    synced.run("photos", "move", folder / "Arch/0.jpg", "--to", "Bridge")
    synced.run("photos", "credit", folder / "Arch/0.jpg", folder / "Arch/2.jpg", "--author", "Ann")
    synced.run("photos", "remove", folder / "Arch/1.jpg")
    synced.run("landmarks", "rename", "Chapel", "St Mary")
    for number, picture in enumerate([pictures[0], pictures[1], pictures[20]]):
        picture.save(folder / f"Arch/{number}.jpg", quality=50)
    (folder / "Chapel").rename(folder / "Church")
    sync(synced, folder, replaced=1, moved=3, added=1, removed=1)
    after = photos(synced)
    assert (after["Arch/0.jpg"]["landmark"], after["Arch/0.jpg"]["author"]) == ("Bridge", "Ann")
    assert "Arch/1.jpg" not in after
    assert after["Arch/2.jpg"]["author"] is None  # another picture by the same name
    assert list(names(synced)) == ["Arch", "Bridge", "St Mary"]


def test_only_photos_from_the_folder_are_touched(synced, folder, pictures):
    (other := folder.with_name("photos 2") / "Arch").mkdir(parents=True)
    pictures[10].save(other / "10.jpg")
    synced.run("ingest", other.parent)
    shutil.rmtree(other)
    shutil.rmtree(folder / "Chapel")
    assert sync(synced, folder, removed=3)["removed_landmarks"] == ["Chapel"]
    assert len(synced.json("photos")) == 7 and list(names(synced)) == ["Arch", "Bridge"]
    synced.run("ingest", "--undo", "last")
    assert len(synced.json("photos", "--landmark", "Chapel")) == 3


def test_unchanged_files_are_not_read_again(synced, folder, monkeypatch):
    shutil.copy(folder / "Arch/0.jpg", folder / "Arch/copy.jpg")
    synced.run("photos", "remove", folder / "Arch/1.jpg")
    read, real = [], deliveries.read_photo_file
    monkeypatch.setattr(deliveries, "read_photo_file", lambda it: read.append(it.name) or real(it))
    sync(synced, folder)
    assert sync(synced, folder)["job"] is None and read == ["copy.jpg"]
    synced.run("ingest", "--undo", "last", status=1)
    (folder / "Arch/0.jpg").unlink()
    sync(synced, folder, moved=1)


def test_a_large_share_goes_only_when_forced_and_comes_back_with_its_edits(synced, folder):
    synced.run("photos", "credit", folder / "Arch/0.jpg", "--author", "Ann")
    away = folder.rename(folder.with_name("away"))
    assert "is not there" in synced.run("ingest", "--sync", folder, "--force", status=1).stderr
    folder.mkdir()
    assert "9 of the 9 photos" in synced.run("ingest", "--sync", folder, status=1).stderr
    assert "--force" in synced.run("ingest", "--sync", folder, "--dry-run").stderr
    (folder / "Arch").symlink_to(away / "Arch")
    synced.run("ingest", "--sync", folder, status=1)
    assert len(photos(synced)) == 9
    (folder / "Arch").unlink()
    (folder / "Arch").symlink_to(away / "not mounted")
    assert synced.json("ingest", "--sync", folder, "--force", status=1)[0]["removed"] == 6
    (folder / "Arch").unlink()
    (away / "Arch/0.jpg").rename(away / "Bridge/0.jpg")
    (away / "Bridge").rename(folder / "Bridge")
    sync(synced, folder, "--force", removed=2, moved=1, added=3)
    assert photos(synced)["Bridge/0.jpg"]["author"] == "Ann"


def test_a_half_saved_file_keeps_its_photo(synced, folder):
    before = photos(synced)
    (folder / "Arch/0.jpg").write_bytes((folder / "Arch/0.jpg").read_bytes()[:400])
    synced.run("ingest", "--sync", folder, status=1)
    assert photos(synced) == before


def test_a_changed_sidecar_is_followed(synced, folder):
    (sidecar := folder / "Arch/0.jpg.json").write_text('{"geoData":{"latitude":1,"longitude":2}}')
    assert sync(synced, folder)["updated"] == 1 and photos(synced)["Arch/0.jpg"]["latitude"] == 1
    sidecar.unlink()
    assert sync(synced, folder)["updated"] == 1 and not photos(synced)["Arch/0.jpg"]["latitude"]


def test_erasure_takes_any_path_and_reaches_what_a_sync_keeps(synced, folder, pictures):
    (folder / "Arch/0.jpg").unlink()
    pictures[3].save(folder / "Bridge/3.jpg", quality=50)
    sync(synced, folder, removed=1, replaced=1)
    for gone in ("Bridge/3.jpg", "Chapel/6.jpg"):
        (folder / gone).unlink()
    synced.run("photos", "remove", "../Chapel/6.jpg", cwd=folder / "Arch")
    [report] = synced.json("photos", "erase", "Arch/0.jpg", "./Bridge/3.jpg", cwd=folder)
    stored = contents(synced.store())
    assert len(report["erased"]) == 3
    for each in report["erased"]:
        tombstones = each["photo"].encode(), f'["{each["id"]}"]'.encode()
        assert not any(each["id"] in key for key in stored)
        assert not any(tombstone in data for data in stored.values() for tombstone in tombstones)


def test_what_a_sync_took_out_is_reclaimed_once_its_job_would_expire(synced, folder):
    (folder / "Arch/0.jpg").unlink()
    job = sync(synced, folder, removed=1)["job"]
    Viewcone({**synced.variables, "VIEWCONE_JOB_DAYS": "1e-9"}).run("store", "reclaim")
    assert len(synced.store().keys_under("originals/")) == 8
    assert "reclaimed" in synced.run("ingest", "--undo", job, status=1).stderr


def test_any_changes_end_as_a_fresh_ingest_would_and_undo_reverses_them(store, folder, pictures):
    def run(delivery):
        job = submit_ingest(store, delivery)
        while wave := runner.advance(store, job.id, False, lambda: None):
            for key in wave:
                runner.run_step(store, job.id, key, False)
        assert ledger.read_job(store, job.id).went_well
        return job.id

    def state():
        catalogue = read_catalogue(store)
        return {it.source: catalogue.label_of(it.landmark) for it in catalogue.photos.values()}

    run(find_delivery([folder], None))
    generator, fresh = random.Random(3), iter(pictures[9:])
    for turn in range(25):
        for step in range(generator.randint(1, 3)):
            path = generator.choice(sorted(folder.glob("*/*")))
            target = folder / generator.choice(["Arch", "Bridge", "Dock", "_unknown", f"F{turn}"])
            kind = generator.choice(["delete", "move", "save", "rename", "add"])
            if kind == "rename" and not target.exists():
                path.parent.rename(target)
            target.mkdir(exist_ok=True)
            if kind == "delete":
                path.unlink()
            elif kind == "move":
                path.rename(target / path.name)
            elif kind == "save":
                path.write_bytes(path.read_bytes() + b"\0")
            elif kind == "add":
                next(fresh).save(target / f"{turn}-{step}.jpg")
        before, expected = state(), {str(it): it.parent.name for it in folder.glob("*/*")}
        if not idle_sync(store, delivery := find_sync([folder], None, force=True)):
            job = run(delivery)
            if state() != before:
                undo_ingest(store, job)
                assert state() == before
                run(delivery)
        assert state() == expected and idle_sync(store, delivery)
        live = {landmark.name for landmark in read_catalogue(store).live_landmarks()}
        assert live == set(expected.values()) - {"_unknown"}
