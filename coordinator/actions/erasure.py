"""Erasing photos for good."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pydantic import BaseModel

from viewcone.coordinator.actions.erased_files import arriving_photos, erase_arriving
from viewcone.coordinator.actions.listings import PhotoView, photo_views
from viewcone.shared import hashes
from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import photos_called, references_to, require_one_photo
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.records import Photo, Tombstone
from viewcone.shared.catalogue.returns import last_version
from viewcone.shared.catalogue.search import photos_by
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.curation.near_copies import Appearance, appearance_of, near_copies
from viewcone.shared.errors import BadInputError, NotFoundError, UnreadablePhotoError
from viewcone.shared.feedback import senders
from viewcone.shared.feedback.inbox import is_on_record, photo_bytes, read_inbox, waiting_photos
from viewcone.shared.jobs.search import pile_photos
from viewcone.shared.names import clean_name
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.pictures import picture_id
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store
from viewcone.shared.upkeep.erasure import finish_erasures, mark_erased


@dataclass(frozen=True)
class Selection:
    references: Sequence[str] = ()  # ids, own ids or source paths
    authors: Sequence[str] = ()
    # Photos' bytes. One that the store never held is kept out all the same.
    files: Iterable[bytes] = ()
    # Raises, in the edit that would erase them, if they are no longer what the caller saw.
    precondition: Callable[[Catalogue], object] | None = None


class ErasedPhoto(BaseModel):
    id: str
    photo: str | None  # the path it was ingested from, if the store knew it


class ErasureReport(BaseModel):
    erased: list[ErasedPhoto]
    # These stay: a person has to judge whether they are the same photo.
    near_copies: list[PhotoView]


def erase_photos(store: Store, selection: Selection, dry_run: bool = False) -> ErasureReport:
    """Returns once nothing of the photos is left. Repeating it finishes one that was cut short."""
    # Appearances are taken first, and held in memory only: afterwards there is nothing to compare.
    given, pictures, before = {}, {}, read_catalogue(store)
    for data in selection.files:
        photo = hashes.photo_id(data)
        given[photo], pictures[photo] = _appearance(store, photo, data), picture_id(data)
    given |= {copy: _appearance(store, copy) for copy in senders.kept_copies(store, given)}
    # A file that the catalogue does not know stands for what it was before its tags changed.
    holders = before.photos, before.checks, before.removed_photos, before.erased_photos
    unknown = {id_: it for id_, it in pictures.items() if not any(id_ in each for each in holders)}
    chosen = [*given, *_same_pictures(store, unknown, given)]
    tombstones = _selected(_known_tombstones(store, selection, chosen), selection, chosen)
    found = [given[photo] if photo in given else _appearance(store, photo) for photo in tombstones]
    appearances = list(filter(None, found))
    every = (
        pictures.get(id_) or it.picture or _picture(store, id_) for id_, it in tombstones.items()
    )
    shown = set(filter(None, every))
    staying = {photo.id for photo in _showing(before, shown - set(unknown.values()))}

    def mark(draft: Catalogue) -> None:
        if selection.precondition:
            selection.precondition(draft)
        others = staying - {last_version(draft, photo) for photo in tombstones}
        mark_erased(draft, _unseen_copies(draft, shown, others) | tombstones)
        draft.erased_pictures |= shown

    if not dry_run:
        edit_catalogue(store, mark)
        erase_arriving(store.whole, arriving_photos(store.whole))
        finish_erasures(store)
        senders.forget_senders(store, tombstones)
    catalogue = read_catalogue(store)
    copies = [
        copy for copy in near_copies(store, catalogue, appearances) if copy.id not in tombstones
    ]
    return ErasureReport(
        erased=[
            ErasedPhoto(id=photo, photo=tombstone.source) for photo, tombstone in tombstones.items()
        ],
        near_copies=photo_views(catalogue, copies),
    )


def _same_pictures(
    store: Store, pictures: Mapping[str, str], by_photo: Mapping[str, Appearance | None]
) -> list[str]:
    """The reference photos that have one of these pictures.

    They are found by appearance, as an earlier release did not record the hash of a picture.
    """
    if not (appearances := list(filter(None, map(by_photo.get, pictures)))):
        return []
    alike, wanted = near_copies(store, read_catalogue(store), appearances), set(pictures.values())
    return [it.id for it in alike if (it.picture or _picture(store, it.id)) in wanted]


def _showing(catalogue: Catalogue, pictures: Iterable[str]) -> list[Photo]:
    return [it for picture in pictures for it in catalogue.photos.under(indexes.showing(picture))]


def _unseen_copies(draft: Catalogue, pictures: set[str], seen: set[str]) -> dict[str, Tombstone]:
    """Other files with these pictures, which the caller had no chance to choose.

    They were taken out of the catalogue, wait in the pile, or came in during the erasure.
    """
    taken_out = {id_: it for id_, it in draft.tombstones.starting("") if it.picture in pictures}
    incoming_photos = (
        it.incoming for it in draft.pile.values() if it.incoming.photo not in draft.whole.photos
    )
    piled = {it.photo: Tombstone(it.source) for it in incoming_photos if it.picture in pictures}
    arrived = {it.id: Tombstone.of(it) for it in _showing(draft, pictures) if it.id not in seen}
    return piled | taken_out | arrived


def _picture(store: Store, photo: str) -> str | None:
    original = store.backend.get(keys.original(photo))
    with suppress(NotFoundError):
        return picture_id(original.data if original else photo_bytes(store, photo))
    return None


def _known_tombstones(
    store: Store, selection: Selection, photos: list[str]
) -> dict[str, Tombstone]:
    """Every photo that may be meant: in use, taken out, in the inbox or on its way in."""
    arriving = {photo: Tombstone(paths[0]) for photo, paths in pile_photos(store).items()}
    incoming_photos, catalogue = arriving_photos(store), read_catalogue(store)
    arriving |= {
        it.photo: Tombstone(it.source, it.own_id, it.author or it.sidecar.author)
        for it in [*incoming_photos, *(piled.incoming for piled in catalogue.pile.values())]
    }
    in_use = [
        *catalogue.checks.values(),
        *(
            photo
            for each in [*selection.references, *photos]
            for photo in photos_called(catalogue, each)
        ),
        *(photo for author in selection.authors for photo in photos_by(catalogue, author)),
    ]
    # The catalogue has the last word on a photo that is in it.
    in_use += filter(None, map(catalogue.photos.get, arriving))
    waiting = [it.id for it in read_inbox(store)] if store.scope else waiting_photos(store)
    arriving = dict.fromkeys(waiting, Tombstone()) | arriving
    if selection.authors:
        arriving = {
            photo: replace(tombstone, author=tombstone.author or _recorded_author(store, photo))
            for photo, tombstone in arriving.items()
            if photo not in catalogue.photos
        }
    erased = dict.fromkeys(catalogue.erased_photos, Tombstone())
    tombstones = dict(catalogue.tombstones.starting(""))  # in one pass, as an edit may delete a row
    known = arriving | erased | tombstones | {it.id: Tombstone.of(it) for it in in_use}
    if not store.scope:
        return known
    # A file that is on its way in, or was once here, may be another scope's photo.
    own = {it.id for it in in_use}
    own |= {
        id_
        for id_, it in tombstones.items()
        if it.photo or (it.landmark or "") in catalogue.landmarks
    }
    own |= {id_ for id_ in arriving if not is_on_record(catalogue.whole, id_)}
    return erased | {id_: known[id_] for id_ in own if not catalogue.is_elsewhere(id_)}


def _recorded_author(store: Store, photo: str) -> str | None:
    """Until a photo is admitted, only its file knows the artist."""
    original = store.backend.get(keys.original(photo))
    with suppress(NotFoundError, UnreadablePhotoError):
        return read_header(original.data if original else photo_bytes(store, photo)).author
    return None


def _selected(
    known: Mapping[str, Tombstone], selection: Selection, photos: list[str]
) -> dict[str, Tombstone]:
    by_reference, by_author = defaultdict(list), defaultdict(list)
    for photo, tombstone in known.items():
        by_author[(tombstone.author or "").casefold()].append(photo)
        for reference in references_to(photo, tombstone):
            by_reference[reference].append(photo)
    for reference in selection.references:
        found = by_reference[reference]
        if not found:
            raise NotFoundError(f"the store has no photo '{reference}', so nothing was erased")
        require_one_photo(reference, [it for it in found if known[it].replaced_by not in found])
        photos += found
    for author in map(clean_name, selection.authors):
        if not by_author[author.casefold()]:
            raise NotFoundError(f"the store has no photo by '{author}', so nothing was erased")
        photos += by_author[author.casefold()]
    if not photos:
        raise BadInputError("give the photos to erase, or their author")
    older = defaultdict(list)
    for photo, tombstone in known.items():
        older[tombstone.replaced_by].append(photo)
    for photo in photos:  # the versions that a sync replaced go too
        photos += older.pop(photo, [])
    return {photo: known.get(photo, Tombstone()) for photo in photos}


def _appearance(store: Store, photo: str, data: bytes | None = None) -> Appearance | None:
    with suppress(NotFoundError):
        data = data or photo_bytes(store, photo)
    with suppress(LostObjectError, UnreadablePhotoError):
        return appearance_of(store, photo, data)
    return None
