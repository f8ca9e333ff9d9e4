"""Walls, gables and roofing, drawn flat."""

import cv2
import numpy as np

from viewcone.coordinator.demo import ornaments
from viewcone.coordinator.demo.architecture import Arch, Block, Colour, Style, pick, shade
from viewcone.coordinator.demo.canvas import Canvas, arch_outline

GLASS: list[Colour] = [(38, 50, 66), (28, 34, 44), (62, 84, 108), (98, 126, 152)]
CURTAINS: list[Colour] = [(226, 216, 192), (170, 84, 70), (218, 184, 116), (186, 198, 204)]
SILL_HEIGHT = 1.35


def draw_wall(rng: np.random.Generator, style: Style, block: Block, front: bool) -> Canvas:
    """The front of a block, or one of its sides."""
    width = block.width if front else block.depth
    bays = block.bays if front or block.role == "tower" else 3
    entrance = front and block.role == "hall"
    canvas = draw_masonry(rng, width, block.height, style.wall, style.course)
    _draw_trim(canvas, rng, style, block.storeys, bays)
    for storey in range(block.storeys):
        floor = storey * style.storey
        for bay in range(bays):
            x = 0.7 + (bay + 0.5) * style.bay
            if block.role == "tower" and storey == block.storeys - 1:
                ornaments.hang_clock(canvas, rng, style, x, floor + style.storey / 2 + 0.1)
            elif entrance and storey == 0 and bay == bays // 2:
                _draw_door(canvas, rng, style, x)
            else:
                _draw_window(canvas, rng, style, style.arches[storey > 0], x, floor + SILL_HEIGHT)
            if storey > 0 and (block.role != "tower" or storey < block.storeys - 1):
                ornaments.carve_panel(canvas, rng, style, x, floor + 0.65, style.bay * 0.68)
    if entrance:
        ornaments.hang_sign(canvas, rng, style, width / 2, style.storey + 0.55)
    elif rng.random() < 0.35:
        ornaments.grow_ivy(canvas, rng)
    return canvas


def draw_gable(rng: np.random.Generator, style: Style, width: float, height: float) -> Canvas:
    canvas = draw_masonry(rng, width, height, style.wall, style.course)
    ornaments.set_medallion(canvas, rng, style, width / 2, height * 0.4, height * 0.26)
    rafters = np.array([(0, 0), (width / 2, height), (width, 0)])
    canvas.line(rafters - (0, 0.45), shade(style.wall, 0.5), 5)
    canvas.line(rafters - (0, 0.1), style.trim, 9)
    return canvas


def draw_roofing(
    rng: np.random.Generator, style: Style, width: float, height: float, dormers: int
) -> Canvas:
    canvas = draw_masonry(rng, width, height, style.roofing, course=0.3)
    for x in (np.arange(dormers) - (dormers - 1) / 2) * style.bay + width / 2:
        canvas.polygon(arch_outline(style.arches[0], x, 0.5, 1.3, 1.7), style.trim)
        canvas.polygon(arch_outline(style.arches[0], x, 0.7, 0.8, 1.25), pick(rng, GLASS))
    return canvas


def draw_masonry(
    rng: np.random.Generator, width: float, height: float, colour: Colour, course: float
) -> Canvas:
    """Staggered bricks, stones or tiles, each of its own shade, with weather stains."""
    canvas = Canvas(width, height, colour)
    courses, stones = int(height / course) + 1, int(width / course / 2) + 1
    halves = rng.normal(1, 0.065, (courses, stones)).repeat(2, axis=1)
    halves[::2] = np.roll(halves[::2], 1, axis=1)
    canvas.multiply(halves, cv2.INTER_NEAREST)
    for level in np.linspace(0, height, courses + 1):
        canvas.box(0, level, width, 0, shade(colour, 0.88))
    canvas.multiply(rng.normal(1, 0.045, (int(height / 2) + 2, int(width) + 2)))
    return canvas


def _draw_trim(
    canvas: Canvas, rng: np.random.Generator, style: Style, storeys: int, bays: int
) -> None:
    shadow = shade(style.wall, 0.55)
    if style.pilasters:
        for x in 0.7 + np.arange(bays + 1) * style.bay:
            canvas.box(x - 0.2, 0, 0.5, canvas.height, shadow)
            canvas.box(x - 0.2, 0, 0.4, canvas.height, shade(style.trim, 0.94))
    else:
        for level in np.arange(0, canvas.height, 0.6):
            for corner in (0, canvas.width):
                reach, stone = rng.uniform(0.4, 0.95), shade(style.trim, rng.uniform(0.8, 1))
                canvas.box(corner - reach, level, 2 * reach, 0.5, stone)
    canvas.box(0, 0, canvas.width, 0.7, shade(style.trim, 0.62))
    for level in np.arange(1, storeys + 1) * style.storey:
        canvas.box(0, level - 0.2, canvas.width, 0.1, shadow)
        canvas.box(0, level - 0.1, canvas.width, 0.18, style.trim)
    canvas.box(0, canvas.height - 0.7, canvas.width, 0.3, shadow)
    for x in np.arange(0.1, canvas.width, style.bay / 6):
        canvas.box(x, canvas.height - 0.7, 0.22, 0.3, style.trim)
    canvas.box(0, canvas.height - 0.4, canvas.width, 0.4, style.trim)


def _draw_window(
    canvas: Canvas, rng: np.random.Generator, style: Style, arch: Arch, x: float, sill: float
) -> None:
    width, height = style.window_width, style.storey - SILL_HEIGHT - 0.55
    left = x - width / 2
    if style.shutters:
        canvas.box(left - 0.55, sill, width + 1.1, height * 0.75, shade(style.paint, 1.3))
    canvas.polygon(arch_outline(arch, x, sill, width + 0.36, height + 0.2), style.trim)
    canvas.polygon(arch_outline(arch, x, sill, width, height), pick(rng, GLASS))
    if rng.random() < 0.6:
        edge, drawn = pick(rng, [(left, 1), (left + width, -1)])
        folds = [(0, 0), (rng.uniform(0.1, 0.4), 0), (rng.uniform(0.3, 0.8), 0.65), (0, 0.65)]
        curtain = np.array(folds) * (drawn * width, height) + (edge, sill)
        canvas.polygon(curtain, shade(pick(rng, CURTAINS), 0.85))
    across, up = style.panes
    for pane in range(1, across):
        canvas.box(left + width * pane / across, sill, 0, height, style.trim)
    for pane in range(1, up):
        canvas.box(left, sill + height * pane / up, width, 0, style.trim)
    canvas.box(left - 0.25, sill - 0.2, width + 0.55, 0.1, shade(style.wall, 0.5))
    canvas.box(left - 0.3, sill - 0.1, width + 0.6, 0.12, style.trim)


def _draw_door(canvas: Canvas, rng: np.random.Generator, style: Style, x: float) -> None:
    width, height = style.bay * 0.62, style.storey - 0.8
    for margin, colour in ((0.45, style.trim), (0.15, shade(style.trim, 0.5)), (0, style.paint)):
        outline = arch_outline(style.arches[0], x, 0, width + 2 * margin, height + margin)
        canvas.polygon(outline, colour)
    for left in (x - width * 0.4, x + width * 0.08):
        for bottom in (0.5, 1.4):
            canvas.box(left, bottom, width * 0.32, 0.7, shade(style.paint, 1.5))
    ornaments.set_medallion(canvas, rng, style, x, height - 0.7, 0.3)
    canvas.box(x - width, 0, 2 * width, 0.25, shade(style.trim, 0.85))
