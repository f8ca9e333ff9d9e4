"""The catalogue at one revision. It reads from the store only what it is asked for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.incoming import Piled
from viewcone.shared.catalogue.records import Change, FileRecord, Landmark, Photo, Tombstone
from viewcone.shared.catalogue.tables import ArrivalTable, IdSet, Listing, RecordTable, names_under
from viewcone.shared.context.geodesy import Position, distances_and_bearings
from viewcone.shared.context.place import estimate_place
from viewcone.shared.errors import OutOfScopeError
from viewcone.shared.names import UNKNOWN_FOLDER
from viewcone.shared.photos.regions import Polygon, Region
from viewcone.shared.photos.tags import Tags
from viewcone.shared.store.scope import Scope
from viewcone.shared.store.tree import Node, Tree


class Catalogue:
    scope: Scope = ()  # see `scoped.py`

    def __init__(
        self,
        tree: Tree | None = None,
        revision: int = 0,
        erasures: int = 0,
        last_ingest: str | None = None,
    ) -> None:
        self.tree = tree = tree or Tree(Node(0, [], []))
        self.revision = revision
        # How many erasures have ended. What was cached before the last one may hold its photos.
        self.erasures = erasures
        self.last_ingest = last_ingest  # the job, even if it changed nothing else

        self.landmarks = RecordTable(tree, "landmark", Landmark, indexes.landmark_rows)
        self.photos = ArrivalTable(tree, "photo", Photo, indexes.photo_rows)
        # The check set: photos that new models are tried on, and that none is trained on.
        self.checks = ArrivalTable(tree, "check", Photo, indexes.check_rows)
        # A repeated ingest leaves these out.
        self.removed_photos, self.erased_photos = IdSet(tree, "removed"), IdSet(tree, "erased")
        # Hashes of erased photos' coded pixels, which keep them out whatever their metadata.
        self.erased_pictures = IdSet(tree, "erased-picture")
        # Photos that are out, though the store may still hold them. An erasure has to find these.
        self.tombstones = RecordTable(tree, "departed", Tombstone, indexes.tombstone_rows)
        self.files = RecordTable(tree, "file", FileRecord, indexes.file_rows)
        # Photos, and pairs of landmarks, that audits no longer list.
        self.dismissed = IdSet(tree, "dismissed")
        self.changes = RecordTable(tree, "change", Change)
        self.undone_ingests = IdSet(tree, "undone")
        self.pile = RecordTable(tree, "pile", Piled, indexes.piled_rows)
        # Photos that are hidden in the inbox, each with the change that can still bring it back.
        self.reviewed = RecordTable(tree, "reviewed", str, indexes.review_rows)

        self._moved: set[str | None] = set()  # landmarks whose places may have changed
        self.photos.on_change, self.landmarks.on_change = self._note_photo, self._note_landmark

    @property
    def whole(self) -> "Catalogue":
        """The catalogue with no scope. A scoped edit must not change landmarks or photos in it."""
        return self

    def fork(self) -> "Catalogue":
        """A copy that an edit may mutate."""
        return Catalogue(self.tree.fork(), self.revision, self.erasures, self.last_ingest)

    def new_landmark(self, id_: str, name: str, own_id: str | None, job: str | None) -> Landmark:
        return Landmark(id_, name, own_id, added_by=job)

    def is_elsewhere(self, photo: str) -> bool:
        """Whether the catalogue holds this photo outside the scope."""
        return False

    def require_in_scope(self, photo: str) -> None:
        if self.is_elsewhere(photo):
            raise OutOfScopeError("this key cannot add that photo")

    def live_landmarks(self) -> Sequence[Landmark]:
        """Those that are neither removed nor merged, in the order of their names."""
        return self.landmarks.under(indexes.BY_NAME)

    def unplaced_ids(self) -> Sequence[str]:
        return names_under(self.tree, indexes.UNPLACED)

    def successor(self, landmark_id: str | None) -> Landmark | None:
        """The landmark that answers for this id today: itself, the one it joined, or none."""
        landmark = self.landmarks.get(landmark_id or "")
        while landmark and landmark.merged_into:
            landmark = self.landmarks.get(landmark.merged_into)
        return landmark if landmark and not landmark.removed else None

    def lineage(self, landmark_id: str) -> Iterator[str]:
        """This id, and those of all the landmarks that it answers for."""
        yield landmark_id
        for joined in names_under(self.tree, indexes.joined(landmark_id)):
            yield from self.lineage(joined)

    def label_of(self, landmark_id: str | None) -> str:
        """The folder's name that a photo filed under this id would have."""
        return self.landmarks[landmark_id].name if landmark_id else UNKNOWN_FOLDER

    def photos_of(self, landmark_id: str | None) -> Sequence[Photo]:
        """In the order in which they came. The negatives are under None."""
        return self.photos.under(indexes.landmark_photos(landmark_id))

    def photo_ids_of(self, landmark_id: str | None) -> Sequence[str]:
        return Listing(
            self.tree, indexes.landmark_photos(landmark_id), lambda _, summary: summary[0]
        )

    def labels(self) -> dict[str, str | None]:
        """Every photo's landmark."""
        rows = Listing(
            self.tree, indexes.BY_LANDMARK, lambda rest, it: (it[0], rest.partition("/")[0])
        )
        return {photo: None if label == indexes.NEGATIVES else label for photo, label in rows}

    def masks(self) -> dict[str, list[Polygon]]:
        """By photo, what a training leaves out."""
        return {photo.id: photo.details.mask for photo in self.photos.under(indexes.MASKED)}

    def parts_of(self, landmark_id: str | None) -> list[tuple[str, Region]]:
        """The landmark's named regions, each with the id of the photo that it is drawn on."""
        photos = self.photos.under(indexes.with_parts(landmark_id)) if landmark_id else ()
        return [(photo.id, it) for photo in photos for it in photo.details.regions if it.name]

    @property
    def labels_digest(self) -> int:
        """Equal for equal `labels` and `masks`, and known without reading them."""
        return int(self.tree.get(indexes.LABELS) or "0", 16)

    def photos_by_landmark(self) -> dict[str | None, list[Photo]]:
        """Reads every photo's record. A landmark with no photos gives an empty list."""
        grouped: dict[str | None, list[Photo]] = defaultdict(list)
        for photo in self.photos.values():
            grouped[photo.landmark].append(photo)
        return grouped

    def has_left(self, photo_id: str) -> bool:
        """Whether a former reference is one no longer. These tables are small, and stay cached."""
        return any(photo_id in out for out in (self.tombstones, self.erased_photos, self.checks))

    def restorable(self) -> list[str]:
        """The photos that undoing a sync or a change would bring back."""
        return [tombstone.photo.id for tombstone in self.tombstones.values() if tombstone.photo]

    def stored_photos(self) -> list[str]:
        """The ids of all photos whose originals must stay in the store."""
        return [*self.labels(), *self.checks, *self.pile, *self.restorable()]

    def landmarks_around(self, position: Position, margin_m: float) -> list[Landmark]:
        """The live ones within the margin, and those that are photographed from so far."""
        ids = {
            key.rpartition("/")[2]
            for cells in indexes.cells_around(position, margin_m)
            for key, _ in self.tree.scan(*cells)
        }
        placed = [(it, it.place) for it in map(self.landmarks.get, sorted(ids)) if it and it.place]
        if not placed:
            return []
        distances, _ = distances_and_bearings(position, [place.position for _, place in placed])
        return [
            landmark
            for (landmark, place), distance in zip(placed, distances, strict=True)
            if distance <= indexes.surroundings_m(place) + margin_m
        ]

    def update_places(self) -> None:
        """Place anew each landmark whose photos or given position this draft has changed."""
        for landmark in [self.landmarks[id_] for id_ in sorted(filter(None, self._moved))]:
            summaries = Listing(
                self.tree, indexes.landmark_photos(landmark.id), lambda _, it: it[1:]
            )
            tags = [
                Tags(latitude=latitude, longitude=longitude, accuracy_m=accuracy_m, heading=heading)
                for latitude, longitude, accuracy_m, heading in filter(None, summaries)
            ]
            place = estimate_place(tags, landmark.position)
            self.landmarks[landmark.id] = replace(landmark, place=place)
        self._moved.clear()

    def _note_photo(self, before: Photo | None, after: Photo | None) -> None:
        was, now = (
            indexes.label_digest(it.id, it.landmark, it.details.mask) if it else 0
            for it in (before, after)
        )
        digest = self.labels_digest ^ was ^ now
        self.tree.put(indexes.LABELS, f"{digest:x}" if digest else None)
        old, new = (
            (it.landmark, it.tags) if it and it.tags.position else None for it in (before, after)
        )
        if old != new:
            self._moved.update(each[0] for each in (old, new) if each)

    def _note_landmark(self, before: Landmark | None, after: Landmark | None) -> None:
        if after and after.position != (before and before.position):
            self._moved.add(after.id)
