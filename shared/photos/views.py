"""Views of a photo: the whole of it, or a part seen as an ordinary upright camera would see it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import cv2
import numpy as np
from PIL import Image

from viewcone.shared.photos.pixels import (
    decode_colour,
    decode_grey,
    decode_preview,
    is_slow_to_decode,
)

# From (..., 2) points of a view to those of its photo, both in shares of width and height.
Projection = Callable[[np.ndarray], np.ndarray]
Decoder = Callable[[bytes, int], np.ndarray]

_LONGEST_DECODED = 4096
_GRID_STEP = 8  # a projection is smooth, so it is worked out for every eighth pixel


@dataclass(frozen=True)
class View:
    aspect: float  # width over height
    zoom: float = 1  # the photo's longest side over the view's
    project: Projection | None = None  # None: the photo as it is
    wraps: bool = False  # whether the photo's left edge meets its right
    is_mirrored: bool = False

    def mirrored(self) -> "View":
        return replace(self, is_mirrored=True)

    def locate(self, points: np.ndarray) -> np.ndarray:
        points = (1, 0) + points * (-1, 1) if self.is_mirrored else points
        return np.clip(self.project(points), 0, 1) if self.project else points


class Picture:
    """A photo's pixels, decoded once for all the views that need the same detail."""

    def __init__(self, photo: bytes) -> None:
        self._photo, self._decoded = photo, cache(partial(_decoded, photo, {}))
        self._marks: list[tuple[np.ndarray, float]] = []
        self._painted: dict[tuple[object, int], np.ndarray] = {}

    def paint_over(self, mark: np.ndarray, reach: float) -> None:
        """Hide a stamp from every later view: all within `reach` of its (n, 2) points.

        Points are in shares of the photo's sides, and the reach is a share of the longest.
        """
        if len(mark):
            self._marks += [(point, reach) for point in mark]
            self._painted.clear()

    def preview(self, longest_side: int) -> np.ndarray | None:
        """In grey, if the file holds one."""
        return decode_preview(self._photo, longest_side)

    def grey(self, longest_side: int, view: View | None = None) -> np.ndarray:
        return self._rendered(decode_grey, longest_side, view)

    def colour(self, longest_side: int, view: View | None = None) -> np.ndarray:
        return self._rendered(decode_colour, longest_side, view)

    def _rendered(self, decode: Decoder, longest_side: int, view: View | None) -> np.ndarray:
        if not (view and view.project):
            return self._unmarked(decode, longest_side)
        whole = self._unmarked(decode, min(round(longest_side * view.zoom), _LONGEST_DECODED))
        shape = np.array([view.aspect, 1]) / max(view.aspect, 1)
        size = np.ceil(shape * max(whole.shape[:2]) / view.zoom / _GRID_STEP).astype(int)
        # One more point on each side, as resizing does not extrapolate.
        across, down = ((np.arange(-1, steps + 1) + 0.5) / steps for steps in size)
        grid = view.project(np.dstack(np.meshgrid(across, down))) * whole.shape[1::-1] - 0.5
        fine = cv2.resize(grid.astype(np.float32), None, fx=_GRID_STEP, fy=_GRID_STEP)
        return cv2.remap(
            whole,
            fine[_GRID_STEP:-_GRID_STEP, _GRID_STEP:-_GRID_STEP],
            None,
            cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_WRAP if view.wraps else cv2.BORDER_CONSTANT,
            borderValue=cv2.mean(whole),
        )

    def _unmarked(self, decode: Decoder, longest_side: int) -> np.ndarray:
        pixels = self._decoded(decode, longest_side)
        if self._marks and (decode, longest_side) not in self._painted:
            self._painted[decode, longest_side] = _inpainted(pixels, self._marks)
        return self._painted.get((decode, longest_side), pixels)


def _decoded(
    photo: bytes, colours: dict[int, np.ndarray], decode: Decoder, side: int
) -> np.ndarray:
    """`colours` keeps what a slow format has given, so that lesser pictures can be made of it."""
    if not is_slow_to_decode(photo):
        return decode(photo, side)
    if side > max(colours, default=0):
        colours[side] = decode_colour(photo, side)
    image = Image.fromarray(colours[max(colours)])
    image.thumbnail((side, side))
    return np.array(image.convert("L" if decode is decode_grey else "RGB"))


def _inpainted(pixels: np.ndarray, marks: list[tuple[np.ndarray, float]]) -> np.ndarray:
    mask = np.zeros(pixels.shape[:2], np.uint8)
    for point, reach in marks:
        centre = (point * mask.shape[::-1]).astype(int).tolist()
        cv2.circle(mask, centre, round(reach * max(mask.shape)), [1], cv2.FILLED)
    return cv2.inpaint(pixels, mask, 1, cv2.INPAINT_TELEA)
