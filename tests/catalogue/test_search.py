import pytest

from viewcone.shared.catalogue import search
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.records import Details, Photo


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("kyrkan", ["Storkyrkan"]),
        ("marys", ["St. Mary’s"]),
        ("st mary's", ["St. Mary’s"]),
        ("way 10", ["Storkyrkan"]),
        ("0", []),
        ("教堂", ["圣母教堂"]),
    ],
)
def test_a_landmark_is_found_by_any_part_of_its_name(text, names):
    catalogue = Catalogue()
    for name, own_id in (("Storkyrkan", "way/100"), ("St. Mary’s", None), ("圣母教堂", None)):
        LandmarkDirectory(catalogue).add(name, own_id)
    assert [it.name for it in search.search_landmarks(catalogue, text)] == names


@pytest.mark.parametrize("most_read", [3, 100])
@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("IMG_7100.jpg", "a"),
        ("img_7100.JPG ", "a"),
        ("IMG_710", "ab"),
        ("IMG_9", ""),
        ("front", "d"),
    ],
)
def test_a_photo_is_found_by_its_files_name_or_a_part(monkeypatch, most_read, text, found):
    monkeypatch.setattr(search, "MOST_PHOTOS_READ", most_read)
    catalogue = Catalogue()
    for id_, name in zip("abcd", ("IMG_7100", "IMG_7101", "IMG_17100", "westfront"), strict=True):
        catalogue.photos[id_] = Photo(id_, f"/photos/{name}.jpg", Details(), "job")
    assert "".join(it.id for it in search.search_photos(catalogue, text)) == found
