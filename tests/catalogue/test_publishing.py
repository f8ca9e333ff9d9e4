import tarfile

import pytest

from tests.product import REPOSITORY, Viewcone
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.landmark_import import LandmarkRow, import_landmarks
from viewcone.shared.catalogue.publishing import is_published, publish_fields, unpublish_fields

AT_FIRST = ["name:fr", "Name:zh-Hant", "description", "description:pt_BR", "Website", "wikidata"]
OTHERS = ["phone", "note", "note:fr", "description:internal", "description (Old Mill)", "contact"]


def test_a_translation_is_never_published_by_surprise():
    fields = dict.fromkeys([*AT_FIRST, *OTHERS, "contact:tel"], "text")
    import_landmarks(catalogue := Catalogue(), [LandmarkRow("Mill", fields=fields)])

    def published():
        return {name for name in fields if is_published(catalogue, name)}

    assert published() == set(AT_FIRST)
    publish_fields(catalogue, ["contact", "note", "note:fr"])
    assert published() == {*AT_FIRST, "contact", "note", "note:fr"}
    unpublish_fields(catalogue, ["contact", "NOTE", "description", "name:fr", "opening_hours"])
    assert published() == {"Name:zh-Hant", "Website", "wikidata"}
    publish_fields(catalogue, ["description", "name"])
    assert published() == set(AT_FIRST) - {"name:fr"}


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_stores_fields_stay_published(version, tmp_path):
    with tarfile.open(REPOSITORY / "tests" / "compatibility" / f"format-{version}.tar.xz") as file:
        file.extractall(tmp_path, filter="data")
    old = Viewcone.embedded(tmp_path / "store")
    (path := tmp_path / "list.csv").write_text("name,built,phone\nMill,1802,1\n")

    def states(viewcone):
        return {it["name"]: it["published"] for it in viewcone.json("landmarks", "fields")}

    def restored(name):
        old.run("store", "export", tmp_path / f"{name}-export")
        copy = Viewcone.embedded(tmp_path / name)
        copy.run("store", "import", tmp_path / f"{name}-export")
        return copy

    early = restored("early")
    assert states(old) == states(early) == {"built": True}
    assert old.json("landmarks", "import", path, "--dry-run")[0]["private_fields"] == ["phone"]
    old.run("store", "check")
    assert states(old) == {"built": True}
    early.run("landmarks", "describe", "Café 東京", "phone=1")
    old.run("landmarks", "import", path)
    for viewcone in (old, early, restored("late")):
        assert states(viewcone) == {"built": True, "phone": False}
