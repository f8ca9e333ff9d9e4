"""Which of a named landmark's parts a photo shows. It works on what the recogniser has matched."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial

import numpy as np

from viewcone.shared.index.homography import homography_of
from viewcone.shared.photos.regions import Region
from viewcone.shared.recognizer.answers import Part
from viewcone.shared.recognizer.carrying import Outlines, carried, parts_in_view
from viewcone.shared.recognizer.current import REMOVED, CurrentLandmarks
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.languages import translated
from viewcone.shared.recognizer.metadata import LandmarkInfo
from viewcone.shared.recognizer.method import Sighting

KEPT_LANDMARKS = 1024
WITNESSES = 6  # the best matched photos that have a say


class PartFinder:
    def __init__(self, gallery: Gallery) -> None:
        self._carried = lru_cache(KEPT_LANDMARKS)(partial(carried, gallery))

    def in_references(self, landmark: str, current: CurrentLandmarks) -> Mapping[int, Outlines]:
        """The parts that each of the landmark's photos shows, by the photo's number."""
        return self._outlines(landmark, current.metadata.parts(landmark), current)

    def _outlines(
        self, landmark: str, drawn: Sequence[tuple[str, Region]], current: CurrentLandmarks
    ) -> Mapping[int, Outlines]:
        """What is drawn on a photo that the model has not learnt is left out."""
        if not drawn:
            return {}
        photos = current.numbering.photos_of(current.metadata.learnt_as(landmark))
        photos = photos[current.classes_of(photos) != REMOVED].tolist()
        numbers = {current.numbering.photo_id(photo): photo for photo in photos}
        marks = ((numbers[id_], it.name, it.outline) for id_, it in drawn if id_ in numbers)
        return self._carried(tuple(photos), tuple(marks)) if photos else {}

    def in_query(
        self,
        sighting: Sighting,
        current: CurrentLandmarks,
        size: tuple[int, int],
        languages: Sequence[str],
    ) -> list[Part]:
        landmark = sighting.landmark
        drawn = current.metadata.parts(landmark.id)
        outlines = self._outlines(landmark.id, drawn, current)
        witnesses = [it for it in sighting.matches if outlines.get(it.photo)][:WITNESSES]
        found = parts_in_view(
            (homography_of(it, sighting.view.locate), outlines[it.photo]) for it in witnesses
        )
        regions = {it.name: it for _, it in drawn}
        return [
            _part(regions[name], landmark, np.clip(found[name], 0, 1) * size, languages)
            for name in sorted(found)
        ]


def homography_to_query(sighting: Sighting, size: tuple[int, int]) -> list[list[float]] | None:
    """From shares of the witness to the query's pixels. A panorama's tile is bent, and has none."""
    found = homography_of(sighting.witness, sighting.view.locate)
    if not found or not found.is_sure or sighting.view.wraps:
        return None
    return (np.diag([*size, 1]) @ found.matrix).round(6).tolist()


def _part(
    region: Region, landmark: LandmarkInfo, outline: np.ndarray, languages: Sequence[str]
) -> Part:
    name, fields = translated(region.name, region.fields, languages, landmark.language)
    return Part(
        name=name, landmark_id=landmark.id, fields=fields, outline=outline.round(1).tolist()
    )
