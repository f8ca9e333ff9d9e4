"""A landmark's name and text in a visitor's language, from fields such as `name:fr`."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from viewcone.shared.errors import BadInputError
from viewcone.shared.names import printable

MOST_LANGUAGES = 20
# Only these fields take three-letter language tags, or `contact:fax` would be a translation.
IN_ANY_LANGUAGE = frozenset({"name", "description"})
# In CLDR's measure, a language's regions are at most this far apart, and other languages farther.
_SAME_LANGUAGE = 5
_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8}){0,8}")
_ORDINARY_TAG = re.compile(r"[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-[0-9]{3})?")
_WEIGHT = re.compile(r"\s*q\s*=\s*([01](\.[0-9]*)?)\s*", re.IGNORECASE)


def given_languages(text: str | None) -> list[str]:
    """From a tag, a list such as `pt-BR, es`, or an Accept-Language header. The best is first."""
    weights: dict[str, float] = {}
    for part in (text or "").split(","):
        tag, _, rest = part.partition(";")
        if tag.strip() not in ("", "*"):
            weight = _WEIGHT.fullmatch(rest)
            weights.setdefault(language_tag(tag), float(weight[1]) if weight else 1)
    wanted = sorted(filter(weights.get, weights), key=lambda tag: -weights[tag])
    return wanted[:MOST_LANGUAGES]


def language_tag(text: str) -> str:
    if not (tags := tags_among([text])):
        shown = printable(text.strip()[:40])
        raise BadInputError(f"language '{shown}' is not a tag such as fr or pt-BR")
    return tags[0]


def tags_among(texts: Iterable[str]) -> list[str]:
    spelled = (text.strip().lower().replace("_", "-") for text in texts)
    return list(filter(_TAG.fullmatch, spelled))[:MOST_LANGUAGES]


def translation_of(field: str) -> tuple[str, str] | None:
    """The plain field that this one translates, and its language."""
    plain, _, ending = field.rpartition(":")
    for tag in tags_among([ending]) if plain else ():
        if plain.casefold() in IN_ANY_LANGUAGE or len(tag.partition("-")[0]) == 2:
            return "name" if plain.casefold() == "name" else plain, tag
    return None


def best_language(wanted: Sequence[str], offered: Collection[str]) -> str | None:
    """For the first of `wanted` that has one: its own tag, a variety of it, or a shorter form."""
    for tag in wanted:
        distances = {other: _distance(tag, other) for other in offered}
        varieties = [other for other in offered if distances[other] <= _SAME_LANGUAGE]
        shorter = [other for other in offered if tag.startswith(f"{other}-")]
        if best := min(varieties, key=distances.__getitem__, default=None) or max(
            shorter, key=len, default=None
        ):
            return best
    return None


def translated(
    name: str, fields: Mapping[str, str], wanted: Sequence[str], plain_language: str | None = None
) -> tuple[str, dict[str, str]]:
    """The name, and the fields with each plain one replaced by its best translation."""
    plain_texts = {**fields, "name": name}
    versions: dict[str, dict[str, str]] = defaultdict(dict)
    for field, text in fields.items() if wanted else ():
        if text.strip() and (found := translation_of(field)):
            versions[found[0]].setdefault(found[1], text)
    chosen = {}
    for plain, texts in versions.items():
        if plain_language and plain in plain_texts:
            texts.setdefault(plain_language, plain_texts[plain])
        if language := best_language(wanted, texts):
            chosen[plain] = texts[language]
    return " ".join(chosen.pop("name").split()) if "name" in chosen else name, {**fields, **chosen}


@lru_cache(maxsize=4096)
def _distance(wanted: str, offered: str) -> float:
    if wanted == offered:
        return -1
    from langcodes import tag_distance, tag_is_valid  # slow to import

    # A map's `ko-rm` and `zh-pinyin` are spellings in Latin letters, and no regions.
    is_variety = _ORDINARY_TAG.fullmatch(offered) and tag_is_valid(offered)
    return tag_distance(wanted, offered) if is_variety and tag_is_valid(wanted) else float("inf")
