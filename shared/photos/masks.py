"""Hiding regions of a picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from viewcone.shared.photos.regions import Polygon

_BLUR_CELLS = 4  # along a region's longer side: too few to read a face or a number plate from
_MARGIN_PX = 2  # a reduced picture's pixels take in their neighbours


def mask_of(outlines: Sequence[Polygon], size: Sequence[int]) -> np.ndarray:
    """(height, width) for a picture of this width and height."""
    mask = np.zeros(size[::-1], np.uint8)
    for outline in outlines:  # one at a time, as overlaps would cancel out
        cv2.fillPoly(mask, [np.rint(np.multiply(outline, size) - 0.5).astype(np.int32)], 1)
    return cv2.dilate(mask, np.ones((2 * _MARGIN_PX + 1,) * 2, np.uint8)) > 0


def painted_over(colour: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.where(mask[..., None], np.array(cv2.mean(colour)[:3], np.uint8), colour)


def blurred(colour: np.ndarray, outlines: Sequence[Polygon]) -> np.ndarray:
    result = colour.copy()
    for outline in outlines:
        mask = mask_of([outline], colour.shape[1::-1])
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        box = np.s_[top : top + height, left : left + width]
        cells = [max(round(_BLUR_CELLS * it / max(width, height)), 1) for it in (width, height)]
        coarse = cv2.resize(result[box], cells, interpolation=cv2.INTER_AREA)
        result[box][mask[box]] = cv2.resize(coarse, (width, height))[mask[box]]
    return result
