"""Reads GeoJSON: a collection of features, or a single one."""

from collections.abc import Iterable
from typing import Any

from viewcone.coordinator.inputs.geometry import is_wgs84, to_wgs84
from viewcone.coordinator.inputs.map_files.document import Document
from viewcone.coordinator.inputs.map_files.features import MapFeature, MapFile, as_text, as_texts
from viewcone.coordinator.inputs.notes import quoted


def recognises(document: Document) -> bool:
    match document.json:
        case {"features": list()} | {"type": "Feature"}:
            return True
    return False


def read(document: Document) -> MapFile:
    features = document.json.get("features")
    return from_entries(document, features if isinstance(features, list) else [document.json])


def from_entries(document: Document, entries: Iterable[Any]) -> MapFile:
    """Each entry is a GeoJSON feature, or a plain record. The other JSON readers end here too."""
    crs = document.options.crs
    match document.json:
        case {"crs": {"properties": {"name": named} | {"code": named} | {"href": named}}}:
            crs = crs or str(named)
    if crs and not is_wgs84(crs):
        to_wgs84(crs)  # an unknown system fails the file, and not each feature
        document.notes.warnings.append(f"Turned positions from {quoted(crs)} to WGS 84.")
    return MapFile(list(map(_feature, entries)), document.notes, crs)


def _feature(entry: Any) -> MapFeature:
    match entry:
        case {"properties": _} | {"geometry": _}:
            properties = as_texts(entry.get("properties"))
            return MapFeature(properties, entry.get("geometry"), as_text(entry.get("id")))
        case _:
            return MapFeature(as_texts(entry))
