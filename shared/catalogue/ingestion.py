"""Letting an ingest's photos into the catalogue, with respect for what people changed since."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from posixpath import dirname

from pydantic import BaseModel

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory, photo_with_own_id
from viewcone.shared.catalogue.incoming import FileMetadata, IncomingPhoto, with_file, with_incoming
from viewcone.shared.catalogue.photo_edits import with_free_id
from viewcone.shared.catalogue.records import (
    Correction,
    Details,
    FileRecord,
    Landmark,
    LandmarkCorrection,
    Photo,
    Tombstone,
)
from viewcone.shared.catalogue.returns import (
    home_of,
    is_erased,
    last_record,
    may_go_in,
    reopen_folders,
)
from viewcone.shared.errors import BadInputError, Failure
from viewcone.shared.names import UNKNOWN_FOLDER, sort_key
from viewcone.shared.photos.layout import folder_names

_SAME_FRAMING_BITS = 4  # of a fingerprint's 144


class IngestCounts(BaseModel):
    added: int = 0
    updated: int = 0
    already_in: int = 0
    unread_sidecars: int = 0  # photos that have one
    new_landmarks: list[str] = []
    # How many files each earlier change to the catalogue applied to.
    respected: dict[str, int] = {}
    failures: list[Failure] = []


class _LeftOutError(Exception):
    """A person took this photo or its landmark out, and an ingest does not bring it back."""


class Ingestion:
    """One ingest's changes to a draft. Repeating them changes nothing and reports the same."""

    def __init__(
        self, draft: Catalogue, job: str, restore: bool, earlier: Mapping[str, Photo] = {}
    ) -> None:
        """`earlier` has, for each file that a sync has followed, the record that it inherits."""
        self._draft, self._job, self._restore, self._earlier = draft, job, restore, earlier
        self._directory = LandmarkDirectory(draft)
        self._returning: dict[str, Photo] = {}
        self._respected: Counter[str] = Counter()

    def admit(
        self,
        incoming_photos: Sequence[IncomingPhoto],
        metadata_by_photo: Mapping[str, FileMetadata],
    ) -> IngestCounts:
        copies: dict[str, list[IncomingPhoto]] = defaultdict(list)
        for incoming in incoming_photos:
            copies[incoming.photo].append(incoming)
            # An earlier release kept only the hash of an erased photo's file.
            if incoming.is_blank and incoming.picture:
                self._draft.erased_pictures.add(incoming.picture)
        self._expect_returns([same_photo[0] for same_photo in copies.values()], metadata_by_photo)
        report = IngestCounts()
        for photo_id, same_photo in copies.items():
            try:
                self._admit(same_photo, metadata_by_photo.get(photo_id))
            except _LeftOutError as reason:
                self._respected[str(reason)] += len(same_photo)
            except BadInputError as error:
                report.failures += [Failure(incoming.source, str(error)) for incoming in same_photo]
            else:
                self._count(self._draft.photos[photo_id], len(same_photo), report)
        self._record_files(incoming_photos, {failure.photo for failure in report.failures})
        report.unread_sidecars = sum(incoming.sidecar.is_unread for incoming in incoming_photos)
        report.respected = dict(self._respected)
        touched = self._draft.landmarks.under(indexes.landmarks_of_change(self._job))
        added = (each.name for each in touched if each.is_live and self._has_brought(each))
        report.new_landmarks = sorted(added, key=sort_key)
        return report

    def _expect_returns(
        self,
        incoming_photos: Sequence[IncomingPhoto],
        metadata_by_photo: Mapping[str, FileMetadata],
    ) -> None:
        returns = [
            (incoming, record)
            for incoming in incoming_photos
            if (record := last_record(self._draft, incoming.photo))
            and incoming.photo in metadata_by_photo
            and may_go_in(self._draft, incoming)
        ]
        reopen_folders(self._draft, self._job, returns)
        self._returning = {incoming.photo: record for incoming, record in returns}

    def _has_brought(self, landmark: Landmark) -> bool:
        is_revived = any(it.revived and it.job == self._job for it in landmark.corrections)
        return is_revived or landmark.added_by == self._job

    def _admit(
        self, same_photo: Sequence[IncomingPhoto], file_metadata: FileMetadata | None
    ) -> None:
        incoming, known = same_photo[0], self._draft.photos.get(same_photo[0].photo)
        self._refuse_if_taken_out(incoming)
        if file_metadata and file_metadata.error:
            raise BadInputError(file_metadata.error)
        self._require_one_label(same_photo)
        owner = photo_with_own_id(self._draft, incoming.own_id)
        if owner and owner.id != incoming.photo:
            raise BadInputError(f"its id '{incoming.own_id}' already belongs to photo {owner.id}")
        if known and known.id in self._earlier:
            photo = self._with_mark(known, self._followed(known, incoming))
        elif known:
            photo = self._with_mark(known, self._corrected(known, incoming))
        elif file_metadata:
            photo = self._new(incoming, file_metadata)
        else:
            raise _LeftOutError("left out, as they were taken out while this ingest ran")
        self._draft.photos[photo.id] = photo

    def _refuse_if_taken_out(self, incoming: IncomingPhoto) -> None:
        self._draft.require_in_scope(incoming.photo)
        if is_erased(self._draft, incoming):
            if not incoming.is_blank and incoming.photo not in self._draft.erased_photos:
                # Its picture was erased on its way in, so the sweep has to find this file too.
                self._draft.erased_photos.add(incoming.photo)
                self._draft.tombstones[incoming.photo] = Tombstone(incoming.source)
            raise _LeftOutError("left out, as they were erased")
        if incoming.photo in self._draft.checks:
            raise _LeftOutError("left out, as they are in the check set")
        if self._restore:
            return
        named = self._named(incoming)
        if (
            named
            and not self._draft.successor(named.id)
            and incoming.photo not in self._draft.photos
        ):
            raise _LeftOutError(f"left out, as the landmark '{named.name}' was removed")
        if incoming.photo in self._draft.removed_photos:
            raise _LeftOutError("left out, as they were removed")

    def _require_one_label(self, same_photo: Sequence[IncomingPhoto]) -> None:
        labels = {self._meaning(incoming): incoming.label for incoming in same_photo}
        if len(labels) > 1:
            names = " and ".join(f"'{label}'" for label in sorted(labels.values()))
            raise BadInputError(f"the same photo is filed under {names}: keep it under one")

    def _new(self, incoming: IncomingPhoto, file_metadata: FileMetadata) -> Photo:
        photo = Photo(
            incoming.photo,
            incoming.source,
            Details(),
            added_by=self._job,
            recorded=file_metadata.recorded,
            taken_at=file_metadata.taken_at,
            camera=file_metadata.camera,
            fingerprint=file_metadata.fingerprint,
            picture=incoming.picture,
        )
        if earlier := self._earlier.get(photo.id) or self._returning.get(photo.id):
            photo = self._carried_on(photo, earlier, incoming, file_metadata)
        else:
            details = with_file(
                Details(self._landmark_for(incoming)), incoming.sidecar, file_metadata
            )
            photo = replace(
                photo, details=with_incoming(details, incoming), filed_under=details.landmark
            )
        tombstone = self._draft.tombstones.pop(photo.id, None)
        if photo.id in self._draft.removed_photos:
            removal = tombstone if tombstone and tombstone.photo else None
            mark = Correction(self._job, None, photo.details, removal=removal)
            photo = replace(photo, corrections=(mark,))
        self._draft.removed_photos.discard(photo.id)
        return photo

    def _carried_on(
        self, photo: Photo, earlier: Photo, incoming: IncomingPhoto, file_metadata: FileMetadata
    ) -> Photo:
        """A new version of a file, or a file that is back, with all that its photo had."""
        details = with_free_id(self._draft, earlier.details)
        if details.regions and photo.id != earlier.id and not _has_same_framing(photo, earlier):
            # What was blurred may now be anywhere in it.
            is_safe = details.showable and not details.outlines("blur")
            details = replace(details, regions=(), showable=is_safe)
        photo = replace(
            photo,
            source=earlier.source,
            details=replace(details, landmark=self._present_id(earlier.landmark)),
            filed_under=earlier.filed_under,
            has_returned=self._draft.tombstones.get(earlier.id, Tombstone()).taken_by != self._job,
        )
        # Outside a sync, a label other than the original one was chosen by a person, and wins.
        is_relabelled = not (photo.id in self._earlier or self._is_original_label(photo, incoming))
        photo = self._followed(photo, incoming, file_metadata)
        home = None if is_relabelled else home_of(self._draft, self._job, photo.landmark)
        if is_relabelled or (photo.landmark and not home):
            photo = replace(photo, filed_under=(label := self._landmark_for(incoming)))
        else:
            label = home.id if home else None
            if photo.filed_under == photo.landmark:
                photo = replace(photo, filed_under=label)
        return replace(
            photo, details=with_incoming(replace(photo.details, landmark=label), incoming)
        )

    def _followed(
        self, photo: Photo, incoming: IncomingPhoto, file_metadata: FileMetadata | None = None
    ) -> Photo:
        """A file that moves to another folder takes its label, unless a person has given one."""
        details = with_file(photo.details, incoming.sidecar, file_metadata)
        filed_under = photo.filed_under
        if self._restore or self._has_changed_folder(photo, incoming):
            is_overruled = photo.landmark != self._present_id(filed_under) and not self._restore
            filed_under = self._landmark_for(incoming)
            if not is_overruled:
                details = replace(details, landmark=filed_under)
            elif filed_under != photo.landmark:
                self._note_kept(photo)
        return replace(photo, source=incoming.source, details=details, filed_under=filed_under)

    def _has_changed_folder(self, photo: Photo, incoming: IncomingPhoto) -> bool:
        """False if a table's row gave the label, and the file only moved along with its folder."""
        if dirname(incoming.source) == dirname(photo.source):
            return False
        folders = folder_names(photo.source)
        first = self._draft.landmarks.get(photo.filed_under or "")
        names = (first.name, *first.former_names) if first else (UNKNOWN_FOLDER,)
        return incoming.label not in folders or not folders.isdisjoint(names)

    def _corrected(self, photo: Photo, incoming: IncomingPhoto) -> Photo:
        details, meaning = with_incoming(photo.details, incoming), self._meaning(incoming)
        if (
            meaning != photo.landmark
            and self._is_original_label(photo, incoming)
            and not self._restore
        ):
            self._note_kept(photo)
        elif meaning == photo.landmark or incoming.from_table or self._restore:
            details = replace(details, landmark=self._landmark_for(incoming))
            if details.landmark != photo.landmark:
                photo = replace(photo, filed_under=details.landmark)
        else:
            raise BadInputError(
                f"the same photo is already under '{self._draft.label_of(photo.landmark)}' (from "
                f"{photo.source}); `viewcone photos move` can file it under '{incoming.label}'"
            )
        return replace(photo, details=details)

    def _note_kept(self, photo: Photo) -> None:
        label = self._draft.label_of(photo.landmark)
        self._respected[f"kept under '{label}', where they were moved"] += 1

    def _with_mark(self, before: Photo, after: Photo) -> Photo:
        if after == before:
            return after
        source = None if after.source == before.source else before.source
        change = Correction(self._job, before.details, after.details, before.filed_under, source)
        return replace(after, corrections=(*after.corrections, change))

    def _record_files(self, incoming_photos: Sequence[IncomingPhoto], failed: set[str]) -> None:
        files: dict[tuple[str, str], list[IncomingPhoto]] = defaultdict(list)
        for incoming in incoming_photos:
            if incoming.file_key and incoming.file_stamp and not is_erased(self._draft, incoming):
                files[incoming.file_key, incoming.file_stamp].append(incoming)
        for (key, stamp), held in files.items():
            if not any(
                incoming.source in failed or incoming.sidecar.is_unread for incoming in held
            ):
                self._draft.files[key] = FileRecord(stamp, tuple(it.photo for it in held))

    def _is_original_label(self, photo: Photo, incoming: IncomingPhoto) -> bool:
        """Whether this is the label that the photo came with, whatever it means today."""
        first = self._draft.landmarks.get(photo.filed_under or "")
        if first and not incoming.landmark_own_id and incoming.landmark in first.former_names:
            return True
        return self._meaning(incoming) == self._present_id(photo.filed_under)

    def _landmark_for(self, incoming: IncomingPhoto) -> str | None:
        """The id to file a photo under, adding the landmark if it is new."""
        named = self._named(incoming)
        if not named and incoming.landmark:
            return self._directory.add(incoming.landmark, incoming.landmark_own_id, self._job).id
        if not named and incoming.landmark_own_id:
            raise BadInputError(f"no landmark has the id '{incoming.label}', and no name is given")
        if not named:
            return None
        if incoming.landmark_own_id and incoming.landmark_own_id not in (named.id, named.own_id):
            named = self._changed(named, replace(named, own_id=incoming.landmark_own_id))
        landmark = self._draft.successor(named.id)
        if not landmark and not self._restore:
            raise _LeftOutError(f"not moved, as the landmark '{named.name}' was removed")
        landmark = landmark or self._changed(named, replace(named, removed=False, merged_into=None))
        if incoming.landmark and incoming.landmark != landmark.name:
            self._respected[f"from '{incoming.landmark}', which is now '{landmark.name}'"] += 1
        return landmark.id

    def _changed(self, before: Landmark, after: Landmark) -> Landmark:
        was_removed = after.is_live and not before.is_live
        change = LandmarkCorrection(self._job, before.own_id, after.own_id, was_removed)
        return self._directory.put(replace(after, corrections=(*before.corrections, change)))

    def _named(self, incoming: IncomingPhoto) -> Landmark | None:
        return self._directory.labelled(incoming.landmark, incoming.landmark_own_id)

    def _meaning(self, incoming: IncomingPhoto) -> str | tuple[str | None, str | None] | None:
        """What a photo's label stands for: a landmark's id, a new label, or None if negative."""
        if named := self._named(incoming):
            return self._present_id(named.id)
        label = incoming.landmark, incoming.landmark_own_id
        return label if any(label) else None

    def _present_id(self, landmark_id: str | None) -> str | None:
        successor = self._draft.successor(landmark_id)
        return successor.id if successor else landmark_id

    def _count(self, photo: Photo, copies: int, report: IngestCounts) -> None:
        added = photo.added_by == self._job
        changes = [change for change in photo.corrections if change.job == self._job and not added]
        report.added += added
        report.updated += any(not change.source for change in changes)  # a sync counts its moves
        report.already_in += copies - added - bool(changes)


def _has_same_framing(photo: Photo, earlier: Photo) -> bool:
    """Whether a file was saved again with no crop or turn."""
    if not (photo.fingerprint and earlier.fingerprint):
        return False
    differing = int(photo.fingerprint, 16) ^ int(earlier.fingerprint, 16)
    return differing.bit_count() <= _SAME_FRAMING_BITS
