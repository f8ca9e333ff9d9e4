import random

import pytest

from tests.inputs.saved_lists import AS_SAVED
from viewcone.coordinator.inputs.landmark_export import landmarks_as_geojson
from viewcone.coordinator.inputs.landmark_table import parse_landmarks
from viewcone.coordinator.inputs.photo_table import read_photo_table
from viewcone.shared.catalogue.landmark_import import LandmarkRow
from viewcone.shared.errors import BadInputError

TABLE = (
    "path,landmark,id,lat,lon,accuracy,heading,showable\n"
    'a.jpg,"Hall, Old",1,51.5,-1.25,5,90,yes\nC:\\b\\a.jpg,Café,2,33°51\'S,151 E,,,\n'
).encode()
GEOJSON = landmarks_as_geojson([LandmarkRow("Hall", "1", (51.5, -1.25), {"note": "old"})])
OTHERS = ["KML", "KMZ", "GPX", "WKT", "workbook", "named grid", "Overpass JSON"]
SPLINTERS = [
    *(bytes([byte]) for byte in b'",;\t\r\n\0\x1b\xff\\[]{}-.e9 '),
    *(b"", b"null", b"NaN", b"e999", b"\\ud800", b"9" * 5000),
]


def damaged(data, generator):
    for _ in range(generator.randint(1, 3)):
        start = generator.randrange(len(data) + 1)
        end = start + generator.choice([0, 0, 1, 1, 5, len(data)])
        data = data[:start] + generator.choice(SPLINTERS) + data[end:]
    return data


def as_landmarks(path):
    return landmarks_as_geojson(parse_landmarks(path.read_bytes()).rows)


@pytest.mark.parametrize(
    ("original", "read"),
    [
        (TABLE, read_photo_table),
        (TABLE, as_landmarks),
        (GEOJSON, as_landmarks),
        *((AS_SAVED[it], as_landmarks) for it in OTHERS),
    ],
    ids=["photos", "landmarks", "geojson", *OTHERS],
)
def test_damage_gives_a_result_or_a_named_error(tmp_path, original, read):
    generator = random.Random(5)
    outcomes = set()
    for attempt in range(500 if original in (TABLE, GEOJSON) else 100):
        path = tmp_path / f"{attempt}.csv"
        path.write_bytes(damaged(original, generator))
        try:
            read(path)
        except BadInputError as error:
            assert str(error).isprintable() and len(str(error)) < 500
            outcomes.add("refused")
        else:
            outcomes.add("read")
    assert outcomes == {"read", "refused"}
