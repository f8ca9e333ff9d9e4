"""A model's landmarks and photos as they are today: renamed, merged, placed, credited or removed.

A moved photo keeps the label that the model learnt. Otherwise one bad table would spoil the
published model at once, past the check set and beyond the reach of a rollback.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from viewcone.shared.context.geodesy import Position
from viewcone.shared.index.labels import IGNORED, Labels
from viewcone.shared.recognizer.answers import Reference
from viewcone.shared.recognizer.metadata import LandmarkInfo, Metadata
from viewcone.shared.recognizer.roster import Roster

_REMEMBERED = 20_000  # landmarks, and as many photos


@dataclass
class Shortlist:
    """Some of a model's photos. Its classes are the landmarks that they speak for today."""

    photos: np.ndarray  # (n,) their numbers in the roster, ascending
    labels: Labels
    landmarks: list[LandmarkInfo]
    albums: list[list[int]]  # for each of those, the learnt landmarks that it answers for


class CurrentLandmarks:
    """It asks for nothing until it is needed, so it holds for one revision of the metadata."""

    def __init__(self, roster: Roster, metadata: Metadata) -> None:
        self._roster, self.metadata = roster, metadata
        remembering = lru_cache(_REMEMBERED)
        self._successor = remembering(lambda album: metadata.landmark(roster.landmark_id(album)))
        self._has = remembering(lambda photo: metadata.has_photo(roster.photo_id(photo)))

    def reference(self, photo: int) -> Reference | None:
        return self.metadata.reference(self._roster.photo_id(photo))

    def around(self, position: Position, margin_m: float) -> dict[int, LandmarkInfo]:
        """By album, at least the landmarks that a camera here may be near."""
        albums = self._albums(self.metadata.around(position, margin_m))
        return {album: landmark for album in albums if (landmark := self._successor(album))}

    @cached_property
    def unplaced(self) -> list[int] | None:
        """The albums of the landmarks that have no place, or None if they are very many."""
        ids = self.metadata.unplaced()
        return None if ids is None else self._albums(ids)

    @cached_property
    def successors(self) -> list[LandmarkInfo | None]:
        """For each learnt landmark, the one that it now speaks for."""
        return list(map(self._successor, range(len(self._roster.landmarks))))

    @cached_property
    def everything(self) -> Shortlist:
        return self.shortlist(np.arange(len(self._roster.photos)))

    def shortlist(self, photos: np.ndarray) -> Shortlist:
        roster, negatives = self._roster, len(self._roster.landmarks)
        albums, is_there = roster.albums_of(photos), np.array(list(map(self._has, photos.tolist())))
        landmarks: dict[str, tuple[LandmarkInfo, list[int]]] = {}
        for album in np.unique(albums[is_there & (albums < negatives)]).tolist():
            if landmark := self._successor(album):
                landmarks.setdefault(landmark.id, (landmark, []))[1].append(album)
        members = [own for _, own in landmarks.values()]
        classes = {album: at for at, own in enumerate([*members, [negatives]]) for album in own}
        of_photo = np.array([classes.get(album, IGNORED) for album in albums.tolist()])
        unlisted = np.zeros(len(members) + 1, int)
        for album, listed in zip(*np.unique(albums, return_counts=True), strict=True):
            if album in classes:
                unlisted[classes[album]] += roster.albums[album + 1] - roster.albums[album] - listed
        labels = Labels(np.where(is_there, of_photo, IGNORED), len(members), unlisted)
        return Shortlist(photos, labels, [landmark for landmark, _ in landmarks.values()], members)

    def _albums(self, landmarks: Iterable[str]) -> list[int]:
        numbers = self._roster.landmark_numbers
        return sorted(numbers[id_] for id_ in landmarks if id_ in numbers)
