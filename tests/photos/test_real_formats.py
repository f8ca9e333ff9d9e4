"""Files as real cameras saved them, against the values that exiftool reads."""

import csv
from pathlib import Path

import numpy as np
import pytest

from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.pixels import decode_grey

FOLDER = Path(__file__).parents[3] / "shared" / "data" / "formats"
if not FOLDER.is_dir():
    pytest.skip(f"the real photos are not at {FOLDER}", allow_module_level=True)

EXPECTED = list(csv.DictReader((FOLDER / "expected.csv").read_text("utf-8").splitlines()))
# This file's latitude is the text "52,00000,50,00000,34,01180": three numbers with decimal commas,
# which exiftool takes for 52° 0' 50". Its GPS time settles it: "17,00000,8,00000,29,00000" is
# 17:08:29 UTC, and the camera's clock says 19:09:19 in German summer time.
CORRECTED = {"gps_as_text_htc.jpg": {"latitude": "52.8427811", "longitude": "11.1828566"}}
TOLERANCES = {"latitude": 1e-6, "longitude": 1e-6, "heading": 1e-3, "accuracy_m": 1e-3}


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: row["file"])
def test_a_real_file_reads_as_expected(row):
    row = row | CORRECTED.get(row["file"], {})
    data = (FOLDER / row["file"]).read_bytes()
    header = read_header(data)
    assert (header.width, header.height) == (int(row["upright_width"]), int(row["upright_height"]))
    assert header.heading_ref == (row["heading_ref"] or None)
    for name, tolerance in TOLERANCES.items():
        expected = pytest.approx(float(row[name]), abs=tolerance) if row[name] else None
        assert getattr(header, name) == expected
    scale = min(1, 640 / max(header.width, header.height))
    assert decode_grey(data, 640).shape == (
        round(header.height * scale),
        round(header.width * scale),
    )


@pytest.mark.parametrize("orientation", [0, 3, 5, 6])
def test_real_orientations_show_one_scene(orientation):
    upright = decode_grey((FOLDER / "orientation_1.jpg").read_bytes(), 200)
    turned = decode_grey((FOLDER / f"orientation_{orientation}.jpg").read_bytes(), 200)
    assert np.abs(upright.astype(int) - turned).mean() < 5  # each has its own number painted on
