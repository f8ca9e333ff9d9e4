"""Names as people type them, and any text as it may safely be shown."""

import os
import re
import unicodedata
from collections.abc import Iterable

from viewcone.shared.errors import BadInputError

UNKNOWN_FOLDER = "_unknown"
MAX_NAME_CHARACTERS = 500  # twice what a folder's name can hold

# Controls, line separators, lone surrogates (a file name's undecodable bytes), non-characters,
# and the marks that reorder the text after them. Joiners stay: Persian and emoji need them.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# What exports and web pages leave behind: NULs, zero-width spaces and direction marks.
_INVISIBLE = re.compile(r"[\x00\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_WORD = re.compile(r"\d+|[^\W\d_]+")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_STRUCK_LETTERS = str.maketrans("øłđħı", "oldhi")  # Unicode does not take these apart


def clean_name(text: str) -> str:
    """The one spelling of a name: composed accents, single spaces, nothing unprintable."""
    spaced = " ".join(_INVISIBLE.sub("", text).split())
    name = printable(unicodedata.normalize("NFC", spaced))
    if not name:
        raise BadInputError("a name cannot be empty")
    if len(name) > MAX_NAME_CHARACTERS:
        raise BadInputError(
            f"the name '{name[:40]}…' has {len(name)} characters, "
            f"over the limit of {MAX_NAME_CHARACTERS}"
        )
    return name


def printable(text: str | os.PathLike[str]) -> str:
    """One line of valid Unicode, with unsafe characters spelled out, as in `\\x1b`.

    Square brackets stay as they are, so give the result to Rich as `Text`, not as markup.
    """
    return _UNSAFE.sub(_spelled_out, os.fspath(text))


def _spelled_out(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:  # how Python carries a file name's undecodable byte
        code -= 0xDC00
    return f"\\x{code:02x}" if code <= 0xFF else f"\\u{code:04x}"


def unprintable(text: str) -> str:
    """The file's name that `printable` spelt so."""

    def character(match: re.Match[str]) -> str:
        code = int(match[0][2:], 16)
        return chr(0xDC00 + code if 0x80 <= code <= 0xFF else code)

    return re.sub(r"\\x[0-9a-f]{2}|\\u[0-9a-f]{4}", character, text)


def counted(count: int, noun: str) -> str:
    """As in "1 photo" and "1,200 photos"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Iterable[str], most: int = 3) -> str:
    """As in "Hall, Tower, Mill and 2 more"."""
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + more


def words_of(text: str) -> list[str]:
    """As a search compares them: without case or accents, and with numbers apart from letters."""
    return [word.lstrip("0") or "0" for word in _WORD.findall(_folded(text))]


def sort_key(name: str) -> str:
    """Without case or accents, and with "Hall 2" before "Hall 10"."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(12), _folded(name))


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return _ACCENTS.sub("", letters).translate(_STRUCK_LETTERS)


def is_web_address(text: str) -> bool:
    """Whether a page may link to it."""
    return bool(re.fullmatch(r"https?://\S{1,2000}", text))
