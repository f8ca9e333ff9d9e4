"""Reads the two standard forms of a SPARQL result that wrap their values: JSON and TSV."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

TSV_HEADER = re.compile(r"\?\w+(\t\?\w+)*\r?\n")
# An address in angle brackets, or text in quotes with its language or its type.
_TERM = re.compile(r'<(?P<address>[^<>]*)>|(?P<text>".*")(@[\w-]+|\^\^\S+)?')


def binding_record(variables: list[Any], binding: object) -> dict[str, Any]:
    """A row of the JSON, which leaves out a variable that has no value."""
    terms = binding if isinstance(binding, dict) else {}
    return {
        name: term.get("value") if isinstance(term := terms.get(name), dict) else None
        for name in map(str, variables)
    }


def tsv_rows(text: str) -> Iterator[list[str]]:
    header, *lines = text.split("\n")
    yield header.replace("?", "").split()
    for line in lines:
        yield [_value(cell.strip()) for cell in line.split("\t")]


def _value(cell: str) -> str:
    if not (term := _TERM.fullmatch(cell)):
        return cell
    if not term["text"]:
        return term["address"]
    with suppress(ValueError):  # JSON has all the escapes that servers write
        return json.loads(term["text"]).encode(errors="replace").decode()
    return term["text"][1:-1]
