"""A file as the readers see it: its bytes, and its JSON or XML, which is parsed only once."""

import json
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml.ElementTree import XMLParser

from viewcone.coordinator.inputs.limits import MAX_XML_DEPTH, most_xml_elements
from viewcone.coordinator.inputs.notes import TableNotes, TableOptions
from viewcone.coordinator.inputs.sheets import decoded
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import printable

_LEAD = rb"[\x80-\xff]{0,3}\s*"  # a byte-order mark, and white space


class Document:
    def __init__(self, data: bytes, options: TableOptions) -> None:
        self.data, self.options, self.notes = data, options, TableNotes()
        self.xml = Element("")  # the root, once `has_xml_root` or `parse_xml` has found one
        self._start = data[:1000].replace(b"\0", b"")  # UTF-16 has a NUL beside each letter

    @cached_property
    def json(self) -> Any:
        """None if the file does not start as JSON does."""
        if not re.match(_LEAD + rb"(\{|\[\s*[{\]])", self._start):
            return None
        text = decoded(self.data, self.options.encoding, self.notes)
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            raise BadInputError(f"not valid JSON: {error}") from error

    @property
    def root_name(self) -> str:
        return self.xml.tag.rpartition("}")[2]

    def has_xml_root(self, name: str) -> bool:
        opening = _LEAD + rb"<(\?xml|!|(\w+:)?%b\b)" % name.encode()
        if not self.root_name and re.match(opening, self._start):
            self.parse_xml(self.data)
        return self.root_name == name

    def parse_xml(self, xml: bytes) -> None:
        """`xml` is the file itself, or what was unpacked from it."""
        parser = XMLParser(target=_BoundedTree(most_xml_elements(len(self.data))))
        try:
            parser.feed(xml.lstrip())
            self.xml = parser.close()
        except (ParseError, ValueError, LookupError) as error:
            raise BadInputError(f"not valid KML or GPX: {printable(str(error)[:100])}") from error

    def warn_of_unread(self, plurals_by_tag: Mapping[str, str]) -> None:
        for tag, plural in plurals_by_tag.items():
            if self.xml.find(f".//{{*}}{tag}") is not None:
                self.notes.warnings.append(f"The file's {plural} were not read.")


class _BoundedTree(TreeBuilder):
    """Every placemark searches all that is below it, so depth costs time as elements do."""

    def __init__(self, most_elements: int) -> None:
        super().__init__()
        self._most, self._elements, self._depth = most_elements, 0, 0

    def start(self, tag: Any, attributes: Any, /) -> Element:
        self._elements += 1
        self._depth += 1
        if self._depth > MAX_XML_DEPTH:
            raise BadInputError(f"the XML is over the limit of {MAX_XML_DEPTH} levels deep")
        if self._elements > self._most:
            raise BadInputError(
                f"it has over {self._most:,} elements, the limit for a file of its size: "
                "save it as KML"
            )
        return super().start(tag, attributes)

    def end(self, tag: Any, /) -> Element:
        self._depth -= 1
        return super().end(tag)
