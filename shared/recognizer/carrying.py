"""A landmark's parts: from the photos that they are drawn on to its others, and on to a query."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from viewcone.shared.index.homography import Homography, agreed, homography_of
from viewcone.shared.index.rows import QueryFeatures
from viewcone.shared.index.verification import verify
from viewcone.shared.photos.regions import Polygon
from viewcone.shared.recognizer.gallery import Gallery

Outlines = Mapping[str, np.ndarray]  # by the part's name
Drawn = tuple[tuple[int, str, Polygon], ...]  # a photo's number, a part's name and its outline

HOPS = 4  # from photo to photo. Each hop adds its own error
NEIGHBOURS = 16  # a photo gets its parts from so many that are most like it, and the marked ones
MOST_PHOTOS = 300


def carried(gallery: Gallery, photos: tuple[int, ...], drawn: Drawn) -> dict[int, Outlines]:
    """For each of a landmark's photos, the parts that it shows. Drawn outlines stay as drawn."""
    known: dict[int, dict[str, np.ndarray]] = defaultdict(dict)
    for photo, name, outline in drawn:
        known[photo][name] = np.reshape(outline, (-1, 2))
    names, targets = {name for _, name, _ in drawn}, photos[:: -(-len(photos) // MOST_PHOTOS)]

    marked, among = {photo for photo, _, _ in drawn}, np.array(photos)

    @cache
    def neighbours(target: int) -> set[int]:
        likeness = gallery.kernel(_as_query(gallery, target), among)[:, 0]
        return {*among[np.argsort(-likeness)[: NEIGHBOURS + 1]].tolist(), *marked} - {target}

    @cache
    def homography(target: int, source: int) -> Homography | None:
        query, config = _as_query(gallery, target), gallery.config.verification
        return homography_of(verify(query, gallery.rows(source), source, 0, config))

    for _ in range(HOPS):
        before = {photo: dict(parts) for photo, parts in known.items()}
        for target in (it for it in targets if known[it].keys() != names):
            views = []
            for source in sorted(neighbours(target)):
                parts = before.get(source, {}).items()
                if new := {name: it for name, it in parts if len(it) and name not in known[target]}:
                    views.append((homography(target, source), new))
            known[target] |= parts_in_view(views)
    return {
        photo: {name: it for name, it in parts.items() if len(it)} for photo, parts in known.items()
    }


def parts_in_view(views: Iterable[tuple[Homography | None, Outlines]]) -> dict[str, np.ndarray]:
    """From other photos' parts, each with the homography from that photo to this one."""
    guesses = defaultdict(list)
    for homography, outlines in views:
        for name, outline in outlines.items():
            if homography:
                guesses[name].append(homography.carry(outline))
    found = {name: it.outline for name, each in guesses.items() if (it := agreed(each))}
    return {name: outline for name, outline in found.items() if _is_in_view(outline)}


def _is_in_view(outline: Sequence[np.ndarray] | np.ndarray) -> bool:
    """Whether at least half of the outline's box lies in the photo."""
    whole, seen = (np.ptp(it, axis=0).prod() for it in (outline, np.clip(outline, 0, 1)))
    return bool(seen >= whole / 2)


def _as_query(gallery: Gallery, photo: int) -> QueryFeatures:
    rows = gallery.rows(photo)
    columns = (np.array(it[:, None]) for it in (rows.words, rows.turns, rows.signatures))
    words, turns, signatures = columns
    return QueryFeatures(
        words, turns, signatures, rows.keypoints(np.arange(len(words))), rows.frame
    )
