"""Reads lists of landmarks: tables, and map files."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from unicodedata import normalize

from viewcone.coordinator.inputs.cells import tags_in
from viewcone.coordinator.inputs.columns import (
    POSITION_COLUMNS,
    Columns,
    assign_columns,
    chosen_columns,
    heading_key,
)
from viewcone.coordinator.inputs.geometry import middle_of
from viewcone.coordinator.inputs.limits import MAX_CELLS
from viewcone.coordinator.inputs.map_files.features import MapFile
from viewcone.coordinator.inputs.map_files.formats import read_map_file
from viewcone.coordinator.inputs.notes import (
    NO_OPTIONS,
    TableNotes,
    TableOptions,
    errors_at,
    quoted,
)
from viewcone.coordinator.inputs.plausibility import outside_grid
from viewcone.coordinator.inputs.readers import parse_apart
from viewcone.coordinator.inputs.spreadsheet import ID_PREFIX
from viewcone.coordinator.inputs.tables import (
    Cells,
    Row,
    Table,
    read_table,
    samples_of,
    settle_position,
    table_bytes,
)
from viewcone.shared.catalogue.landmark_import import LandmarkRow
from viewcone.shared.context.geodesy import Position
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import UNKNOWN_FOLDER, clean_name, printable
from viewcone.shared.photos.layout import landmark_named

FIELD_PREFIX = "field:"
_NAMES = (
    *("name", "landmark", "landmarkname", "title", "label"),
    *("namn", "navn", "naam", "nom", "nombre", "nome", "nazwa", "bezeichnung"),
)
_OSM_NAMES = "name", "nameen", "officialname", "intname"  # its `building` is a kind, as "church"
COLUMNS: Columns = {
    "name": (*_NAMES, "building", "place"),
    "id": ("id", "landmarkid", "fullid", "osmid"),
    **POSITION_COLUMNS,
    # An export has these, by which an edited one finds its way back.
    "viewcone_id": ("viewconeid",),
    "viewcone_estimate": ("viewconeestimate",),
}
_OSM_HEADINGS = {"@id", "@lat", "osm_id", "full_id"}
OSM_ID = re.compile(r"(node|way|relation)/(\d+)")
_OSM_TYPE_HEADINGS = {"@id": "@type", "osm_id": "osm_type"}
# A query's variables with these names usually describe the landmark, and do not name it.
_ATTRIBUTES = "city", "town", "municipality", "district", "region", "country", "type", "architect"
_WIKIDATA_ITEM = re.compile(r"^<?https?://www\.wikidata\.org/(?:entity|wiki)/(Q\d+)>?$")
_NO_NAME = re.compile(r"yes|<?https?://\S+")


@dataclass(frozen=True)
class LandmarkList:
    rows: list[LandmarkRow]
    notes: TableNotes


def read_landmark_table(path: Path, options: TableOptions = NO_OPTIONS) -> LandmarkList:
    with errors_at(printable(path)):
        return parse_apart(parse_landmarks, table_bytes(path), options)


def parse_landmarks(data: bytes, options: TableOptions = NO_OPTIONS) -> LandmarkList:
    """A bad cell fails a table, as its whole column is in doubt. A bad feature fails alone."""
    if map_file := read_map_file(data, options):
        notes, entries = map_file.notes, list(_features(map_file, options))
    else:
        table = read_table(
            data, COLUMNS, ["name", "id"], options, partial(_dialect, options=options)
        )
        notes, entries = table.notes, list(_rows(table, options))
    usable = [entry for entry in entries if isinstance(entry, LandmarkRow)]
    rows = _distinct(usable, map_file is not None, notes)
    unusable = [entry for entry in entries if isinstance(entry, str)]
    if unusable and not rows:
        raise BadInputError(f"{unusable[0]}. No other entry can be used either")
    if "name" not in options.columns:
        notes.warnings += _name_warnings(rows, notes.columns.get("name", ""))
    placed = ((row.name or row.place, row.position) for row in rows)
    notes.warnings += outside_grid(placed, map_file.crs if map_file else options.crs)
    notes.warnings += [f"{entry}, so it was left out" for entry in unusable]
    return LandmarkList(rows, notes)


def _dialect(headings: Collection[str], options: TableOptions) -> tuple[Columns, Cells]:
    """OpenStreetMap's tags, or Wikidata's pairs such as `item` and `itemLabel`."""
    spelled = {heading_key(heading): heading for heading in headings}
    given = [
        it
        for it in _labelled(spelled)
        if f"{it}label" == heading_key(options.columns.get("name", ""))
    ]
    if item := given[0] if given else _subject(spelled):
        own_id = {"id": spelled[item]} if item in spelled else {}
        return COLUMNS, {"name": spelled[f"{item}label"], **own_id}
    return COLUMNS if _OSM_HEADINGS.isdisjoint(headings) else {**COLUMNS, "name": _OSM_NAMES}, {}


def _labelled(keys: Iterable[str]) -> list[str]:
    """The variables of a query that have a label."""
    return [it.removesuffix("label") for it in keys if re.fullmatch(r".+(?<!alt)label", it)]


def _subject(keys: Collection[str]) -> str | None:
    """The variable whose label is the name. None if a plain heading gives it."""
    labelled = _labelled(keys)
    if "name" in keys or not labelled:
        return None
    if "item" in labelled:
        return "item"
    plain = [key for key in keys if key in COLUMNS["name"] and key not in labelled]
    paired = [it for it in labelled if it in keys]
    # Beside a name or an id of its own, an ordinary table's "map label" is a free field.
    is_query = not plain and (paired or set(keys).isdisjoint(COLUMNS["id"]))
    subjects = {f"{it}label": it for it in (labelled if is_query else paired)}
    candidates = (key for key in keys if key in subjects or key in plain)
    return subjects.get(
        min(candidates, key=lambda key: subjects.get(key) in _ATTRIBUTES, default="")
    )


def _name_warnings(rows: list[LandmarkRow], name: str) -> list[str]:
    if _labelled([heading_key(name)]) in ([], ["item"]):
        return []
    fields = {field for row in rows for field in row.fields}
    if not set(_labelled(map(heading_key, fields))).difference(_ATTRIBUTES):
        return []
    return [f"Of several labels, {quoted(name)} gave the name. For another, give --column name=."]


def _rows(table: Table, options: TableOptions) -> Iterator[LandmarkRow | str]:
    fields = [it for it in table.headings if it and it not in table.notes.columns.values()]
    if "viewcone_id" in table.notes.columns:
        _check_export(len(table.rows), len(fields))
    for row in table.rows:
        with errors_at(place := f"row {row.number}"):
            position = tags_in(row.cells, options.crs).position
            entry = _landmark(place, row, position, table.notes.columns, fields)
        yield entry


def _features(file: MapFile, options: TableOptions) -> Iterator[LandmarkRow | str]:
    headings = list(dict.fromkeys(key for each in file.features for key in each.properties))
    if "viewconeid" in map(heading_key, headings) or "viewcone_id" in options.columns:
        _check_export(len(file.features), len(headings))
    is_osm = not _OSM_HEADINGS.isdisjoint(headings) or any(
        OSM_ID.fullmatch(each.own_id or each.properties.get("id", "")) for each in file.features
    )
    columns = {**COLUMNS, "name": _OSM_NAMES if is_osm else _NAMES}
    chosen = {
        **_dialect(headings, options)[1],
        **chosen_columns(headings, columns, options.columns),
    }
    if any(each.geometry for each in file.features) or "viewcone_id" in headings:
        file.notes.columns["position"] = "geometry"
    else:
        known = {heading_key(it): it for it in headings}.values()
        found = TableNotes(assign_columns(known, columns, chosen))
        settle_position(samples_of(it.properties for it in file.features), columns, options, found)
        chosen |= {name: it for name, it in found.columns.items() if name in POSITION_COLUMNS}
        file.notes.warnings += found.warnings
    assigned_in = cache(lambda keys: assign_columns(keys, columns, chosen))
    for number, feature in enumerate(file.features, start=1):
        place = f"feature {number}"
        try:
            assigned = assigned_in(tuple(feature.properties))
            row = Row.of(number, feature.properties, assigned)
            if feature.own_id and "id" not in chosen:
                row.cells.setdefault("id", feature.own_id)
            position = middle_of(feature.geometry, file.crs)
            unused = POSITION_COLUMNS if position else {}
            file.notes.columns |= {
                name: assigned.get(name, name)
                for name in row.cells
                if name not in unused and name not in file.notes.columns
            }
            position = position or tags_in(row.cells, options.crs).position
            fields = (heading for heading in headings if heading not in assigned.values())
            yield _landmark(place, row, position, assigned | {"latitude": "geometry"}, fields)
        except BadInputError as error:
            yield f"{place}: {error}"


def _check_export(landmarks: int, fields: int) -> None:
    """In an export an empty cell clears a field, so it counts though the file leaves it out."""
    if landmarks * fields > MAX_CELLS:
        raise BadInputError(
            f"{landmarks:,} landmarks with {fields:,} fields are over the limit of "
            f"{MAX_CELLS:,} cells"
        )


def _landmark(
    place: str, row: Row, position: Position | None, columns: Cells, fields: Iterable[str]
) -> LandmarkRow | str:
    """A row's landmark, or why it has none. `columns` and `fields` are all that it could fill."""
    name, store_id = row.cells.get("name"), row.cells.get("viewcone_id")
    own_id = row.cells.get("id", "")
    if heading_key(columns.get("name", "")).endswith("label"):
        own_id = _WIKIDATA_ITEM.sub(r"\1", own_id)
    # Wikidata labels an item that has no name by its number.
    if name and not store_id and (_NO_NAME.fullmatch(name) or name == own_id != row.cells["id"]):
        name = None
    # OpenStreetMap numbers nodes, ways and relations apart.
    kind = row.others.get(_OSM_TYPE_HEADINGS.get(columns.get("id", ""), ""))
    if OSM_ID.fullmatch(f"{kind}/{own_id}"):
        own_id = f"{kind}/{own_id}"
    if not (name or own_id or store_id):
        return f"{place}: a landmark needs a name or an id"
    if name and landmark_named(name) is None:
        raise BadInputError(f"{UNKNOWN_FOLDER} is kept for photos of no landmark")
    others = dict.fromkeys(fields if store_id else (), "") | row.others
    landmark = LandmarkRow(
        name=clean_name(name) if name else None,
        own_id=clean_name(own_id) if own_id else None,
        position=position,
        fields={
            clean_name(heading.removeprefix(FIELD_PREFIX)): normalize("NFC", value).replace(
                "\r\n", "\n"
            )
            for heading, value in others.items()
        },
        place=place,
    )
    if not store_id:
        return landmark
    return replace(
        landmark,
        landmark_id=store_id.removeprefix(ID_PREFIX),
        estimate=tags_in({"position": row.cells.get("viewcone_estimate", "")}).position,
        clears_own_id="id" in columns and not own_id,
        clears_position="latitude" in columns and not position,
    )


def _distinct(rows: list[LandmarkRow], is_map: bool, notes: TableNotes) -> list[LandmarkRow]:
    firsts: dict[tuple[str | None, ...], LandmarkRow] = {}
    for row in rows:
        identity = row.landmark_id or row.own_id
        first = firsts.setdefault((identity, None) if identity else (None, row.name), row)
        if first == row:
            continue
        clash = f"{row.place}: {quoted(row.own_id or row.name or '')} is also in {first.place}"
        # A query's result has a row for each of an item's values.
        if is_map or (identity and row.name == first.name and not row.landmark_id):
            notes.warnings.append(f"{clash}, so it was left out")
        else:
            remedy = "empty one's viewcone_id" if row.landmark_id else "give each its own id"
            if notes.columns.get("id") == "@id":
                remedy = "ask Overpass for ::type as well"
            raise BadInputError(f"{clash}, with other values. If they are two landmarks, {remedy}")
    return list(firsts.values())
