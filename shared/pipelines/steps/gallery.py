"""The steps that the default method adds to the bag of phrases.

    features ─► vocabulary ─► rows
    photos ─► embeddings

Rows and embeddings depend on one photo each.
"""

from typing import Any

from viewcone.shared.config import Config, VocabularyConfig, Weights
from viewcone.shared.features.embedding import Embedding, embed_photo
from viewcone.shared.features.extractors import global_extractor, local_extractor
from viewcone.shared.groups import runs_of
from viewcone.shared.index.rows import Rows, index_rows
from viewcone.shared.index.vocabulary import Vocabulary, learn_vocabulary
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.jobs.steps import Step, stage
from viewcone.shared.pipelines.steps.features import (
    Batch,
    batches_holding,
    batches_of,
    features_by_photo,
    features_of,
)
from viewcone.shared.recognizer.design import Design, Snapshot
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.parts import GalleryParts
from viewcone.shared.recognizer.training import PROBES, probe_of
from viewcone.shared.scoring.calibration import SHIPPED, Calibration, calibrate
from viewcone.shared.scoring.probes import Probe


def gallery_steps(design: Design) -> dict[str, list[Step[Any]]]:
    config, weights, sample = design.config, design.recipe.deep, design.vocabulary_sample()
    sampled = batches_holding(sample, design.vocabulary or design.frozen, config.features)
    words = vocabulary(sample, sampled, config.vocabulary, design.recipe.seed)
    batches = [
        batch for ids in design.current.groups() for batch in batches_of(ids, config.features)
    ]
    learnt = design.vocabulary or design.frozen
    then = [batch for ids in learnt.groups() for batch in batches_of(ids, config.features)]
    rows = [indexed(batch, words, config.vocabulary) for batch in then]
    vectors = [embedded(batch.photos, weights) for batch in then] if weights else []
    tried = runs_of(20, learnt.spread(design.recipe.seed)[:PROBES])
    probes = [probed(some, learnt, words, rows, vectors, config) for some in tried]
    return {
        "vocabulary": [words],
        "rows": [indexed(batch, words, config.vocabulary) for batch in batches],
        "embeddings": [embedded(batch.photos, weights) for batch in batches] if weights else [],
        "calibration": [calibration(probes, len(learnt.landmarks))],
    }


@stage("vocabulary", version=1)
def vocabulary(
    context: StepContext,
    photos: list[str],
    batches: list[Batch],
    config: VocabularyConfig,
    seed: int,
) -> Vocabulary:
    features = (features_of(context, photo, batches[0].config) for photo in photos)
    return learn_vocabulary(features, local_extractor(batches[0].config), config, seed)


@stage("rows", version=1)
def indexed(
    context: StepContext, batch: Batch, vocabulary: Step[Vocabulary], config: VocabularyConfig
) -> dict[str, Rows]:
    words, extractor = context.recall(vocabulary), local_extractor(batch.config)
    return {
        photo: index_rows(features, words, extractor, config)
        for photo, features in features_by_photo(context, batch.photos, batch.config)
    }


@stage("embeddings", version=1, decodes_photos=True)
def embedded(context: StepContext, photos: list[str], weights: Weights) -> dict[str, Embedding]:
    network, erased = global_extractor(weights), context.erased()
    return {
        photo: context.derived(photo, network.name, Embedding, lambda it: embed_photo(it, network))
        for photo in photos
        if photo not in erased
    }


@stage("probes", version=6)
def probed(
    context: StepContext,
    photos: list[str],
    frozen: Snapshot,
    words: Step[Vocabulary],
    rows: list[Step[dict[str, Rows]]],
    embeddings: list[Step[dict[str, Embedding]]],
    config: Config,
) -> dict[str, Probe]:
    parts = GalleryParts(
        context.recall(words),
        {photo: row for step in rows for photo, row in context.read(step).items()},
        SHIPPED,
        {photo: row for step in embeddings for photo, row in context.read(step).items()},
    )
    gallery = Gallery(parts, frozen, config)
    return {
        photo: probe_of(gallery, frozen, photo, features_of(context, photo, config.features))
        for photo in photos
    }


@stage("calibration", version=4)
def calibration(
    context: StepContext, probes: list[Step[dict[str, Probe]]], landmarks: int
) -> Calibration:
    return calibrate([each for step in probes for each in context.read(step).values()], landmarks)
