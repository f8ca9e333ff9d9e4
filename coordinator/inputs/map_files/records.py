"""Reads a JSON array of records or of features, such as Wikidata's query page saves."""

from viewcone.coordinator.inputs.map_files import geojson
from viewcone.coordinator.inputs.map_files.document import Document
from viewcone.coordinator.inputs.map_files.features import MapFile


def recognises(document: Document) -> bool:
    return isinstance(document.json, list)


def read(document: Document) -> MapFile:
    return geojson.from_entries(document, document.json)
