"""Reads a SPARQL result in TSV, whose cells wrap their values in quotes or angle brackets."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

TSV_HEADER = re.compile(r"\?\w+(\t\?\w+)*\r?\n")
# An address in angle brackets, or text in quotes with its language or its type.
_TERM = re.compile(r'<(?P<address>[^<>]*)>|(?P<text>".*")(@[\w-]+|\^\^\S+)?')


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
