"""A design as flat, textured faces in space: x to the right, y away from the street, z up."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from viewcone.coordinator.demo import facades
from viewcone.coordinator.demo.architecture import Block, Style, invent_architecture


@dataclass(frozen=True)
class Face:
    """A level-edged quadrilateral, cut from a picture that stands on its lower edge."""

    corners: np.ndarray  # (4, 3): lower left, lower right, upper right, upper left, from outside
    picture: np.ndarray  # (rows, columns, 3)

    @property
    def normal(self) -> np.ndarray:
        outward = np.cross(self.corners[1] - self.corners[0], self.corners[3] - self.corners[0])
        return outward / np.linalg.norm(outward)

    @property
    def frame(self) -> np.ndarray:
        """Where the picture's own (4, 3) corners lie, in the same order."""
        lower = self.corners[:2]
        rise = self.corners[2:].mean(axis=0) - lower.mean(axis=0)
        return np.vstack([lower, lower[::-1] + rise])


@lru_cache(maxsize=16)
def build_faces(seed: int) -> dict[Block, list[Face]]:
    """The faces of each block that can be seen from the street, from the ground up."""
    design = invent_architecture(seed)
    rng = np.random.default_rng([seed, 1])
    return {
        block: [*_walls(rng, design.style, block), *_roof(rng, design.style, block)]
        for block in design.blocks
    }


def _walls(rng: np.random.Generator, style: Style, block: Block) -> Iterator[Face]:
    left, front, right = _sides(_ring(block, 1, 1, 0), _ring(block, 1, 1, block.height))
    side = facades.draw_wall(rng, style, block, front=False).pixels
    yield Face(left, side)
    yield Face(right, side)
    yield Face(front, facades.draw_wall(rng, style, block, front=True).pixels)


def _roof(rng: np.random.Generator, style: Style, block: Block) -> Iterator[Face]:
    rings = [
        _ring(block, width, depth, block.height + height * block.roof_height)
        for width, depth, height in _roof_profile(block)
    ]
    for lower, upper in pairwise(rings):
        left, front, right = _sides(lower, upper)
        side = facades.draw_roofing(rng, style, *_extent(left), dormers=0).pixels
        yield Face(left, side)
        yield Face(right, side)
        if block.roof == "gable":
            yield Face(front, facades.draw_gable(rng, style, *_extent(front)).pixels)
        else:
            dormers = 0 if block.roof == "dome" else block.bays - (block.roof == "hip")
            yield Face(front, facades.draw_roofing(rng, style, *_extent(front), dormers).pixels)


def _roof_profile(block: Block) -> list[tuple[float, float, float]]:
    """Level cuts through the roof: shares of the block's width and depth, and of its height."""
    if block.roof == "dome":
        bulb = [(1, 0), (0.96, 0.18), (0.8, 0.36), (0.5, 0.52), (0.14, 0.62), (0, 1)]
        return [(girth, girth, height) for girth, height in bulb]
    top = {"gable": (0, 1), "spire": (0, 0), "hip": (0.6, 0.45), "mansard": (0.86, 0.85)}
    return [(1, 1, 0), (*top[block.roof], 1)]


def _ring(block: Block, width_share: float, depth_share: float, height: float) -> np.ndarray:
    """(4, 3) corners of a level cut: back left, front left, front right, back right."""
    centre = block.left + block.width / 2, block.front + block.depth / 2, height
    reach = block.width * width_share / 2, block.depth * depth_share / 2, 0
    return np.array([(-1, 1, 0), (-1, -1, 0), (1, -1, 0), (1, 1, 0)]) * reach + centre


def _sides(lower: np.ndarray, upper: np.ndarray) -> list[np.ndarray]:
    return [np.array([lower[at], lower[at + 1], upper[at + 1], upper[at]]) for at in range(3)]


def _extent(corners: np.ndarray) -> tuple[float, float]:
    rise = corners[2:].mean(axis=0) - corners[:2].mean(axis=0)
    return float(np.linalg.norm(corners[1] - corners[0])), float(np.linalg.norm(rise))
