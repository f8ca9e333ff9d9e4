"""Reference photos' features: extracted once by each extractor, and kept in the store."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from viewcone.shared.config import FeatureConfig
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import Features, describe
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.jobs.steps import Step, stage
from viewcone.shared.recognizer.design import Snapshot

BATCH = 32


@dataclass(frozen=True)
class Extracted:
    """Proof that a batch's features are stored."""

    keypoints: np.ndarray  # (photos,) how many each has


class Batch(NamedTuple):
    """Photos of one landmark, with the step that stores their features."""

    photos: list[str]
    config: FeatureConfig
    extracted: Step[Extracted]


def features_of(context: StepContext, photo: str, config: FeatureConfig) -> Features:
    extractor = local_extractor(config)
    return context.derived(photo, extractor.name, Features, lambda data: describe(data, extractor))


def features_by_photo(
    context: StepContext, photos: Sequence[str], config: FeatureConfig
) -> Iterator[tuple[str, Features]]:
    """For parts that hold a row for each photo: an erased photo simply has none.

    A part that blends photos must use `features_of`, which refuses an erased one. Built without
    it, the part would differ from the one that its key stands for.
    """
    erased = context.erased()
    return ((photo, features_of(context, photo, config)) for photo in photos if photo not in erased)


@stage("features", version=1, decodes_photos=True)
def extracted(context: StepContext, photos: list[str], config: FeatureConfig) -> Extracted:
    found = features_by_photo(context, photos, config)
    return Extracted(np.array([len(features.points) for _, features in found], np.int32))


def in_batches(photos: Sequence[str]) -> list[list[str]]:
    """Split by id rather than by rank, so that one more photo changes only one batch."""
    count = 1 << max(0, (len(photos) - 1) // BATCH).bit_length()
    batches: list[list[str]] = [[] for _ in range(count)]
    for photo in photos:
        batches[int(photo, 16) % count].append(photo)
    return [batch for batch in batches if batch]


def batches_of(photos: Sequence[str], config: FeatureConfig) -> list[Batch]:
    return [Batch(ids, config, extracted(ids, config)) for ids in in_batches(photos)]


def batches_holding(sample: Sequence[str], photos: Snapshot, config: FeatureConfig) -> list[Batch]:
    every, wanted = (batches_of(ids, config) for ids in photos.groups()), set(sample)
    return [batch for some in every for batch in some if not wanted.isdisjoint(batch.photos)]
