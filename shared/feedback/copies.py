"""What is kept of a visitor's photo: its pixels, upright, and only the tags that came beside it."""

from io import BytesIO

from PIL import Image
from PIL.ExifTags import GPS, IFD

from viewcone.shared.photos.tags import NO_TAGS, Tags

LONGEST_SIDE = 2048
QUALITY = 92
_WORST_ACCURACY_M = 1e7  # EXIF's numbers end at 2³²


def kept_copy(data: bytes, tags: Tags = NO_TAGS) -> bytes:
    """A JPEG made from pixels alone, so that nothing can ride along, whatever the format was."""
    from viewcone.shared.photos.pixels import decode_colour  # it loads OpenCV

    exif, jpeg = Image.Exif(), BytesIO()
    if gps := _gps_directory(tags):
        exif[IFD.GPSInfo] = gps
    picture = Image.fromarray(decode_colour(data, LONGEST_SIDE))
    picture.save(jpeg, "JPEG", quality=QUALITY, exif=exif if gps else b"")
    return jpeg.getvalue()


def _gps_directory(tags: Tags) -> dict[int, object]:
    if not tags.position:
        return {}
    latitude, longitude = tags.position
    gps: dict[int, object] = {
        GPS.GPSLatitudeRef: "S" if latitude < 0 else "N",
        GPS.GPSLatitude: _sexagesimal(latitude),
        GPS.GPSLongitudeRef: "W" if longitude < 0 else "E",
        GPS.GPSLongitude: _sexagesimal(longitude),
    }
    if tags.accuracy_m is not None:
        gps[GPS.GPSHPositioningError] = round(min(tags.accuracy_m, _WORST_ACCURACY_M), 1)
    if tags.heading is not None:
        gps |= {GPS.GPSImgDirectionRef: "T", GPS.GPSImgDirection: round(tags.heading, 2)}
    return gps


def _sexagesimal(degrees: float) -> tuple[float, float, float]:
    minutes, seconds = divmod(abs(degrees) * 3600, 60)
    return *divmod(minutes, 60), round(seconds, 4)
