"""Reads Overpass's JSON, in which a shape may be spread over many elements."""

from collections.abc import Iterator
from typing import Any

from viewcone.coordinator.inputs.map_files import geojson
from viewcone.coordinator.inputs.map_files.document import Document
from viewcone.coordinator.inputs.map_files.features import MapFile
from viewcone.coordinator.inputs.notes import TableNotes, quoted
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import counted

Elements = dict[str, dict[str, Any]]  # by ids such as way/7


def recognises(document: Document) -> bool:
    match document.json:
        case {"elements": list()}:
            return True
        case list(entries):  # the elements alone, taken out of the reply
            kinds = (entry.get("type") for entry in entries if isinstance(entry, dict))
            return any(kind in ("node", "way", "relation", "count") for kind in kinds)
    return False


def read(document: Document) -> MapFile:
    reply = document.json if isinstance(document.json, dict) else {"elements": document.json}
    entries = _features(reply["elements"], reply.get("remark"), document.notes)
    return geojson.from_entries(document, entries)


def _features(entries: list[Any], remark: object, notes: TableNotes) -> list[Any]:
    """The entries as in GeoJSON, without those that are only parts of another's shape."""
    if "error" in str(remark):  # the server still answers 200, with what it had found by then
        raise BadInputError(
            f"Overpass did not finish, so the list is incomplete: {quoted(str(remark))}. "
            "Ask again with a longer [timeout:] or a smaller area"
        )
    if remark:
        notes.warnings.append(f"Overpass remarked {quoted(str(remark))}.")
    elements: Elements = {}
    others = []
    for entry in entries:
        match entry:
            case {"type": "node" | "way" | "relation" as kind, "id": number}:
                elements.setdefault(f"{kind}/{number}", {}).update(entry)  # it may come twice
            case {"type": "count"}:
                pass
            case _:
                others.append(entry)
    parts = {part for element in elements.values() for part in _parts(element)}
    features = [
        {"id": id_, "properties": element.get("tags"), "geometry": _points(id_, elements)}
        for id_, element in elements.items()
        if element.get("tags") or id_ not in parts
    ]
    if unplaced := sum(not feature["geometry"] for feature in features):
        notes.warnings.append(
            f"Overpass gave no position for {counted(unplaced, 'element')}. "
            "End the query with 'out center;'."
        )
    return [*features, *others]


def _points(whole: str, elements: Elements) -> list[list[Any]]:
    points, seen, pending = [], {whole}, [whole]
    while pending:
        element = elements.get(pending.pop(), {})
        if own := list(_own_points(element)):
            points += own
        else:
            new = set(_parts(element)) - seen  # relations can hold each other
            seen |= new
            pending += new
    return points


def _own_points(element: object) -> Iterator[list[Any]]:
    match element:
        case {"lon": east, "lat": north} | {"center": {"lon": east, "lat": north}}:
            yield [east, north]
        case {"bounds": {"minlon": west, "minlat": south, "maxlon": east, "maxlat": north}}:
            yield from ([west, south], [east, north])
        case {"geometry": [*parts]} | {"members": [*parts]}:
            for part in parts:
                yield from _own_points(part)


def _parts(element: dict[str, Any]) -> list[str]:
    match element:
        case {"nodes": [*nodes]}:
            return [f"node/{it}" for it in nodes]
        case {"members": [*members]}:
            return [f"{it.get('type')}/{it.get('ref')}" for it in members if isinstance(it, dict)]
    return []
