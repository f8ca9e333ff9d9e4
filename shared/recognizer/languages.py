"""A landmark's name and text in a visitor's language, from fields such as `name:fr`."""

import re
from collections.abc import Iterable, Mapping, Sequence

from viewcone.shared.errors import BadInputError
from viewcone.shared.names import printable

MOST_LANGUAGES = 20
_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8}){0,8}")


def given_languages(text: str | None) -> list[str]:
    """From a tag, or a list such as `pt-BR, es`. An Accept-Language header will do."""
    tags = [part.partition(";")[0].strip() for part in (text or "").split(",")]
    for tag in tags:
        if tag not in ("", "*") and not _TAG.fullmatch(_spelled(tag)):
            raise BadInputError(
                f"language '{printable(tag[:40])}' is not a tag such as fr or pt-BR"
            )
    return lookup_order(tags)


def lookup_order(tags: Iterable[str]) -> list[str]:
    """Each tag, then its shorter forms, as in RFC 4647. What is no tag is passed over."""
    valid = [tag.split("-") for tag in map(_spelled, tags) if _TAG.fullmatch(tag)]
    forms = (
        "-".join(parts[:length])
        for parts in valid[:MOST_LANGUAGES]
        for length in range(len(parts), 0, -1)
    )
    return list(dict.fromkeys(forms))


def translated(
    name: str, fields: Mapping[str, str], languages: Sequence[str]
) -> tuple[str, dict[str, str]]:
    """The name, and the fields with each plain one replaced by its best translation."""
    found: dict[str, str] = {}
    for language in languages:
        for heading, text in fields.items():
            plain, _, tag = heading.rpartition(":")
            if plain and _spelled(tag) == language and text.strip():
                found.setdefault(plain.lower() if plain.lower() == "name" else plain, text)
    return " ".join(found.pop("name").split()) if "name" in found else name, {**fields, **found}


def _spelled(tag: str) -> str:
    return tag.strip().lower().replace("_", "-")
