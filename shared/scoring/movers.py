"""Where the network sees people and vehicles."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from viewcone.shared.config import DEFAULT
from viewcone.shared.features.embedding import Embedding, GlobalExtractor
from viewcone.shared.photos.masks import mask_of
from viewcone.shared.photos.regions import Polygon

LONGEST_SIDE, PATCHES = 640, 1200  # finer than a query's, as a passer-by is small
SURE, POSSIBLE = 0.9, 0.5  # a box needs one patch of the first, and takes in those of the second


def moving(embedding: Embedding, movers: Sequence[float]) -> np.ndarray:
    """(rows, columns) the chance that each patch shows a person or a vehicle."""
    bits = np.unpackbits(embedding.patches.view(np.uint8), axis=2)
    if bits.shape[2] != len(movers) - 1:  # it was fitted for the small network
        return np.zeros(bits.shape[:2])
    return chances_of_moving(bits, movers)


def chances_of_moving(bits: Any, movers: Sequence[float]) -> Any:
    """For patches' signatures, in an array or in a pack's graph."""
    return 1 / (1 + np.exp(-(bits @ np.array(movers[:-1]) + movers[-1])))


def boxes_of_movers(
    colour: np.ndarray, network: GlobalExtractor, hidden: Sequence[Polygon]
) -> list[Polygon]:
    chances = moving(network.embed(colour, PATCHES), DEFAULT.fitted.movers)
    grid = np.array(chances.shape[::-1])
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((chances > POSSIBLE).view(np.uint8))
    is_open = (chances > SURE) & ~mask_of(hidden, 8 * grid)[4::8, 4::8]
    found: list[Polygon] = []
    for box in (boxes[label] for label in range(1, count) if is_open[labels == label].any()):
        ends = np.array([box[:2] - 0.5, box[:2] + box[2:4] + 0.5]) / grid
        (left, top), (right, bottom) = ends.clip(0, 1).tolist()
        found.append(((left, top), (right, top), (right, bottom), (left, bottom)))
    return found
