"""What a design seed stands for: a style, and a row of blocks built in it. Lengths are metres."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np

T = TypeVar("T")
Colour = tuple[float, float, float]
Arch = Literal["flat", "segment", "round", "pointed"]
Roof = Literal["hip", "mansard", "gable", "spire", "dome"]

ARCHES: list[Arch] = ["flat", "segment", "round", "pointed"]
MASONRY: dict[str, Colour] = {
    "red brick": (176, 88, 66),
    "brown brick": (146, 102, 78),
    "yellow brick": (208, 172, 112),
    "sandstone": (216, 180, 132),
    "limestone": (212, 204, 184),
    "grey stone": (158, 160, 164),
    "rose stone": (204, 146, 130),
}
ROOFING: list[Colour] = [(78, 88, 106), (164, 82, 58), (92, 152, 136), (104, 78, 70)]
PAINTS: list[Colour] = [(30, 78, 70), (34, 58, 108), (116, 32, 40), (70, 48, 36), (24, 84, 110)]


@dataclass(frozen=True)
class Style:
    """What all the walls of one building have in common."""

    masonry: str
    wall: Colour
    trim: Colour
    roofing: Colour
    paint: Colour
    course: float  # height of a brick or stone
    storey: float
    bay: float
    window_width: float
    arches: tuple[Arch, Arch]  # ground floor, upper floors
    panes: tuple[int, int]  # across, up
    shutters: bool
    pilasters: bool
    year: int


@dataclass(frozen=True)
class Block:
    """A box with a roof. Seen from the street, x runs to the right and y away."""

    role: Literal["hall", "wing", "tower"]
    left: float
    front: float
    width: float
    depth: float
    bays: int
    storeys: int
    height: float
    roof: Roof
    roof_height: float


@dataclass(frozen=True)
class Architecture:
    style: Style
    blocks: tuple[Block, ...]  # left to right, centred on x = 0

    @property
    def width(self) -> float:
        return sum(block.width for block in self.blocks)

    @property
    def height(self) -> float:
        return max(block.height + block.roof_height for block in self.blocks)

    def describe(self) -> str:
        storeys = next(block.storeys for block in self.blocks if block.role == "hall")
        towers = sum(block.role == "tower" for block in self.blocks)
        crown = ("", " with a clock tower", " with two clock towers")[towers]
        return (
            f"An invented building of {self.style.year}: "
            f"{storeys} storeys of {self.style.masonry}{crown}."
        )


LAYOUTS: list[tuple[Literal["hall", "wing", "tower"], ...]] = [
    ("wing", "hall", "wing"),
    ("tower", "hall", "tower"),
    ("tower", "hall", "wing"),
    ("wing", "hall", "tower"),
    ("hall", "tower", "wing"),
    ("wing", "tower", "hall"),
    ("wing", "hall"),
    ("hall", "tower"),
]


def pick(rng: np.random.Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def shade(colour: Colour, light: float) -> Colour:
    red, green, blue = (min(255.0, channel * light) for channel in colour)
    return red, green, blue


def invent_architecture(seed: int) -> Architecture:
    rng = np.random.default_rng(seed)
    style = _invent_style(rng)
    return Architecture(style, _invent_blocks(rng, style))


def _invent_style(rng: np.random.Generator) -> Style:
    masonry = pick(rng, list(MASONRY))
    bay = rng.uniform(2.7, 3.7)
    return Style(
        masonry=masonry,
        wall=shade(MASONRY[masonry], rng.uniform(0.9, 1.08)),
        trim=shade((238, 228, 206), rng.uniform(0.92, 1.05)),
        roofing=pick(rng, ROOFING),
        paint=pick(rng, PAINTS),
        course=rng.uniform(0.2, 0.3) if "brick" in masonry else rng.uniform(0.4, 0.6),
        storey=rng.uniform(4.0, 4.9),
        bay=bay,
        window_width=bay * rng.uniform(0.36, 0.5),
        arches=(pick(rng, ARCHES[1:]), pick(rng, ARCHES)),
        panes=(int(rng.integers(2, 4)), int(rng.integers(2, 5))),
        shutters=rng.random() < 0.3,
        pilasters=rng.random() < 0.5,
        year=int(rng.integers(1640, 1930)),
    )


def _invent_blocks(rng: np.random.Generator, style: Style) -> tuple[Block, ...]:
    layout = pick(rng, LAYOUTS)
    hall_storeys = pick(rng, [2, 3, 3])
    storeys = {
        "hall": hall_storeys,
        "wing": max(2, hall_storeys - pick(rng, [0, 1])),
        "tower": hall_storeys + pick(rng, [1, 2]),
    }
    bays = {"hall": pick(rng, [3, 5]), "wing": pick(rng, [2, 3]), "tower": 1}
    roofs: dict[str, Roof] = {
        "hall": pick(rng, ["gable", "gable", "hip", "mansard"]),
        "wing": pick(rng, ["hip", "mansard"]),
        "tower": pick(rng, ["spire", "dome"]),
    }
    roof_heights = {"hall": rng.uniform(3.2, 5), "wing": 3.0, "tower": rng.uniform(4, 7)}
    fronts = {"hall": 0.0, "wing": rng.uniform(0.5, 1.5), "tower": -rng.uniform(0.5, 1.2)}
    widths = {role: count * style.bay + 1.4 for role, count in bays.items()}
    left = -sum(widths[role] for role in layout) / 2
    blocks = []
    for role in layout:
        blocks.append(
            Block(
                role=role,
                left=left,
                front=fronts[role],
                width=widths[role],
                depth=widths[role] if role == "tower" else 3 * style.bay + 1.4,
                bays=bays[role],
                storeys=storeys[role],
                height=storeys[role] * style.storey + 0.8,
                roof=roofs[role],
                roof_height=roof_heights[role],
            )
        )
        left += widths[role]
    return tuple(blocks)
