import numpy as np
import pytest
from PIL.ExifTags import IFD, Base

from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.pixels import decode_grey

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")

TAGS = {
    Base.Orientation: 6,
    Base.Make: "Maker",
    IFD.Exif: {Base.DateTimeOriginal: "2024:05:17 12:30:00"},
    IFD.GPSInfo: {
        1: "N",
        2: (4.0, 3.0, 2.0),
        3: "W",
        4: (1.0, 2.0, 3.0),
        16: "M",
        17: 5.0,
        31: 4.0,
    },
}


def damaged(data, random):
    if random.random() < 0.25:
        return data[: random.integers(len(data))]
    changed = bytearray(data)
    reach = random.choice([min(600, len(data)), len(data)])  # headers deserve most attention
    for position in random.integers(reach, size=random.integers(1, 5)):
        changed[position] = random.integers(256)
    return bytes(changed)


@pytest.mark.parametrize(
    ("file_format", "options"),
    [
        ("JPEG", {"progressive": True}),
        *((name, {}) for name in ("JPEG", "HEIF", "AVIF", "WEBP", "PNG", "TIFF")),
    ],
)
def test_damage_gives_a_result_or_a_named_error(scene, saved, file_format, options):
    original = saved(scene, file_format, TAGS, **options)
    random = np.random.default_rng(5)
    outcomes = set()
    for _ in range(200):
        data = damaged(original, random)
        try:
            heading = read_header(data).tags.heading
            pixels = decode_grey(data, 48)
        except UnreadablePhotoError as error:
            assert str(error).isprintable()
            outcomes.add("refused")
        else:
            assert heading is None or 0 <= heading <= 360
            assert pixels.ndim == 2 and 1 <= max(pixels.shape) <= 48
            outcomes.add("read")
    assert outcomes == {"read", "refused"}
