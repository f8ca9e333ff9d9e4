"""A catalogue that is too large for its record."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.product import Viewcone
from tests.simulation.backends import Bucket
from viewcone.coordinator.actions import photos
from viewcone.shared import hashes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.incoming import FileMetadata, IncomingPhoto
from viewcone.shared.catalogue.indexes import surroundings_m
from viewcone.shared.catalogue.ingestion import Ingestion
from viewcone.shared.catalogue.landmark_import import LandmarkRow, import_landmarks
from viewcone.shared.catalogue.photo_edits import Credit, credit_photos
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.catalogue.search import search_landmarks, search_photos
from viewcone.shared.catalogue.storage import live_pages, read_catalogue, sweep_pages
from viewcone.shared.context.geodesy import destination, distances_and_bearings
from viewcone.shared.context.place import Place
from viewcone.shared.errors import UnavailableError
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store, open_store
from viewcone.shared.upkeep.check import check_store


def filled(store, count):
    incoming_photos = [
        IncomingPhoto(
            hashes.digest(number), f"/{number // 10}/IMG_{number}.jpg", f"Hall {number // 10}"
        )
        for number in range(count)
    ]
    metadata_by_photo = {incoming.photo: FileMetadata() for incoming in incoming_photos}
    edit_catalogue(
        store,
        lambda draft: Ingestion(draft, "job", False).admit(incoming_photos, metadata_by_photo),
    )
    return [incoming.photo for incoming in incoming_photos]


def stored_pages(store):
    return set(map(keys.last_name, store.keys_under(keys.PAGES)))


class Counting(Bucket):
    def __init__(self):
        super().__init__()
        self.calls = Counter()

    def get(self, key):
        self.calls["get"] += 1
        return super().get(key)

    def put(self, key, data):
        self.calls["bytes"] += len(data)
        super().put(key, data)


def test_an_edit_and_a_page_of_a_list_touch_little():
    ids = filled(Store(bucket := Counting()), 4000)
    assert len(stored_pages(Store(bucket))) > 300
    bucket.calls.clear()
    photos.move_photos(Store(bucket), [ids[7]], "Hall 300")
    assert bucket.calls["bytes"] < 50_000
    assert bucket.calls["get"] < 50
    assert stored_pages(Store(bucket)) == live_pages(Store(bucket))[1]

    bucket.calls.clear()
    catalogue = read_catalogue(Store(bucket))
    assert [photo.id for photo in catalogue.photos.values()[3000:3050]] == ids[3000:3050]
    assert [it.source for it in search_photos(catalogue, "img 0123")] == ["/12/IMG_123.jpg"]
    assert bucket.calls["get"] < 25


def test_a_reader_goes_on_when_an_edit_clears_its_pages_away():
    ids = filled(store := Store(Bucket()), 200)
    earlier = read_catalogue(Store(store.backend))
    photos.remove_photos(store, ids[::2])
    assert list(earlier.photos) == ids[1::2]


def test_an_edit_that_is_cut_short_changes_nothing_and_is_swept_up(monkeypatch):
    ids = filled(store := Store(Bucket()), 200)
    put_if = store.backend.put_if

    def fails_at_the_record(key, *rest):
        if key == keys.CATALOGUE:
            raise UnavailableError("no answer")
        return put_if(key, *rest)

    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(store.backend, "put_if", fails_at_the_record)
        photos.remove_photos(store, ids)
    assert list(read_catalogue(store).photos) == ids
    assert sweep_pages(store) == []  # for all that anyone knows, the write is still on its way
    photos.remove_photos(store, ids[:1])
    assert sweep_pages(store)
    assert stored_pages(store) == live_pages(store)[1]


def test_a_page_is_restored_from_its_spare_or_reported():
    ids = filled(Store(bucket := Bucket()), 200)
    first, second, third, *_ = Store(bucket).keys_under(keys.PAGES)
    bucket.put(first, b"torn")
    bucket.delete(second)
    bucket.delete(keys.replica(third))
    faults = [it for it in check_store(Store(bucket)).faults if keys.PAGES in it.key]
    assert [fault.mended for fault in faults] == [True] * 3
    assert list(read_catalogue(Store(bucket)).photos) == ids

    bucket.delete(first)
    bucket.delete(keys.replica(first))
    assert first in [it.key for it in check_store(Store(bucket)).faults if not it.mended]
    with pytest.raises(LostObjectError):
        list(read_catalogue(Store(bucket)).tree.scan())


@pytest.mark.parametrize("place", ["folder", "s3"])
def test_edits_at_once_all_land_with_few_attempts(place, request, viewcone):
    if place == "s3":
        minio = request.getfixturevalue("minio_server")
        viewcone = Viewcone({"VIEWCONE_STORE": "s3://viewcone", **minio.environment})
    ids, attempts = filled(viewcone.store(), 160), []

    def credit(photo):
        def edit(draft):
            attempts.append(photo)
            credit_photos(draft, [photo], Credit(author=photo))

        edit_catalogue(open_store(viewcone.settings), edit)

    with ThreadPoolExecutor(16) as threads:
        list(threads.map(credit, ids[::10]))
    store = viewcone.store()
    assert [read_catalogue(store).photos[it].details.author for it in ids[::10]] == ids[::10]
    assert len(attempts) <= 40
    assert stored_pages(store) == live_pages(store)[1]


def test_names_sort_and_are_found_as_people_expect():
    names = ["Café Ørsted", "Hall 2", "hall 10", "Old Town Hall"]
    catalogue = Catalogue()
    import_landmarks(catalogue, [LandmarkRow(name) for name in reversed(names)])

    def found(text):
        return [landmark.name for landmark in search_landmarks(catalogue, text)]

    assert found("") == names
    assert found("orst CAFE") == names[:1]
    assert found("hall") == names[1:]
    assert found("hall to") == names[3:]


@pytest.mark.parametrize("middle", [(47, 8), (-16, 179.999), (0, -180), (89.99, 30)])
def test_the_landmarks_around_a_position_are_those_that_a_full_search_finds(middle):
    rng, catalogue = random.Random(0), Catalogue()
    for number in range(150):
        latitude, longitude = destination(middle, rng.uniform(0, 360), 30 * 1000 ** rng.random())
        place = Place(latitude=latitude, longitude=longitude, reach_m=rng.choice([200, 900, 9000]))
        catalogue.landmarks[f"{number:03}"] = Landmark(f"{number:03}", "Hall", place=place)
    every = list(catalogue.landmarks.values())
    distances, _ = distances_and_bearings(middle, [each.place.position for each in every])
    for margin_m in (0, 700):
        near = [
            each
            for each, distance in zip(every, distances, strict=True)
            if distance <= surroundings_m(each.place) + margin_m
        ]
        assert 0 < len(near) < len(every)
        assert catalogue.landmarks_around(middle, margin_m) == near
