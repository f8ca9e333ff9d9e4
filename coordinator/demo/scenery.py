"""Sky, ground, trees and passers-by. They differ in every view, so only the building matches."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from viewcone.coordinator.demo.architecture import PAINTS, Architecture, Colour, pick, shade
from viewcone.coordinator.demo.camera import Camera


@dataclass(frozen=True)
class Weather:
    zenith: Colour
    horizon: Colour
    cloud: Colour
    tint: Colour  # of the light that falls on everything else
    sunshine: float  # 0 is flat light; more deepens the shade


WEATHERS = [
    Weather((62, 126, 208), (196, 222, 242), (255, 255, 255), (1.06, 1.04, 1.0), 0.4),
    Weather((96, 152, 216), (222, 232, 240), (252, 250, 246), (1.02, 1.02, 1.0), 0.3),
    Weather((150, 162, 180), (216, 220, 226), (232, 234, 238), (0.86, 0.88, 0.92), 0.15),
    Weather((82, 116, 180), (252, 206, 160), (255, 220, 196), (1.06, 0.93, 0.8), 0.45),
]
FOLIAGE: list[Colour] = [(72, 116, 56), (96, 132, 58), (56, 100, 66), (176, 128, 52)]


def draw_sky(rng: np.random.Generator, weather: Weather, size: tuple[int, int]) -> np.ndarray:
    """A new (height, width, 3) picture. Clouds are soft, so they are drawn small and enlarged."""
    rows, columns = 90, 120
    billows = sum(
        cv2.resize(
            rng.normal(size=(2 * cells, cells)), (columns, rows), None, 0, 0, cv2.INTER_CUBIC
        )
        / cells
        for cells in (3, 7, 16, 32)
    )
    cover = np.clip(billows * 1.8 + rng.uniform(-0.3, 0.3), 0, 0.9)[..., None]
    clear = np.linspace(weather.zenith, weather.horizon, rows)[:, None]
    return cv2.resize((clear + cover * (weather.cloud - clear)).astype(np.uint8), size)


def draw_ground(
    picture: np.ndarray,
    rng: np.random.Generator,
    camera: Camera,
    weather: Weather,
    design: Architecture,
) -> None:
    """A far wood, a lawn, and a path to the door."""
    haze = _lit(np.add(weather.horizon, (40, 90, 70)) / 2.3, weather)
    for right in np.linspace(-180, 180, 50):
        crown = camera.ground_point(260, right) + np.array([0, 0, rng.uniform(0, 6)])
        _ball(picture, camera, crown, rng.uniform(6, 10), shade(haze, rng.uniform(0.94, 1.06)))
    lawn = [(250, -400), (250, 400), (2, 12), (2, -12)]
    grass = _lit(shade((104, 140, 74), rng.uniform(0.9, 1.1)), weather)
    _patch(picture, camera, [camera.ground_point(*corner) for corner in lawn], grass)
    gravel = _lit((196, 186, 168), weather)
    hall = next(block for block in design.blocks if block.role == "hall")
    door, reach = hall.left + hall.width / 2, design.width / 2
    for left, right, near, far, colour in (
        (-reach - 4, reach + 4, -6, 14, gravel),
        (door - 1.8, door + 1.8, camera.position[1] * 0.75, 0, gravel),
        (-reach - 0.6, reach + 0.6, -1.6, 12, shade(gravel, 0.7)),
    ):
        corners = [(left, near, 0), (right, near, 0), (right, far, 0), (left, far, 0)]
        _patch(picture, camera, corners, colour)


def draw_tree(
    picture: np.ndarray,
    rng: np.random.Generator,
    camera: Camera,
    weather: Weather,
    root: tuple[float, float],
) -> None:
    radius = rng.uniform(2.2, 3.6)
    foot, crown = np.array([(*root, 0), (*root, 2 + radius * 1.2)])
    _post(picture, camera, foot, crown[2], 0.35, _lit((78, 60, 46), weather))
    foliage = _lit(pick(rng, FOLIAGE), weather)
    _ball(picture, camera, crown, radius * 0.85, shade(foliage, 0.62))
    turn, spread = rng.uniform(0, 2 * np.pi, 130), np.sqrt(rng.random(130))
    offsets = np.column_stack([np.cos(turn), 1.2 * np.sin(turn)]) * spread[:, None]
    reach = radius * _pixels_per_metre(camera, crown)
    centres = (camera.project([crown]) + offsets * reach).astype(int).tolist()
    lights = 0.95 - 0.22 * offsets[:, 1] + rng.normal(0, 0.07, len(offsets))
    for centre, light in zip(centres, lights.tolist(), strict=True):
        size = round(reach * rng.uniform(0.08, 0.18))
        cv2.circle(picture, centre, size, shade(foliage, light), cv2.FILLED)


def draw_passer_by(
    picture: np.ndarray, rng: np.random.Generator, camera: Camera, spot: tuple[float, float]
) -> None:
    feet, hips, head = np.array([(*spot, 0.1), (*spot, 0.95), (*spot, 1.68)])
    _post(picture, camera, feet, 0.8, 0.22, (44, 48, 62))
    _post(picture, camera, hips, 0.4, 0.36, shade(pick(rng, PAINTS), 1.6))
    _ball(picture, camera, head, 0.12, shade((206, 160, 130), rng.uniform(0.5, 1.1)))


def _lit(colour: ArrayLike, weather: Weather) -> Colour:
    red, green, blue = np.multiply(colour, weather.tint).tolist()
    return red, green, blue


def _pixels_per_metre(camera: Camera, point: np.ndarray) -> float:
    lower, upper = camera.project([point, point + np.array([0, 0, 1])])
    return float(np.linalg.norm(upper - lower))


def _patch(picture: np.ndarray, camera: Camera, corners: ArrayLike, colour: Colour) -> None:
    cv2.fillConvexPoly(picture, camera.project(corners).astype(np.int32), colour, cv2.LINE_AA)


def _ball(
    picture: np.ndarray, camera: Camera, centre: np.ndarray, radius: float, colour: Colour
) -> None:
    pixel = camera.project([centre])[0].astype(int).tolist()
    size = round(radius * _pixels_per_metre(camera, centre))
    cv2.circle(picture, pixel, size, colour, cv2.FILLED, cv2.LINE_AA)


def _post(
    picture: np.ndarray,
    camera: Camera,
    foot: np.ndarray,
    height: float,
    width: float,
    colour: Colour,
) -> None:
    lower, upper = camera.project([foot, foot + np.array([0, 0, height])]).astype(int).tolist()
    thickness = max(1, round(width * _pixels_per_metre(camera, foot)))
    cv2.line(picture, lower, upper, colour, thickness, cv2.LINE_AA)
