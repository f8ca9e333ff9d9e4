"""Plan a synthetic town, and photograph it. The same arguments always give the same result."""

import io
import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.ExifTags import GPS, IFD

from viewcone.coordinator.demo.architecture import invent_architecture
from viewcone.coordinator.demo.camera import GOLDEN_RATIO, Camera, place_camera
from viewcone.coordinator.demo.names import building_name
from viewcone.coordinator.demo.render import render_view
from viewcone.coordinator.demo.solids import build_faces
from viewcone.shared.context.geodesy import Position, destination

TOWN_CENTRE = 47.0, -14.0  # open sea, so that no real place is meant
RIVER_WIDTH_M = 500  # keeps look-alikes further apart than a viewcone reaches
PLOT_SPACING_M = 110
GPS_ERROR_M = 4, 16
COMPASS_ERROR_DEGREES = 6
FIRST_TEST_VIEW = 1_000_000  # test photos stay the same, and unseen, however many are trained on


@dataclass(frozen=True)
class Building:
    name: str
    description: str
    latitude: float
    longitude: float
    facing: float  # where its front looks, in degrees clockwise from true north
    design: int  # the seed that alone decides how it looks

    @property
    def position(self) -> Position:
        return self.latitude, self.longitude


def plan_town(landmarks: int, seed: int = 0, look_alikes: int = 0) -> list[Building]:
    """Lay out `landmarks` buildings. A larger town begins with the same ones.

    `seed` decides how they look and face; names and plots are the same in every town.
    Even and odd buildings stand on opposite banks of a river. The first `look_alikes` pairs
    (0 and 1, 2 and 3, ...) share a design, so that only context tells them apart.
    """
    if not 0 <= 2 * look_alikes <= landmarks:
        raise ValueError(f"{landmarks} landmarks cannot hold {look_alikes} pairs of look-alikes")
    town = [_plan_building(seed, number) for number in range(landmarks)]
    for first in range(0, 2 * look_alikes, 2):
        original, twin = town[first : first + 2]
        town[first + 1] = replace(twin, design=original.design, description=original.description)
    return town


def photograph(
    building: Building, view: int, size: tuple[int, int] = (640, 480), tagged: bool = True
) -> bytes:
    """A JPEG of the building. Each `view` has its own standpoint, weather and tag errors."""
    # The place is in the seed so that look-alikes never share a photo.
    place = zlib.crc32(f"{building.latitude:.6f} {building.longitude:.6f}".encode())
    rng = np.random.default_rng([building.design, place, view])
    design = invent_architecture(building.design)
    camera = place_camera(rng, design, view, size)
    picture = render_view(rng, design, build_faces(building.design), camera)
    exif = Image.Exif()
    if tagged:
        exif[IFD.GPSInfo] = _gps_tags(rng, building, camera)
    jpeg = io.BytesIO()
    Image.fromarray(picture).save(jpeg, "JPEG", quality=88, exif=exif)
    return jpeg.getvalue()


def write_town(
    folder: Path,
    buildings: Sequence[Building],
    train: int = 6,
    test: int = 2,
    strangers: int = 0,
    size: tuple[int, int] = (640, 480),
) -> None:
    """Write so many photos of each building to train/<name>/ and to test/<name>/.

    test/_unknown/ gets one photo each of `strangers` other buildings, which stand among the
    town's, so that a position alone does not give them away.
    """
    for building in buildings:
        for number in range(train):
            path = Path(folder, "train", building.name, f"{number:02}.jpg")
            _write(path, photograph(building, number, size))
        for number in range(test):
            path = Path(folder, "test", building.name, f"{number:02}.jpg")
            _write(path, photograph(building, FIRST_TEST_VIEW + number, size))
    for number in range(strangers):
        stranger = _plan_stranger(buildings[number % len(buildings)], number)
        path = Path(folder, "test", "_unknown", f"{number:02}.jpg")
        _write(path, photograph(stranger, number, size))


def _plan_building(seed: int, number: int) -> Building:
    rng = np.random.default_rng([seed, number])
    plot, east_bank = divmod(number, 2)
    # The plots of a bank lie on a golden-ratio spiral, which stays evenly dense as it grows.
    bearing = 90 if east_bank else 270
    landing = destination(TOWN_CENTRE, bearing, RIVER_WIDTH_M / 2)
    turn = 180 * ((0.5 + plot * GOLDEN_RATIO) % 1) - 90
    latitude, longitude = destination(
        landing, bearing + turn, PLOT_SPACING_M * math.sqrt(plot + 0.5)
    )
    design = int(rng.integers(2**63))
    return Building(
        name=building_name(number),
        description=invent_architecture(design).describe(),
        latitude=latitude,
        longitude=longitude,
        facing=rng.uniform(0, 360),
        design=design,
    )


def _plan_stranger(neighbour: Building, number: int) -> Building:
    rng = np.random.default_rng([neighbour.design, number, 2])
    latitude, longitude = destination(neighbour.position, neighbour.facing + 90, 60)
    return replace(
        neighbour, latitude=latitude, longitude=longitude, design=int(rng.integers(2**63))
    )


def _gps_tags(rng: np.random.Generator, building: Building, camera: Camera) -> dict[int, object]:
    """Where the phone believes that it stands and points."""
    accuracy_m = round(rng.uniform(*GPS_ERROR_M), 1)
    # Two thirds of such fixes fall within the reported error, as on a phone.
    right, back = camera.position[:2] + rng.normal(0, accuracy_m / 1.5, 2)
    bearing = building.facing + 180 + math.degrees(math.atan2(right, back))
    latitude, longitude = destination(building.position, bearing, math.hypot(right, back))
    heading = rng.normal(building.facing + 180 + math.degrees(camera.yaw), COMPASS_ERROR_DEGREES)
    return {
        GPS.GPSVersionID: bytes([2, 3, 0, 0]),
        GPS.GPSLatitudeRef: "N" if latitude >= 0 else "S",
        GPS.GPSLatitude: _sexagesimal(latitude),
        GPS.GPSLongitudeRef: "E" if longitude >= 0 else "W",
        GPS.GPSLongitude: _sexagesimal(longitude),
        GPS.GPSHPositioningError: accuracy_m,
        GPS.GPSImgDirectionRef: "T",
        GPS.GPSImgDirection: round(heading * 10) % 3600 / 10,
    }


def _sexagesimal(angle: float) -> tuple[float, float, float]:
    minutes, milliseconds = divmod(round(abs(angle) * 3_600_000), 60_000)
    return *divmod(minutes, 60), milliseconds / 1000


def _write(path: Path, jpeg: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(jpeg)
