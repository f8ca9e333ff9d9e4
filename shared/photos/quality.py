"""Whether a photo is too dark or too blurred to show much, or is no photo at all."""

import cv2
import numpy as np

LONGEST_SIDE = 320  # an iPhone's embedded preview then does
# Even the brightest twentieth is darker than this, of 255. A floodlit building at night is not.
DARK = 40
# Ordinary photos have a sharpness near 3, and those with a blur of two pixels near 1.3.
BLURRED = 1.5
_FAINTEST_EDGE = 8  # grey levels: a blank wall is not blurred
_DIRECTIONS = (0, 1), (1, 0), (1, 1), (1, -1)
_SPAN = 6
# Paper is this light, and has this share of each half within so many grey levels.
_LIGHT, _PAPER_SHARE, _PAPER_LEVELS = 150, 0.55, 14


def is_dark(grey: np.ndarray) -> bool:
    return bool(np.quantile(grey[::4, ::4], 0.95) < DARK)


def is_blurred(grey: np.ndarray) -> bool:
    return sharpness(grey) < BLURRED


def sharpness(grey: np.ndarray) -> float:
    """How much steeper the strongest edges are over one pixel than over several: 1 for a ramp.

    It is that of the softest direction, as a shaken camera blurs only one.
    """
    if min(grey.shape) <= 4 * _SPAN:
        return np.inf

    def rise(down: int, across: int) -> float:
        moved = np.roll(grey, (down, across), axis=(0, 1))
        steps = cv2.absdiff(grey, moved)[_SPAN:-_SPAN:2, _SPAN:-_SPAN:2].ravel()
        strongest = -(len(steps) // 100 + 1)
        return float(np.partition(steps, strongest)[strongest:].mean())

    rises = [
        (rise(down, across), rise(_SPAN * down, _SPAN * across)) for down, across in _DIRECTIONS
    ]
    return min((_SPAN * near / far for near, far in rises if far >= _FAINTEST_EDGE), default=np.inf)


def looks_like_paper(grey: np.ndarray) -> bool:
    """A plan or a document is mostly one light tone, in every part. A sky is so only above."""
    ground = np.median(grey)
    is_ground = np.abs(grey - ground) < _PAPER_LEVELS
    halves = (*np.array_split(is_ground, 2), *np.array_split(is_ground, 2, axis=1))
    return bool(ground > _LIGHT and all(half.sum() > _PAPER_SHARE * half.size for half in halves))
