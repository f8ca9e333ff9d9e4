"""A small synthetic town, indexed in memory."""

from dataclasses import dataclass

import numpy as np
import pytest

from viewcone.coordinator.demo.town import FIRST_TEST_VIEW, photograph, plan_town
from viewcone.shared import hashes
from viewcone.shared.config import DEFAULT
from viewcone.shared.features.extractors import DEFAULT_EXTRACTOR as SIFT
from viewcone.shared.groups import runs_of
from viewcone.shared.index.labels import Labels
from viewcone.shared.index.rows import index_rows, prepare_query
from viewcone.shared.index.search import Index, search
from viewcone.shared.index.segment import IndexedPhoto, build_segment
from viewcone.shared.index.vocabulary import Vocabulary, learn_vocabulary
from viewcone.shared.photos.pixels import decode_grey

BUILDINGS, VIEWS = 4, 5
# Synthetic buildings share their windows, so strangers match far better than real ones do.
CLEAR = 2.5


def index_of(rows, word_count, segment_size=7):
    photos = {hashes.digest(number): IndexedPhoto(each) for number, each in enumerate(rows)}
    segments = [
        build_segment(ids, photos, word_count, 0) for ids in runs_of(segment_size, [*photos])
    ]
    places = np.column_stack(np.divmod(np.arange(len(rows)), segment_size))
    return Index(segments, places, word_count, DEFAULT)


@dataclass
class Indexed:
    pictures: list
    vocabulary: Vocabulary
    references: Index
    labels: Labels

    @classmethod
    def of(cls, pictures):
        features = list(map(SIFT.extract, pictures))
        vocabulary = learn_vocabulary(features, SIFT, DEFAULT.vocabulary, 0)
        rows = [index_rows(each, vocabulary, SIFT, DEFAULT.vocabulary) for each in features]
        labels = Labels(np.repeat(np.arange(BUILDINGS), VIEWS), BUILDINGS)
        return cls(pictures, vocabulary, index_of(rows, len(vocabulary.words)), labels)

    def query(self, picture):
        features = SIFT.extract(np.ascontiguousarray(picture))
        return prepare_query(features, self.vocabulary, SIFT, DEFAULT.vocabulary)

    def examine(self, picture, labels=None):
        return search(self.references, self.query(picture), labels or self.labels)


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
