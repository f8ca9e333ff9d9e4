"""A small synthetic town, indexed in memory."""

from dataclasses import dataclass

import numpy as np
import pytest

from viewcone.coordinator.demo.town import FIRST_TEST_VIEW, photograph, plan_town
from viewcone.shared.config import DEFAULT
from viewcone.shared.features.extractors import DEFAULT_EXTRACTOR as SIFT
from viewcone.shared.groups import runs_of
from viewcone.shared.index.rows import index_rows
from viewcone.shared.index.segment import IndexedPhoto, build_segment
from viewcone.shared.index.vocabulary import learn_vocabulary
from viewcone.shared.photos.pixels import decode_grey
from viewcone.shared.photos.tags import NO_TAGS
from viewcone.shared.photos.views import WHOLE
from viewcone.shared.recognizer.answers import Reference
from viewcone.shared.recognizer.cascade import Cascade
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.decide import decide
from viewcone.shared.recognizer.describe import ViewFeatures
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.metadata import FixedMetadata, LandmarkInfo
from viewcone.shared.recognizer.numbering import build_numbering
from viewcone.shared.recognizer.parts import GalleryParts
from viewcone.shared.recognizer.spec import Snapshot

BUILDINGS, VIEWS = 4, 5
EVERY = np.arange(BUILDINGS * VIEWS)


@dataclass
class Indexed:
    """Photos and landmarks have their numbers as ids."""

    pictures: list
    gallery: Gallery

    @classmethod
    def of(cls, pictures, labels=EVERY // VIEWS):
        features = {f"{at:032x}": SIFT.extract(it) for at, it in enumerate(pictures)}
        vocabulary = learn_vocabulary(features.values(), SIFT, DEFAULT.vocabulary, 0)
        photos = {
            id_: IndexedPhoto(index_rows(each, vocabulary, SIFT, DEFAULT.vocabulary))
            for id_, each in features.items()
        }
        runs = runs_of(7, [*photos])
        segments = [build_segment(ids, photos, len(vocabulary.words), 0) for ids in runs]
        filed = Snapshot.of({id_: f"{it:012x}" for id_, it in zip(photos, labels, strict=True)})
        parts = GalleryParts(vocabulary, segments)
        return cls(pictures, Gallery(parts, build_numbering(filed, runs), DEFAULT))

    @property
    def vocabulary(self):
        return self.gallery.parts.vocabulary

    @property
    def current(self):
        numbering = self.gallery.numbering
        metadata = FixedMetadata(
            landmarks={id_: LandmarkInfo(id_, id_) for id_ in numbering.landmark_numbers},
            references={it: Reference(id=it, source="") for it in map(numbering.photo_id, EVERY)},
        )
        return CurrentLandmarks(numbering, metadata)

    def query(self, picture):
        return self.gallery.prepare(SIFT.extract(picture))

    def look(self, picture, among=EVERY):
        seen = ViewFeatures(WHOLE, SIFT.extract(np.ascontiguousarray(picture)))
        return Cascade(self.gallery).look(seen, among, self.current, EVERY[:0])[0]

    def named(self, picture, among=EVERY):
        verdicts = decide([self.look(picture, among)], NO_TAGS, self.current, DEFAULT, 1)
        return [each.evidence.label for each in verdicts if each.is_visible]


def picture_of(building, view):
    return decode_grey(photograph(plan_town(building + 1)[building], view, (400, 300)), 640)


@pytest.fixture(scope="session")
def indexed():
    return Indexed.of(
        [picture_of(each, view) for each in range(BUILDINGS) for view in range(VIEWS)]
    )


@pytest.fixture(scope="session")
def unseen():
    """A new view of each building, and last of one that is not indexed."""
    return [picture_of(building, FIRST_TEST_VIEW) for building in range(BUILDINGS + 1)]
