"""Splitting a catalogue, so that no held-out photo has a twin among the training photos."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

from scipy.cluster.hierarchy import DisjointSet

from viewcone.shared import hashes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.records import Photo
from viewcone.shared.curation.fingerprints import near_duplicates
from viewcone.shared.features.copies import SAME_SCENE

FOLDS = 5
# Each fold costs a training. At 90% right, this many photos give a standard error under 2 points.
ENOUGH_PHOTOS = 300
# Photos of a landmark from one camera, with no longer pause between them, are one shoot.
LONGEST_PAUSE = timedelta(minutes=30)


@dataclass(frozen=True)
class Split:
    folds: list[list[str]]  # the photos that each training goes without
    inseparable: list[str]  # landmarks whose photos all belong together


def split_catalogue(catalogue: Catalogue, seed: int, keep_shoots: bool = True) -> Split:
    """As many folds as it takes to score enough photos. Every landmark stays in every training."""
    folds: list[list[str]] = [[] for _ in range(FOLDS)]
    inseparable = []
    for landmark, photos in sorted(catalogue.photos_by_landmark().items(), key=_label):
        groups = kindred_groups(photos, keep_shoots)
        if landmark and len(groups) == 1:
            inseparable.append(landmark)
        else:
            _deal(sorted(groups, key=lambda group: hashes.digest(seed, group)), folds)
    wanted: list[list[str]] = []
    for fold in folds:
        if fold and sum(map(len, wanted)) < ENOUGH_PHOTOS:
            wanted.append(sorted(fold))
    return Split(wanted, inseparable)


def kindred_groups(photos: Sequence[Photo], keep_shoots: bool) -> list[list[str]]:
    groups = DisjointSet(photo.id for photo in photos)
    for first, second in [*_lookalikes(photos), *(_successive(photos) if keep_shoots else ())]:
        groups.merge(first.id, second.id)
    return [sorted(group) for group in groups.subsets()]


def _label(entry: tuple[str | None, object]) -> str:
    return entry[0] or ""


def _deal(groups: Sequence[list[str]], folds: list[list[str]]) -> None:
    """Each group joins the fold with the fewest of this landmark's photos, then of all photos."""
    dealt = [0] * len(folds)
    for group in groups:
        fold = min(range(len(folds)), key=lambda index: (dealt[index], len(folds[index])))
        dealt[fold] += len(group)
        folds[fold] += group


def _lookalikes(photos: Sequence[Photo]) -> Iterator[tuple[Photo, Photo]]:
    known = [photo for photo in photos if photo.fingerprint]
    fingerprints = [photo.fingerprint or "" for photo in known]
    for photo, twins in zip(known, near_duplicates(fingerprints, known, SAME_SCENE), strict=True):
        yield from ((photo, twin) for twin in twins)


def _successive(photos: Sequence[Photo]) -> Iterator[tuple[Photo, Photo]]:
    timed = sorted(
        (photo.camera or "", photo.taken_at, index)
        for index, photo in enumerate(photos)
        if photo.taken_at
    )
    for (camera, earlier, first), (next_camera, later, second) in pairwise(timed):
        if camera == next_camera and later - earlier <= LONGEST_PAUSE:
            yield photos[first], photos[second]
