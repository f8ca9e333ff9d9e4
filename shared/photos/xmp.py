"""Reads what XMP says of the camera and the author. A broken packet or value reads as absent."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import fromstring
from PIL.ExifTags import GPS

from viewcone.shared.photos.gps import Directory

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_YAWS = "gimbalyawdegree", "camerayawdegree", "yaw", "flightyawdegree"
_PITCHES = "gimbalpitchdegree", "camerapitchdegree"
_STRAIGHT_DOWN = -80  # degrees of pitch, below which a camera faces no way

Properties = Mapping[str, str]


def read_properties(packet: object) -> Properties:
    """The first value of each property, by its name in lower case and without its namespace.

    Only those of the photo itself count: a position within `LocationShown` is not the camera's.
    """
    if not isinstance(packet, str | bytes):
        return {}
    try:
        root = fromstring(packet.strip(b"\0 \r\n") if isinstance(packet, bytes) else packet)
    except (ParseError, ValueError, LookupError):
        return {}
    properties: dict[str, str] = {}
    for description in next(root.iter(f"{{{RDF}}}RDF"), []):
        elements = {
            child.tag: child.findtext(f"*/{{{RDF}}}li") or child.text or "" for child in description
        }
        for name, value in (description.attrib | elements).items():
            if value.strip():
                properties.setdefault(name.rpartition("}")[2].lower(), value.strip())
    return properties


def gps_directory(properties: Properties) -> Directory:
    """The position and heading as EXIF would hold them, so that one set of rules reads both."""
    # DJI misspells it.
    longitude = properties.get("gpslongitude") or properties.get("gpslongtitude", "")
    latitude = properties.get("gpslatitude", "")
    return {
        GPS.GPSLatitude: _sexagesimal(latitude),
        GPS.GPSLatitudeRef: _hemisphere(latitude) or properties.get("gpslatituderef"),
        GPS.GPSLongitude: _sexagesimal(longitude),
        GPS.GPSLongitudeRef: _hemisphere(longitude) or properties.get("gpslongituderef"),
        GPS.GPSHPositioningError: properties.get("gpshpositioningerror"),
        GPS.GPSImgDirection: properties.get("gpsimgdirection") or _yaw(properties),
        GPS.GPSImgDirectionRef: properties.get("gpsimgdirectionref"),
    }


def _sexagesimal(coordinate: str) -> str:
    """XMP's commas part degrees from minutes, as in "59,19.650N". None is a decimal mark."""
    return coordinate.replace(",", " ")


def _hemisphere(coordinate: str) -> str | None:
    return match[0] if (match := re.search(r"[NSEW]$", coordinate, re.IGNORECASE)) else None


def _yaw(properties: Properties) -> float | None:
    """Where a drone's camera pointed."""
    if any(pitch < _STRAIGHT_DOWN for pitch in _degrees(properties, _PITCHES)):
        return None
    yaws = _degrees(properties, _YAWS)
    # A gimbal with no compass of its own always writes 0.
    return next(filter(None, yaws), 0.0) % 360 if yaws else None


def _degrees(properties: Properties, names: tuple[str, ...]) -> list[float]:
    found = []
    for name in names:
        with suppress(KeyError, ValueError):
            found.append(float(properties[name]))
    return list(filter(math.isfinite, found))
