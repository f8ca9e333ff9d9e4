"""Turns a table's cells into values, whichever way a person or a locale spells them."""

import re
from collections.abc import Mapping
from unicodedata import normalize

from viewcone.coordinator.inputs.geometry import is_wgs84, middle_of_wkt, position_at
from viewcone.coordinator.inputs.notes import quoted
from viewcone.shared.context.geodesy import Position
from viewcone.shared.errors import BadInputError
from viewcone.shared.photos.tags import Tags, given_tags

_NO_VALUE = {"", "-", "–", "—", "#n/a", "n/a", "na", "nan", "none", "null", "\\n", "undef"}
_YES = {"1", "1.0", "y", "yes", "t", "true", "x", "✓", "wahr", "vrai", "verdadero", "ja", "oui"}
_NO = {"0", "0.0", "n", "no", "f", "false", "falsch", "faux", "falso", "nein", "non"}
_SIGNS = str.maketrans("−–’′”″º", "--''\"\"°")

_DECIMAL = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)"
_NUMBER = rf"[+-]?{_DECIMAL}(?:e[+-]?\d+)?"
_SEXAGESIMAL = re.compile(
    rf"(?P<sign>[+-]?)(?P<degrees>\d+) ?(?:°|deg|:| ) ?(?P<minutes>{_DECIMAL}) ?"
    rf"(?:'|(?:'|:| ) ?(?P<seconds>{_DECIMAL}) ?(?:\"|'')?)?"
)
_LONGEST_NUMBER = 80
_WKT = re.compile(
    r"(SRID=\d+;)?(MULTI)?(POINT|LINESTRING|POLYGON|GEOMETRYCOLLECTION) ?[ZM]* ?(\(|EMPTY)",
    re.IGNORECASE,
)
# What may separate the two halves of a position, from the surest to the least sure.
_SEPARATORS = r"[;/|]", r"(?<=[ns]),? ?(?=[\d.])", r",? (?=[ew] ?\d)", r", ", r" ", r","
_CARDINAL_LETTERS = {"north": "n", "south": "s", "east": "e", "west": "w"}
_COMPASS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw".split()  # noqa: SIM905
_NORTH_SUFFIX = re.compile(r"(?<=[\d°]) ?(t|true|m|mag|magnetic)$")


def tags_in(cells: Mapping[str, str], crs: str | None = None) -> Tags:
    """The tags in a row's cells. The heading is as written: `north_in` tells from which north."""
    latitude, longitude = _position(cells, crs) or (None, None)
    decimal_comma = "," in cells.get("latitude", "") + cells.get("longitude", "")
    accuracy_m = _metres(cells.get("accuracy", ""), thousands_mark="." if decimal_comma else ",")
    return given_tags(latitude, longitude, accuracy_m, _heading(cells.get("heading", "")))


def north_in(cells: Mapping[str, str]) -> str | None:
    """Gives "T" for true north, "M" for magnetic, or None if the row does not say."""
    suffix = _NORTH_SUFFIX.search(_plain(cells.get("heading", ""), "heading") or "")
    return (
        _letter(suffix[1] if suffix else cells.get("heading_ref", ""), "north", "tm").upper()
        or None
    )


def has_value(cell: str) -> bool:
    return cell.casefold() not in _NO_VALUE


def is_wkt(cell: str) -> bool:
    return _WKT.match(cell) is not None


def yes_or_no(cell: str, column: str) -> bool | None:
    word = cell.casefold()
    if word in _NO_VALUE:
        return None
    if word not in _YES | _NO:
        raise BadInputError(f"{column} {quoted(cell)} is neither yes nor no")
    return word in _YES


def _plain(cell: str, column: str) -> str | None:
    """A numeric cell in lower case with ASCII signs, or None if it holds no value."""
    text = " ".join(normalize("NFKC", cell.translate(_SIGNS)).casefold().lstrip("'").split())
    if len(text) > _LONGEST_NUMBER:
        raise BadInputError(f"{column} {quoted(cell)} is too long for a number")
    return None if text in _NO_VALUE else text


def _decimal(text: str) -> float:
    return float(text.replace(",", "."))


