"""Finds the reader for a list of landmarks. No reader ever follows a link in a file."""

from typing import Protocol

from viewcone.coordinator.inputs.limits import check_table_size
from viewcone.coordinator.inputs.map_files import geojson, gpx, kml, overpass, records, sparql
from viewcone.coordinator.inputs.map_files.document import Document
from viewcone.coordinator.inputs.map_files.features import MapFile
from viewcone.coordinator.inputs.notes import TableOptions, quoted
from viewcone.shared.errors import BadInputError


class Reader(Protocol):
    """A module with these two functions."""

    def recognises(self, document: Document) -> bool: ...

    def read(self, document: Document) -> MapFile: ...


# A new format is a module beside this one, and a line here. The first that recognises a file wins.
READERS: list[Reader] = [
    geojson,
    overpass,
    sparql,
    kml,
    gpx,
    records,  # takes any JSON array, so it comes last
]


def read_map_file(data: bytes, options: TableOptions) -> MapFile | None:
    """None if no reader recognises the file, and it may be a table."""
    check_table_size(len(data))
    document = Document(data, options)
    for reader in READERS:
        if reader.recognises(document):
            return reader.read(document)
    if document.json is not None:
        raise BadInputError("the JSON is not a GeoJSON FeatureCollection")
    if document.root_name:
        raise BadInputError(f"the XML is {quoted(document.root_name)}, and neither KML nor GPX")
    return None
