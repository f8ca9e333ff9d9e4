"""Letting an ingest's photos into the catalogue, with respect for what people changed since."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from posixpath import dirname

from pydantic import BaseModel

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory, photo_with_own_id
from viewcone.shared.catalogue.offers import Offer, Reading, with_file, with_offer
from viewcone.shared.catalogue.photo_edits import with_free_id
from viewcone.shared.catalogue.records import (
    Correction,
    Details,
    FileRecord,
    Landmark,
    LandmarkCorrection,
    Photo,
    Trace,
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

_UNMOVED_BITS = 4  # of a fingerprint's 144


class Admitted(BaseModel):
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


class Admission:
    """One ingest's changes to a draft. Repeating them changes nothing and reports the same."""

    def __init__(
        self, draft: Catalogue, job: str, restore: bool, earlier: Mapping[str, Photo] = {}
    ) -> None:
        """`earlier` has the record that a photo carries on, where a sync follows its file."""
        self._draft, self._job, self._restore, self._earlier = draft, job, restore, earlier
        self._directory = LandmarkDirectory(draft)
        self._returning: dict[str, Photo] = {}
        self._respected: Counter[str] = Counter()

    def admit(self, offers: Sequence[Offer], readings: Mapping[str, Reading]) -> Admitted:
        copies: dict[str, list[Offer]] = defaultdict(list)
        for offer in offers:
            copies[offer.photo].append(offer)
            if offer.is_blank and offer.picture:  # an earlier release kept only its file's hash
                self._draft.erased_pictures.add(offer.picture)
        self._expect_returns([same_photo[0] for same_photo in copies.values()], readings)
        report = Admitted()
        for photo_id, same_photo in copies.items():
            try:
                self._admit(same_photo, readings.get(photo_id))
            except _LeftOutError as reason:
                self._respected[str(reason)] += len(same_photo)
            except BadInputError as error:
                report.failures += [Failure(offer.source, str(error)) for offer in same_photo]
            else:
                self._count(self._draft.photos[photo_id], len(same_photo), report)
        self._record_files(offers, {failure.photo for failure in report.failures})
        report.unread_sidecars = sum(offer.sidecar.is_unread for offer in offers)
        report.respected = dict(self._respected)
        touched = self._draft.landmarks.under(indexes.landmarks_of_change(self._job))
        added = (each.name for each in touched if each.is_live and self._has_brought(each))
        report.new_landmarks = sorted(added, key=sort_key)
        return report

    def _expect_returns(self, offers: Sequence[Offer], readings: Mapping[str, Reading]) -> None:
        returns = [
            (offer, record)
            for offer in offers
            if (record := last_record(self._draft, offer.photo))
            and offer.photo in readings
            and may_go_in(self._draft, offer)
        ]
        reopen_folders(self._draft, self._job, returns)
        self._returning = {offer.photo: record for offer, record in returns}

    def _has_brought(self, landmark: Landmark) -> bool:
        is_revived = any(it.revived and it.job == self._job for it in landmark.corrections)
        return is_revived or landmark.added_by == self._job

    def _admit(self, same_photo: Sequence[Offer], reading: Reading | None) -> None:
        offer, known = same_photo[0], self._draft.photos.get(same_photo[0].photo)
        self._refuse_if_taken_out(offer)
        if reading and reading.error:
            raise BadInputError(reading.error)
        self._require_one_label(same_photo)
        if (owner := photo_with_own_id(self._draft, offer.own_id)) and owner.id != offer.photo:
            raise BadInputError(f"its id '{offer.own_id}' already belongs to photo {owner.id}")
        if known and known.id in self._earlier:
            photo = self._noted(known, self._followed(known, offer))
        elif known:
            photo = self._noted(known, self._corrected(known, offer))
        elif reading:
            photo = self._new(offer, reading)
        else:
            raise _LeftOutError("left out, as they were taken out while this ingest ran")
        self._draft.photos[photo.id] = photo

    def _refuse_if_taken_out(self, offer: Offer) -> None:
        self._draft.require_in_scope(offer.photo)
        if is_erased(self._draft, offer):
            if not offer.is_blank and offer.photo not in self._draft.erased_photos:
                # Its picture was erased on its way in, so the sweep has to find this file too.
                self._draft.erased_photos.add(offer.photo)
                self._draft.departed[offer.photo] = Trace(offer.source)
            raise _LeftOutError("left out, as they were erased")
        if offer.photo in self._draft.checks:
            raise _LeftOutError("left out, as they are in the check set")
        if self._restore:
            return
        named = self._named(offer)
        if named and not self._draft.successor(named.id) and offer.photo not in self._draft.photos:
            raise _LeftOutError(f"left out, as the landmark '{named.name}' was removed")
        if offer.photo in self._draft.removed_photos:
            raise _LeftOutError("left out, as they were removed")

    def _require_one_label(self, same_photo: Sequence[Offer]) -> None:
        labels = {self._meaning(offer): offer.label for offer in same_photo}
        if len(labels) > 1:
            names = " and ".join(f"'{label}'" for label in sorted(labels.values()))
            raise BadInputError(f"the same photo is filed under {names}: keep it under one")

    def _new(self, offer: Offer, reading: Reading) -> Photo:
        photo = Photo(
            offer.photo,
            offer.source,
            Details(),
            added_by=self._job,
            recorded=reading.recorded,
            taken_at=reading.taken_at,
            camera=reading.camera,
            fingerprint=reading.fingerprint,
            picture=offer.picture,
        )
        if earlier := self._earlier.get(photo.id) or self._returning.get(photo.id):
            photo = self._carried_on(photo, earlier, offer, reading)
        else:
            details = with_file(Details(self._landmark_for(offer)), offer.sidecar, reading)
            photo = replace(photo, details=with_offer(details, offer), filed_under=details.landmark)
        trace = self._draft.departed.pop(photo.id, None)
        if photo.id in self._draft.removed_photos:
            removal = trace if trace and trace.photo else None
            mark = Correction(self._job, None, photo.details, removal=removal)
            photo = replace(photo, corrections=(mark,))
        self._draft.removed_photos.discard(photo.id)
        return photo

    def _carried_on(self, photo: Photo, earlier: Photo, offer: Offer, reading: Reading) -> Photo:
        """A new version of a file, or a file that is back, with all that its photo had."""
        details = with_free_id(self._draft, earlier.details)
        if details.regions and photo.id != earlier.id and not _lies_alike(photo, earlier):
            # What was blurred may now be anywhere in it.
            is_safe = details.showable and not details.outlines("blur")
            details = replace(details, regions=(), showable=is_safe)
        photo = replace(
            photo,
            source=earlier.source,
            details=replace(details, landmark=self._present_id(earlier.landmark)),
            filed_under=earlier.filed_under,
            has_returned=self._draft.departed.get(earlier.id, Trace()).taken_by != self._job,
        )
        # Outside a sync, another label than it came with is a person's word.
        is_relabelled = photo.id not in self._earlier and not self._came_so(photo, offer)
        photo = self._followed(photo, offer, reading)
        home = None if is_relabelled else home_of(self._draft, self._job, photo.landmark)
        if is_relabelled or (photo.landmark and not home):
            photo = replace(photo, filed_under=(label := self._landmark_for(offer)))
        else:
            label = home.id if home else None
            if photo.filed_under == photo.landmark:
                photo = replace(photo, filed_under=label)
        return replace(photo, details=with_offer(replace(photo.details, landmark=label), offer))

    def _followed(self, photo: Photo, offer: Offer, reading: Reading | None = None) -> Photo:
        """A file that moves to another folder takes its label, unless a person has given one."""
        details, filed_under = with_file(photo.details, offer.sidecar, reading), photo.filed_under
        if self._restore or self._has_changed_folder(photo, offer):
            is_overruled = photo.landmark != self._present_id(filed_under) and not self._restore
            filed_under = self._landmark_for(offer)
            if not is_overruled:
                details = replace(details, landmark=filed_under)
            elif filed_under != photo.landmark:
                self._note_kept(photo)
        return replace(photo, source=offer.source, details=details, filed_under=filed_under)

    def _has_changed_folder(self, photo: Photo, offer: Offer) -> bool:
        """Not where a table's row gave the label, and the file has moved along with its folder."""
        if dirname(offer.source) == dirname(photo.source):
            return False
        folders = folder_names(photo.source)
        first = self._draft.landmarks.get(photo.filed_under or "")
        names = (first.name, *first.former_names) if first else (UNKNOWN_FOLDER,)
        return offer.label not in folders or not folders.isdisjoint(names)

    def _corrected(self, photo: Photo, offer: Offer) -> Photo:
        details, meaning = with_offer(photo.details, offer), self._meaning(offer)
        if meaning != photo.landmark and self._came_so(photo, offer) and not self._restore:
            self._note_kept(photo)
        elif meaning == photo.landmark or offer.from_table or self._restore:
            details = replace(details, landmark=self._landmark_for(offer))
            if details.landmark != photo.landmark:
                photo = replace(photo, filed_under=details.landmark)
        else:
            raise BadInputError(
                f"the same photo is already under '{self._draft.label_of(photo.landmark)}' (from "
                f"{photo.source}); `viewcone photos move` can file it under '{offer.label}'"
            )
        return replace(photo, details=details)

    def _note_kept(self, photo: Photo) -> None:
        label = self._draft.label_of(photo.landmark)
        self._respected[f"kept under '{label}', where they were moved"] += 1

    def _noted(self, before: Photo, after: Photo) -> Photo:
        if after == before:
            return after
        source = None if after.source == before.source else before.source
        change = Correction(self._job, before.details, after.details, before.filed_under, source)
        return replace(after, corrections=(*after.corrections, change))

    def _record_files(self, offers: Sequence[Offer], failed: set[str]) -> None:
        files: dict[tuple[str, str], list[Offer]] = defaultdict(list)
        for offer in offers:
            if offer.file_key and offer.file_stamp and not is_erased(self._draft, offer):
                files[offer.file_key, offer.file_stamp].append(offer)
        for (key, stamp), held in files.items():
            if not any(offer.source in failed or offer.sidecar.is_unread for offer in held):
                self._draft.files[key] = FileRecord(stamp, tuple(it.photo for it in held))

    def _came_so(self, photo: Photo, offer: Offer) -> bool:
        """Whether this is the label that the photo came with, whatever it means today."""
        first = self._draft.landmarks.get(photo.filed_under or "")
        if first and not offer.landmark_own_id and offer.landmark in first.former_names:
            return True
        return self._meaning(offer) == self._present_id(photo.filed_under)

    def _landmark_for(self, offer: Offer) -> str | None:
        """The id to file an offer under, adding the landmark if it is new."""
        named = self._named(offer)
        if not named and offer.landmark:
            return self._directory.add(offer.landmark, offer.landmark_own_id, self._job).id
        if not named and offer.landmark_own_id:
            raise BadInputError(f"no landmark has the id '{offer.label}', and no name is given")
        if not named:
            return None
        if offer.landmark_own_id and offer.landmark_own_id not in (named.id, named.own_id):
            named = self._changed(named, replace(named, own_id=offer.landmark_own_id))
        landmark = self._draft.successor(named.id)
        if not landmark and not self._restore:
            raise _LeftOutError(f"not moved, as the landmark '{named.name}' was removed")
        landmark = landmark or self._changed(named, replace(named, removed=False, merged_into=None))
        if offer.landmark and offer.landmark != landmark.name:
            self._respected[f"from '{offer.landmark}', which is now '{landmark.name}'"] += 1
        return landmark.id

    def _changed(self, before: Landmark, after: Landmark) -> Landmark:
        was_removed = after.is_live and not before.is_live
        change = LandmarkCorrection(self._job, before.own_id, after.own_id, was_removed)
        return self._directory.put(replace(after, corrections=(*before.corrections, change)))

    def _named(self, offer: Offer) -> Landmark | None:
        return self._directory.labelled(offer.landmark, offer.landmark_own_id)

    def _meaning(self, offer: Offer) -> str | tuple[str | None, str | None] | None:
        """What an offer's label stands for: a landmark's id, a new label, or None if negative."""
        if named := self._named(offer):
            return self._present_id(named.id)
        label = offer.landmark, offer.landmark_own_id
        return label if any(label) else None

    def _present_id(self, landmark_id: str | None) -> str | None:
        successor = self._draft.successor(landmark_id)
        return successor.id if successor else landmark_id

    def _count(self, photo: Photo, copies: int, report: Admitted) -> None:
        added = photo.added_by == self._job
        changes = [change for change in photo.corrections if change.job == self._job and not added]
        report.added += added
        report.updated += any(not change.source for change in changes)  # a sync counts its moves
        report.already_in += copies - added - bool(changes)


def _lies_alike(photo: Photo, earlier: Photo) -> bool:
    """Whether a file was saved again with no crop or turn."""
    if not (photo.fingerprint and earlier.fingerprint):
        return False
    return (int(photo.fingerprint, 16) ^ int(earlier.fingerprint, 16)).bit_count() <= _UNMOVED_BITS
