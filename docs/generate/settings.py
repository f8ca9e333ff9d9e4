"""The page of settings, from the fields of `Settings`."""

from collections.abc import Iterator
from typing import Any

from docs.generate.markdown import table
from viewcone.shared.settings import Settings

INTRODUCTION = """\
Settings are environment variables. One that is empty counts as not set.

A cluster's settings go in `.env`, with `export` if your shell needs them too. Apply a change with
`docker compose up --detach` and `. ./.env`. The single container's settings go in
`deploy/alone.yml`."""


def paragraphs() -> Iterator[str]:
    yield "# Settings"
    yield INTRODUCTION
    rows = map(_row, Settings.model_fields.values())
    yield table(["Variable", "Meaning", "Default", "Example"], rows)


def _row(field: Any) -> tuple[str, ...]:
    names = getattr(field.validation_alias, "choices", [field.validation_alias])
    return (
        ", or else ".join(f"`{name}`" for name in names),
        field.description,
        # A default that is computed differs between machines, so the description tells it.
        "" if field.default_factory or field.default in (None, ()) else f"`{field.default}`",
        f"`{field.examples[0]}`",
    )
