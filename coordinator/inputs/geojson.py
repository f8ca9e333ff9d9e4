"""Reads GeoJSON (RFC 7946) as features with one position and text properties each."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from viewcone.coordinator.inputs.cells import tags_in
from viewcone.coordinator.inputs.tables import check_table_size, errors_at, quoted
from viewcone.shared.errors import BadInputError

_WGS_84 = re.compile(r"CRS:?84|\b4326\b")


@dataclass(frozen=True, slots=True)
class Feature:
    own_id: str
    position: tuple[float, float] | None  # latitude, longitude
    properties: dict[str, str]


def read_features(data: bytes) -> Iterator[Feature]:
    """The features of a FeatureCollection, of a list, or a lone one."""
    document = _parse(data)
    match document:
        case {"crs": {"properties": {"name": str(system)}}} if not _WGS_84.search(system):
            raise BadInputError(f"the positions are in {quoted(system)}: export them as WGS 84")
        case {"features": [*features]} | [*features]:
            pass
        case {"type": "Feature"}:
            features = [document]
        case _:
            raise BadInputError("the JSON is not a GeoJSON FeatureCollection")
    for number, entry in enumerate(features, start=1):
        with errors_at(f"feature {number}"):
            feature = _feature(entry)
        yield feature


def _parse(data: bytes) -> Any:
    check_table_size(len(data))
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"not valid JSON: {error}") from error


def _feature(entry: Any) -> Feature:
    if not isinstance(entry, dict) or not isinstance(entry.get("properties") or {}, dict):
        raise BadInputError("not a GeoJSON Feature with properties")
    properties = entry.get("properties") or {}
    return Feature(
        own_id=_text(entry.get("id")),
        position=_position(entry.get("geometry")),
        properties={_text(key): _text(value) for key, value in properties.items()},
    )


def _text(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode().strip()  # JSON can spell a lone surrogate


def _position(geometry: Any) -> tuple[float, float] | None:
    """A point, or the middle of the box around any other shape, such as a building's outline."""
    points = list(_points(geometry))
    if not points:
        return None
    latitudes, longitudes = zip(*points, strict=True)
    if max(longitudes) - min(longitudes) > 180:  # the shape crosses the antimeridian
        longitudes = tuple(longitude % 360 for longitude in longitudes)
    latitude = (min(latitudes) + max(latitudes)) / 2
    longitude = (min(longitudes) + max(longitudes)) / 2
    return latitude, longitude - 360 if longitude > 180 else longitude


def _points(geometry: Any) -> Iterator[tuple[float, float]]:
    pending = [geometry]
    while pending:
        match pending.pop():
            case None:
                pass
            case {"coordinates": parts} | {"geometries": parts}:
                pending.append(parts)
            case [int() | float() | str() as east, int() | float() | str() as north, *_]:
                if position := tags_in({"latitude": str(north), "longitude": str(east)}).position:
                    yield position
            case [*parts]:
                pending.extend(parts)
            case other:
                raise BadInputError(f"{quoted(_text(other))} is not a [longitude, latitude] pair")
