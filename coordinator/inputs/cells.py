"""Turns a table's cells into values, whichever way a person or a locale spells them."""

import re
from collections.abc import Mapping
from unicodedata import normalize

from viewcone.coordinator.inputs.tables import Columns, quoted
from viewcone.shared.errors import BadInputError
from viewcone.shared.photos.tags import Tags, given_tags

POSITION_COLUMNS: Columns = {
    "latitude": ("latitude", "lat", "gpslatitude", "gpslat"),
    "longitude": ("longitude", "lon", "lng", "long", "gpslongitude", "gpslon", "gpslng"),
}

_NO_VALUE = {"", "-", "–", "—", "#n/a", "n/a", "na", "nan", "none", "null", "\\n"}
_YES = {"1", "1.0", "y", "yes", "t", "true", "x", "✓", "wahr", "vrai", "verdadero", "ja", "oui"}
_NO = {"0", "0.0", "n", "no", "f", "false", "falsch", "faux", "falso", "nein", "non"}
_SIGNS = str.maketrans("−–’′”″º", "--''\"\"°")

_DECIMAL = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)"
_NUMBER = rf"[+-]?{_DECIMAL}(?:e[+-]?\d+)?"
_SEXAGESIMAL = re.compile(
    rf"(?P<sign>[+-]?)(?P<degrees>\d+) ?(?:°|deg|:| ) ?(?P<minutes>{_DECIMAL}) ?"
    rf"(?:'|(?:'|:| ) ?(?P<seconds>{_DECIMAL}) ?(?:\"|'')?)?"
)
_LONGEST_NUMBER = 64


def tags_in(cells: Mapping[str, str]) -> Tags:
    """The tags in a row's `latitude`, `longitude`, `accuracy` and `heading` cells."""
    latitude = _coordinate(cells.get("latitude", ""), "latitude", "n", "s")
    longitude = _coordinate(cells.get("longitude", ""), "longitude", "e", "w")
    if latitude == longitude == 0:  # how exports say "no position"
        latitude = longitude = None
    decimal_comma = "," in cells.get("latitude", "") + cells.get("longitude", "")
    accuracy_m = _metres(cells.get("accuracy", ""), thousands_mark="." if decimal_comma else ",")
    return given_tags(latitude, longitude, accuracy_m, _heading(cells.get("heading", "")))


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


def _coordinate(cell: str, column: str, positive: str, negative: str) -> float | None:
    """Decimal degrees, or degrees, minutes and seconds, with a sign or a hemisphere's letter."""
    if (text := _plain(cell, column)) is None:
        return None
    letter = next((end for end in (text[0], text[-1]) if end in (positive, negative)), "")
    degrees = _degrees(text.replace(letter, "", 1).strip())
    if degrees is None:
        raise BadInputError(f"{column} {quoted(cell)} is not a number of degrees, such as 51.7534")
    if degrees < 0 and letter == positive:
        raise BadInputError(f"{column} {quoted(cell)} has both a minus sign and {letter.upper()}")
    return -abs(degrees) if letter == negative else degrees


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
    if (degrees := _degrees(text)) is None:
        raise BadInputError(f"heading {quoted(cell)} is not a number of degrees, such as 270")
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
