"""Reads and writes lists of landmarks, as CSV or GeoJSON."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

from viewcone.coordinator.inputs.cells import POSITION_COLUMNS, tags_in
from viewcone.coordinator.inputs.geojson import read_features
from viewcone.coordinator.inputs.spreadsheet import csv_bytes
from viewcone.coordinator.inputs.tables import (
    Columns,
    assign_columns,
    errors_at,
    heading_key,
    quoted,
    read_rows,
    table_bytes,
)
from viewcone.shared.catalogue.landmark_edits import LandmarkRow
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import UNKNOWN_FOLDER, clean_name, printable
from viewcone.shared.photos.layout import landmark_named

_COLUMNS: Columns = {
    "name": ("name", "landmark", "landmarkname", "title", "label", "building", "place"),
    "id": ("id", "landmarkid"),
    **POSITION_COLUMNS,
}
_RESERVED_HEADINGS = {"name", "id", *POSITION_COLUMNS["latitude"], *POSITION_COLUMNS["longitude"]}
_JSON_START = re.compile(rb"(\xef\xbb\xbf)?\s*(\{|\[\s*[{\]])")


def read_landmark_table(path: Path) -> list[LandmarkRow]:
    with errors_at(printable(path)):
        return parse_landmarks(table_bytes(path))


def parse_landmarks(data: bytes) -> list[LandmarkRow]:
    """Every landmark in a CSV or GeoJSON file, or a BadInputError that names the row at fault."""
    entries = _geojson_entries(data) if _JSON_START.match(data) else _csv_entries(data)
    first_seen: dict[tuple[str | None, str | None], tuple[str, LandmarkRow]] = {}
    for place, landmark in entries:
        identity = (landmark.own_id, None) if landmark.own_id else (None, landmark.name)
        first_place, first = first_seen.setdefault(identity, (place, landmark))
        if first != landmark:
            raise BadInputError(
                f"{place}: {quoted(landmark.own_id or landmark.name or '')} is also in "
                f"{first_place}, with other values. If they are two landmarks, give each its own id"
            )
    return [landmark for _, landmark in first_seen.values()]


def landmarks_as_csv(rows: Sequence[LandmarkRow]) -> bytes:
    headings = list(dict.fromkeys(heading for row in rows for heading in row.fields))
    return csv_bytes(
        [*_COLUMNS, *map(_escaped, headings)],
        (
            [row.name, row.own_id, *(row.position or (None, None)), *map(row.fields.get, headings)]
            for row in rows
        ),
    )


def landmarks_as_geojson(rows: Sequence[LandmarkRow]) -> bytes:
    collection = {"type": "FeatureCollection", "features": [_feature(row) for row in rows]}
    return (json.dumps(collection, ensure_ascii=False, indent=2) + "\n").encode()


def _feature(row: LandmarkRow) -> dict[str, object]:
    fields = {_escaped(heading): value for heading, value in row.fields.items()}
    return {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": row.position[::-1]} if row.position else None,
        "properties": {"name": row.name, "id": row.own_id, **fields},
    }


def _escaped(heading: str) -> str:
    """A free field called `name` or `id` is written as `field:name`, to keep it apart."""
    taken = heading_key(heading) in _RESERVED_HEADINGS or heading.startswith("field:")
    return f"field:{heading}" if taken else heading


def _csv_entries(data: bytes) -> Iterator[tuple[str, LandmarkRow]]:
    for row in read_rows(data, _COLUMNS, needed=["name", "id"]):
        place = f"row {row.number}"
        with errors_at(place):
            landmark = _landmark(row.cells, row.others, tags_in(row.cells).position)
        yield place, landmark


def _geojson_entries(data: bytes) -> Iterator[tuple[str, LandmarkRow]]:
    for number, feature in enumerate(read_features(data), start=1):
        place = f"feature {number}"
        with errors_at(place):
            known = assign_columns(feature.properties, _COLUMNS)
            filled = {heading: value for heading, value in feature.properties.items() if value}
            cells = {known[heading]: filled.pop(heading) for heading in known if heading in filled}
            if feature.own_id:
                cells.setdefault("id", feature.own_id)
            landmark = _landmark(cells, filled, feature.position or tags_in(cells).position)
        yield place, landmark


def _landmark(
    cells: dict[str, str], others: dict[str, str], position: tuple[float, float] | None
) -> LandmarkRow:
    if "name" not in cells and "id" not in cells:
        raise BadInputError("a landmark needs a name or an id")
    if "name" in cells and landmark_named(cells["name"]) is None:
        raise BadInputError(f"{UNKNOWN_FOLDER} is kept for photos of no landmark")
    return LandmarkRow(
        name=clean_name(cells["name"]) if "name" in cells else None,
        own_id=clean_name(cells["id"]) if "id" in cells else None,
        position=position,
        fields={
            clean_name(heading.removeprefix("field:")): normalize("NFC", value).replace(
                "\r\n", "\n"
            )
            for heading, value in others.items()
        },
    )
