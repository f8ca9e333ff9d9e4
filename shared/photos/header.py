"""What a photo says about itself, read without decoding its pixels."""

from contextlib import suppress
from datetime import datetime

from PIL.ExifTags import IFD, Base
from pydantic import BaseModel, ConfigDict

from viewcone.shared.names import printable
from viewcone.shared.photos.container import exif_directory, opened, pending_orientation
from viewcone.shared.photos.declination import declination
from viewcone.shared.photos.gps import (
    Directory,
    exif_text,
    read_accuracy_m,
    read_heading,
    read_position,
)
from viewcone.shared.photos.tags import Tags

_MAX_CAMERA_CHARACTERS = 100


class Header(BaseModel):
    """The upright size in the file's own pixels, and the tags as the camera recorded them."""

    model_config = ConfigDict(frozen=True)

    width: int
    height: int
    latitude: float | None = None
    longitude: float | None = None
    accuracy_m: float | None = None
    heading: float | None = None
    heading_ref: str | None = None  # "T" for true north, "M" for magnetic
    taken_at: datetime | None = None  # by the camera's clock, with no time zone
    camera: str | None = None

    @property
    def tags(self) -> Tags:
        """The tags, with a magnetic heading turned to true north where the position is known."""
        heading, latitude, longitude = self.heading, self.latitude, self.longitude
        if self.heading_ref == "M" and not (
            heading is None or latitude is None or longitude is None
        ):
            heading += declination(latitude, longitude, self.taken_at)
        return Tags(
            latitude=latitude, longitude=longitude, accuracy_m=self.accuracy_m, heading=heading
        )


def read_header(data: bytes) -> Header:
    """Raises UnreadablePhotoError unless `data` starts as a photo within the limits."""
    with opened(data) as image:
        width, height = image.size if pending_orientation(image) < 5 else image.size[::-1]
        main = exif_directory(image)
        details = exif_directory(image, IFD.Exif)
        gps = exif_directory(image, IFD.GPSInfo)
    position = read_position(gps)
    heading, heading_ref = read_heading(gps)
    return Header(
        width=width,
        height=height,
        latitude=position[0] if position else None,
        longitude=position[1] if position else None,
        accuracy_m=read_accuracy_m(gps) if position else None,
        heading=heading,
        heading_ref=heading_ref,
        taken_at=_taken_at(main, details),
        camera=_camera(main),
    )


def _taken_at(main: Directory, details: Directory) -> datetime | None:
    for value in (
        details.get(Base.DateTimeOriginal),
        details.get(Base.DateTimeDigitized),
        main.get(Base.DateTime),
    ):
        with suppress(ValueError):
            return datetime.fromisoformat(_iso_date(exif_text(value))).replace(tzinfo=None)
    return None


def _iso_date(text: str) -> str:
    """EXIF writes "2024:05:17 12:00:00", and some programs put dashes or slashes in the date."""
    return text[:10].replace(":", "-").replace("/", "-") + text[10:]


def _camera(main: Directory) -> str | None:
    make, model = exif_text(main.get(Base.Make)), exif_text(main.get(Base.Model))
    name = model if model.casefold().startswith(make.casefold()) else f"{make} {model}".strip()
    return printable(name[:_MAX_CAMERA_CHARACTERS]) or None