def _position(cells: Mapping[str, str], crs: str | None) -> Position | None:
    north, east = cells.get("latitude", ""), cells.get("longitude", "")
    if is_wkt(both := cells.get("position", "") or cells.get("lonlat", "")):
        return middle_of_wkt(both, crs)
    if has_value(both):
        # A grid's pair, a list in square brackets and "lonlat" all start with the east.
        is_east_first = "lonlat" in cells or both.startswith("[") or not is_wgs84(crs)
        north, east = _halves(both)[:: -1 if is_east_first else 1]
    latitude = _coordinate(north, "latitude", "ns", cells.get("latitude_ref", ""))
    longitude = _coordinate(east, "longitude", "ew", cells.get("longitude_ref", ""))
    if latitude is None or longitude is None:
        return given_tags(latitude, longitude).position
    return position_at(longitude, latitude, crs)


def _halves(cell: str) -> list[str]:
    text = _abbreviated(_plain(cell, "position") or "").removeprefix("geo:").strip("()[] ")
    for separator in _SEPARATORS:
        halves = re.split(separator, text)
        if len(halves) == 2 and (separator != "," or "." in text):  # "59,33" is one number
            return halves
    raise BadInputError(f"position {quoted(cell)} is not two coordinates, such as 59.33, 18.04")


def _abbreviated(text: str) -> str:
    return re.sub("|".join(_CARDINAL_LETTERS), lambda word: _CARDINAL_LETTERS[word[0]], text)


def _letter(cell: str, what: str, allowed: str) -> str:
    """The first letter of a word such as "South". exiftool writes "Unknown ()" for none."""
    if not has_value(cell) or cell.startswith("Unknown"):
        return ""
    if cell[0].lower() not in allowed:
        raise BadInputError(f"the {what} {quoted(cell)} is not {' or '.join(allowed.upper())}")
    return cell[0].lower()


def _coordinate(cell: str, column: str, letters: str, hemisphere: str) -> float | None:
    """Decimal degrees, or degrees, minutes and seconds, with a sign or a hemisphere's letter."""
    if (text := _plain(cell, column)) is None:
        return None
    marked = re.fullmatch(rf"([{letters}]?) ?(.*?) ?((?<![a-z])[{letters}]?|)", _abbreviated(text))
    degrees = _degrees(marked[2]) if marked else None
    if not marked or degrees is None:
        raise BadInputError(f"{column} {quoted(cell)} is not a number of degrees, such as 51.7534")
    said = {marked[1], marked[3], _letter(hemisphere, f"{column}'s hemisphere", letters)} - {""}
    positive, negative = letters[0], letters[1]
    if positive in said and (degrees < 0 or negative in said):
        other = "a minus sign" if degrees < 0 else negative.upper()
        raise BadInputError(f"{column} {quoted(cell)} has both {other} and {positive.upper()}")
    return -abs(degrees) if negative in said else degrees


def _degrees(text: str) -> float | None:
    if match := re.fullmatch(rf"({_NUMBER}) ?(?:°|deg|degrees)?", text):
        return _decimal(match[1])
    if not (match := _SEXAGESIMAL.fullmatch(text)):
        return None
    minutes, seconds = _decimal(match["minutes"]), _decimal(match["seconds"] or "0")
    if minutes >= 60 or seconds > 60:
        return None
    degrees = int(match["degrees"]) + minutes / 60 + seconds / 3600
    return -degrees if match["sign"] == "-" else degrees


def _heading(cell: str) -> float | None:
    if (text := _plain(cell, "heading")) is None:
        return None
    if (point := re.sub(r"[ -]", "", _abbreviated(text))) in _COMPASS:
        return 22.5 * _COMPASS.index(point)
    if (degrees := _degrees(_NORTH_SUFFIX.sub("", text))) is None:
        raise BadInputError(
            f"heading {quoted(cell)} is not a number of degrees, such as 270, or NW"
        )
    return degrees


def _metres(cell: str, thousands_mark: str) -> float | None:
    if (text := _plain(cell, "accuracy")) is None:
        return None
    if not (match := re.fullmatch(rf"±? ?({_NUMBER}) ?m?", text)):
        raise BadInputError(f"accuracy {quoted(cell)} is not a number of metres, such as 12.5")
    # Degrees never reach a thousand, so only here can a mark be read in two ways.
    if re.fullmatch(rf"[1-9]\d{{0,2}}[{thousands_mark}]\d{{3}}", match[1]):
        whole, rest = match[1].split(thousands_mark)
        decimal_mark = "," if thousands_mark == "." else "."
        raise BadInputError(
            f"accuracy {quoted(cell)} is ambiguous: "
            f"write {whole}{rest} or {whole}{decimal_mark}{rest}"
        )
    return _decimal(match[1])
