"""Which views to take of a photo that is tilted, lies on a page or a screen, or is a panorama."""

import math
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from viewcone.shared.config import ViewConfig
from viewcone.shared.photos.views import View

_TILE_ASPECT = 4 / 3
_SPHERE_TILE_DEGREES = 75
_EDGE_SPREAD_DEGREES = 6  # perspective fans a building's edges out


def other_views(grey: np.ndarray, size: tuple[int, int], config: ViewConfig) -> list[View]:
    """An ordinary photo has none. `grey` is the photo of this `size`, reduced."""
    height, width = grey.shape
    if min(width, height) < 16:
        return []
    if _is_sphere(size, config):
        return [*_sphere_tiles(math.ceil(2 * 360 / _SPHERE_TILE_DEGREES))]
    inset = _inset(grey, config)
    # Under a plain sky, a panorama's ground looks like an inset.
    if _is_wide(width / height, config) and (not inset or _is_wide(inset.aspect, config)):
        return [*_tiles(width, height, config.most_tiles)]
    if inset:
        return [inset]
    middle = width / 2, height / 2
    return [
        _cutout(grey.shape, middle, (width, height), degrees) for degrees in _tilts(grey, config)
    ]


def is_panorama(size: tuple[int, int], config: ViewConfig) -> bool:
    return _is_wide(size[0] / size[1], config) or _is_sphere(size, config)


def _is_wide(aspect: float, config: ViewConfig) -> bool:
    return max(aspect, 1 / aspect) >= config.panorama_aspect


def _is_sphere(size: tuple[int, int], config: ViewConfig) -> bool:
    return abs(size[0] / size[1] - 2) < 0.02 and size[0] >= config.least_sphere_width


def _cutout(
    shape: tuple[int, ...], middle: tuple[float, ...], size: tuple[float, ...], degrees: float = 0
) -> View:
    """A rectangle in a picture's pixels, turned clockwise about its middle."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    def project(points: np.ndarray) -> np.ndarray:
        return (((points - 0.5) * size) @ [[cos, sin], [-sin, cos]] + middle) / shape[::-1]

    return View(size[0] / size[1], max(shape) / max(size), project)


def _tilts(grey: np.ndarray, config: ViewConfig) -> Iterator[int]:
    """The commonest directions of straight edges, in degrees off the nearest axis."""
    small = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    smooth = cv2.GaussianBlur(small.astype(np.float32), (0, 0), 1)
    x, y = cv2.Scharr(smooth, -1, 1, 0), cv2.Scharr(smooth, -1, 0, 1)
    # The structure tensor: long edges count, and texture, which points every way, does not.
    cos, sin, energy = (
        cv2.blur(each, (5, 5)) for each in (x * x - y * y, 2 * x * y, x * x + y * y)
    )
    strength = np.hypot(cos, sin)
    degrees = np.rint(np.degrees(np.arctan2(sin, cos)) / 2).astype(int) % 90
    votes = np.bincount(
        degrees.ravel(), (strength**0.25 * (strength / (energy + 1)) ** 4).ravel(), 90
    )
    apart = np.abs((np.arange(90)[:, None] - np.arange(90) + 45) % 90 - 45)
    votes = np.exp(-((apart / _EDGE_SPREAD_DEGREES) ** 2) / 2) @ votes
    first = votes.argmax()
    second = (votes * (apart[first] > 2 * config.least_tilt)).argmax()
    for peak in (first, second):
        if apart[0, peak] > config.least_tilt and votes[peak] > config.second_tilt * votes[first]:
            yield int(peak + 45) % 90 - 45


def _inset(grey: np.ndarray, config: ViewConfig) -> View | None:
    """The largest thing on a plain ground that reaches most of the picture's border."""
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    is_plain = np.abs(np.arange(256) - np.median(border)) <= config.ground_levels
    if is_plain[border].mean() < 0.5:
        return None
    # Opening takes out text and icons.
    things = cv2.morphologyEx((~is_plain)[grey].view(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7)))
    contours, _ = cv2.findContours(things, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return None
    middle, size, degrees = cv2.minAreaRect(max(contours, key=cv2.contourArea))
    turns = round(degrees / 90)
    if not config.inset_shares[0] < size[0] * size[1] / grey.size < config.inset_shares[1]:
        return None
    return _cutout(
        grey.shape, tuple(middle), tuple(size[:: -1 if turns % 2 else 1]), degrees - 90 * turns
    )


def _tiles(width: int, height: int, most: int) -> Iterator[View]:
    """Along the longest side, each overlapping half of the next."""
    length, breadth = max(width, height), min(width, height)
    span = max(breadth * _TILE_ASPECT, 2 * length / (most + 1))
    order = 1 if width > height else -1
    for along in np.linspace(span / 2, length - span / 2, max(round(2 * length / span) - 1, 2)):
        yield _cutout((height, width), (along, breadth / 2)[::order], (span, breadth)[::order])


def _sphere_tiles(count: int) -> Iterator[View]:
    """Round the horizon of an equirectangular photo, each overlapping half of the next."""
    half_width = math.tan(math.radians(_SPHERE_TILE_DEGREES / 2))

    def project(yaw: float, points: np.ndarray) -> np.ndarray:
        right, down = np.moveaxis((2 * points - 1) * half_width, -1, 0)
        pitch = np.arctan2(down, np.hypot(right, 1))
        return np.stack([yaw + np.arctan(right) / math.tau, 0.5 + pitch / math.pi], axis=-1)

    for tile in range(count):
        yield View(
            1, 360 / _SPHERE_TILE_DEGREES, partial(project, (tile + 0.5) / count), wraps=True
        )
