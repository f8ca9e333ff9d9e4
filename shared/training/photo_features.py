"""Reference photos' features: extracted once for each recipe, and kept in the store."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from viewcone.shared.features.local import FeatureRecipe, Features
from viewcone.shared.features.sift import describe
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.jobs.steps import Step, stage

BATCH = 32


@dataclass(frozen=True)
class Extracted:
    """Proof that a batch's features are stored."""

    keypoints: np.ndarray  # (photos,) how many each has


def features_of(context: StepContext, photo: str, recipe: FeatureRecipe) -> Features:
    return context.derived(photo, recipe.name, Features, lambda data: describe(data, recipe))


def features_by_photo(
    context: StepContext, photos: Sequence[str], recipe: FeatureRecipe
) -> Iterator[tuple[str, Features]]:
    """For parts that hold a row for each photo: an erased photo simply has none.

    A part that blends photos must use `features_of`, which refuses an erased one. Built without
    it, the part would differ from the one that its key stands for.
    """
    erased = context.erased()
    for photo in photos:
        if photo not in erased:
            yield photo, features_of(context, photo, recipe)


@stage("features", version=1, decodes_photos=True)
def extracted(
    context: StepContext, photos: list[str], recipe: FeatureRecipe, name: str
) -> Extracted:
    """`name` is the recipe's, which puts the extractor's version into every later key."""
    found = features_by_photo(context, photos, recipe)
    return Extracted(np.array([len(features.points) for _, features in found], np.int32))


def in_batches(photos: Sequence[str]) -> list[list[str]]:
    """Split by id rather than by rank, so that one more photo changes only one batch."""
    count = 1 << max(0, (len(photos) - 1) // BATCH).bit_length()
    batches: list[list[str]] = [[] for _ in range(count)]
    for photo in photos:
        batches[int(photo, 16) % count].append(photo)
    return [batch for batch in batches if batch]


class Batch(NamedTuple):
    """Photos of one landmark, with the step that stores their features."""

    photos: list[str]
    recipe: FeatureRecipe
    extracted: Step[Extracted]


def batches_of(photos: Sequence[str], recipe: FeatureRecipe) -> list[Batch]:
    return [Batch(ids, recipe, extracted(ids, recipe, recipe.name)) for ids in in_batches(photos)]


def sample_descriptors(
    context: StepContext, photos: Sequence[str], recipe: FeatureRecipe, count: int, seed: int
) -> np.ndarray:
    """(at most count, 128) uint8 descriptors, drawn at random from these photos."""
    pooled = np.concatenate([features_of(context, photo, recipe).descriptors for photo in photos])
    return pooled[np.random.default_rng(seed).permutation(len(pooled))[:count]]
