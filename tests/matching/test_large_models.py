"""What a large model does, with its limits lowered until the town is one."""

import shutil
from functools import partial
from itertools import chain

import numpy as np
import pytest
from PIL import Image

from tests.conftest import ONE_PROCESS, TOWN_SIZE
from tests.curation.curator import ask, finish, id_of, ingest, known, train
from tests.product import Viewcone
from viewcone.coordinator.actions import photos
from viewcone.coordinator.actions.audit import submit_audit
from viewcone.coordinator.actions.erasure import Selection, erase_photos
from viewcone.coordinator.actions.training import choose_training_options, submit_training
from viewcone.coordinator.demo.town import plan_town, write_town
from viewcone.shared import hashes
from viewcone.shared.catalogue import landmark_edits
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.landmark_import import LandmarkRow, import_landmarks
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.config import DEFAULT, PRESETS, CandidateConfig, Method, RetrievalConfig
from viewcone.shared.models.manifest import load_manifest
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.pipelines.steps import loader
from viewcone.shared.recognizer import segmenting
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.segmenting import cut_segments
from viewcone.shared.store import keys
from viewcone.shared.store.store import Store

TOWN = plan_town(8)
SMALL_LIMITS = {
    "retrieval": RetrievalConfig(most_scanned=8, shortlist=12),
    "candidates": CandidateConfig(per_landmark=2),
}


def lower_the_limits(patch):
    patch.setitem(PRESETS, Method.DEFAULT, DEFAULT.model_copy(update=SMALL_LIMITS))
    patch.setattr(segmenting, "LEAST_PHOTOS", 8)


@pytest.fixture(scope="module")
def country(tmp_path_factory):
    """Eight buildings, each placed in a district of its own but for the two that stay."""
    folder = tmp_path_factory.mktemp("country")
    write_town(folder, TOWN, train=4, test=1, strangers=1, size=TOWN_SIZE)
    store = Viewcone.embedded(folder / "store").store()
    ingest(store, folder / "train")
    for number, building in enumerate(TOWN[2:]):
        edit_catalogue(
            store,
            lambda it, b=building, n=number: landmark_edits.place_landmark(it, b.name, (n, n)),
        )
    with pytest.MonkeyPatch.context() as patch:
        lower_the_limits(patch)
        train(store)
    return folder


@pytest.fixture
def store(country, tmp_path, monkeypatch):
    lower_the_limits(monkeypatch)
    shutil.copytree(country / "store", tmp_path / "store")
    return Viewcone.embedded(tmp_path / "store", **ONE_PROCESS).store()


@pytest.fixture
def mapped(monkeypatch):
    """The keys of the segments that queries open."""
    opened, map_arrays = set(), loader.map_arrays

    def noting(store, key, kind):
        opened.update([key] if key.startswith(keys.SEGMENTS) else [])
        return map_arrays(store, key, kind)

    monkeypatch.setattr(loader, "map_arrays", noting)
    return opened


def segments_of(store):
    return load_manifest(store, REGISTRY.read(store).published).parts["segments"]


def view_of(country, building):
    return country / "test" / building.name / "00.jpg"


@pytest.mark.parametrize("use_context", [False, True], ids=["untagged", "mostly wrong tags"])
def test_the_first_stage_finds_each_landmark(store, country, use_context):
    queries = sorted(country.glob("test/*/*"))
    answers = ask(store, queries, use_context=use_context)
    assert [it.landmark or "_unknown" for it in answers] == [it.parent.name for it in queries]


def test_what_the_network_finds_needs_no_inverted_file(store, country, monkeypatch):
    room_for_a_shortlist = {
        "retrieval": RetrievalConfig(most_scanned=24, shortlist=12, most_compared=28)
    }
    monkeypatch.setitem(PRESETS, Method.DEFAULT, DEFAULT.model_copy(update=room_for_a_shortlist))
    finish(store, submit_training(store, choose_training_options(store, deep=True), full=True))
    searched, votes = [], Gallery.votes
    monkeypatch.setattr(Gallery, "votes", lambda *given: searched.append(1) or votes(*given))
    [answer] = ask(store, [view_of(country, TOWN[3])], use_context=False)
    assert answer.landmark == TOWN[3].name and not searched
    [answer] = ask(store, [country / "test" / "_unknown" / "00.jpg"], use_context=False)
    assert answer.landmark is None and searched


def test_a_tagged_query_opens_fewer_segments(store, country, mapped):
    [answer] = ask(store, [view_of(country, TOWN[0])])
    assert (answer.landmark, answer.context) == (TOWN[0].name, "agreed")
    assert len(mapped) < len(segments_of(store))


