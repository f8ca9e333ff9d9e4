"""Reads the waypoints of GPX."""

from xml.etree.ElementTree import Element

from viewcone.coordinator.inputs.map_files.document import Document
from viewcone.coordinator.inputs.map_files.features import MapFeature, MapFile, as_texts

_FIELDS = {"name": "name", "desc": "description", "cmt": "comment", "type": "type"}


def recognises(document: Document) -> bool:
    return document.has_xml_root("gpx")


def read(document: Document) -> MapFile:
    document.warn_of_unread({"trk": "tracks", "rte": "routes"})
    return MapFile(list(map(_waypoint, document.xml.iterfind("{*}wpt"))), document.notes)


def _waypoint(point: Element) -> MapFeature:
    properties = {name: point.findtext("{*}" + tag) for tag, name in _FIELDS.items()}
    return MapFeature(as_texts(properties), [point.get("lon"), point.get("lat")])
