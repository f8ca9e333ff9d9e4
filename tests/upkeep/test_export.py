"""An export that is brought up to date. `tests/simulation` has exports that meet each other."""

import shutil
from itertools import count

import pytest

from tests.curation.curator import ask, contents, id_of, ingest, known, train
from tests.curation.test_erasure import found_in, traces_of
from tests.product import Viewcone
from viewcone.coordinator.actions.erasure import Selection, erase_photos
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import UnavailableError
from viewcone.shared.models.manifest import load_manifest, save_manifest
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.store import keys
from viewcone.shared.store.folder import FolderBackend
from viewcone.shared.store.store import Marker, Store, backend_at
from viewcone.shared.upkeep.export import copy_store, export_store
from viewcone.shared.upkeep.transfer import mentioned_by, records_of


@pytest.fixture
def backup(trained, tmp_path):
    trained.run("store", "export", tmp_path / "backup")
    return FolderBackend(tmp_path / "backup")


def lasting(store):
    return {key: data for key, data in contents(store).items() if key.startswith(keys.LASTING)}


def installed_on(backend):
    return Viewcone.embedded(backend.root, VIEWCONE_PROCESSES="1")


def test_only_what_is_new_is_copied_and_what_is_reclaimed_goes(trained, town, minio_server):
    owner, store = Viewcone(trained.variables | minio_server.environment), trained.store()
    owner.run("store", "export", "s3://backup")
    assert owner.json("store", "export", "s3://backup")[0]["objects"] == 0
    before = lasting(store)
    ingest(store, town / "test")
    train(store)
    owner.run("store", "reclaim", "--keep-models", 0)

    [report] = owner.json("store", "export", "s3://backup")

    after = lasting(store)
    assert lasting(Store(backend_at("s3://backup", owner.settings))) == after
    changed = {key for key, _ in after.items() - before.items()}
    assert report["objects"] == len(changed - set(map(keys.replica, keys.EVERY_RECORD)))
    assert report["deleted"] == len(before.keys() - after.keys()) > 0


def test_an_erasure_reaches_an_export_that_was_tried_out_and_checked(trained, backup, town):
    store, path = trained.store(), known(town / "train")[0]
    tombstones = traces_of(store, path)
    installed_on(backup).run("recognize", path)
    installed_on(backup).run("store", "check")
    assert found_in(contents(Store(backup)).values(), tombstones) == tombstones.keys() - {"row"}
    erase_photos(store, Selection([id_of(path)]))

    trained.run("store", "export", backup.root)

    assert found_in(contents(Store(backup)).values(), tombstones) == set()
    assert lasting(Store(backup)) == lasting(store)


class Failing:
    """A backend that is lost after so many writes."""

    def __init__(self, backend, writes):
        self.backend, self.writes, self.made = backend, writes, count()

    def __getattr__(self, name):
        if name.startswith(("put", "delete")) and next(self.made) >= self.writes:
            raise UnavailableError("cut off")
        return getattr(self.backend, name)


def test_an_update_that_is_cut_off_leaves_an_export_that_restores(trained, backup, town, tmp_path):
    store, erased, query = trained.store(), known(town / "train")[0], known(town / "test")[-1]
    tombstones = traces_of(store, erased)
    erase_photos(store, Selection([id_of(erased)]))
    ingest(store, known(town / "test")[0], landmark=erased.parent.name)
    train(store)
    trained.run("store", "reclaim", "--keep-models", 0)
    states = []
    for attempt in range(200):
        try:
            # What an attempt has copied stays, so the next is cut off further on.
            export_store(store.backend, Failing(backup, 4 + attempt // 8))
            break
        except UnavailableError:
            backup.delete_under(keys.LEASES)  # as if it had run out
        needed = mentioned_by(records := records_of(Store(backup)), Store(backup))
        assert Store(backup).existing(needed) == needed
        if records not in states:
            states.append(records)
            place = FolderBackend(tmp_path / f"restored-{attempt}")
            assert not copy_store(backup, place).damaged
            restored = Store(place)
            assert ask(restored, [query])[0].landmark == query.parent.name
            if id_of(erased) in read_catalogue(restored).erased_photos:
                assert found_in(contents(restored).values(), tombstones) == set()
    assert len(states) >= 2
    assert lasting(Store(backup)) == lasting(store)


@pytest.mark.parametrize("use", ["landmarks rename", "ingest", "train"])
def test_an_export_that_has_gone_live_is_left_alone(use, trained, backup, town):
    name = known(town / "train")[0].parent.name
    arguments = {"landmarks rename": [name, "Annex"], "ingest": [town / "train"], "train": []}
    installed_on(backup).run(*use.split(), *arguments[use])
    before = contents(Store(backup))
    assert "export to a new place" in trained.run("store", "export", backup.root, status=1).stderr
    assert contents(Store(backup)) == before


def test_no_other_store_is_overwritten(trained, backup, tmp_path):
    empty, restored = (Viewcone.embedded(tmp_path / name) for name in ("empty", "restored"))
    empty.store()
    restored.run("store", "import", backup.root)
    stale = Viewcone.embedded(shutil.copytree(trained.settings.store, tmp_path / "stale"))
    trained.run("photos", "remove", trained.json("photos")[0]["id"])
    trained.run("store", "export", backup.root)
    for source, target in [
        (trained, empty.settings.store),
        (trained, restored.settings.store),
        (trained, trained.settings.store),
        (restored, backup.root),
        (stale, backup.root),
    ]:
        place = Store(backend_at(str(target), trained.settings))
        before = lasting(place)
        assert "export to a new place" in source.run("store", "export", target, status=1).stderr
        assert lasting(place) == before


def test_what_the_store_has_lost_stays_in_its_export(trained, backup):
    store, before = trained.store(), lasting(Store(backup))
    lost, damaged, *_ = store.keys_under(keys.ORIGINALS)
    store.backend.delete(lost)
    store.backend.put(damaged, b"torn")
    trained.run("store", "export", backup.root)
    assert lasting(Store(backup)) == before


def test_a_photo_that_has_rotted_in_the_export_is_replaced_after_a_check(trained, backup):
    key = trained.store().keys_under(keys.ORIGINALS)[0]
    data = backup.get(key).data
    backup.put(key, data[::-1])
    installed_on(backup).run("store", "check", status=1)
    assert trained.json("store", "export", backup.root)[0]["objects"] == 1
    assert backup.get(key).data == data


def test_a_torn_catalogue_does_not_replace_a_whole_one(trained, backup, town):
    store, before = trained.store(), records_of(Store(backup))
    ingest(store, town / "test")
    new = set(store.keys_under(keys.PAGES)) - set(Store(backup).keys_under(keys.PAGES))
    for key in (min(new), keys.replica(min(new))):
        store.backend.delete(key)
    assert "store check" in trained.run("store", "export", backup.root, status=1).stderr
    assert records_of(Store(backup)) == before


def test_what_is_rewritten_at_the_same_size_is_copied_again(trained, backup):
    store, counts = trained.store(), f"{keys.COUNTS}2026-01-05-{'0' * 16}"
    store.save(counts, Marker(id="1"))
    export_store(store.backend, backup)
    store.save(counts, Marker(id="2"))
    manifest = load_manifest(store, REGISTRY.read(store).published)
    [old], new = manifest.parts["roster"], f"{keys.PARTS}roster/{'0' * 32}"
    store.backend.put(new, store.backend.get(old).data)
    manifest.parts["roster"] = [new]
    save_manifest(store, manifest)
    trained.run("store", "export", backup.root)
    assert lasting(Store(backup)) == lasting(store)
