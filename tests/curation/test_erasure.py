"""After an erasure nothing of a photo is left: not in the store, and not in memory."""

import gc
import shutil

import numpy as np
import pytest

from tests.curation.curator import (
    altered,
    ask,
    contents,
    finish,
    id_of,
    ingest,
    known,
    smaller,
    table,
)
from tests.product import Viewcone, Worker, until
from viewcone.coordinator.actions import photos
from viewcone.coordinator.actions.audit import submit_audit
from viewcone.coordinator.actions.checks import add_checks
from viewcone.coordinator.actions.erasure import Selection, erase_photos
from viewcone.coordinator.actions.ingest import find_delivery, submit_ingest
from viewcone.coordinator.actions.recognition import QueryOptions, submit_recognition
from viewcone.coordinator.actions.thumbnails import reduced
from viewcone.coordinator.actions.training import submit_training
from viewcone.shared.catalogue import erasures
from viewcone.shared.catalogue.photo_edits import Credit
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.config import TrainingOptions
from viewcone.shared.errors import NotFoundError, UnavailableError
from viewcone.shared.features.extractors import DEFAULT_EXTRACTOR
from viewcone.shared.features.local import Features
from viewcone.shared.index.segment import Segment
from viewcone.shared.jobs import ledger, runner
from viewcone.shared.models.manifest import load_manifest
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.photos.sources import file_source
from viewcone.shared.photos.tags import Tags
from viewcone.shared.store import keys
from viewcone.shared.store.arrays import load_arrays
from viewcone.shared.store.store import backend_at
from viewcone.shared.store.tree import Node
from viewcone.shared.upkeep import erasure
from viewcone.shared.upkeep.check import check_store
from viewcone.shared.upkeep.export import copy_store

AUTHOR = "Wilhelmina Quist"


