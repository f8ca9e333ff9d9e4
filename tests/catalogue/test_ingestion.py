"""What an ingest does to a catalogue that people have edited."""

import random
from itertools import count

import pytest

from viewcone.shared.catalogue import landmark_edits as edits
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.incoming import FileMetadata, IncomingPhoto
from viewcone.shared.catalogue.ingestion import Ingestion
from viewcone.shared.catalogue.landmark_import import LandmarkRow, import_landmarks
from viewcone.shared.catalogue.photo_edits import move_photos, remove_photos
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import BadInputError, ConflictError, NotFoundError, ViewconeError
from viewcone.shared.photos.tags import Tags

FOLDERS = [
    IncomingPhoto(photo, f"{name}/{photo}", name) for photo, name in zip("123", "AAB", strict=True)
]
jobs = count()


def ingest(catalogue, incoming_photos, restore=False, job=None):
    metadata_by_photo = {incoming.photo: FileMetadata() for incoming in incoming_photos}
    return Ingestion(catalogue, job or str(next(jobs)), restore).admit(
        incoming_photos, metadata_by_photo
    )


def labels(catalogue):
    return {
        photo.id: photo.landmark and catalogue.landmarks[photo.landmark].name
        for photo in catalogue.photos.values()
    }


def landmark(catalogue, reference):
    return LandmarkDirectory(catalogue).find(reference)


@pytest.fixture
def catalogue():
    catalogue = Catalogue()
    ingest(catalogue, FOLDERS)
    return catalogue


def test_a_second_ingest_changes_nothing(catalogue):
    before = catalogue.fork()
    report = ingest(catalogue, FOLDERS)
    assert (report.added, report.already_in, report.respected) == (0, 3, {})
    assert list(catalogue.tree.scan()) == list(before.tree.scan())


def test_concluding_twice_gives_the_same_report():
    catalogue = Catalogue()
    assert ingest(catalogue, FOLDERS, job="j") == ingest(catalogue, FOLDERS, job="j")


def test_a_renamed_landmark_keeps_its_id_and_its_folder(catalogue):
    before = landmark(catalogue, "A").id
    edits.rename_landmark(catalogue, "A", "Hall")
    report = ingest(catalogue, [*FOLDERS, IncomingPhoto("4", "A/4", "A")])
    assert labels(catalogue) == {"1": "Hall", "2": "Hall", "3": "B", "4": "Hall"}
    assert report.respected == {"from 'A', which is now 'Hall'": 3}
    assert landmark(catalogue, "Hall").id == before


def test_a_merged_landmark_stays_merged(catalogue):
    edits.describe_landmark(catalogue, "A", {"built": "1900"})
    edits.merge_landmarks(catalogue, "A", "B")
    report = ingest(catalogue, [*FOLDERS, IncomingPhoto("4", "A/4", "A")])
    assert set(labels(catalogue).values()) == {"B"}
    assert report.respected == {"from 'A', which is now 'B'": 3}
    assert landmark(catalogue, "B").fields == {"built": "1900"}


def test_removals_and_moves_stand_until_restored(catalogue):
    move_photos(catalogue, ["1"], None)
    remove_photos(catalogue, ["2"])
    edits.remove_landmark(catalogue, "B")
    report = ingest(catalogue, [*FOLDERS, IncomingPhoto("4", "B/4", "B")])
    assert labels(catalogue) == {"1": None}
    assert report.failures == []
    assert report.respected == {
        "kept under '_unknown', where they were moved": 1,
        "left out, as they were removed": 1,
        "left out, as the landmark 'B' was removed": 2,
    }
    ingest(catalogue, FOLDERS, restore=True)
    assert labels(catalogue) == {"1": "A", "2": "A", "3": "B"}


def test_one_photo_under_two_landmarks_goes_to_neither(catalogue):
    report = ingest(catalogue, [IncomingPhoto("9", "A/x", "A"), IncomingPhoto("9", "C/x", "C")])
    assert [failure.photo for failure in report.failures] == ["A/x", "C/x"]
    assert "'A' and 'C'" in report.failures[0].error
    assert "9" not in catalogue.photos
    assert report.new_landmarks == []


