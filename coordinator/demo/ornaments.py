"""Carvings, clocks and signs: the details that tell one building from the next."""

from itertools import pairwise

import numpy as np

from viewcone.coordinator.demo.architecture import Style, pick, shade
from viewcone.coordinator.demo.canvas import Canvas

GOLD = (232, 196, 110)
IRON = (36, 36, 42)
GLAZES = [(44, 84, 150), (178, 58, 48), (226, 180, 70), (52, 122, 96), (236, 230, 214), IRON]
MOTTOES = [
    "ANNO",
    "ARS",
    "FIDES",
    "FORUM",
    "LUMEN",
    "LUX",
    "OPUS",
    "PAX",
    "SALVE",
    "SPES",
    "VERITAS",
]


def carve_panel(
    canvas: Canvas, rng: np.random.Generator, style: Style, x: float, y: float, width: float
) -> None:
    """A band of leaves and bosses centred on (x, y). No two are alike."""
    canvas.box(x - width / 2 - 0.08, y - 0.45, width + 0.16, 0.9, style.trim)
    canvas.box(x - width / 2, y - 0.37, width, 0.74, shade(style.wall, 0.5))
    for _ in range(round(width * 3.5)):
        centre = x + rng.uniform(-1, 1) * (width / 2 - 0.2), y + rng.uniform(-0.2, 0.2)
        stone = shade(style.trim, rng.uniform(0.75, 1.05))
        if rng.random() < 0.4:
            canvas.disc(*centre, rng.uniform(0.06, 0.2), stone)
        else:
            canvas.polygon(centre + rng.uniform(-1, 1, (3, 2)) * (0.35, 0.22), stone)


def set_medallion(
    canvas: Canvas, rng: np.random.Generator, style: Style, x: float, y: float, radius: float
) -> None:
    """A round window of stained glass."""
    canvas.disc(x, y, radius + 0.2, style.trim)
    canvas.disc(x, y, radius, IRON)
    for outer, count in ((0.92, rng.integers(7, 13)), (0.55, rng.integers(4, 8))):
        canvas.disc(x, y, radius * (outer + 0.08), IRON)
        edges = np.linspace(0, 2 * np.pi, count + 1) + rng.random()
        for start, end in pairwise(edges):
            rim = _around(x, y, radius * outer, np.linspace(start + 0.06, end - 0.06, 4))
            canvas.polygon(np.vstack([rim, (x, y)]), pick(rng, GLAZES))


def hang_clock(canvas: Canvas, rng: np.random.Generator, style: Style, x: float, y: float) -> None:
    radius = rng.uniform(1.0, 1.35)
    dial, marks = pick(rng, [((244, 240, 226), IRON), (style.paint, GOLD)])
    canvas.disc(x, y, radius + 0.3, style.trim)
    canvas.disc(x, y, radius + 0.1, marks)
    canvas.disc(x, y, radius, dial)
    hours = np.arange(12) * np.pi / 6
    for tick in np.stack([_around(x, y, radius * reach, hours) for reach in (0.72, 0.9)], axis=1):
        canvas.line(tick, marks)
    for reach in (0.5, 0.78):
        tip = _around(x, y, radius * reach, rng.uniform(0, 2 * np.pi, 1))
        canvas.line(np.vstack([(x, y), tip]), marks, 2)


def hang_sign(canvas: Canvas, rng: np.random.Generator, style: Style, x: float, y: float) -> None:
    """A motto and the year. It is not the name, which look-alikes don't share."""
    canvas.box(x - 3.7, y - 0.6, 7.4, 1.2, GOLD)
    canvas.box(x - 3.6, y - 0.5, 7.2, 1.0, style.paint)
    canvas.text(f"{pick(rng, MOTTOES)} {style.year}", x, y, rng.uniform(0.7, 0.85), GOLD)


def grow_ivy(canvas: Canvas, rng: np.random.Generator) -> None:
    root = pick(rng, [0.4, canvas.width - 0.4])
    heights = rng.triangular(0, 0, rng.uniform(4, 9), 160)
    for height in heights:
        leaf = shade((62, 104, 52), rng.uniform(0.55, 1.35))
        canvas.disc(rng.normal(root, 1.6 / (1 + height / 3)), height, rng.uniform(0.1, 0.25), leaf)


def _around(x: float, y: float, radius: float, angles: np.ndarray) -> np.ndarray:
    return np.column_stack([x + radius * np.sin(angles), y + radius * np.cos(angles)])
