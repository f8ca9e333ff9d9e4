"""Reads a SPARQL result in its standard JSON form."""

from typing import Any

from viewcone.coordinator.inputs.map_files import geojson
from viewcone.coordinator.inputs.map_files.document import Document
from viewcone.coordinator.inputs.map_files.features import MapFile


def recognises(document: Document) -> bool:
    match document.json:
        case {"head": {"vars": list()}, "results": {"bindings": list()}}:
            return True
    return False


def read(document: Document) -> MapFile:
    variables, bindings = document.json["head"]["vars"], document.json["results"]["bindings"]
    entries = ({"properties": _record(variables, binding)} for binding in bindings)
    return geojson.from_entries(document, entries)


def _record(variables: list[Any], binding: object) -> dict[str, Any]:
    """A binding leaves out each variable that has no value."""
    terms = binding if isinstance(binding, dict) else {}
    return {
        name: term.get("value") if isinstance(term := terms.get(name), dict) else None
        for name in map(str, variables)
    }
