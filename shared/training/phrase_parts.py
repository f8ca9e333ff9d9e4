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
from viewcone.shared.features.local import FeatureRecipe
from viewcone.shared.jobs.step_context import StepContext, UnusablePhotoError
from viewcone.shared.jobs.steps import Step, stage
from viewcone.shared.models.manifest import Design
from viewcone.shared.phrases.background import Background, choose_sample, learn_background
from viewcone.shared.phrases.classifier import Classifier, train_classifier
from viewcone.shared.phrases.dictionary import Dictionary, build_dictionary
from viewcone.shared.phrases.selection import RankedPhrases, select_phrases
from viewcone.shared.phrases.words import PhotoWords, learn_words, photo_words
from viewcone.shared.training.photo_features import (
    Batch,
    batches_of,
    features_by_photo,
    sample_descriptors,
)

# About 80 for each word, which is where k-means stops gaining.
CODEBOOK_DESCRIPTORS = 100_000


@dataclass(frozen=True)
class Codebook:
    words: np.ndarray  # (words, 128) float32


@dataclass(frozen=True)
class SampledBackground:
    background: Background
    photo_ids: np.ndarray  # (photos, 32) uint8: the id of each of its rows, in ASCII


class LandmarkPhotos(NamedTuple):
    photos: list[str]
    wordings: list[Step[dict[str, PhotoWords]]]
    # Its photos in the background's sample, then or now. They are not its negatives.
    sampled: list[str]


def phrase_parts(
    design: Design, recipe: FeatureRecipe, settings: PhraseConfig
) -> dict[str, list[Step[Any]]]:
    seed = design.recipe.seed
    photos, labels = zip(*_labelled(design), strict=True)
    sample = {photos[index]: labels[index] for index in choose_sample(labels, settings, seed)}
    sampled_batches = [
        batch
        for ids in [*design.frozen.landmarks.values(), design.frozen.negatives]
        for batch in batches_of(ids, recipe)
        if not sample.keys().isdisjoint(batch.photos)
    ]
    words = codebook(list(sample), sampled_batches, settings, seed)
    sample_wordings = [worded(batch, words, settings) for batch in sampled_batches]
    background = topics(sample, sample_wordings, settings, seed)

    selections, classifiers = [], []
    for landmark, ids in design.current.landmarks.items():
        ever_its_own = {*ids, *design.frozen.landmarks.get(landmark, [])}
        own = LandmarkPhotos(
            ids,
            [worded(batch, words, settings) for batch in batches_of(ids, recipe)],
            sorted(ever_its_own.intersection(sample)),
        )
        selections.append(ranked_phrases(own, background, settings))
        classifiers.append(classifier(own, selections[-1], background, settings))
    return {"codebook": [words], "dictionary": [dictionary(selections)], "classifiers": classifiers}


@stage("codebook", version=1)
def codebook(
    context: StepContext,
    photos: list[str],
    batches: list[Batch],
    settings: PhraseConfig,
    seed: int,
) -> Codebook:
    sample = sample_descriptors(context, photos, batches[0].recipe, CODEBOOK_DESCRIPTORS, seed)
    return Codebook(learn_words(sample, settings, seed))


@stage("words", version=1)
def worded(
    context: StepContext, batch: Batch, codebook: Step[Codebook], settings: PhraseConfig
) -> dict[str, PhotoWords]:
    words = context.recall(codebook).words
    return {
        photo: photo_words(features, words, settings)
        for photo, features in features_by_photo(context, batch.photos, batch.recipe)
    }


@stage("topics", version=1)
def topics(
    context: StepContext,
    labels: dict[str, str],
    wordings: list[Step[dict[str, PhotoWords]]],
    settings: PhraseConfig,
    seed: int,
) -> SampledBackground:
    sampled = _wordings_of(context, list(labels), wordings)
    background = learn_background(sampled, list(labels.values()), settings, seed)
    return SampledBackground(background, np.array([list(id_.encode()) for id_ in labels], np.uint8))


@stage("phrases", version=1)
def ranked_phrases(
    context: StepContext,
    landmark: LandmarkPhotos,
    topics: Step[SampledBackground],
    settings: PhraseConfig,
) -> RankedPhrases:
    wordings = _wordings_of(context, landmark.photos, landmark.wordings)
    return select_phrases(wordings, *_background_for(landmark, context.recall(topics)), settings)


@stage("dictionary", version=1)
def dictionary(context: StepContext, selections: list[Step[RankedPhrases]]) -> Dictionary:
    return build_dictionary([context.read(selection) for selection in selections])


@stage("classifiers", version=1)
def classifier(
    context: StepContext,
    landmark: LandmarkPhotos,
    phrases: Step[RankedPhrases],
    topics: Step[SampledBackground],
    settings: PhraseConfig,
) -> Classifier:
    wordings = _wordings_of(context, landmark.photos, landmark.wordings)
    background, own = _background_for(landmark, context.recall(topics))
    return train_classifier(wordings, context.read(phrases), background, own, settings)


def _labelled(design: Design) -> list[tuple[str, str]]:
    """The frozen photos with their landmarks. Negatives count as one more, with no name."""
    return [(photo, landmark or "") for photo, landmark in design.frozen.labels().items()]


def _wordings_of(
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
