"""Reads the placemarks of KML, and of KMZ, which is KML in a zip."""

from xml.etree.ElementTree import Element

from viewcone.coordinator.inputs.map_files.document import Document
from viewcone.coordinator.inputs.map_files.features import MapFeature, MapFile, as_texts
from viewcone.coordinator.inputs.workbooks import ZIP_START, unpacked


def recognises(document: Document) -> bool:
    if kml := _kml_in_kmz(document.data):
        document.parse_xml(kml)
    return document.has_xml_root("kml")


def read(document: Document) -> MapFile:
    document.warn_of_unread({"NetworkLink": "links"})
    return MapFile(list(map(_placemark, document.xml.iterfind(".//{*}Placemark"))), document.notes)


def _kml_in_kmz(data: bytes) -> bytes | None:
    if not data.startswith(ZIP_START):
        return None
    with unpacked(data) as archive:
        for entry in archive.infolist():
            if entry.filename.lower().endswith(".kml"):
                with archive.open(entry) as kml:
                    return kml.read(entry.file_size)  # with no size, it would unpack all there is
    return None


def _placemark(mark: Element) -> MapFeature:
    properties: dict[str | None, str | None] = {
        **{it.get("name"): it.findtext("{*}value") for it in mark.iterfind(".//{*}Data")},
        **{it.get("name"): it.text for it in mark.iterfind(".//{*}SimpleData")},
    }
    for tag in ("name", "description"):
        properties[tag] = mark.findtext("{*}" + tag) or properties.get(tag)
    written = " ".join(it.text or "" for it in mark.iterfind(".//{*}coordinates"))
    points = [point.split(",") for point in ",".join(map(str.strip, written.split(","))).split()]
    return MapFeature(as_texts(properties), points)