@pytest.mark.parametrize("rival", ["_unknown", "Unplaced"])
def test_a_neighbourhood_includes_what_has_no_position(store, country, rival):
    # The nearby landmark keeps one photo of this building, and its rival gets three.
    edit_catalogue(store, lambda it: import_landmarks(it, [LandmarkRow("Unplaced")]))
    own = known(country / "train")
    own = [path for path in own if path.parent.name == TOWN[0].name][1:]
    photos.remove_photos(store, list(map(id_of, own)))
    for path in own:
        bare = country / rival / path.name
        bare.parent.mkdir(exist_ok=True)
        Image.open(path).save(bare, quality=95)
    ingest(store, country / rival, landmark=rival)
    train(store)
    [answer] = ask(store, [view_of(country, TOWN[0])])
    if rival == "_unknown":
        assert answer.confidence < 0.9
    else:
        assert rival in [candidate.landmark for candidate in answer.candidates[:2]]


def test_removals_and_merges_apply_at_once(store, country):
    first, second, third = (building.name for building in TOWN[:3])
    edit_catalogue(store, lambda draft: landmark_edits.remove_landmark(draft, third))
    edit_catalogue(store, lambda draft: landmark_edits.merge_landmarks(draft, first, second))
    answers = ask(store, [view_of(country, TOWN[0]), view_of(country, TOWN[2])])
    assert [answer.landmark for answer in answers] == [second, None]
    best = answers[0].reference.id
    photos.remove_photos(store, [best])
    assert ask(store, [view_of(country, TOWN[0])])[0].reference.id != best


def test_a_retraining_keeps_the_segments_that_it_can(store, country, monkeypatch):
    monkeypatch.setattr("viewcone.shared.models.retraining.STALE", 1)
    before = segments_of(store)
    ingest(store, view_of(country, TOWN[3]), landmark=TOWN[3].name)
    photos.move_photos(store, [next(iter(read_catalogue(store).photos))], TOWN[4].name)
    assert train(store).progress.stages["segments"].total == 1
    assert segments_of(store)[:-1] == before
    [answer] = ask(store, [view_of(country, TOWN[3])], use_context=False)
    assert answer.reference.id == id_of(view_of(country, TOWN[3]))


def test_a_segment_that_is_damaged_is_built_again_in_mid_query(store, country):
    for key in segments_of(store):
        data = store.backend.get(key).data
        store.backend.put(key, data[:-1] + bytes([data[-1] ^ 1]))
    assert ask(store, [view_of(country, TOWN[5])])[0].landmark == TOWN[5].name


def test_an_erased_photo_leaves_the_first_stage_and_the_others_stay(store, country):
    [before] = ask(store, [view_of(country, TOWN[5])], use_context=False)
    erase_photos(store, Selection([before.reference.id]))
    [after] = ask(Store(store.backend), [view_of(country, TOWN[5])], use_context=False)
    assert after.landmark == before.landmark
    assert after.reference.id != before.reference.id


def test_an_audit_finds_a_misfiled_photo(store, country):
    photo = id_of(country / "train" / TOWN[0].name / "01.jpg")
    photos.move_photos(store, [photo], TOWN[1].name)
    assert finish(store, submit_audit(store)).result.suspects[0].photo == photo


@pytest.mark.parametrize("seed", range(5))
def test_segments_hold_each_photo_once_and_stay_few(seed):
    random, labels, segments, indexed = np.random.default_rng(seed), {}, [], 0
    for _ in range(150):
        for photo in random.permutation(sorted(labels))[: random.integers(3)]:
            del labels[photo]
        labels |= {
            random.bytes(16).hex(): str(random.integers(30)) for _ in range(random.integers(1, 20))
        }
        earlier, segments = segments, cut_segments(labels, earlier=segments)
        indexed += sum(len(each) for each in segments if each not in earlier)
        listed = list(chain(*segments))
        assert len(listed) == len(set(listed)) and labels.keys() <= set(listed)
    assert len(segments) < 50
    assert indexed < 8 * len(labels)


def test_neighbours_share_a_segment():
    towns = {"north": (60, 10), "south": (40, 10), "east": (50, 30), "west": (50, -5)}
    labels = {hashes.digest(town, it): f"{it % 8} {town}" for town in towns for it in range(64)}
    segments = cut_segments(labels, lambda landmark: towns[landmark.split()[1]])
    assert [len({labels[photo].split()[1] for photo in each}) for each in segments] == [1] * 4


def test_with_every_landmark_removed_a_negative_is_unknown(store, country):
    ingest(store, country / "test" / "_unknown")
    train(store)
    for building in TOWN:
        edit_catalogue(store, partial(landmark_edits.remove_landmark, reference=building.name))
    assert ask(store, [country / "test" / "_unknown" / "00.jpg"])[0].landmark is None
