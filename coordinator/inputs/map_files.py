"""Reads GeoJSON, KML, KMZ and GPX as features. No link in them is ever followed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml.ElementTree import XMLParser

from viewcone.coordinator.inputs.geometry import is_wgs84, to_wgs84
from viewcone.coordinator.inputs.limits import MAX_XML_DEPTH, check_table_size, most_xml_elements
from viewcone.coordinator.inputs.notes import TableNotes, TableOptions, quoted
from viewcone.coordinator.inputs.overpass import overpass_features
from viewcone.coordinator.inputs.sheets import decoded
from viewcone.coordinator.inputs.sparql import binding_record
from viewcone.coordinator.inputs.workbooks import ZIP_START, unpacked
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import printable

# Past any byte-order mark, and without the NULs of UTF-16.
_JSON_START = re.compile(rb"[\x80-\xff]{0,3}\s*(\{|\[\s*[{\]])")
_XML_START = re.compile(rb"[\x80-\xff]{0,3}\s*<(\?xml|!|(\w+:)?(kml|gpx)\b)")
_GPX_FIELDS = {"name": "name", "desc": "description", "cmt": "comment", "type": "type"}


@dataclass(frozen=True, slots=True)
class MapFeature:
    properties: dict[str, str]
    geometry: Any = None  # as in GeoJSON
    own_id: str = ""


@dataclass(frozen=True)
class MapFile:
    features: list[MapFeature]
    crs: str | None
    notes: TableNotes


def read_map_file(data: bytes, options: TableOptions) -> MapFile | None:
    """None if the file is of another kind."""
    check_table_size(len(data))
    notes, start = TableNotes(), data[:1000].replace(b"\0", b"")
    if _JSON_START.match(start):
        return _json_file(decoded(data, options.encoding, notes), options.crs, notes)
    if xml := data if _XML_START.match(start) else _kml_in_kmz(data):
        return MapFile(list(_xml_features(xml, len(data), notes)), None, notes)
    return None


def _json_file(text: str, crs: str | None, notes: TableNotes) -> MapFile:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"not valid JSON: {error}") from error
    match document:
        case {"crs": {"properties": {"name": named} | {"code": named} | {"href": named}}}:
            crs = crs or str(named)
    match document:
        case {"features": [*entries]}:
            pass
        case {"elements": [*elements]}:
            entries = overpass_features(elements, document.get("remark"), notes)
        case [*elements]:  # records, which may have been taken out of Overpass's reply
            entries = overpass_features(elements, None, notes)
        case {"head": {"vars": [*variables]}, "results": {"bindings": [*bindings]}}:
            records = (binding_record(variables, binding) for binding in bindings)
            entries = [{"properties": record} for record in records]
        case {"type": "MapFeature"}:
            entries = [document]
        case _:
            raise BadInputError("the JSON is not a GeoJSON FeatureCollection")
    if crs and not is_wgs84(crs):
        to_wgs84(crs)  # an unknown system fails the file, and not each feature
        notes.warnings.append(f"Turned positions from {quoted(crs)} to WGS 84.")
    return MapFile(list(map(_json_feature, entries)), crs, notes)


def _json_feature(entry: Any) -> MapFeature:
    match entry:
        case {"properties": _} | {"geometry": _}:
            properties = _texts(entry.get("properties"))
            return MapFeature(properties, entry.get("geometry"), _text(entry.get("id")))
        case _:  # a plain record, as Wikidata gives
            return MapFeature(_texts(entry))


def _texts(members: Any) -> dict[str, str]:
    pairs = members.items() if isinstance(members, dict) else ()
    return {_text(key): _text(value) for key, value in pairs}


def _text(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode().strip()  # JSON can spell a lone surrogate


def _kml_in_kmz(data: bytes) -> bytes | None:
    if not data.startswith(ZIP_START):
        return None
    with unpacked(data) as archive:
        for entry in archive.infolist():
            if entry.filename.lower().endswith(".kml"):
                with archive.open(entry) as kml:
                    return kml.read(entry.file_size)  # with no size, it would unpack all there is
    return None


class _BoundedTree(TreeBuilder):
    """Every placemark searches all that is below it, so depth costs time as elements do."""

    def __init__(self, most_elements: int) -> None:
        super().__init__()
        self._most, self._elements, self._depth = most_elements, 0, 0

    def start(self, tag: Any, attributes: Any, /) -> Element:
        self._elements += 1
        self._depth += 1
        if self._depth > MAX_XML_DEPTH:
            raise BadInputError(f"the XML is over the limit of {MAX_XML_DEPTH} levels deep")
        if self._elements > self._most:
            raise BadInputError(
                f"it has over {self._most:,} elements, the limit for a file of its size: "
                "save it as KML"
            )
        return super().start(tag, attributes)

    def end(self, tag: Any, /) -> Element:
        self._depth -= 1
        return super().end(tag)


def _xml_features(data: bytes, file_bytes: int, notes: TableNotes) -> Iterator[MapFeature]:
    parser = XMLParser(target=_BoundedTree(most_xml_elements(file_bytes)))
    try:
        parser.feed(data.lstrip())
        root = parser.close()
    except (ParseError, ValueError, LookupError) as error:
        raise BadInputError(f"not valid KML or GPX: {printable(str(error)[:100])}") from error
    if (kind := root.tag.rpartition("}")[2]) not in ("kml", "gpx"):
        raise BadInputError(f"the XML is {quoted(kind)}, and neither KML nor GPX")
    yield from map(_placemark, root.iterfind(".//{*}Placemark"))
    yield from map(_waypoint, root.iterfind("{*}wpt"))
    for tag, what in {"NetworkLink": "links", "trk": "tracks", "rte": "routes"}.items():
        if root.find(f".//{{*}}{tag}") is not None:
            notes.warnings.append(f"The file's {what} were not read.")


def _placemark(mark: Element) -> MapFeature:
    properties: dict[str | None, str | None] = {
        **{it.get("name"): it.findtext("{*}value") for it in mark.iterfind(".//{*}Data")},
        **{it.get("name"): it.text for it in mark.iterfind(".//{*}SimpleData")},
    }
    for tag in ("name", "description"):
        properties[tag] = mark.findtext("{*}" + tag) or properties.get(tag)
    written = " ".join(it.text or "" for it in mark.iterfind(".//{*}coordinates"))
    points = [point.split(",") for point in ",".join(map(str.strip, written.split(","))).split()]
    return MapFeature(_texts(properties), points)


def _waypoint(point: Element) -> MapFeature:
    properties = {name: point.findtext("{*}" + tag) for tag, name in _GPX_FIELDS.items()}
    return MapFeature(_texts(properties), [point.get("lon"), point.get("lat")])
