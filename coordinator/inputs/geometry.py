"""Shapes and map grids, as one position in WGS 84."""

import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from viewcone.coordinator.inputs.notes import quoted
from viewcone.shared.context.geodesy import Position
from viewcone.shared.errors import BadInputError
from viewcone.shared.photos.tags import given_tags

_WGS_84 = re.compile(r"CRS:?84|\b4326\b", re.IGNORECASE)
# Only the number is passed on: PROJ's other ways to name a system can name files.
_EPSG_CODE = re.compile(r"(?:.*EPSG\W(?:.*\W)?)?(\d{4,6})", re.IGNORECASE)


def is_wgs84(crs: str | None) -> bool:
    return not crs or _WGS_84.search(crs) is not None


def position_at(east: float, north: float, crs: str | None) -> Position | None:
    """None for 0,0, which is how exports say "no position"."""
    if east == north == 0:
        return None
    longitude, latitude = to_wgs84(crs)(east, north) if crs and not is_wgs84(crs) else (east, north)
    return given_tags(latitude, longitude).position


def to_wgs84(crs: str) -> Callable[[float, float], tuple[float, float]]:
    return _grid(crs)[0]


def area_of(crs: str) -> tuple[float, float, float, float] | None:
    """Where a grid is meant to be used: west, south, east and north, in degrees."""
    return _grid(crs)[1]


@lru_cache(maxsize=8)
def _grid(crs: str) -> tuple[Callable, tuple[float, float, float, float] | None]:
    from pyproj import CRS, Transformer
    from pyproj.exceptions import ProjError

    unknown = BadInputError(f"{quoted(crs)} is no known EPSG code: export the list as WGS 84")
    if not (code := _EPSG_CODE.fullmatch(crs[:100].strip())):
        raise unknown
    try:
        grid = CRS.from_epsg(code[1])
        transformer = Transformer.from_crs(grid, 4326, always_xy=True)
    except ProjError:
        raise unknown from None
    return transformer.transform, grid.area_of_use.bounds if grid.area_of_use else None


def middle_of(geometry: Any, crs: str | None = None) -> Position | None:
    """A GeoJSON point, or the middle of the box around any other shape, such as an outline."""
    points = [it for east, north in _points(geometry) if (it := position_at(east, north, crs))]
    if not points:
        return None
    latitudes, longitudes = zip(*points, strict=True)
    if max(longitudes) - min(longitudes) > 180:  # the shape crosses the antimeridian
        longitudes = tuple(longitude % 360 for longitude in longitudes)
    latitude = (min(latitudes) + max(latitudes)) / 2
    longitude = (min(longitudes) + max(longitudes)) / 2
    return latitude, longitude - 360 if longitude > 180 else longitude


def middle_of_wkt(text: str, crs: str | None) -> Position | None:
    import shapely

    system, _, shape = text.rpartition(";")  # PostGIS puts "SRID=3006;" first
    try:
        points = shapely.get_coordinates(shapely.from_wkt(shape))
    except (shapely.errors.ShapelyError, NotImplementedError):
        raise BadInputError(f"{quoted(text)} is not a shape, such as POINT (18.04 59.33)") from None
    return middle_of(points.tolist(), system.partition("=")[2] or crs)


def _points(geometry: Any) -> Iterator[tuple[float, float]]:
    pending = [geometry]
    while pending:
        match pending.pop():
            case None:
                pass
            case {"coordinates": parts} | {"geometries": parts}:
                pending.append(parts)
            case [int() | float() | str() as east, int() | float() | str() as north, *_]:
                yield _number(east), _number(north)
            case [*parts]:
                pending.extend(parts)
            case other:
                written = other if isinstance(other, str) else json.dumps(other)
                raise BadInputError(f"{quoted(written)} is not a [longitude, latitude] pair")


def _number(value: float | str) -> float:
    try:
        return float(str(value).replace(",", ".") or 0)
    except ValueError:
        raise BadInputError(f"the coordinate {quoted(str(value))} is not a number") from None
