"""Finding landmarks and photos by any part of what they are called."""

import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.records import Landmark, Photo
from viewcone.shared.catalogue.tables import names_under
from viewcone.shared.names import sort_key, words_of
from viewcone.shared.photos.layout import has_photo_suffix

# The index has only hashes of a photo's whole words. To find a part of one, photos are read.
MOST_PHOTOS_READ = 20_000
_APOSTROPHES = re.compile("['’ʼ`´]")


def search_landmarks(catalogue: Catalogue, text: str) -> Sequence[Landmark]:
    """By their names and own ids, in the order of their names."""
    if not (words := _words(text)):
        return catalogue.live_landmarks()
    fits, longest = _fits(words), max(words, key=len)
    keys = names_under(catalogue.tree, indexes.BY_NAME)
    ids = {key.rpartition("/")[2] for key in keys if longest in _APOSTROPHES.sub("", key)}
    of_own_ids = names_under(catalogue.tree, indexes.landmark_word(longest))
    ids.update(key.rpartition("/")[2] for key in of_own_ids)
    found = filter(None, map(catalogue.landmarks.get, ids))
    fitting = (it for it in found if fits(f"{it.name} {it.own_id or ''}"))
    return sorted(fitting, key=lambda each: (sort_key(each.name), each.id))


def search_photos(
    catalogue: Catalogue, text: str, among: Sequence[Photo] | None = None
) -> Sequence[Photo]:
    """By their files' names, own ids and authors. In the whole catalogue, whole words win."""
    if has_photo_suffix(name := PurePosixPath(text.strip())):
        text = name.stem
    photos = catalogue.photos.values() if among is None else among
    if not (words := _words(text)):
        return photos
    if among is None:
        whole = set(words_of(text))
        listed = [catalogue.photos.under(indexes.photo_word(word)) for word in whole]
        rarest: Sequence[Photo] = min(listed, key=len)
        if len(whole) > 1:
            rarest = [it for it in rarest if whole <= set(words_of(indexes.photo_text(it)))]
        if rarest:
            return rarest
        if len(photos) > MOST_PHOTOS_READ:
            photos = min(filter(None, listed), key=len, default=photos)[-MOST_PHOTOS_READ:]
    fits = _fits(words)
    return [photo for photo in photos if fits(indexes.photo_text(photo))]


def photos_by(catalogue: Catalogue, author: str) -> Sequence[Photo]:
    """All of this author's photos, and perhaps others, which the caller must filter out."""
    listed = (catalogue.photos.under(indexes.photo_word(word)) for word in words_of(author))
    return min(listed, key=len, default=catalogue.photos.values())


def _words(text: str) -> list[str]:
    return words_of(_APOSTROPHES.sub("", text))


def _fits(wanted: list[str]) -> Callable[[str], bool]:
    """Letters may lie anywhere in a word. A number must begin one."""
    parts = [f" {word}" if word.isdigit() else word for word in wanted]

    def fits(text: str) -> bool:
        spaced = f" {' '.join(_words(text))}"
        return all(part in spaced for part in parts)

    return fits
