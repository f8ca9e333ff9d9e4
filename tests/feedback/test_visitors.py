"""Languages, reasons and surroundings, with no server."""

import random
from io import BytesIO

import pytest
from PIL import Image, ImageEnhance, ImageFilter

from tests.api.serving import new_view
from viewcone.coordinator.actions.nearby import describe, nearest
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.landmark_import import LandmarkRow, import_landmarks
from viewcone.shared.context.geodesy import destination
from viewcone.shared.errors import BadInputError
from viewcone.shared.photos.views import Picture
from viewcone.shared.recognizer.answers import ContextReport
from viewcone.shared.recognizer.languages import given_languages, translated
from viewcone.shared.recognizer.metadata import LandmarkInfo
from viewcone.shared.recognizer.unknown import reason_for, suggestions_of
from viewcone.shared.settings import read_settings

FIELDS = {"name:pt": "Torre", "Name:zh-Hant": "塔", "name:es": " ", "addr:street": "High St"}


@pytest.mark.parametrize(
    ("asked", "name"),
    [
        ("", "Tower"),
        ("pt_BR", "Torre"),
        ("ZH-hant-TW", "塔"),
        ("zh", "Tower"),
        ("es, pt", "Torre"),
        ("de-CH,de;q=0.9,pt;q=0.8,*;q=0.5", "Torre"),
        ("zh-TW", "塔"),
        ("pt;q=0.5, zh-HK;q=0.8", "塔"),
        ("pt;q=0", "Tower"),
    ],
)
def test_a_language_falls_back_to_shorter_tags_then_to_the_next(asked, name):
    assert translated("Tower", FIELDS, given_languages(asked)) == (name, FIELDS)


@pytest.mark.parametrize(
    ("asked", "plain_language", "name"),
    [
        ("sv-SE,sv;q=0.9,en;q=0.8", "sv", "Storkyrkan"),
        ("sv-SE,sv;q=0.9,en;q=0.8", None, "Cathedral"),
        ("en-GB, sv", "sv", "Cathedral"),
        ("nb", "sv", "Storkirken"),
        ("da, en", "sv", "Cathedral"),
        ("ko, te", "sv", "Storkyrkan"),
    ],
)
def test_the_plain_name_has_a_language_too(asked, plain_language, name):
    fields = {
        "name:en": "Cathedral",
        "name:no": "Storkirken",
        "name:ko-rm": "?",
        "contact:tel": "1",
    }
    assert translated("Storkyrkan", fields, given_languages(asked), plain_language) == (
        name,
        fields,
    )


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda image: image, "no match"),
        (lambda image: Image.new("RGB", image.size, "grey"), "no match"),
        (lambda image: image.resize((300, 2)), "no match"),
        (lambda image: ImageEnhance.Brightness(image).enhance(0.1), "too dark"),
        (lambda image: image.filter(ImageFilter.GaussianBlur(4)), "blurred"),
        (lambda image: image.filter(ImageFilter.BoxBlur((8, 0))), "blurred"),
    ],
)
def test_an_unknown_says_what_was_wrong_with_the_photo(town, spoil, reason):
    spoil(Image.open(new_view(town))).save(photo := BytesIO(), "JPEG")
    assert reason_for(Picture(photo.getvalue()), ContextReport(effect="not used"), []) == reason


def test_suggestions_are_the_likely_then_the_nearby():
    likely, faint, near, far = (LandmarkInfo(name, name) for name in "abcd")
    candidates = [likely.as_candidate(0.3), far.as_candidate(0.02), faint.as_candidate(0.01)]
    offered = suggestions_of(candidates, [near, faint, likely])
    assert [(each.landmark, each.score, each.nearby) for each in offered] == [
        ("a", 0.3, True),
        ("c", 0, True),
        ("b", 0.01, True),
    ]


@pytest.mark.parametrize("here", [(48.85, 2.35), (-16.8, 179.999), (89.99, 0)])
def test_nearby_finds_the_nearest_anywhere(here):
    chance, catalogue = random.Random(0), Catalogue()
    distances = sorted(10 ** chance.uniform(1, 4.5) for _ in range(40))
    places = [destination(here, chance.uniform(0, 360), each) for each in distances]
    import_landmarks(catalogue, [LandmarkRow(f"L{n}", None, it, {}) for n, it in enumerate(places)])
    catalogue.update_places()
    for radius, limit in [(5000, 100), (50_000, 7), (100, 100)]:
        expected = [each for each in distances if each <= radius][:limit]
        found = nearest(catalogue, here, radius, limit, lambda it: describe(catalogue, it, []))
        assert [each.distance_m for each in found] == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("origin", ["example.org", "https://example.org/app", "*"])
def test_what_is_no_origin_is_refused(monkeypatch, origin):
    monkeypatch.setenv("VIEWCONE_ORIGINS", origin)
    with pytest.raises(BadInputError, match=r"VIEWCONE_ORIGINS=.*is not an origin"):
        read_settings()
