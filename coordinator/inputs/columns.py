"""Which heading stands for which column: by a person's choice, by its name, or by its cells."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

from viewcone.coordinator.inputs.cells import is_wkt, tags_in
from viewcone.coordinator.inputs.notes import quoted
from viewcone.shared.errors import BadInputError

# For each column, the headings that it may go by. The first wins where a table has several.
Columns = Mapping[str, tuple[str, ...]]
Samples = Mapping[str, Sequence[str]]  # the first filled cells under each heading


def exif_headings(tag: str) -> tuple[str, ...]:
    """`exiftool -G` puts a tag's group before it."""
    return tuple(group + tag for group in ("", "composite", "exif", "gps", "xmp", "xmpexif"))


POSITION_COLUMNS: Columns = {
    "latitude": (
        *("latitude", "lat", *exif_headings("gpslatitude"), "gpslat", "decimallatitude"),
        *("latitud", "latitudine", "breitengrad", "breddgrad", "breddegrad", "breedtegraad"),
    ),
    "longitude": (
        *("longitude", "lon", "lng", "long", *exif_headings("gpslongitude"), "gpslon", "gpslng"),
        *("decimallongitude", "longitud", "longitudine", "längengrad", "laengengrad"),
        *("längdgrad", "lengdegrad", "længdegrad", "lengtegraad"),
    ),
    "latitude_ref": (*exif_headings("gpslatituderef"), "latituderef", "latref", "ns"),
    "longitude_ref": (*exif_headings("gpslongituderef"), "longituderef", "lonref", "ew"),
    "position": (),  # both in one cell, latitude first, or WKT
    "lonlat": (),  # both in one cell, longitude first
}
# These headings mean other things too, so their cells have to bear them out.
_PAIRED = [
    *(("y", "x"), ("pointy", "pointx"), ("ycoord", "xcoord"), ("coordy", "coordx")),
    *(("northing", "easting"), ("north", "east"), ("breite", "länge")),
]
_ONE_CELL = {
    "position": re.compile(
        r"(geo|gps|compositegps)?(c|k)oord[a-z]*|(geo|gps|compositegps)?(position|location)|gps"
        r"|geopoint(2d)?|(coordinates)?lat(itude)?(lon|lng|long|longitude)|coordinatelocation"
    ),
    "lonlat": re.compile(r"(coordinates)?(lon|lng|long|longitude)lat(itude)?"),
}
_HINTS = {
    "position": re.compile(
        r"(?<![a-z])(lat|lon|lng|[xy](?![a-z]))|[ck]oord|itude$|north|east|utm|wkt|geom|wert$"
    ),
    "heading": re.compile(r"head|bearing|azimut|direc|yaw|compass|richtung|riktning"),
}
_NO_HINT = re.compile(r"altitude|magnitude|confidence|score|^landmark|dest|ref$", re.IGNORECASE)
_FINE_DEGREES = r"-?1?\d?\d[.,]\d{4,}"
_PAIR = re.compile(rf"\W*{_FINE_DEGREES}\D{{1,6}}{_FINE_DEGREES}.{{0,20}}|\d+ ?°.*\d ?['′].*")
_UNIT = re.compile(r"(?<=.)(in)?((decimal)?deg(rees)?|decimal|dd|wgs84|metres|meters)$")


def heading_key(heading: str) -> str:
    """A heading without case, punctuation or unit: "GPS_Lat (deg)" gives "gpslat"."""
    return _UNIT.sub("", re.sub(r"[\W_]", "", heading.casefold()))


def chosen_columns(
    headings: Collection[str], columns: Columns, chosen: Mapping[str, str]
) -> dict[str, str]:
    """A person's choices, with each heading spelled as the table spells it."""
    spellings = {heading_key(it): it for it in headings} | {it: it for it in [*headings, ""]}
    found = {}
    for column, heading in chosen.items():
        if column not in columns:
            raise BadInputError(f"{quoted(column)} is not one of {', '.join(columns)}")
        if (spelled := spellings.get(heading, spellings.get(heading_key(heading) or "?"))) is None:
            raise BadInputError(f"no column is headed {quoted(heading)}")
        found[column] = spelled
    return found


