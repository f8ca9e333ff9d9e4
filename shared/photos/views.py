"""Views of a photo: the whole of it, or a part seen as an ordinary upright camera would see it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from PIL import Image

from viewcone.shared.photos.header import Header, read_header
from viewcone.shared.photos.pixels import (
    decode_colour,
    decode_grey,
    has_preview,
    is_slow_to_decode,
)

# From (..., 2) points of a view to those of its photo, both in shares of width and height.
Projection = Callable[[np.ndarray], np.ndarray]
Decoder = Callable[[int], np.ndarray]

_LONGEST_DECODED = 4096
_LEAST_DECODED_SLOWLY = 640  # no slower than a smaller size, and the fine pass will need it
_GRID_STEP = 8  # a projection is smooth, so it is worked out for every eighth pixel


@dataclass(frozen=True)
class View:
    aspect: float  # width over height
    zoom: float = 1  # the photo's longest side over the view's
    project: Projection | None = None  # None: the photo as it is
    wraps: bool = False  # whether the photo's left edge meets its right
    is_mirrored: bool = False
    turns: int = 0  # anticlockwise quarter turns, as `numpy.rot90` makes
    is_masked: bool = False  # whether a part of it is painted over

    def locate(self, points: np.ndarray) -> np.ndarray:
        """From (..., 2) points of the view to those of its photo."""
        for _ in range(self.turns):
            points = (1, 0) + points[..., ::-1] * (-1, 1)
        points = (1, 0) + points * (-1, 1) if self.is_mirrored else points
        return np.clip(self.project(points), 0, 1) if self.project else points


WHOLE = View(aspect=1)  # the aspect is read only where there is a projection


class Picture:
    """A photo's pixels, decoded as seldom as may be: lesser pictures are made of a larger one."""

    def __init__(self, photo: bytes) -> None:
        self._photo = photo
        self._colours: dict[int, np.ndarray] = {}  # by the longest side that was asked for
        self._greys: dict[int, np.ndarray] = {}

    @cached_property
    def header(self) -> Header:
        return read_header(self._photo)

    @property
    def size(self) -> tuple[int, int]:
        """The upright photo's own width and height."""
        return self.header.width, self.header.height

    def grey(self, longest_side: int, view: View | None = None) -> np.ndarray:
        return self._rendered(self._grey, longest_side, view)

    def colour(self, longest_side: int, view: View | None = None) -> np.ndarray:
        return self._rendered(self._colour, longest_side, view)

    def _colour(self, side: int) -> np.ndarray:
        if side not in self._colours:
            largest = max(side, _LEAST_DECODED_SLOWLY, *self._colours)
            is_slow = is_slow_to_decode(self._photo) and not has_preview(self._photo, side)
            self._colours[side] = (
                _reduced(self._colour(largest), side, "RGB")
                if is_slow and side < largest
                else decode_colour(self._photo, side)
            )
        return self._colours[side]

    def _grey(self, side: int) -> np.ndarray:
        if side not in self._greys:
            if side <= max(self._colours, default=0) or is_slow_to_decode(self._photo):
                self._greys[side] = _reduced(self._colour(max([side, *self._colours])), side, "L")
            else:
                self._greys[side] = decode_grey(self._photo, side)
        return self._greys[side]

    def _rendered(self, decode: Decoder, longest_side: int, view: View | None) -> np.ndarray:
        if not (view and view.project):
            return decode(longest_side)
        whole = decode(min(round(longest_side * view.zoom), _LONGEST_DECODED))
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


def _reduced(colour: np.ndarray, side: int, mode: str) -> np.ndarray:
    image = Image.fromarray(colour).convert(mode)
    image.thumbnail((side, side))
    return np.array(image)
