import pytest

from viewcone.shared.catalogue import landmark_edits as edits
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.landmark_import import LandmarkRow, import_landmarks
from viewcone.shared.errors import NotFoundError

CHANGES = [
    edits.remove_landmark,
    lambda draft, landmark: edits.rename_landmark(draft, landmark, "Shed"),
    lambda draft, landmark: edits.place_landmark(draft, landmark, (1, 2)),
    lambda draft, landmark: edits.describe_landmark(draft, landmark, {"built": "1900"}),
    lambda draft, landmark: edits.merge_landmarks(draft, landmark, "Tower"),
]


def merged(joining, staying):
    draft = Catalogue()
    import_landmarks(draft, [joining, staying, LandmarkRow("Tower")])
    gone = LandmarkDirectory(draft).find(joining.name)
    return draft, gone, edits.merge_landmarks(draft, joining.name, staying.name)


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("by", ["id", "own_id", "name"])
def test_a_change_to_a_merged_landmark_never_reaches_the_survivor(change, by):
    draft, gone, _ = merged(LandmarkRow("Annex", "A1"), LandmarkRow("Hall"))
    before = draft.fork()
    with pytest.raises(NotFoundError, match="merged into 'Hall'"):
        change(draft, getattr(gone, by))
    assert list(draft.tree.scan()) == list(before.tree.scan())
    assert LandmarkDirectory(draft).find(getattr(gone, by)).name == "Hall"


def test_the_survivor_takes_what_it_lacks():
    annex = LandmarkRow("Annex", "A1", (1, 2), {"description": "Small"})
    *_, hall = merged(annex, LandmarkRow("Hall"))
    assert (hall.own_id, hall.position, hall.fields) == ("A1", (1, 2), annex.fields)


def test_where_both_have_a_value_neither_is_dropped():
    annex = LandmarkRow("Annex", "A1", fields={"description": "Small", "built": "1900"})
    *_, hall = merged(annex, LandmarkRow("Hall", "H1", None, {"description": "Big"}))
    assert hall.own_id == "H1"
    assert hall.fields == {
        "description": "Big",
        "built": "1900",
        "description (Annex)": "Small",
        "own id (Annex)": "A1",
    }
