"""One view of a building, painted from back to front."""

import cv2
import numpy as np

from viewcone.coordinator.demo import scenery
from viewcone.coordinator.demo.architecture import Architecture, Block, pick
from viewcone.coordinator.demo.camera import Camera
from viewcone.coordinator.demo.solids import Face

GRAIN = 3  # grey levels either way


def render_view(
    rng: np.random.Generator, design: Architecture, faces: dict[Block, list[Face]], camera: Camera
) -> np.ndarray:
    """The (height, width, 3) RGB picture that `camera` takes, in weather drawn from `rng`."""
    weather = pick(rng, scenery.WEATHERS)
    picture = scenery.draw_sky(rng, weather, camera.size)
    scenery.draw_ground(picture, rng, camera, weather, design)
    edge = design.width / 2
    for side in (-1, 1):
        root = side * (edge + rng.uniform(5, 12)), rng.uniform(12, 20)
        scenery.draw_tree(picture, rng, camera, weather, root)
    _paint_building(picture, rng, faces, camera, weather)
    for side in (-1, 1):
        if rng.random() < 0.6:
            root = side * (edge + rng.uniform(1, 6)), rng.uniform(-4, -2.5)
            scenery.draw_tree(picture, rng, camera, weather, root)
    for _ in range(rng.integers(5)):
        scenery.draw_passer_by(picture, rng, camera, (rng.uniform(-edge, edge), -5))
    return _expose(picture, rng)


def _paint_building(
    picture: np.ndarray,
    rng: np.random.Generator,
    faces: dict[Block, list[Face]],
    camera: Camera,
    weather: scenery.Weather,
) -> None:
    azimuth = rng.uniform(-1, 1)
    sun = np.array([np.sin(azimuth), -np.cos(azimuth), 0.5])
    eye = camera.position[0]
    # Blocks stand in a row, so one can only hide those that are further along it from the eye.
    for block in sorted(faces, key=lambda it: -max(it.left - eye, eye - it.left - it.width)):
        for face in reversed(faces[block]):
            normal = face.normal
            if normal @ (camera.position - face.corners[0]) > 0:
                light = 1 - weather.sunshine * (0.9 - max(normal @ sun, -0.2))
                _paint_face(picture, face, camera, np.multiply(weather.tint, light))


def _paint_face(picture: np.ndarray, face: Face, camera: Camera, light: np.ndarray) -> None:
    outline = camera.project(face.corners)
    start = np.clip(np.floor(outline.min(axis=0)) - 1, 0, camera.size).astype(int)
    end = np.clip(np.ceil(outline.max(axis=0)) + 2, 0, camera.size).astype(int)
    region = picture[start[1] : end[1], start[0] : end[0]]
    if region.size == 0:
        return
    warped = _warp(face.picture, camera.project(face.frame) - start, region.shape[1::-1])
    mask = np.zeros(region.shape[:2], np.uint8)
    sixteenths = ((outline - start) * 16).astype(np.int32)
    cv2.fillConvexPoly(mask, sixteenths, (255,), cv2.LINE_AA, shift=4)
    cover = mask.astype(np.float32)
    region[:] = cv2.blendLinear(cv2.transform(warped, np.diag(light)), region, cover, 255 - cover)


def _warp(texture: np.ndarray, frame: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """Stretch `texture` over the (4, 2) `frame`, in a picture of `size`."""
    # Blurring away what the view cannot resolve keeps slanted walls from shimmering.
    seen = np.linalg.norm(frame[[1, 3]] - frame[0], axis=1)
    shrink = np.clip(np.round(texture.shape[1::-1] / (seen + 1)), 1, 9).astype(int)
    rows, columns = texture.shape[:2]
    corners = np.array([(0, rows), (columns, rows), (columns, 0), (0, 0)], np.float32)
    homography = cv2.getPerspectiveTransform(corners, frame.astype(np.float32))
    blurred = cv2.blur(texture, shrink.tolist())
    return cv2.warpPerspective(blurred, homography, size, borderMode=cv2.BORDER_REPLICATE)


def _expose(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What lens and sensor add: softness, a brighter or darker exposure, and grain."""
    soft = cv2.GaussianBlur(picture, (3, 3), rng.uniform(0.4, 0.7))
    grain = rng.integers(0, 2 * GRAIN + 1, picture.shape[:2], np.uint8)
    grey_grain = cv2.cvtColor(grain, cv2.COLOR_GRAY2RGB)
    return cv2.addWeighted(soft, rng.uniform(0.9, 1.06), grey_grain, 1, -GRAIN)
