"""A photo as visual words and pairs of neighbouring keypoints (section III, eq. 15)."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from viewcone.shared.config import PhraseConfig
from viewcone.shared.features.codebook import learn_codebook, nearest_words
from viewcone.shared.features.local import Features, LocalExtractor, sample_descriptors

_EXACT_TREE = 4  # FLANN's single k-d tree, which OpenCV has no name for in Python


@dataclass(frozen=True)
class Codebook:
    words: np.ndarray  # (words, d) float32


@dataclass(frozen=True)
class PhotoWords:
    """All that the later steps need of a photo. Keypoints keep the order of its features."""

    words: np.ndarray  # (keypoints, soft_words) int16, nearest first
    weights: np.ndarray  # (keypoints, soft_words) float16, each row summing to 1
    pairs: np.ndarray  # (pairs, 2) int32 keypoint indices, the smaller first


def learn_words(
    photos: Iterable[Features], extractor: LocalExtractor, config: PhraseConfig, seed: int
) -> Codebook:
    sample = extractor.vectors(sample_descriptors(photos, config.descriptors, seed))
    return Codebook(learn_codebook(sample, config.words, seed))


def photo_words(
    features: Features, extractor: LocalExtractor, codebook: Codebook, config: PhraseConfig
) -> PhotoWords:
    vectors = extractor.vectors(features.descriptors)
    words, distances = nearest_words(vectors, codebook.words, config.soft_words)
    return PhotoWords(
        words=words.astype(np.int16),
        weights=soft_assignment(distances, config.bandwidth).astype(np.float16),
        pairs=neighbour_pairs(features.points, config.radius * features.sizes, config.neighbours),
    )


def soft_assignment(squared_distances: np.ndarray, bandwidth: float) -> np.ndarray:
    """c(j), eq. 15: a softmax over each row of distances, which are given nearest first."""
    weights = np.exp((squared_distances[:, :1] - squared_distances) / bandwidth)
    return weights / weights.sum(axis=1, keepdims=True)


def neighbour_pairs(points: np.ndarray, radii: np.ndarray, neighbours: int) -> np.ndarray:
    """(pairs, 2): each point with its nearest neighbours within its radius, each pair once."""
    count = len(points)
    if count < 2:
        return np.empty((0, 2), np.int32)
    points = points.astype(np.float32)
    tree = cv2.flann.Index(points, {"algorithm": _EXACT_TREE})
    nearest, squares = tree.knnSearch(points, min(neighbours + 1, count))
    within = (np.sqrt(squares) <= radii[:, None]) & (nearest != np.arange(count)[:, None])
    centres, others = np.nonzero(within)[0], nearest[within]
    distinct = np.unique(np.minimum(centres, others) * count + np.maximum(centres, others))
    return np.column_stack(np.divmod(distinct, count)).astype(np.int32)
