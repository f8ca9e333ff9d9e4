"""The steps that the default recogniser adds to the bag of phrases.

    features ─► vocabulary ─► rows ─► probes ─► calibration
    with --deep:        embeddings ─┘

The vocabulary and the calibration are frozen. Rows and embeddings depend on one photo each.
"""

from typing import Any, NamedTuple

import numpy as np

from viewcone.shared.config import Weights
from viewcone.shared.features.local import MATCHING_RECIPE
from viewcone.shared.groups import runs_of
from viewcone.shared.index.labels import Labels
from viewcone.shared.index.rows import Rows, index_rows, prepare_query
from viewcone.shared.index.vocabulary import SAMPLE_SIZE, Vocabulary, learn_vocabulary
from viewcone.shared.jobs.step_context import StepContext, UnusablePhotoError
from viewcone.shared.jobs.steps import Step, stage
from viewcone.shared.models.manifest import VOCABULARY_PHOTOS, Design, Snapshot
from viewcone.shared.scoring.calibration import Calibration, calibrate
from viewcone.shared.scoring.probes import Probe, probe
from viewcone.shared.training.gallery import load_gallery
from viewcone.shared.training.photo_embeddings import Embedding, embedded
from viewcone.shared.training.photo_features import (
    Batch,
    batches_of,
    features_by_photo,
    features_of,
    sample_descriptors,
)

# Enough to place a 95th percentile.
PROBES = 160
PROBES_PER_STEP = 20


class GalleryParts(NamedTuple):
    vocabulary: Step[Vocabulary]
    rows: list[Step[dict[str, Rows]]]
    embeddings: list[Step[dict[str, Embedding]]]


def matching_parts(design: Design) -> dict[str, list[Step[Any]]]:
    seed, weights = design.recipe.seed, design.recipe.deep
    learnt = design.vocabulary or design.frozen
    spread = learnt.spread(seed)
    sample = sorted(spread[:VOCABULARY_PHOTOS])
    sampled = [each for each in _batches(learnt) if not set(each.photos).isdisjoint(sample)]
    words = vocabulary(sample, sampled, seed)

    frozen = _gallery_parts(learnt, words, weights)
    tried = runs_of(PROBES_PER_STEP, spread[:PROBES])
    probes = [probed(some, learnt, frozen) for some in tried]
    current = _gallery_parts(design.current, words, weights)
    return {
        "vocabulary": [words],
        "rows": [*current.rows],
        "embeddings": [*current.embeddings],
        "calibration": [calibration(probes, len(learnt.landmarks))],
    }


@stage("vocabulary", version=1)
def vocabulary(
    context: StepContext, photos: list[str], batches: list[Batch], seed: int
) -> Vocabulary:
    sample = sample_descriptors(context, photos, MATCHING_RECIPE, SAMPLE_SIZE, seed)
    return learn_vocabulary(sample, seed)


@stage("rows", version=1)
def indexed(context: StepContext, batch: Batch, vocabulary: Step[Vocabulary]) -> dict[str, Rows]:
    words = context.recall(vocabulary)
    return {
        photo: index_rows(features, words)
        for photo, features in features_by_photo(context, batch.photos, batch.recipe)
    }


@stage("probes", version=6)
def probed(
    context: StepContext, photos: list[str], frozen: Snapshot, parts: GalleryParts
) -> dict[str, Probe]:
    rows, embeddings = (
        tuple(step.key for step in steps) for steps in (parts.rows, parts.embeddings)
    )
    gallery = load_gallery(context.store, parts.vocabulary.key, rows, embeddings)
    classes = _classes(frozen)
    for photo in classes.keys() - gallery.photos:
        raise UnusablePhotoError(photo, "it was erased")
    labels = Labels(np.array([classes[photo] for photo in gallery.photos]), len(frozen.landmarks))

    def tried(photo: str) -> Probe:
        query = prepare_query(features_of(context, photo, MATCHING_RECIPE), gallery.vocabulary)
        index = gallery.photos.index(photo)
        return probe(gallery.references, labels, gallery.embeddings, index, query)

    return {photo: tried(photo) for photo in photos}


@stage("calibration", version=4)
def calibration(
    context: StepContext, probes: list[Step[dict[str, Probe]]], landmarks: int
) -> Calibration:
    return calibrate([each for step in probes for each in context.read(step).values()], landmarks)


def _gallery_parts(
    snapshot: Snapshot, words: Step[Vocabulary], weights: Weights | None
) -> GalleryParts:
    batches = _batches(snapshot)
    embeddings = [embedded(batch.photos, weights) for batch in batches] if weights else []
    return GalleryParts(words, [indexed(batch, words) for batch in batches], embeddings)


def _batches(snapshot: Snapshot) -> list[Batch]:
    groups = [*snapshot.landmarks.values(), snapshot.negatives]
    return [batch for photos in groups for batch in batches_of(photos, MATCHING_RECIPE)]


def _classes(snapshot: Snapshot) -> dict[str, int]:
    groups = [*snapshot.landmarks.values(), snapshot.negatives]
    return {photo: label for label, photos in enumerate(groups) for photo in photos}
