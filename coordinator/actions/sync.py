"""Comparing folders with the catalogue. A file that is as it was recorded is not read."""

import posixpath
from collections.abc import Sequence
from pathlib import PurePosixPath

from viewcone.coordinator.actions.deliveries import Delivery, source_name, stamp_of
from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory, photos_in_folder
from viewcone.shared.catalogue.offers import Offer
from viewcone.shared.catalogue.records import Photo
from viewcone.shared.catalogue.sync import Sync
from viewcone.shared.errors import Failure
from viewcone.shared.names import counted
from viewcone.shared.photos.folders import PhotoFile

# Past both of these, a drive that is not mounted is likelier than a person who tidied up.
LARGE_SHARE, FEW_PHOTOS = 1 / 3, 2


class Survey:
    """What can be told of the synced folders with no file read."""

    def __init__(self, catalogue: Catalogue, delivery: Delivery, restore: bool = False) -> None:
        self._catalogue, self._delivery = catalogue, delivery
        self._folders = list(map(source_name, delivery.synced))
        self._photos = {
            it.id: it for folder in self._folders for it in photos_in_folder(catalogue, folder)
        }
        recorded = {
            key: record
            for folder in self._folders
            for key, record in catalogue.files.starting(indexes.file_prefix(folder))
        }
        unchanged: dict[PhotoFile, tuple[str, ...]] = {}
        self._kept: set[str] = set()
        for file in delivery.folders.photos:
            source = source_name(file.path)
            record = recorded.get(key := indexes.file_key(source))
            if record and not restore and record.stamp == stamp_of(file):
                del recorded[key]
                unchanged[file] = record.photos
                self._kept.update(id_ for id_ in record.photos if self._is_from(id_, source))
        self._forgotten = list(recorded)
        settled = {file for file, ids in unchanged.items() if self._are_settled(ids, file)}
        self.unchanged = len(settled)
        self.to_read = [file for file in delivery.folders.photos if file not in settled]

    @property
    def has_news(self) -> bool:
        is_whole = len(self._kept) == len(self._photos) and not self._delivery.folders.problems
        return bool(self.to_read or self._forgotten or not is_whole)

    def sync(self, offers: Sequence[Offer], failures: Sequence[Failure]) -> Sync:
        """Once `to_read` has been read. What could not be read is not taken for gone."""
        kept = self._kept | {it.photo for it in offers if self._is_from(it.photo, it.source)}
        unread = {PurePosixPath(failure.photo) for failure in failures}
        vacated = {
            id_: photo.source
            for id_, photo in self._photos.items()
            if id_ not in kept and unread.isdisjoint([_path(photo), *_path(photo).parents])
        }
        labels = {file.landmark for file in self._delivery.folders.photos if file.landmark}
        return Sync(vacated, sorted(labels), self._forgotten, self._objection(vacated, offers))

    def _objection(self, vacated: dict[str, str], offers: Sequence[Offer]) -> str | None:
        offered = {mark for offer in offers for mark in (offer.photo, offer.source)}
        lost = [source for id_, source in vacated.items() if offered.isdisjoint([id_, source])]
        for folder in self._folders:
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
        if not (photo := self._photos.get(photo_id)):
            return False
        return photo.source == source or PurePosixPath(source) in (
            path := _path(photo),
            path.parent,
        )

    def _are_settled(self, photo_ids: Sequence[str], file: PhotoFile) -> bool:
        """Whether offering them again would change nothing."""
        catalogue = self._catalogue
        holders = catalogue.removed_photos, catalogue.photos, catalogue.checks
        for id_ in photo_ids:
            if id_ in self._photos:
                if id_ not in self._kept:  # this copy is to stand in for a file that is gone
                    return False
            elif not any(id_ in holder for holder in holders):
                named = LandmarkDirectory(catalogue).called(file.landmark or "")
                if not named or any(catalogue.successor(each.id) for each in named):
                    return False
        return True


def _path(photo: Photo) -> PurePosixPath:
    return PurePosixPath(posixpath.normpath(photo.source))
