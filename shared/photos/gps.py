"""Reads EXIF's GPS directory as cameras really write it. A broken value reads as None."""

import math
import re
from collections.abc import Mapping
from numbers import Real

from PIL.ExifTags import GPS

Directory = Mapping[int, object]


def read_position(gps: Directory) -> tuple[float, float] | None:
    """Latitude and longitude in signed degrees."""
    latitude = _coordinate(gps.get(GPS.GPSLatitude), _letter(gps.get(GPS.GPSLatitudeRef)) == "S")
    longitude = _coordinate(gps.get(GPS.GPSLongitude), _letter(gps.get(GPS.GPSLongitudeRef)) == "W")
    if latitude is None or longitude is None or abs(latitude) > 90 or abs(longitude) > 180:
        return None
    # Without a fix, many phones write zeros.
    return None if latitude == longitude == 0 else (latitude, longitude)


def read_accuracy_m(gps: Directory) -> float | None:
    """The position's reported error. Zero and below are what phones write for "not known"."""
    metres = _number(gps.get(GPS.GPSHPositioningError))
    return metres if metres is not None and metres > 0 else None


def read_heading(gps: Directory) -> tuple[float | None, str | None]:
    """Degrees as recorded, and their north: "T" for true, "M" for magnetic, or None."""
    degrees = _number(gps.get(GPS.GPSImgDirection))
    north = _letter(gps.get(GPS.GPSImgDirectionRef))
    return degrees, north if degrees is not None and north in ("T", "M") else None


def exif_text(value: object) -> str:
    """A text tag's content, which cameras end with NUL or pad with spaces."""
    if isinstance(value, bytes):
        value = value.decode("latin-1")
    return value.partition("\0")[0].strip() if isinstance(value, str) else ""


def _letter(value: object) -> str:
    return exif_text(value)[:1].upper()


def _coordinate(value: object, negative: bool) -> float | None:
    parts = _numbers(value)
    if not 1 <= len(parts) <= 3 or not math.isfinite(parts[0]):
        return None
    # Cameras that put decimals in the minutes may write the seconds as 0/0.
    degrees = sum(abs(part) / 60**place for place, part in enumerate(parts) if not math.isnan(part))
    return -degrees if negative or math.copysign(1, parts[0]) < 0 else degrees


def _number(value: object) -> float | None:
    parts = _numbers(value)
    return parts[0] if len(parts) == 1 and math.isfinite(parts[0]) else None


def _numbers(value: object) -> list[float]:
    """The numbers in a tag, with NaN for a zero denominator."""
    if isinstance(value, str | bytes):
        return _numbers_in_text(exif_text(value))
    parts = value if isinstance(value, tuple) else (value,)
    return [float(part) for part in parts if isinstance(part, Real)]


def _numbers_in_text(text: str) -> list[float]:
    # Phones set to a language with decimal commas write 52° 50' 34.5" as "52,0,50,0,34,5".
    if re.fullmatch(r"\d+(,\d+){5}|\d+,\d{3,}", text):
        text = re.sub(r"(\d+),(\d+)", r"\1.\2", text)
    return [
        float(numerator) / (float(denominator or 1) or math.nan)
        for numerator, denominator in re.findall(r"(-?\d+(?:\.\d+)?)(?:/(\d+))?", text)
    ]
