"""The steps that the default method adds to the bag of phrases.

features ─► vocabulary ─► segments
photos ─► embeddings ─────┘
"""

from collections.abc import Sequence
from typing import Any

from viewcone.shared.config import VocabularyConfig, Weights
from viewcone.shared.features.embedding import Embedding, embed_photo
from viewcone.shared.features.extractors import embedding_name, local_extractor
from viewcone.shared.graph import Step, stage
from viewcone.shared.groups import runs_of
from viewcone.shared.index.rows import index_rows
from viewcone.shared.index.segment import IndexedPhoto, Segment, build_segment
from viewcone.shared.index.vocabulary import Vocabulary, learn_vocabulary
from viewcone.shared.photos.regions import Polygon
from viewcone.shared.recognizer.spec import ModelSpec
from viewcone.shared.recognizer.training.features import (
    BATCH,
    Described,
    Stored,
    described,
)
from viewcone.shared.recognizer.training.workspace import Workspace


def gallery_steps(
    spec: ModelSpec, extracting: Sequence[Step[Any]] = ()
) -> dict[str, list[Step[Any]]]:
    """`extracting` are the steps that store the photos' features, if no ingest has."""
    config, weights = spec.config, spec.training_options.deep
    sample = described(spec.vocabulary_sample(), config.features)
    sample.extracted.extend(extracting)
    words = vocabulary(sample, config.vocabulary, spec.training_options.seed)
    segments = [
        segment(
            described(photos, config.features, spec.current.masks),
            words,
            config.vocabulary,
            config.retrieval.listed_features,
            weights,
            [embedded(batch, weights) for batch in runs_of(BATCH, photos)] if weights else [],
        )
        for photos in spec.segments()
    ]
    return {"vocabulary": [words], "segments": segments}


@stage("vocabulary", version=2)
def vocabulary(
    context: Workspace, sample: Described, config: VocabularyConfig, seed: int
) -> Vocabulary:
    features = (sample.features(context, photo) for photo in sample.photos)
    return learn_vocabulary(features, local_extractor(sample.config), config, seed)


@stage("embeddings", version=3, decodes_photos=True)
def embedded(context: Workspace, photos: list[str], weights: Weights) -> Stored:
    for photo in context.unerased(photos):
        embedding_of(context, photo, weights)
    return Stored()


@stage("segments", version=1)
def segment(
    context: Workspace,
    batch: Described,
    vocabulary: Step[Vocabulary],
    config: VocabularyConfig,
    strongest: int,
    weights: Weights | None,
    embeddings: list[Step[Stored]],
) -> Segment:
    words, extractor = context.recall(vocabulary), local_extractor(batch.config)
    indexed = {
        photo: IndexedPhoto(
            index_rows(batch.outside_masks(context, photo), words, extractor, config),
            embedding_of(context, photo, weights, batch.masks.get(photo, ())) if weights else None,
        )
        for photo in context.unerased(batch.photos)
    }
    return build_segment(batch.photos, indexed, len(words.words), strongest)


def embedding_of(
    context: Workspace, photo: str, weights: Weights, mask: Sequence[Polygon] = ()
) -> Embedding:
    def embed(data: bytes) -> Embedding:
        return embed_photo(data, context.network(weights), mask)

    if mask:  # few photos have one, and it may change
        return embed(context.original(photo))
    return context.derived(photo, embedding_name(weights.digest), Embedding, embed)