def assign_columns(
    headings: Collection[str], columns: Columns, chosen: Mapping[str, str]
) -> dict[str, str]:
    """The heading of each column that there is."""
    for heading, count in Counter(filter(None, headings)).items():
        if count > 1:
            raise BadInputError(f"two columns are headed {quoted(heading)}")
    keys = {it: heading_key(it) for it in headings if it not in chosen.values()}
    overruled = POSITION_COLUMNS if chosen.get("position") or chosen.get("lonlat") else {}
    assigned = {}
    for column, aliases in columns.items():
        if column in chosen or column in overruled:
            continue
        for alias in aliases:
            if matches := [heading for heading, key in keys.items() if key == alias]:
                assigned[column] = _plainest(matches, column)
                break
    assigned |= {column: it for column, it in chosen.items() if it and it in headings}
    return {column: assigned[column] for column in columns if column in assigned}


def guessed_position(samples: Samples, crs: str | None) -> dict[str, str]:
    """The columns that hold positions, in a table with none headed latitude or longitude."""
    by_key = {heading_key(heading): heading for heading in samples}
    guesses = [
        {"latitude": by_key[north], "longitude": by_key[east]}
        for north, east in _PAIRED
        if north in by_key and east in by_key
    ]
    guesses += [{"position": it} for it, cells in samples.items() if _mostly(is_wkt, cells)]
    for column, pattern in _ONE_CELL.items():
        guesses += [{column: heading} for key, heading in by_key.items() if pattern.fullmatch(key)]
    for guess in guesses:
        rows = zip(*(samples[heading] for heading in guess.values()), strict=False)
        # Small whole numbers count pixels or plots.
        is_fine = crs or any(re.search(r"\d[.,]\d|°", it) for it in samples[min(guess.values())])
        read = [_is_position(dict(zip(guess, row, strict=True)), crs) for row in rows]
        if is_fine and _mostly(bool, read):
            return guess
    return {}


def unused_warnings(samples: Samples, used: Collection[str], columns: Columns) -> list[str]:
    """Names each column that looks like a position or a heading, of those that were not used."""
    has_position = not {"latitude", "position", "lonlat"}.isdisjoint(used)
    wants_heading = "heading" in columns and "heading" not in used
    warnings = []
    for heading, cells in samples.items():
        if _NO_HINT.search(heading):
            continue
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold()
        are_numbers = _mostly(re.compile(r"\W*[nsewNSEW]? ?\d|[NSEW]{1,3}$").match, cells)
        are_degrees = not has_position and _mostly(re.compile(_FINE_DEGREES).fullmatch, cells)
        if wants_heading and are_numbers and _HINTS["heading"].search(words):
            kind, remedy = "heading", "--column heading=HEADING"
        elif (
            (are_numbers and _HINTS["position"].search(words))
            or _mostly(lambda cell: is_wkt(cell) or _PAIR.fullmatch(cell), cells)
            or are_degrees
        ):
            kind = "position"
            remedy = "--column latitude=HEADING, longitude= or position=, and for a grid its --crs"
        else:
            continue
        warnings.append(
            f"The column {quoted(heading)} looks like a {kind}, and was not used. "
            f"To use it, give {remedy}."
        )
    return warnings


def _plainest(matches: Sequence[str], column: str) -> str:
    """Prefers a heading without punctuation, such as `id` to `@id`."""
    plain = [heading for heading in matches if heading.isalnum()] or matches
    if len(plain) > 1:
        raise BadInputError(
            f"both {quoted(plain[0])} and {quoted(plain[1])} give the {column}: "
            f"choose with --column {column}=HEADING"
        )
    return plain[0]


def _is_position(cells: Mapping[str, str], crs: str | None) -> bool:
    try:
        tags_in(cells, crs)
    except BadInputError:
        return False
    return True


def _mostly(holds: Callable, cells: Sequence) -> bool:
    return bool(cells) and 2 * sum(bool(holds(cell)) for cell in cells) >= len(cells)
