"""Listing a landmark's files on Commons, and choosing which are worth a download."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from html.parser import HTMLParser
from itertools import islice
from typing import Any
from urllib.parse import urljoin

from pydantic import BaseModel

from viewcone.coordinator.commons.client import RefusedError, WikiClient
from viewcone.coordinator.commons.sources import CATEGORY, FILE, MOST_TITLES, title_of
from viewcone.shared.errors import BadInputError, NotFoundError
from viewcone.shared.groups import runs_of, taking_turns
from viewcone.shared.names import MAX_NAME_CHARACTERS, clean_name

WIDTH = 960  # one of the few that Wikimedia serves, and more than the recogniser uses
PAGE_SIZE, MOST_PAGES, MOST_SUBCATEGORIES = 500, 4, 8
# Other formats on Commons are nearly always drawings, scans or videos.
_PHOTO = re.compile(r"\.(jpe?g|webp)$", re.IGNORECASE)
# Commons names its categories in English.
_NOT_THE_OUTSIDE = re.compile(
    r"\b(interiors?|in art|views? from|plans?|maps?|drawings?|models?|replicas?|documents?|stamps?"
    r"|coins?|collections?|events?|people|history|historical|construction|organs?|graves?)\b",
    re.IGNORECASE,
)
_SOFT_REDIRECT = re.compile(
    r"\{\{\s*(?:cat(?:egory)?[ _]?redirect|see[ _]?cat)\s*\|\s*(?:1=)?:?(?:Category:)?([^|}]+)",
    re.IGNORECASE,
)


class CommonsFile(BaseModel):
    id: int  # the id of its page, which stays when the file is renamed
    title: str
    url: str
    source_page: str
    author: str | None
    licence: str | None
    latitude: float | None = None
    longitude: float | None = None
    is_lead: bool = False  # the list or Wikidata gives it as the landmark's picture
    left_out: str | None = None  # why, if it is


class Commons:
    def __init__(self, client: WikiClient, api: str) -> None:
        self._client, self._api = client, api

    def candidates(self, titles: Sequence[str], most: int) -> list[CommonsFile]:
        """The named files, then the categories' files, spread over their numbered series."""
        leads = _photos_among(titles)
        categories = [it for it in dict.fromkeys(titles) if it.startswith(CATEGORY)]
        listed = sorted({file for it in categories for file in self._photos_in(it, most)})
        series = [re.sub(r"[\W\d_]+", "", title) for title in listed]
        others = [listed[at] for at in taking_turns(series, seed=0)[:most]]
        files = [it.model_copy(update={"is_lead": True}) for it in self._described(leads)]
        files += self._described(others)
        if not (files := list({it.id: it for it in reversed(files)}.values())[::-1][:most]):
            named = ", ".join(dict.fromkeys(titles))
            raise NotFoundError(
                f"Commons has no photo in {named}" if titles else "Wikidata names no photos of it"
            )
        return sorted(files, key=lambda it: (not it.is_lead, it.id))

    def _photos_in(self, category: str, wanted: int) -> list[str]:
        """A well-kept category has few photos of its own, so it may look one level down."""
        if not (members := self._members(category)) and (successor := self._successor(category)):
            category, members = successor, self._members(successor)
        photos = _photos_among(members)
        own_name = category.removeprefix(CATEGORY)  # which may be "Museum of History"
        below = [
            it
            for it in members
            if it.startswith(CATEGORY) and not _NOT_THE_OUTSIDE.search(it.replace(own_name, ""))
        ]
        for subcategory in below[:MOST_SUBCATEGORIES] if len(photos) < wanted else ():
            photos += _photos_among(self._members(subcategory))
        return photos

    def _members(self, category: str) -> list[str]:
        asked = {"cmtitle": category, "cmtype": "subcat|file", "cmlimit": PAGE_SIZE}
        pages = islice(self._client.query(self._api, list="categorymembers", **asked), MOST_PAGES)
        try:
            return [it["title"] for page in pages for it in page.get("categorymembers", [])]
        except RefusedError as refusal:
            if refusal.error.get("code") != "invalidtitle":
                raise
            return []  # the landmark's other titles may still be good

    def _successor(self, category: str) -> str | None:
        """A category that was renamed has a redirect, which on Commons is mostly a template."""
        asked = {"prop": "revisions", "rvprop": "content", "rvslots": "main", "redirects": 1}
        result = next(self._client.query(self._api, titles=category, **asked))
        for page in result.get("pages", []):
            for revision in page.get("revisions", []):
                if found := _SOFT_REDIRECT.search(revision["slots"]["main"].get("content", "")):
                    return title_of(CATEGORY + found[1])
            if result.get("redirects") and page["title"].startswith(CATEGORY):
                return page["title"]
        return None

    def _described(self, titles: Sequence[str]) -> Iterator[CommonsFile]:
        asked = {
            "prop": "imageinfo|coordinates",
            "iiprop": "url|user|extmetadata",
            "iiextmetadatafilter": "Attribution|Artist|LicenseShortName",
            "iiurlwidth": WIDTH,
            "coprop": "type",
            "colimit": MOST_TITLES,
            "redirects": 1,
        }
        # Fewer than the API allows, or long titles would make the URL too long.
        for batch in runs_of(MOST_TITLES // 5, titles):
            pages: dict[str, dict[str, Any]] = {}
            for result in self._client.query(self._api, titles="|".join(batch), **asked):
                for page in result.get("pages", []):
                    pages[page["title"]] = page | pages.get(page["title"], {})
                if all("imageinfo" in it or "missing" in it for it in pages.values()):
                    break  # what would follow is a file's older versions
            # A file that is borrowed from another wiki has no page id, and a hidden one no URL.
            for page in pages.values():
                if "pageid" in page and "url" in (page.get("imageinfo") or [{}])[0]:
                    yield self._file(page)

    def _file(self, page: dict[str, Any]) -> CommonsFile:
        info = page["imageinfo"][0]
        said = {name: _text(it["value"]) for name, it in (info.get("extmetadata") or {}).items()}
        # Any other position is the object's, and would pass for a camera that stands inside it.
        cameras = [it for it in page.get("coordinates", []) if it.get("type") == "camera"]
        return CommonsFile(
            id=page["pageid"],
            title=page["title"].removeprefix(FILE),
            url=urljoin(self._api, info.get("thumburl") or info["url"]),
            source_page=urljoin(self._api, info["descriptionshorturl"]),
            # Attribution is the wording that the author asks for.
            author=said.get("Attribution") or said.get("Artist") or info.get("user"),
            licence=said.get("LicenseShortName"),
            latitude=cameras[0]["lat"] if cameras else None,
            longitude=cameras[0]["lon"] if cameras else None,
        )


def _photos_among(titles: Sequence[str]) -> list[str]:
    return [it for it in titles if it.startswith(FILE) and _PHOTO.search(it)]


class _VisibleText(HTMLParser):
    """Commons' templates repeat some texts in hidden elements, for machines to read."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._hidden: list[str] = []  # the open elements, from a hidden one inwards

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("br", "p", "div", "li", "dd", "td"):
            self.parts.append(" ")
        is_hidden = "display:none" in (dict(attrs).get("style") or "").replace(" ", "")
        if tag in ("span", "div") and (is_hidden or self._hidden):
            self._hidden.append(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._hidden[-1:] == [tag]:
            self._hidden.pop()

    def handle_data(self, data: str) -> None:
        if not (self._hidden or self.cdata_elem):  # the latter is a style or a script
            self.parts.append(data)


def _text(markup: object) -> str | None:
    """None unless `ingest` would accept it, as one bad cell fails the whole table."""
    parser = _VisibleText()
    parser.feed(str(markup))
    parser.close()
    with suppress(BadInputError):
        return clean_name(" ".join("".join(parser.parts).split())[:MAX_NAME_CHARACTERS])
    return None
