"""The steps that the default method adds to the bag of phrases.

    features ─► vocabulary ─► rows
    photos ─► embeddings

Rows and embeddings depend on one photo each.
"""

from typing import Any

from viewcone.shared.config import VocabularyConfig, Weights
from viewcone.shared.features.embedding import Embedding, embed_photo
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.index.rows import Rows, index_rows
from viewcone.shared.index.vocabulary import Vocabulary, learn_vocabulary
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.jobs.steps import Step, stage
from viewcone.shared.models.networks import network_of
from viewcone.shared.pipelines.steps.features import (
    Batch,
    batches_holding,
    batches_of,
    features_by_photo,
    features_of,
)
from viewcone.shared.recognizer.design import Design


def gallery_steps(design: Design) -> dict[str, list[Step[Any]]]:
    config, weights, sample = design.config, design.recipe.deep, design.vocabulary_sample()
    sampled = batches_holding(sample, design.vocabulary or design.frozen, config.features)
    words = vocabulary(sample, sampled, config.vocabulary, design.recipe.seed)
    batches = [
        batch for ids in design.current.groups() for batch in batches_of(ids, config.features)
    ]
    return {
        "vocabulary": [words],
        "rows": [indexed(batch, words, config.vocabulary) for batch in batches],
        "embeddings": [embedded(batch.photos, weights) for batch in batches] if weights else [],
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


@stage("embeddings", version=2, decodes_photos=True)
def embedded(context: StepContext, photos: list[str], weights: Weights) -> dict[str, Embedding]:
    network, erased = network_of(context.store, weights), context.erased()
    return {
        photo: context.derived(photo, network.name, Embedding, lambda it: embed_photo(it, network))
        for photo in photos
        if photo not in erased
    }
