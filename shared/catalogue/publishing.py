"""Which free fields apps may see, and in what language. A field is private until published."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.catalogue.tables import names_under
from viewcone.shared.errors import NotFoundError
from viewcone.shared.names import clean_name, sort_key
from viewcone.shared.recognizer.languages import (
    IN_ANY_LANGUAGE,
    language_tag,
    tags_among,
    translation_of,
)

PUBLISHED_BY_DEFAULT = IN_ANY_LANGUAGE | {"website", "wikipedia", "wikidata", "opening_hours"}

_CHOICES = "published/"  # by a field's name without its case: true or false
# Before format 3 there was no such row, and apps saw every field.
_SETTLED = "published"
_LANGUAGE = "language"
LANGUAGE_FIELD = "default_language"  # as OpenStreetMap calls it


@dataclass(frozen=True)
class FieldUse:
    name: str
    published: bool
    landmarks: int  # how many have it


def is_published(catalogue: Catalogue, field: str) -> bool:
    field = field.casefold()
    if (choice := catalogue.tree.get(_CHOICES + field)) is not None:
        return choice
    if (plain := _translates(field)) in IN_ANY_LANGUAGE:
        return is_published(catalogue, plain)
    return field in PUBLISHED_BY_DEFAULT or not catalogue.tree.get(_SETTLED)


def published_fields(catalogue: Catalogue, landmark: Landmark) -> dict[str, str]:
    """All that an app may be given of a landmark's fields."""
    return {name: text for name, text in landmark.fields.items() if is_published(catalogue, name)}


def private_among(catalogue: Catalogue, fields: Iterable[str]) -> list[str]:
    return [name for name in dict.fromkeys(fields) if not is_published(catalogue, name)]


def field_uses(catalogue: Catalogue) -> list[FieldUse]:
    """By name. It reads every landmark."""
    live = (landmark for landmark in catalogue.landmarks.values() if landmark.is_live)
    held = Counter(name for landmark in live for name in landmark.fields)
    names = sorted(held, key=sort_key)
    return [FieldUse(name, is_published(catalogue, name), held[name]) for name in names]


def plain_language(catalogue: Catalogue, landmark: Landmark | None = None) -> str | None:
    """The language of untagged names and fields: the landmark's own, or else the catalogue's."""
    own = tags_among([landmark.fields.get(LANGUAGE_FIELD, "")]) if landmark else []
    return own[0] if own else catalogue.tree.get(_LANGUAGE)


def set_plain_language(draft: Catalogue, tag: str) -> None:
    """An empty text says that it is not known."""
    draft.tree.put(_LANGUAGE, language_tag(tag) if tag.strip() else None)


def settle_fields(draft: Catalogue) -> None:
    """Before any edit: the fields that an earlier release showed stay published, and no more."""
    if not draft.tree.get(_SETTLED):
        draft.tree.put(_SETTLED, 1)
        held = (name for landmark in draft.whole.landmarks.values() for name in landmark.fields)
        publish_fields(draft, private_among(draft, held))


def publish_fields(draft: Catalogue, fields: Sequence[str]) -> None:
    for name in map(clean_name, fields):
        draft.tree.put(_CHOICES + name.casefold(), True)


def unpublish_fields(draft: Catalogue, fields: Sequence[str]) -> None:
    """Hide fields and their translations. A mistyped name is refused, as it would hide nothing."""
    names = list(map(clean_name, fields))
    unchosen = (it for it in names if draft.tree.get(_CHOICES + it.casefold()) is None)
    if doubtful := [name for name in unchosen if name.casefold() not in PUBLISHED_BY_DEFAULT]:
        _require_held(draft, doubtful)
    for name in map(str.casefold, names):
        draft.tree.put(_CHOICES + name, False)
        for tag in list(names_under(draft.tree, prefix := f"{_CHOICES}{name}:")):
            if _translates(f"{name}:{tag}") == name and draft.tree.get(prefix + tag):
                draft.tree.put(prefix + tag, None)


def _require_held(catalogue: Catalogue, names: Sequence[str]) -> None:
    held = {use.name.casefold(): use.name for use in field_uses(catalogue)}
    for name in names:
        if name.casefold() not in held:
            close = get_close_matches(name.casefold(), held, 1)
            hint = "".join(f"; did you mean '{held[it]}'?" for it in close)
            raise NotFoundError(f"no landmark has a field '{name}', so nothing was changed{hint}")


def _translates(field: str) -> str:
    """The field of which this would be a translation, or an empty text."""
    return found[0] if (found := translation_of(field)) else ""
