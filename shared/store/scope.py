"""A scope is the landmarks that have a field's value, such as `city=Stockholm`.

`Store.within` gives a store whose catalogue and jobs hold nothing else.
"""

import unicodedata
from collections.abc import Mapping

from viewcone.shared import hashes
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import clean_name, printable

Scope = tuple[str, ...]  # a landmark must meet all these conditions. With none, it is everything


def scope_of(condition: str | None) -> Scope:
    if condition is None:
        return ()
    field, _, value = condition.partition("=")
    if not (field.strip() and value.strip()):
        shown = printable(condition[:60])
        raise BadInputError(f"'{shown}' is not FIELD=VALUE, such as city=Stockholm")
    return (f"{clean_name(field)}={clean_name(value)}",)


def scope_fields(scope: Scope) -> dict[str, str]:
    return dict(condition.split("=", 1) for condition in scope)


def scoping_values(scope: Scope, fields: Mapping[str, str]) -> set[str]:
    """What a landmark has in the fields that this scope goes by, as conditions without case."""
    names = {name.casefold() for name in scope_fields(scope)}
    held = ((name, text) for name, text in fields.items() if name.casefold() in names)
    return {_folded(f"{name}={text.strip()}") for name, text in held}


def is_within(scope: Scope, fields: Mapping[str, str]) -> bool:
    return scoping_values(scope, fields).issuperset(map(_folded, scope))


def scope_id(scope: Scope) -> str:
    """What is made within a scope is marked with this. It is empty for everything."""
    return hashes.digest(sorted(set(map(_folded, scope))))[:12] if scope else ""


def _folded(condition: str) -> str:
    return " ".join(unicodedata.normalize("NFC", condition).casefold().split())
