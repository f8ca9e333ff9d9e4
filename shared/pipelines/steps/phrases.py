"""The steps that build a bag of phrases.

    features ─► codebook ─► words ─► topics ─► per landmark: phrases ─► classifier
                                                                └─► dictionary

The codebook and the topics are frozen. The rest depends on one landmark's photos alone, except
the dictionary, which is cheap.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from viewcone.shared.config import PhraseConfig
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.jobs.step_context import StepContext, UnusablePhotoError
from viewcone.shared.jobs.steps import Step, stage
from viewcone.shared.phrases.background import Background, learn_background
from viewcone.shared.phrases.classifier import Classifier, train_classifier
from viewcone.shared.phrases.dictionary import Dictionary, build_dictionary
from viewcone.shared.phrases.selection import RankedPhrases, select_phrases
from viewcone.shared.phrases.words import Codebook, PhotoWords, learn_words, photo_words
from viewcone.shared.pipelines.steps.features import (
    Batch,
    batches_holding,
    batches_of,
    features_by_photo,
    features_of,
)
from viewcone.shared.recognizer.design import Design


@dataclass(frozen=True)
class SampledBackground:
    background: Background
    photo_ids: np.ndarray  # (photos, 32) uint8: the id of each of its rows, in ASCII


class LandmarkPhotos(NamedTuple):
    photos: list[str]
    words: list[Step[dict[str, PhotoWords]]]
    # Its photos in the background's sample, then or now. They are not its negatives.
    sampled: list[str]


def phrase_steps(design: Design) -> dict[str, list[Step[Any]]]:
    seed, config, features = design.recipe.seed, design.config.phrases, design.config.features
    sample = design.phrase_sample()
    sampled_batches = batches_holding(list(sample), design.frozen, features)
    words = codebook(list(sample), sampled_batches, config, seed)
    sampled_words = [quantised(batch, words, config) for batch in sampled_batches]
    background = topics(sample, sampled_words, config, seed)

    selections, classifiers = [], []
    for landmark, ids in design.current.landmarks.items():
        ever_its_own = {*ids, *design.frozen.landmarks.get(landmark, [])}
        own = LandmarkPhotos(
            ids,
            [quantised(batch, words, config) for batch in batches_of(ids, features)],
            sorted(ever_its_own.intersection(sample)),
        )
        selections.append(ranked_phrases(own, background, config))
        classifiers.append(classifier(own, selections[-1], background, config))
    return {"codebook": [words], "dictionary": [dictionary(selections)], "classifiers": classifiers}


@stage("codebook", version=1)
def codebook(
    context: StepContext,
    photos: list[str],
    batches: list[Batch],
    config: PhraseConfig,
    seed: int,
) -> Codebook:
    features = (features_of(context, photo, batches[0].config) for photo in photos)
    return learn_words(features, local_extractor(batches[0].config), config, seed)


@stage("words", version=1)
def quantised(
    context: StepContext, batch: Batch, codebook: Step[Codebook], config: PhraseConfig
) -> dict[str, PhotoWords]:
    words, extractor = context.recall(codebook), local_extractor(batch.config)
    return {
        photo: photo_words(features, extractor, words, config)
        for photo, features in features_by_photo(context, batch.photos, batch.config)
    }


@stage("topics", version=1)
def topics(
    context: StepContext,
    labels: dict[str, str],
    words: list[Step[dict[str, PhotoWords]]],
    config: PhraseConfig,
    seed: int,
) -> SampledBackground:
    sampled = _words_of(context, list(labels), words)
    background = learn_background(sampled, list(labels.values()), config, seed)
    return SampledBackground(background, np.array([list(id_.encode()) for id_ in labels], np.uint8))


@stage("phrases", version=1)
def ranked_phrases(
    context: StepContext,
    landmark: LandmarkPhotos,
    topics: Step[SampledBackground],
    config: PhraseConfig,
) -> RankedPhrases:
    words = _words_of(context, landmark.photos, landmark.words)
    return select_phrases(words, *_background_for(landmark, context.recall(topics)), config)


@stage("dictionary", version=1)
def dictionary(context: StepContext, selections: list[Step[RankedPhrases]]) -> Dictionary:
    return build_dictionary([context.read(selection) for selection in selections])


@stage("classifiers", version=1)
def classifier(
    context: StepContext,
    landmark: LandmarkPhotos,
    phrases: Step[RankedPhrases],
    topics: Step[SampledBackground],
    config: PhraseConfig,
) -> Classifier:
    words = _words_of(context, landmark.photos, landmark.words)
    background, own = _background_for(landmark, context.recall(topics))
    return train_classifier(words, context.read(phrases), background, own, config)


def _words_of(
    context: StepContext, photos: list[str], batches: list[Step[dict[str, PhotoWords]]]
) -> list[PhotoWords]:
    wanted = set(photos)
    found = {
        photo: wording
        for batch in batches
        for photo, wording in context.read(batch).items()
        if photo in wanted
    }
    for photo in (wanted - found.keys()) | (wanted & context.erased()):
        raise UnusablePhotoError(photo, "it was erased")
    return [found[photo] for photo in photos]


def _background_for(
    landmark: LandmarkPhotos, sampled: SampledBackground
) -> tuple[Background, np.ndarray]:
    """The background, and the mask of its photos that show this landmark."""
    ids = [row.tobytes().decode() for row in sampled.photo_ids]
    return sampled.background, np.isin(ids, landmark.sampled)
