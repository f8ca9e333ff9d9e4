"""Answers as XMP sidecars. A photo is never written to, and a sidecar keeps what it holds."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.dom.minidom import Element, Node
from xml.parsers.expat import ExpatError

from defusedxml.minidom import parseString

from viewcone.shared.errors import BadInputError
from viewcone.shared.names import printable
from viewcone.shared.photos.files import cause_of, read_start
from viewcone.shared.photos.folders import PhotoFile, file_problem
from viewcone.shared.photos.limits import MAX_SIDECAR_BYTES
from viewcone.shared.photos.xmp import RDF, read_properties
from viewcone.shared.recognizer.answers import Answer, Candidate

_NAMESPACES = {
    "rdf": RDF,
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "viewcone": "urn:viewcone:xmp/1.0/",
}
_BLANK = (
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{RDF}">'
    '<rdf:Description rdf:about=""/></rdf:RDF></x:xmpmeta>'
).encode()
_KEYWORDS = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"
_SHOWN = "Iptc4xmpExt:LocationShown"
# What was added here, so that a later answer replaces it and nothing of a person's.
_ADDED, _OUTCOME = "viewcone:AddedKeywords", "viewcone:Recognition"
_LANDMARK_URN, _NAMED = "urn:viewcone:landmark:", "named"


def is_done(file: PhotoFile, model: str) -> bool:
    """Whether its sidecar names a landmark, or says that this model found none."""
    with suppress(OSError):
        return _outcome(_sidecar_of(file)) in (_NAMED, _unknown_to(model))
    return False


def write_sidecar(file: PhotoFile, answer: Answer, short_name: bool, mark_unknown: bool) -> bool:
    """Returns whether it wrote. An unknown photo gets a sidecar only with `mark_unknown`."""
    path = _sidecar_of(file, short_name)
    try:
        if not (answer.landmark or mark_unknown or _outcome(path)):
            return False
        before = read_start(path, MAX_SIDECAR_BYTES) if _is_file(path) else b""
        packet = _Packet(before.strip(b"\0 \r\n") or _BLANK)
        packet.record(answer)
        if (after := packet.document.toxml("utf-8")) != before:
            _replace(path.resolve(), after)
    except OSError as error:
        raise BadInputError(f"{printable(path)} was not written: {cause_of(error)}") from error
    except (ExpatError, ValueError, LookupError) as error:
        raise BadInputError(f"{printable(path)} is not XMP, so it was left as it is") from error
    return True


def _sidecar_of(file: PhotoFile, short_name: bool = False) -> Path:
    existing = (path for path in file.sidecars if path.suffix.lower() == ".xmp")
    stem = file.path.stem if short_name else file.path.name
    return next(existing, file.path.with_name(f"{stem}.xmp"))


def _is_file(path: Path) -> bool:
    return file_problem(path) is None


def _outcome(path: Path) -> str | None:
    packet = read_start(path, MAX_SIDECAR_BYTES) if _is_file(path) else None
    return read_properties(packet).get("recognition")


def _unknown_to(model: str) -> str:
    return f"unknown to model {model}"


def _replace(path: Path, data: bytes) -> None:
    staged = path.with_name(f".viewcone-{os.getpid()}.xmp")
    try:
        staged.write_bytes(data)
        if path.exists():
            shutil.copymode(path, staged)
        staged.replace(path)
    finally:
        with suppress(OSError):
            staged.unlink()


class _Packet:
    """XMP as a document, which keeps other programs' prefixes, order and comments."""

    def __init__(self, data: bytes) -> None:
        self.document = parseString(data)
        root = self.document.getElementsByTagNameNS(RDF, "RDF")[0]
        self._descriptions = list(_children(root, "rdf:Description"))
        if not self._descriptions:
            self._descriptions = [self._add(root, "rdf:Description")]

    def record(self, answer: Answer) -> None:
        self._take_back()
        shown = (answer.visible or answer.candidates[:1]) if answer.landmark else []
        present = list(map(_text, self._items("dc:subject")))
        theirs = {_text(item) for keywords in _KEYWORDS for item in self._items(keywords)}
        for name in dict.fromkeys(each.landmark for each in shown if each.landmark not in theirs):
            # immich and digiKam prefer the other two lists, so each has to be whole.
            if not self._property("lr:hierarchicalSubject"):
                for keyword in present:
                    self._append("lr:hierarchicalSubject", keyword)
            for keywords in (*_KEYWORDS[: 3 if self._property(_KEYWORDS[2]) else 2], _ADDED):
                self._append(keywords, name)
        for landmark in shown:
            self._describe(self._append(_SHOWN), landmark)
        self._add(self._descriptions[0], _OUTCOME, _NAMED if shown else _unknown_to(answer.model))

    def _take_back(self) -> None:
        added = set(map(_text, self._items(_ADDED)))
        ours = [it for name in _KEYWORDS for it in self._items(name) if _text(it) in added]
        ours += [item for item in self._items(_SHOWN) if _LANDMARK_URN in item.toxml()]
        for element in [*ours, *filter(None, map(self._property, (_ADDED, _OUTCOME)))]:
            _remove(element)
        for name in (*_KEYWORDS, _SHOWN):
            if (emptied := self._property(name)) and not self._items(name):
                _remove(emptied)
        for description in self._descriptions:  # some programs save it again as an attribute
            if description.hasAttributeNS(*_qualified(_OUTCOME)):
                description.removeAttributeNS(*_qualified(_OUTCOME))

    def _describe(self, location: Element, landmark: Candidate) -> None:
        """In IPTC's structure, a position is the landmark's and not the camera's."""
        location.setAttributeNS(RDF, "rdf:parseType", "Resource")
        names = self._add(self._add(location, "Iptc4xmpExt:LocationName"), "rdf:Alt")
        self._add(names, "rdf:li", landmark.landmark).setAttribute("xml:lang", "x-default")
        self._add(location, "Iptc4xmpExt:Sublocation", landmark.landmark)
        ids = self._add(self._add(location, "Iptc4xmpExt:LocationId"), "rdf:Bag")
        self._add(ids, "rdf:li", _LANDMARK_URN + landmark.landmark_id)
        if landmark.latitude is not None and landmark.longitude is not None:
            self._add(location, "exif:GPSLatitude", _coordinate(landmark.latitude, "NS"))
            self._add(location, "exif:GPSLongitude", _coordinate(landmark.longitude, "EW"))

    def _property(self, name: str) -> Element | None:
        return next((it for each in self._descriptions for it in _children(each, name)), None)

    def _items(self, name: str) -> list[Element]:
        found = self._property(name)
        return (
            [it for held in found.childNodes for it in _children(held, "rdf:li")] if found else []
        )

    def _append(self, name: str, text: str | None = None) -> Element:
        found = self._property(name) or self._add(self._descriptions[0], name)
        lists = (it for it in found.childNodes if isinstance(it, Element))
        return self._add(next(lists, None) or self._add(found, "rdf:Bag"), "rdf:li", text)

    def _add(self, parent: Element, name: str, text: str | None = None) -> Element:
        element = self.document.createElementNS(_qualified(name)[0], name)
        parent.appendChild(element)
        self._declare(element, name)
        if text is not None:
            element.appendChild(self.document.createTextNode(text))
        return element

    def _declare(self, element: Element, name: str) -> None:
        declaration, namespace = f"xmlns:{name.partition(':')[0]}", _qualified(name)[0]
        holder: object = element
        while isinstance(holder, Element) and not holder.hasAttribute(declaration):
            holder = holder.parentNode
        if not isinstance(holder, Element) or holder.getAttribute(declaration) != namespace:
            element.setAttribute(declaration, namespace)


def _qualified(name: str) -> tuple[str, str]:
    prefix, _, local = name.partition(":")
    return _NAMESPACES[prefix], local


def _children(parent: Node, name: str) -> Iterator[Element]:
    elements = (it for it in parent.childNodes if isinstance(it, Element))
    return (it for it in elements if (it.namespaceURI, it.localName) == _qualified(name))


def _text(element: Element) -> str:
    return "".join(node.nodeValue or "" for node in element.childNodes)


def _remove(element: Element) -> None:
    if element.parentNode:
        element.parentNode.removeChild(element)


def _coordinate(degrees: float, letters: str) -> str:
    whole, minutes = divmod(round(abs(degrees) * 60, 6), 60)
    return f"{whole:.0f},{minutes:.6f}{letters[degrees < 0]}"
