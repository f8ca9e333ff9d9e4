"""The baseline of the 2014 paper's Table 4: retrieve by words, then rerank by RANSAC."""

import cv2
import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.papers.study import SIFT
from viewcone.shared.features.codebook import nearest_words
from viewcone.shared.features.local import Features

_SHORTLIST = 10
_RATIO = 0.8  # Lowe (2004)
_TOLERANCE_PX = 5.0
_LEAST_INLIERS = 6  # any three matches fit an affine map, and a few more do by chance


class WordsWithRansac:
    def __init__(self, photos: list[Features], labels: np.ndarray, codebook: np.ndarray) -> None:
        self._photos, self._labels, self._codebook = photos, labels, codebook
        counts = np.array([self._counts(photo) for photo in photos])
        self._weighting = TfidfTransformer().fit(counts)
        self._vectors = self._weighting.transform(counts).toarray()

    def scores(self, query: Features) -> np.ndarray:
        """(landmarks,) the best photo's inliers. Its cosine, at most 1, breaks ties."""
        merits = self._vectors @ self._weighting.transform([self._counts(query)]).toarray()[0]
        for photo in np.argsort(-merits)[:_SHORTLIST]:
            merits[photo] += inliers(query, self._photos[photo])
        scores = np.zeros(self._labels.max() + 1)
        np.maximum.at(scores, self._labels, merits)
        return scores

    def _counts(self, photo: Features) -> np.ndarray:
        words, _ = nearest_words(SIFT.vectors(photo.descriptors), self._codebook, 1)
        return np.bincount(words[:, 0], minlength=len(self._codebook))


def inliers(query: Features, reference: Features) -> int:
    """How many of the reference's keypoints one affine map explains; 0 if chance would do."""
    if min(len(query.points), len(reference.points)) < _LEAST_INLIERS:
        return 0
    nearest, gaps = nearest_words(
        SIFT.vectors(query.descriptors), SIFT.vectors(reference.descriptors), 2
    )
    clear = np.flatnonzero(gaps[:, 0] < _RATIO**2 * gaps[:, 1])
    targets, firsts = np.unique(nearest[clear, 0], return_index=True)
    if len(targets) < _LEAST_INLIERS:
        return 0
    _, fitting = cv2.estimateAffine2D(
        query.points[clear[firsts]], reference.points[targets], ransacReprojThreshold=_TOLERANCE_PX
    )
    return int(fitting.sum()) if fitting.sum() >= _LEAST_INLIERS else 0