def traces_of(store, path):
    """Byte strings that only this photo can have put anywhere."""
    photo, data = read_catalogue(store).photos[id_of(path)], path.read_bytes()
    features = load_arrays(store, keys.per_photo(DEFAULT_EXTRACTOR.name, photo.id), Features)
    parts = load_manifest(store, REGISTRY.read(store).published).parts["segments"]
    [rows] = [
        segment.rows(slot)
        for segment in (load_arrays(store, key, Segment) for key in parts)
        for slot, id_ in enumerate(segment.photos)
        if id_.tobytes().hex() == photo.id
    ]
    return {
        "bytes": data[len(data) // 2 :][:64],
        "descriptor": features.descriptors[0].tobytes(),
        "keypoints": features.points[:8].tobytes(),
        "signature": rows.signatures[0].tobytes(),
        "row": f'"{photo.id}/'.encode(),
        "fingerprint": photo.fingerprint.encode(),
        "latitude": repr(photo.recorded.latitude).encode(),
        "longitude": repr(photo.recorded.longitude).encode(),
        "source": str(path).encode(),
    }


def found_in(objects, tombstones):
    return {
        name for name, tombstone in tombstones.items() if any(tombstone in data for data in objects)
    }


def in_memory():
    """Every array, position and page that this process holds, by identity."""
    gc.collect()
    everything = gc.get_objects()
    arrays = [each for each in gc.get_referents(*everything) if type(each) is np.ndarray]
    return {id(it): it for it in [*arrays, *(it for it in everything if type(it) in (Tags, Node))]}


def held_in_memory(tombstones, of_other_tests):
    held = [each for key, each in in_memory().items() if key not in of_other_tests]
    texts = [it.tobytes() if type(it) is np.ndarray else repr(it).encode() for it in held]
    return found_in(texts, tombstones)


def leave_traces_everywhere(store, path, tmp_path):
    """In older models, jobs that were left open or failed, and what crashes leave behind."""
    photo, data = id_of(path), path.read_bytes()
    position = read_catalogue(store).photos[photo].recorded.position
    header, row = (
        ("path", "landmark", "author", "lat", "lon"),
        (path.parent.name, AUTHOR, *position),
    )
    failing = table(tmp_path / "list.csv", header, (path, *row), ("missing.jpg", *row))
    assert ingest(store, failing).state == "failed"
    finish(store, submit_audit(store))
    tags = Tags(latitude=position[0], longitude=position[1])
    waiting = submit_recognition(store, [file_source(path)], QueryOptions(tags=tags))
    copy = altered(path, tmp_path / "copy.jpg", smaller)
    assert ask(store, [copy])[0].reference.author == AUTHOR
    store.backend.put(keys.per_photo("thumbnail", photo), reduced(data, 200))
    store.backend.put(keys.DAMAGED + photo, data[:-1])
    store.backend.put(keys.INCOMING + keys.token(), data)
    return waiting


def test_nothing_is_left_in_any_object_or_cache(trained, town, tmp_path, monkeypatch):
    monkeypatch.setattr(erasures, "WATCH_INTERVAL_S", 0.05)
    monkeypatch.setattr(erasure, "LONGEST_WRITE_S", 0.1)
    of_other_tests = in_memory()  # whose stores have the same photo, and do not erase it
    worker, path = trained.store(), known(town / "train")[0]
    tombstones = traces_of(worker, path) | {"author": AUTHOR.encode()}
    waiting = leave_traces_everywhere(worker, path, tmp_path).id
    erasures.watch_erasures(worker)
    assert found_in(contents(worker).values(), tombstones) == tombstones.keys()
    assert {"signature", "latitude"} <= held_in_memory(tombstones, of_other_tests)

    [report] = trained.json("photos", "erase", "--author", AUTHOR.upper())

    assert report["erased"] == [{"id": id_of(path), "photo": str(path)}]
    assert found_in(contents(worker).values(), tombstones) == set()
    assert not [key for key in contents(worker) if id_of(path) in key]
    assert not any(id_of(path).encode() in data for data in parts_of(worker))
    until(lambda: not held_in_memory(tombstones, of_other_tests), patience_s=20)
    assert (
        finish(worker, ledger.read_job(worker, waiting)).result.answers[0].error == "it was erased"
    )
    queries = known(town / "test")
    assert [each.landmark for each in ask(worker, queries)] == [q.parent.name for q in queries]
    assert check_store(worker).faults == []

    report = ingest(worker, town / "train", restore=True).result
    assert (report.added, report.respected) == (0, {"left out, as they were erased": 1})


def test_its_path_leaves_answers_and_the_failures_of_other_files(town_store, town, tmp_path):
    path, other = known(town / "train")[0], known(town / "train")[-1].parent.name
    copy = shutil.copy(path, tmp_path / "by-another-name.jpg")
    ask(town_store, [path, copy])
    assert str(path) in ingest(town_store, copy, landmark=other).result.failures[0].error
    town_store.backend.delete(keys.original(id_of(path)))
    trained = finish(town_store, submit_training(town_store, TrainingOptions(method="paper")))
    assert trained.result.failures[0].photo == str(path)

    erase_photos(town_store, Selection([id_of(path)]))
    tombstones = {"path": str(path).encode(), "copy": copy.name.encode()}
    assert found_in(contents(town_store).values(), tombstones) == set()


def parts_of(store):
    return [data for key, data in contents(store).items() if key.startswith(keys.PARTS)]


def test_an_idle_worker_empties_its_caches(redis_server, minio_server, trained, town, tmp_path):
    cluster, path = Viewcone.on_servers(redis_server, minio_server), known(town / "train")[0]
    copy_store(trained.store().backend, backend_at("s3://viewcone", cluster.settings))
    store = cluster.store()
    tombstones = traces_of(store, path)
    with Worker(cluster, tmp_path / "worker", "--concurrency", 1) as worker:
        cluster.run("recognize", known(town / "test")[0])
        erase_photos(store, Selection([id_of(path)]))
        until(lambda: "caches emptied" in worker.log.read_text(), patience_s=30)
    assert found_in(contents(store).values(), tombstones) == set()


def test_repeating_finishes_the_erasure_of_a_removed_photo(town_store, town, monkeypatch):
    path = known(town / "train")[0]
    tombstones, by_author = traces_of(town_store, path), Selection(authors=[AUTHOR])
    photos.credit_photos(town_store, [id_of(path)], Credit(author=AUTHOR))
    photos.remove_photos(town_store, [id_of(path)])

    def outage(*_):
        raise UnavailableError("the disk is gone")

    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(erasure, "drop_photos", outage)
        erase_photos(town_store, by_author)
    assert "signature" in found_in(contents(town_store).values(), tombstones)
    assert ask(town_store, known(town / "test")[:1])[0].landmark == path.parent.name

    assert [each.id for each in erase_photos(town_store, by_author).erased] == [id_of(path)]
    assert found_in(contents(town_store).values(), tombstones) == set()
    with pytest.raises(NotFoundError, match="no photo by"):
        erase_photos(town_store, by_author)


def test_an_ingest_under_way_keeps_nothing_of_an_erased_photo(store, town):
    first, second = known(town / "train")[:2]
    job = submit_ingest(store, find_delivery([first, second], "Annex"))
    for key in runner.advance(store, job.id):
        runner.run_step(store, job.id, key)
    erase_photos(store, Selection(files=[first.read_bytes()]))
    assert not any(str(first).encode() in data for data in contents(store).values())
    assert finish(store, job).result.added == 1
    assert not [key for key in contents(store) if id_of(first) in key]


def test_a_training_under_way_goes_on_without_an_erased_photo(town_store, town):
    path = known(town / "train")[0]
    tombstones, job = (
        traces_of(town_store, path),
        submit_training(town_store, TrainingOptions(seed=1)),
    )
    for _ in range(2):  # up to the segments
        for key in runner.advance(town_store, job.id):
            runner.run_step(town_store, job.id, key)
    erase_photos(town_store, Selection([id_of(path)]))
    assert finish(town_store, job).result.photos == 19
    assert found_in(contents(town_store).values(), tombstones) == set()


def test_a_training_whose_only_photo_is_erased_fails_and_hinders_no_reclaim(viewcone, town):
    store, path = viewcone.store(), known(town / "train")[0]
    ingest(store, path, landmark="Hall")
    job = submit_training(store, TrainingOptions())
    erase_photos(store, Selection([id_of(path)]))
    assert "no landmark has a usable photo" in finish(store, job).error
    viewcone.run("store", "reclaim")


def test_near_copies_are_listed_and_stay(town_store, town, tmp_path):
    path, check = known(town / "train")[0], known(town / "test")[0]
    changes = {
        "small": smaller,
        "turned": lambda picture: picture.rotate(90, expand=True),
        "cropped": lambda picture: picture.crop((50, 20, 380, 270)),
    }
    copies = [altered(path, tmp_path / f"{name}.jpg", change) for name, change in changes.items()]
    ingest(town_store, *copies, landmark=path.parent.name)
    add_checks(town_store, find_delivery([check], check.parent.name))

    before, selection = contents(town_store), Selection([id_of(path)[:8], str(check)])
    preview = erase_photos(town_store, selection, dry_run=True)
    assert contents(town_store) == before
    report = erase_photos(town_store, selection)
    assert report == preview
    assert {each.photo for each in report.near_copies} == set(map(str, copies))
    assert len(read_catalogue(town_store).photos) == 22
    assert not read_catalogue(town_store).checks


def test_one_unknown_photo_stops_the_whole_erasure(town_store, town):
    before = contents(town_store)
    with pytest.raises(NotFoundError, match="nothing was erased"):
        erase_photos(town_store, Selection([id_of(known(town / "train")[0]), "mistyped"]))
    assert contents(town_store) == before


def test_a_failed_look_does_not_end_the_watch(store, monkeypatch):
    outcomes, cleared = iter([KeyError("a passing fault")]), []

    def look(watched):
        if watched is not store:
            return None
        for error in outcomes:
            raise error
        return 1

    monkeypatch.setattr(erasures, "erasures_in", look)
    monkeypatch.setattr(erasures, "WATCH_INTERVAL_S", 0.01)
    monkeypatch.setattr(erasures, "_clearers", [lambda: cleared.append(True)])
    erasures.watch_erasures(store)
    assert until(lambda: cleared)
