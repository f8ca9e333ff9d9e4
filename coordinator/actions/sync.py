"""Comparing folders with the catalogue. A file that is as it was recorded is not read.

A photo has left its file only if that was read and holds another, or is known to be gone.
"""

import os
import posixpath
from collections.abc import Iterable, Sequence

from viewcone.coordinator.actions.deliveries import Delivery, source_name, stamp_of
from viewcone.coordinator.actions.moves import Moves
from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory, photos_in_folder
from viewcone.shared.catalogue.incoming import IncomingPhoto
from viewcone.shared.catalogue.records import FileRecord, Photo
from viewcone.shared.catalogue.sync import Sync
from viewcone.shared.errors import Failure
from viewcone.shared.names import counted
from viewcone.shared.photos.folders import PhotoFile
from viewcone.shared.photos.presence import Presence

# Past both of these, a drive that is not mounted is likelier than a person who tidied up.
LARGE_SHARE, FEW_PHOTOS = 1 / 3, 2


class Survey:
    """What can be told about the synced folders without reading any file."""

    def __init__(self, catalogue: Catalogue, delivery: Delivery, restore: bool = False) -> None:
        self._catalogue, self._delivery, self._presence = catalogue, delivery, Presence()
        self._folders = list(map(source_name, delivery.synced))
        self._photos, recorded = self._photos_in(self._folders), self._records_in(self._folders)
        sources = {file: source_name(file.path) for file in delivery.folders.photos}
        self._listed = set(sources.values())
        unchanged: dict[PhotoFile, tuple[str, ...]] = {}
        self._kept: set[str] = set()
        for file, source in sources.items():
            record = recorded.get(key := indexes.file_key(source))
            if record and not restore and record.stamp == stamp_of(file):
                del recorded[key]
                unchanged[file] = record.photos
                self._kept.update(id_ for id_ in record.photos if self._is_from(id_, source))
        passed_over = {
            id_
            for id_, photo in self._photos.items()
            if not (id_ in self._kept or _is_among(photo.source, self._listed))
            and not self._presence.is_gone(photo.source)
        }
        self._kept |= passed_over
        self._forgotten = list(recorded)
        settled = {file for file, ids in unchanged.items() if self._are_settled(ids, file)}
        self.unchanged, self.unread = len(settled), len(passed_over)
        self.to_read = [file for file in delivery.folders.photos if file not in settled]

    @property
    def has_news(self) -> bool:
        is_whole = len(self._kept) == len(self._photos) and not self._delivery.folders.problems
        return bool(self.to_read or self._forgotten or not is_whole)

    def sync(self, incoming_photos: Sequence[IncomingPhoto], failures: Sequence[Failure]) -> Sync:
        """The changes to make, given what came of reading the files in `to_read`."""
        read = self._listed - {source_name(failure.photo) for failure in failures}
        kept = self._kept | {
            it.photo for it in incoming_photos if self._is_from(it.photo, it.source)
        }
        vacated = {
            id_: photo.source
            for id_, photo in self._photos.items()
            if id_ not in kept
            and (_is_among(photo.source, read) or self._presence.is_gone(photo.source))
        }
        moves = Moves(self._has_left)
        for incoming in (it for it in incoming_photos if not it.is_blank):
            for photo in self._earlier_photos(incoming):
                if photo.id in vacated or self._has_come_from_outside(photo):
                    vacated[photo.id] = photo.source
                    moves.add(photo.source, incoming.source)
        former = [it for it in moves.origins_of(self._folders) if self._has_moved_here(it, moves)]
        vacated |= {id_: photo.source for id_, photo in self._photos_in(former).items()}

        arriving = {incoming.photo for incoming in incoming_photos}
        lost, carried = [], {}
        for id_, source in vacated.items():
            there = [it for it in moves.places_of(source) if not self._presence.is_gone(it)]
            if id_ in arriving or source in moves or source in read:
                continue
            if not there:
                lost.append(source)
            elif not _is_among(there[0], read):
                carried[id_] = there[0]
        return Sync(
            vacated,
            sorted({file.landmark for file in self._delivery.folders.photos if file.landmark}),
            [*self._forgotten, *self._records_in(former)],
            self._objection(lost, [*self._folders, *former]),
            carried,
            self.unread,
        )

    def _photos_in(self, folders: Iterable[str]) -> dict[str, Photo]:
        return {it.id: it for folder in folders for it in photos_in_folder(self._catalogue, folder)}

    def _records_in(self, folders: Iterable[str]) -> dict[str, FileRecord]:
        files = self._catalogue.files
        return dict(row for it in folders for row in files.starting(indexes.file_prefix(it)))

    def _earlier_photos(self, incoming: IncomingPhoto) -> Sequence[Photo]:
        """The catalogue's record of this photo, or else of those that differ only in metadata."""
        if photo := self._catalogue.photos.get(incoming.photo):
            return [photo]
        return self._catalogue.photos.under(indexes.showing(incoming.picture or ""))

    def _has_come_from_outside(self, photo: Photo) -> bool:
        return photo.id not in self._photos and self._has_left(photo.source)

    def _has_left(self, source: str) -> bool:
        """Whether it is gone, or only a link is left that leads into the synced folders."""
        if self._presence.is_gone(source):
            return True
        if not source.startswith("/") or self._is_inside(source):
            return False
        return self._is_inside(source_name(os.path.realpath(source)))

    def _is_inside(self, source: str) -> bool:
        return any(f"{source}/".startswith(f"{folder}/") for folder in self._folders)

    def _has_moved_here(self, folder: str, moves: Moves) -> bool:
        """Whether a folder that is gone is one of the synced: half of its photos are there."""
        found = [
            photo.source in moves
            or not all(map(self._presence.is_gone, moves.places_of(photo.source)))
            for photo in photos_in_folder(self._catalogue, folder)
        ]
        return 2 * sum(found) >= len(found)

    def _objection(self, lost: Sequence[str], folders: Sequence[str]) -> str | None:
        for folder in folders:
            going = sum(posixpath.normpath(source).startswith(f"{folder}/") for source in lost)
            held = going and len(photos_in_folder(self._catalogue, folder))
            if going and (going == held or going > max(FEW_PHOTOS, LARGE_SHARE * held)):
                return (
                    f"{going:,} of the {counted(held, 'photo')} from {folder} would be removed. "
                    "Is its drive mounted? If they are meant to go, give --force"
                )
        return None

    def _is_from(self, photo_id: str, source: str) -> bool:
        """Whether this file, or a frame of it, is where the catalogue has the photo from."""
        photo = self._photos.get(photo_id)
        return photo is not None and _is_among(photo.source, {source})

    def _are_settled(self, photo_ids: Sequence[str], file: PhotoFile) -> bool:
        """Whether ingesting these photos again would change nothing."""
        catalogue = self._catalogue
        for id_ in photo_ids:
            if id_ in self._photos:
                if id_ not in self._kept:  # this copy is to stand in for a file that is gone
                    return False
            elif photo := catalogue.photos.get(id_):
                if self._has_left(photo.source):
                    return False
            elif id_ not in catalogue.removed_photos and id_ not in catalogue.checks:
                named = LandmarkDirectory(catalogue).called(file.landmark or "")
                if not named or any(catalogue.successor(each.id) for each in named):
                    return False
        return True


def _is_among(source: str, files: set[str]) -> bool:
    """Whether it is one of these files, or a frame of one."""
    path = posixpath.normpath(source)
    return source in files or path in files or posixpath.dirname(path) in files
