"""A flat surface to draw on, in metres from its lower left corner."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from viewcone.coordinator.demo.architecture import Arch, Colour

PIXELS_PER_METRE = 20  # a little finer than a 640-pixel photo resolves
SUBPIXEL_BITS = 4


class Canvas:
    def __init__(self, width: float, height: float, colour: Colour) -> None:
        self.width, self.height = width, height
        rows, columns = (max(2, round(side * PIXELS_PER_METRE)) for side in (height, width))
        self.pixels = np.empty((rows, columns, 3), np.uint8)
        self.box(0, 0, width, height, colour)

    def box(self, left: float, bottom: float, width: float, height: float, colour: Colour) -> None:
        corners = self._pixel(left, bottom), self._pixel(left + width, bottom + height)
        cv2.rectangle(self.pixels, *corners, colour, cv2.FILLED)

    def polygon(self, points: ArrayLike, colour: Colour) -> None:
        cv2.fillPoly(self.pixels, [self._subpixels(points)], colour, cv2.LINE_AA, SUBPIXEL_BITS)

    def line(self, points: ArrayLike, colour: Colour, thickness: int = 1) -> None:
        path = [self._subpixels(points)]
        cv2.polylines(self.pixels, path, False, colour, thickness, cv2.LINE_AA, SUBPIXEL_BITS)

    def disc(self, x: float, y: float, radius: float, colour: Colour) -> None:
        centre, size = self._pixel(x, y), round(radius * PIXELS_PER_METRE)
        cv2.circle(self.pixels, centre, size, colour, cv2.FILLED, cv2.LINE_AA)

    def text(self, words: str, x: float, y: float, height: float, colour: Colour) -> None:
        """Write `words` centred on (x, y)."""
        font = cv2.FONT_HERSHEY_DUPLEX
        scale = cv2.getFontScaleFromHeight(font, round(height * PIXELS_PER_METRE))
        (length, _), _ = cv2.getTextSize(words, font, scale, 1)
        start = self._pixel(x - length / PIXELS_PER_METRE / 2, y - height * 0.4)
        cv2.putText(self.pixels, words, start, font, scale, colour, 1, cv2.LINE_AA)

    def multiply(self, light: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> None:
        """Stretch a (rows, columns) grid of brightness factors, each under 2, over the surface."""
        grid = cv2.cvtColor(cv2.convertScaleAbs(light, alpha=128), cv2.COLOR_GRAY2RGB)
        stretched = cv2.resize(grid, self.pixels.shape[1::-1], interpolation=interpolation)
        cv2.multiply(self.pixels, stretched, self.pixels, scale=1 / 128)

    def _pixel(self, x: float, y: float) -> tuple[int, int]:
        return round(x * PIXELS_PER_METRE), round((self.height - y) * PIXELS_PER_METRE)

    def _subpixels(self, points: ArrayLike) -> np.ndarray:
        from_top = np.asarray(points) * (1, -1) + (0, self.height)
        return (from_top * (PIXELS_PER_METRE << SUBPIXEL_BITS)).astype(np.int32)


def arch_outline(arch: Arch, x: float, bottom: float, width: float, height: float) -> np.ndarray:
    """The (n, 2) outline of a window or door centred on `x`."""
    across = np.cos(np.linspace(0, np.pi, 13))
    if arch == "pointed":
        rise = np.sqrt(4 - (np.abs(across) + 1) ** 2)
    else:
        rise = np.sqrt(1 - across**2) * {"flat": 0, "segment": 0.4, "round": 1}[arch]
    head = np.column_stack([across, rise - rise.max()]) * width / 2 + (x, bottom + height)
    return np.vstack([head, [(x - width / 2, bottom), (x + width / 2, bottom)]])
