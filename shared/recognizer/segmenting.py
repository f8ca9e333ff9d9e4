"""Which photos share a segment. Neighbours do, so that a tagged query needs only one or two."""

from collections.abc import Callable, Sequence

import numpy as np

from viewcone.shared.context.geodesy import Position

# A small model has several, so that workers can share them. A large one's are about 50 MB.
LEAST_PHOTOS, MOST_PHOTOS, USUAL_COUNT = 64, 1024, 8
# A segment is built again once this share of its photos is no longer used.
MOST_UNUSED = 1 / 8


def cut_segments(
    labels: dict[str, str | None],
    position_of: Callable[[str], Position | None] = lambda landmark: None,
    earlier: Sequence[list[str]] = (),
) -> list[list[str]]:
    """As in Lucene, the earlier segments stay, new photos make new ones, and small ones merge."""
    size = min(max(len(labels) // USUAL_COUNT, LEAST_PHOTOS), MOST_PHOTOS)
    kept = [ids for ids in earlier if sum(it not in labels for it in ids) < MOST_UNUSED * len(ids)]
    new = labels.keys() - {photo for ids in kept for photo in ids}
    # So a photo is indexed again only when its segment at least doubles.
    while kept and len(kept[-1]) <= len(new) < size // 2:
        new |= labels.keys() & kept.pop()
    codes = {it: _z_order(position_of(it) if it else None) for it in set(map(labels.get, new))}
    ordered = sorted(new, key=lambda photo: (codes[labels[photo]], labels[photo] or "", photo))
    bounds = np.linspace(0, len(ordered), -(-len(ordered) // size) + 1, dtype=int)
    return [*kept, *map(ordered.__getitem__, map(slice, bounds[:-1], bounds[1:]))]


def _z_order(position: Position | None) -> int:
    """Near each other for most positions that are, to about a kilometre."""
    if not position:
        return -1
    north, east = int((position[0] + 90) * 90), int((position[1] + 180) * 90)
    return 2 * int(f"{north:b}", 4) + int(f"{east:b}", 4)
