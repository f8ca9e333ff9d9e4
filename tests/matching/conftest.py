"""A small synthetic town, indexed in memory."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from viewcone.coordinator.demo.town import FIRST_TEST_VIEW, photograph, plan_town
from viewcone.shared.features.local import MATCHING_RECIPE
from viewcone.shared.features.sift import extract
from viewcone.shared.index.labels import Labels
from viewcone.shared.index.rows import index_rows, prepare_query
from viewcone.shared.index.search import Index
from viewcone.shared.index.vocabulary import Vocabulary, learn_vocabulary
from viewcone.shared.photos.pixels import decode_grey
from viewcone.shared.scoring.calibration import SHIPPED
from viewcone.shared.scoring.examination import Hint, examine

BUILDINGS, VIEWS = 4, 5
# Synthetic buildings share their windows, so strangers match far better than real ones do.
CLEAR = 2.5
CALIBRATION = replace(SHIPPED, bars=np.full(2, CLEAR))


@dataclass
class Indexed:
    pictures: list
    vocabulary: Vocabulary
    references: Index
    labels: Labels

    @classmethod
    def of(cls, pictures):
        features = [extract(picture, MATCHING_RECIPE) for picture in pictures]
        vocabulary = learn_vocabulary(np.concatenate([each.descriptors for each in features]), 0)
        rows = [index_rows(each, vocabulary) for each in features]
        labels = Labels(np.repeat(np.arange(BUILDINGS), VIEWS), BUILDINGS)
        return cls(pictures, vocabulary, Index(rows, len(vocabulary.words)), labels)

    def query(self, picture):
        features = extract(np.ascontiguousarray(picture), MATCHING_RECIPE)
        return prepare_query(features, self.vocabulary)

    def examine(self, picture, labels=None):
        nowhere = np.zeros(BUILDINGS + 1, bool)
        hint, query = Hint(nowhere, nowhere), self.query(picture)
        return examine(self.references, query, labels or self.labels, hint, CALIBRATION)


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
