"""Where on Commons a landmark's photos are, by its list's fields and by Wikidata."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from viewcone.coordinator.commons.client import RefusedError, WikiClient
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.groups import runs_of

CATEGORY, FILE = "Category:", "File:"
MOST_TITLES = 50  # in one request
# Headings in lower case, with only their letters and digits. `brand:wikidata` is another thing's.
_ITEM_FIELDS = {"wikidata", "wikidataid", "wikidataitem", "qid", "item"}
_COMMONS_FIELDS = {"wikimediacommons", "commons", "commonscategory", "commonscat", "p373"}
_ITEM = re.compile(r"(?:<?https?://www\.wikidata\.org/\w+/|wd:)?(Q[1-9]\d{0,9})>?")
_ADDRESS = re.compile(r"https?://commons\.(?:m\.)?wikimedia\.org/wiki/([^?#]*)")
_NAMESPACES = {"category": CATEGORY, "file": FILE, "image": FILE}


@dataclass
class CommonsSource:
    landmark: Landmark
    item: str | None = None
    titles: list[str] = field(default_factory=list)  # of categories, and of files that show it best


def source_of(landmark: Landmark) -> CommonsSource | None:
    source, ids = CommonsSource(landmark), [landmark.own_id or ""]
    for heading, text in landmark.fields.items():
        if (name := re.sub(r"[\W_]", "", heading.lower())) in _ITEM_FIELDS:
            ids.insert(0, text.partition(";")[0].strip())
        elif name in _COMMONS_FIELDS:
            source.titles += map(title_of, re.split(r"(?i);\s*(?=Category:|File:|http)", text))
    source.item = next((found[1] for it in ids if (found := _ITEM.fullmatch(it))), None)
    return source if source.item or source.titles else None


def add_wikidata(client: WikiClient, api: str, sources: Sequence[CommonsSource]) -> None:
    """Each item's image (P18), and its Commons category (P373) or link."""
    entities: dict[str, Any] = {}
    for items in runs_of(MOST_TITLES, sorted({it.item for it in sources if it.item})):
        entities |= _entities(client, api, items)
    for source in sources:
        entity = entities.get(source.item or "", {})
        link = (entity.get("sitelinks") or {}).get("commonswiki", {}).get("title", "")
        categories = [CATEGORY + it for it in _values(entity, "P373")]
        source.titles += [FILE + it for it in _values(entity, "P18")]
        source.titles += categories or [link] * link.startswith(CATEGORY)


def _entities(client: WikiClient, api: str, items: list[str]) -> dict[str, Any]:
    """One id that Wikidata refuses fails the whole request, so it is asked again without it."""
    try:
        asked = {"ids": "|".join(items), "props": "claims|sitelinks", "sitefilter": "commonswiki"}
        return client.call(api, action="wbgetentities", **asked)["entities"]
    except RefusedError as refusal:
        if refusal.error.get("id") not in items:
            raise
        others = [it for it in items if it != refusal.error["id"]]
        return _entities(client, api, others) if others else {}


def _values(entity: dict[str, Any], property_: str) -> list[str]:
    return [
        claim["mainsnak"]["datavalue"]["value"]
        for claim in (entity.get("claims") or {}).get(property_, [])
        if claim.get("rank") != "deprecated" and "datavalue" in claim["mainsnak"]
    ]


def title_of(text: str) -> str:
    """A title or a page's address, spelt as the API spells titles. A bare name is a category."""
    if found := _ADDRESS.match(text := text.strip()):
        text = unquote(found[1])
    namespace, _, name = (text := text.replace("_", " ")).partition(":")
    if prefix := _NAMESPACES.get(namespace.strip().lower()):
        return prefix + name.strip()
    return CATEGORY + text
