"""Reads what XMP says of the camera and the author. A broken packet or value reads as absent."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring
from PIL.ExifTags import GPS

from viewcone.shared.photos.gps import Directory
from viewcone.shared.photos.limits import check_xmp_size

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_YAWS = "gimbalyawdegree", "camerayawdegree", "yaw", "flightyawdegree"
_PITCHES = "gimbalpitchdegree", "camerapitchdegree"
_STRAIGHT_DOWN = -80  # degrees of pitch, below which a camera faces no way

Properties = Mapping[str, str]


def parse(packet: object) -> Element:
    """A packet's RDF. Raises ValueError if it has none, or is broken or past the limit."""
    if not isinstance(packet, str | bytes):
        raise ValueError("there is no packet")
    check_xmp_size(packet)
    try:
        root = fromstring(packet.strip(b"\0 \r\n") if isinstance(packet, bytes) else packet)
        return next(root.iter(f"{{{RDF}}}RDF"))
    except (ParseError, LookupError, StopIteration) as error:
        raise ValueError("it is not XMP") from error


def read_properties(packet: object) -> Properties:
    with suppress(ValueError):
        return properties_of(parse(packet))
    return {}


def properties_of(rdf: Element) -> Properties:
    """The first value of each property, by its name in lower case and without its namespace.

    Only those of the photo itself count: a position within `LocationShown` is not the camera's.
    """
    properties: dict[str, str] = {}
    for description in rdf:
        elements = {
            child.tag: child.findtext(f"*/{{{RDF}}}li") or child.text or "" for child in description
        }
        for name, value in (description.attrib | elements).items():
            if value.strip():
                properties.setdefault(name.rpartition("}")[2].lower(), value.strip())
    return properties


def read_lists(packet: object, *names: str) -> list[list[str]]:
    """All the values of each of these properties, which are named as in `properties_of`."""
    values: dict[str, list[str]] = {name: [] for name in names}
    with suppress(ValueError):
        for description in parse(packet):
            found = [(name, [text]) for name, text in description.attrib.items()]
            found += [(child.tag, list(child.itertext())) for child in description]
            for name, texts in found:
                if (local := name.rpartition("}")[2].lower()) in values:
                    values[local] += filter(None, map(str.strip, texts))
    return list(values.values())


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
    """In XMP a comma separates degrees from minutes, as in "59,19.650N", and is never decimal."""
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
