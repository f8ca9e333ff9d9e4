"""What a photo says about itself, read without decoding its pixels."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PIL.ExifTags import IFD, Base
from pydantic import BaseModel, ConfigDict

from viewcone.shared.errors import BadInputError, UnreadablePhotoError
from viewcone.shared.names import MAX_NAME_CHARACTERS, clean_name, printable
from viewcone.shared.photos import xmp
from viewcone.shared.photos.container import exif_directory, opened, pending_orientation
from viewcone.shared.photos.declination import declination
from viewcone.shared.photos.files import read_photo_file
from viewcone.shared.photos.gps import (
    Directory,
    exif_text,
    read_accuracy_m,
    read_heading,
    read_position,
)
from viewcone.shared.photos.tags import Tags

_MAX_CAMERA_CHARACTERS = 100


class Recorded(BaseModel):
    """Tags and credit as a file holds them."""

    model_config = ConfigDict(frozen=True)

    latitude: float | None = None
    longitude: float | None = None
    accuracy_m: float | None = None
    heading: float | None = None
    heading_ref: str | None = None  # "T" for true north, "M" for magnetic
    taken_at: datetime | None = None  # by the camera's clock, with no time zone
    author: str | None = None
    licence: str | None = None

    @property
    def tags(self) -> Tags:
        """The tags, with a magnetic heading turned to true north where the position is known."""
        return Tags(
            latitude=self.latitude,
            longitude=self.longitude,
            accuracy_m=self.accuracy_m,
            heading=self.true_heading(self.heading, self.heading_ref),
        )

    def true_heading(
        self, heading: float | None, north: str | None, position: tuple[float, float] | None = None
    ) -> float | None:
        """A heading that was taken with this photo, at `position` or else at its own."""
        latitude, longitude = position or (self.latitude, self.longitude)
        if north != "M" or heading is None or latitude is None or longitude is None:
            return heading
        return (heading + declination(latitude, longitude, self.taken_at)) % 360


class Header(Recorded):
    """Also the upright size in the file's own pixels, and the camera."""

    width: int
    height: int
    camera: str | None = None


def read_header(data: bytes) -> Header:
    """Raises UnreadablePhotoError unless `data` starts as a photo within the limits."""
    with opened(data) as image:
        width, height = image.size if pending_orientation(image) < 5 else image.size[::-1]
        main = exif_directory(image)
        details = exif_directory(image, IFD.Exif)
        gps = exif_directory(image, IFD.GPSInfo)
        properties = xmp.read_properties(image.info.get("xmp"))
    recorded = dict(recorded_in(properties, gps, main)) | {"taken_at": _taken_at(main, details)}
    return Header(width=width, height=height, camera=_camera(main), **recorded)


def recorded_in(properties: xmp.Properties, gps: Directory, main: Directory) -> Recorded:
    """What EXIF's directories say, with their gaps filled from XMP."""
    from_xmp = xmp.gps_directory(properties)
    located = gps if read_position(gps) else from_xmp
    position = read_position(located)
    heading, heading_ref = read_heading(gps if read_heading(gps)[0] is not None else from_xmp)
    return Recorded(
        latitude=position[0] if position else None,
        longitude=position[1] if position else None,
        accuracy_m=read_accuracy_m(located) if position else None,
        heading=heading,
        heading_ref=heading_ref,
        author=_credit(main.get(Base.Artist), properties.get("creator", "")),
        licence=_credit(main.get(Base.Copyright), properties.get("rights", "")),
    )


def recorded_in_file(path: Path) -> Recorded:
    """Nothing, if the file cannot be read: whoever needs its pixels will say why."""
    try:
        return read_header(read_photo_file(path))
    except UnreadablePhotoError:
        return Recorded()


def _credit(exif: object, from_xmp: str) -> str | None:
    with suppress(UnicodeError):  # EXIF allows only ASCII, and most programs write UTF-8
        exif = exif.encode("latin-1").decode() if isinstance(exif, str) else exif
    with suppress(BadInputError):
        return clean_name((exif_text(exif) or from_xmp)[:MAX_NAME_CHARACTERS])
    return None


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
