"""Listing a landmark's files on Commons, and choosing which are worth a download."""

import re
from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from itertools import islice
from typing import Any
from urllib.parse import urljoin

from pydantic import BaseModel

from viewcone.coordinator.commons.client import WikiClient
from viewcone.coordinator.commons.sources import CATEGORY, FILE, MOST_TITLES
from viewcone.shared.errors import NotFoundError
from viewcone.shared.groups import runs_of, taking_turns
from viewcone.shared.names import MAX_NAME_CHARACTERS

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
    id: int  # its page's, which outlasts a renaming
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
        """The named files, and then those of the categories, with series taking turns."""
        leads = [it for it in titles if it.startswith(FILE) and _PHOTO.search(it)]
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
        members = self._members(category) or self._members(self._successor(category))
        photos = [it for it in members if it.startswith(FILE) and _PHOTO.search(it)]
        below = [
            it
            for it in members
            if it.startswith(CATEGORY)
            and not _NOT_THE_OUTSIDE.search(it.replace(category.removeprefix(CATEGORY), ""))
        ]
        for subcategory in below[: MOST_SUBCATEGORIES * (len(photos) < wanted)]:
            members = self._members(subcategory)
            photos += [it for it in members if it.startswith(FILE) and _PHOTO.search(it)]
        return photos

    def _members(self, category: str | None) -> list[str]:
        if not category:
            return []
        asked = {"cmtitle": category, "cmtype": "subcat|file", "cmlimit": PAGE_SIZE}
        pages = islice(self._client.query(self._api, list="categorymembers", **asked), MOST_PAGES)
        return [member["title"] for page in pages for member in page["categorymembers"]]

    def _successor(self, category: str) -> str | None:
        """A category that was renamed has a redirect, which on Commons is mostly a template."""
        asked = {"prop": "revisions", "rvprop": "content", "rvslots": "main", "redirects": 1}
        result = next(self._client.query(self._api, titles=category, **asked))
        for page in result.get("pages", []):
            for revision in page.get("revisions", []):
                if found := _SOFT_REDIRECT.search(revision["slots"]["main"].get("content", "")):
                    return CATEGORY + found[1].strip()
            if result.get("redirects") and page["title"].startswith(CATEGORY):
                return page["title"]
        return None

    def _described(self, titles: Sequence[str]) -> Iterator[CommonsFile]:
        asked = {
            "prop": "imageinfo|coordinates",
            "iiprop": "url|user|extmetadata",
            "iiextmetadatafilter": "Artist|LicenseShortName",
            "iiurlwidth": WIDTH,
            "coprop": "type",
            "colimit": MOST_TITLES,
            "redirects": 1,
        }
        # Fewer than the limit, as titles are long and an address is not.
        for batch in runs_of(MOST_TITLES // 5, titles):
            pages: dict[str, dict[str, Any]] = {}
            for result in self._client.query(self._api, titles="|".join(batch), **asked):
                for page in result.get("pages", []):
                    pages[page["title"]] = page | pages.get(page["title"], {})
                if all("imageinfo" in it or "missing" in it for it in pages.values()):
                    break  # what would follow is a file's older versions
            yield from (self._file(it) for it in pages.values() if it.get("imageinfo"))

    def _file(self, page: dict[str, Any]) -> CommonsFile:
        info = page["imageinfo"][0]
        said = {name: _text(it["value"]) for name, it in (info.get("extmetadata") or {}).items()}
        # The others are of the object, and would pass for a camera that stands inside it.
        cameras = [it for it in page.get("coordinates", []) if it.get("type") == "camera"]
        return CommonsFile(
            id=page["pageid"],
            title=page["title"].removeprefix(FILE),
            url=urljoin(self._api, info.get("thumburl") or info["url"]),
            source_page=urljoin(self._api, info["descriptionshorturl"]),
            author=said.get("Artist") or info.get("user"),
            licence=said.get("LicenseShortName"),
            latitude=cameras[0]["lat"] if cameras else None,
            longitude=cameras[0]["lon"] if cameras else None,
        )


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("br", "p", "div", "li", "dd", "td"):
            self.parts.append(" ")

    def handle_data(self, data: str) -> None:
        if not self.cdata_elem:  # a style or a script
            self.parts.append(data)


def _text(markup: object) -> str | None:
    parser = _Text()
    parser.feed(str(markup))
    parser.close()
    return " ".join("".join(parser.parts).split())[:MAX_NAME_CHARACTERS] or None
