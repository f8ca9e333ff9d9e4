"""Putting an answer into XMP, beside all that the packet and its photo already say."""

from collections.abc import Iterator
from xml.dom.minidom import Element, Node

from defusedxml.minidom import parseString

from viewcone.shared.photos.keywords import Keywords
from viewcone.shared.photos.limits import check_xmp_size
from viewcone.shared.photos.xmp import RDF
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
_KEYWORDS = _FLAT, _NESTED, _TAGS = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"
_SHOWN = "Iptc4xmpExt:LocationShown"
# What was added here, so that a later answer replaces it and nothing of a person's.
_ADDED, _OUTCOME = "viewcone:AddedKeywords", "viewcone:Recognition"
_LANDMARK_URN, NAMED = "urn:viewcone:landmark:", "named"


def unknown_to(model: str) -> str:
    return f"unknown to model {model}"


class Packet:
    """XMP as a document, which keeps other programs' prefixes, order and comments."""

    def __init__(self, data: bytes) -> None:
        check_xmp_size(data)
        self.document = parseString(data.strip(b"\0 \r\n") or _BLANK)
        root = self.document.getElementsByTagNameNS(RDF, "RDF")[0]
        self._descriptions = list(_children(root, "rdf:Description"))
        if not self._descriptions:
            self._descriptions = [self._add(root, "rdf:Description")]

    def record(self, answer: Answer, own: Keywords) -> None:
        self._take_back()
        shown = (answer.visible or answer.candidates[:1]) if answer.landmark else []
        self._add_keywords([each.landmark for each in shown], own)
        for landmark in shown:
            self._describe(self._append(_SHOWN), landmark)
        self._add(self._descriptions[0], _OUTCOME, NAMED if shown else unknown_to(answer.model))

    def _add_keywords(self, names: list[str], own: Keywords) -> None:
        """A sidecar's list hides the photo's own, so a new list starts with the hidden keywords.

        immich and digiKam read only the first there is of tags, nested keywords and flat ones.
        """
        held = {name: list(map(_text, self._items(name))) for name in _KEYWORDS}
        flat = held[_FLAT] or [*own.flat, *own.legacy]
        lists = {
            _FLAT: flat,
            _NESTED: held[_NESTED] or own.nested or [*flat, *own.legacy],
            _TAGS: held[_TAGS] or own.tags,
        }
        theirs = {keyword for keywords in lists.values() for keyword in keywords}
        if not (new := [name for name in dict.fromkeys(names) if name not in theirs]):
            return
        for name, keywords in {**lists, _ADDED: []}.items():
            if name != _TAGS or keywords:
                for keyword in dict.fromkeys([*([] if held.get(name) else keywords), *new]):
                    self._append(name, keyword)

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
        kind = "rdf:Seq" if name == _TAGS else "rdf:Bag"
        lists = (it for it in found.childNodes if isinstance(it, Element))
        return self._add(next(lists, None) or self._add(found, kind), "rdf:li", text)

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