def test_a_folder_cannot_relabel_a_photo_but_a_table_can(catalogue):
    [failure] = ingest(catalogue, [IncomingPhoto("1", "B/copy", "B")]).failures
    assert "already under 'A' (from A/1)" in failure.error
    tags = Tags(latitude=1, longitude=2)
    assert (
        ingest(catalogue, [IncomingPhoto("1", "1", "B", tags=tags, from_table=True)]).updated == 1
    )
    assert (labels(catalogue)["1"], catalogue.photos["1"].tags) == ("B", tags)


def test_an_old_table_does_not_undo_a_move(catalogue):
    move_photos(catalogue, ["1"], landmark(catalogue, "B").id)
    ingest(catalogue, [IncomingPhoto("1", "1", "A", from_table=True)])
    assert labels(catalogue)["1"] == "B"


def test_own_ids_let_two_landmarks_share_a_name():
    catalogue = Catalogue()
    ingest(
        catalogue,
        [IncomingPhoto("1", "1", "Gate", "north"), IncomingPhoto("2", "2", "Gate", "south")],
    )
    assert landmark(catalogue, "south").id == catalogue.photos["2"].landmark
    with pytest.raises(BadInputError, match="2 landmarks are called 'Gate'"):
        landmark(catalogue, "Gate")


def test_a_photos_own_id_is_not_given_twice(catalogue):
    incoming_photos = [IncomingPhoto(photo, photo, "A", own_id="p") for photo in "89"]
    assert [failure.photo for failure in ingest(catalogue, incoming_photos).failures] == ["9"]


def test_refused_edits_name_their_cause(catalogue):
    with pytest.raises(ConflictError, match="already a landmark 'B'"):
        edits.rename_landmark(catalogue, "A", "B")
    with pytest.raises(BadInputError, match="cannot be a name"):
        edits.rename_landmark(catalogue, "A", "_unknown")
    edits.rename_landmark(catalogue, "A", "Town Hall")
    with pytest.raises(NotFoundError, match="did you mean 'Town Hall'"):
        edits.remove_landmark(catalogue, "town hall")


def test_a_table_with_a_bad_row_is_not_half_applied(store):
    rows = [LandmarkRow("New"), LandmarkRow("_unknown")]
    with pytest.raises(BadInputError, match="_unknown"):
        edit_catalogue(store, lambda draft: import_landmarks(draft, rows))
    assert read_catalogue(store).landmarks == {}


def test_a_place_follows_the_photos_unless_a_person_gives_one(store):
    def place():
        return landmark(read_catalogue(store), "A").place

    tagged = IncomingPhoto("1", "1", "A", tags=Tags(latitude=10, longitude=20))
    edit_catalogue(store, lambda draft: ingest(draft, [tagged]))
    assert place().position == pytest.approx((10, 20), abs=1e-3)
    edit_catalogue(store, lambda draft: edits.place_landmark(draft, "A", (11, 21)))
    assert place().position == (11, 21)
    edit_catalogue(store, lambda draft: edits.place_landmark(draft, "A", None))
    edit_catalogue(store, lambda draft: remove_photos(draft, ["1"]))
    assert place() is None


@pytest.mark.parametrize("seed", range(100))
def test_after_any_edits_the_same_folders_change_nothing(seed):
    rng, catalogue = random.Random(seed), Catalogue()
    folders = [IncomingPhoto(str(number), str(number), "ABCD"[number % 4]) for number in range(12)]
    ingest(catalogue, folders)
    for _ in range(8):
        first, second = rng.choices("ABCDEF", k=2)
        photos = rng.sample(sorted(catalogue.photos), min(2, len(catalogue.photos)))
        try:
            match rng.randrange(5):
                case 0:
                    edits.rename_landmark(catalogue, first, second)
                case 1:
                    edits.merge_landmarks(catalogue, first, second)
                case 2:
                    edits.remove_landmark(catalogue, first)
                case 3:
                    move_photos(catalogue, photos, landmark(catalogue, first).id)
                case 4:
                    remove_photos(catalogue, photos)
        except ViewconeError:
            continue
    edited = catalogue.fork()
    assert ingest(catalogue, folders).failures == []
    assert list(catalogue.tree.scan()) == list(edited.tree.scan())
    assert all(catalogue.landmarks[photo.landmark].is_live for photo in catalogue.photos.values())
