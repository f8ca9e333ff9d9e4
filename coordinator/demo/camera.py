"""A pinhole camera held at eye level in the street."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from viewcone.coordinator.demo.architecture import Architecture

EYE_HEIGHT = 1.7
WIDEST_ANGLE = np.radians(32)  # from straight in front of the building
LOWEST_PITCH = np.radians(9)  # more sky than lawn
GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class Camera:
    position: np.ndarray  # (3,) in the building's own frame
    yaw: float  # radians to the right of the y axis
    matrix: np.ndarray  # (3, 3): from a direction in space to a homogeneous pixel
    size: tuple[int, int]

    def project(self, points: ArrayLike) -> np.ndarray:
        """(n, 3) points in front of the camera, as (n, 2) pixels."""
        rays = (np.asarray(points) - self.position) @ self.matrix.T
        return rays[:, :2] / rays[:, 2:]

    def ground_point(self, ahead: float, right: float) -> np.ndarray:
        """The (3,) point on the ground so many metres ahead of the camera and to its right."""
        sine, cosine = np.sin(self.yaw), np.cos(self.yaw)
        step = ahead * sine + right * cosine, ahead * cosine - right * sine, -EYE_HEIGHT
        return self.position + step


def place_camera(
    rng: np.random.Generator, design: Architecture, view: int, size: tuple[int, int]
) -> Camera:
    """Frames the building as a person would. Consecutive views spread evenly around its front."""
    angle = WIDEST_ANGLE * (2 * ((0.5 + view * GOLDEN_RATIO) % 1) - 1) + rng.normal(0, 0.03)
    focal = max(size) * rng.uniform(0.85, 1.05)
    snug_distance = focal * max(design.width / size[0], design.height / size[1])
    distance = snug_distance * rng.uniform(1.15, 1.45)
    position = np.array([distance * np.sin(angle), -distance * np.cos(angle), EYE_HEIGHT])
    yaw = rng.normal(-angle, 0.03)
    pitch = np.arctan2(design.height * rng.uniform(0.4, 0.48) - EYE_HEIGHT, distance)
    pitch = max(pitch, LOWEST_PITCH)
    lens = np.array([(focal, 0, size[0] / 2), (0, focal, size[1] / 2), (0, 0, 1)])
    return Camera(position, yaw, lens @ _rotation(yaw, pitch, rng.normal(0, 0.015)), size)


def _rotation(yaw: float, pitch: float, roll: float) -> np.ndarray:
    """Rows are the picture's right, its down, and the line of sight."""
    sight = np.array([np.sin(yaw) * np.cos(pitch), np.cos(yaw) * np.cos(pitch), np.sin(pitch)])
    level = np.array([np.cos(yaw), -np.sin(yaw), 0])
    right = np.cos(roll) * level + np.sin(roll) * np.cross(sight, level)
    return np.array([right, np.cross(sight, right), sight])
