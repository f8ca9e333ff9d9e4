"""The steps that build a bag of phrases.

    features ─► codebook ─► topics ─► per landmark: phrases and classifier ─► packs ─► dictionary

The codebook and the topics are frozen. A landmark's step depends on its own photos alone.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from viewcone.shared.config import PhraseConfig
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.graph import Step, stage
from viewcone.shared.phrases.background import Background, learn_background
from viewcone.shared.phrases.classifier import Classifier, train_classifier
from viewcone.shared.phrases.dictionary import Dictionary, build_dictionary
from viewcone.shared.phrases.examples import at_most
from viewcone.shared.phrases.selection import select_phrases
from viewcone.shared.phrases.words import Codebook, PhotoWords, learn_words, photo_words
from viewcone.shared.recognizer.parts import Pack, pack_of
from viewcone.shared.recognizer.spec import ModelSpec
from viewcone.shared.recognizer.training.features import Described, described
from viewcone.shared.recognizer.training.workspace import Workspace

LANDMARKS_A_PACK = 128  # at most about so many


@dataclass(frozen=True)
class SampledBackground:
    background: Background
    photo_ids: np.ndarray  # (photos, 32) uint8: the id of each of its rows, in ASCII


def phrase_steps(spec: ModelSpec) -> dict[str, list[Step[Any]]]:
    seed, config, features = spec.training_options.seed, spec.config.phrases, spec.config.features
    labels = spec.phrase_sample()
    sample = described(list(labels), features)
    words = codebook(sample, config, seed)
    background = topics(sample, list(labels.values()), words, config, seed)

    count = 1 << ((len(spec.current.landmarks) - 1) // LANDMARKS_A_PACK).bit_length()
    members: list[dict[str, Step[Classifier]]] = [{} for _ in range(count)]
    for landmark, ids in spec.current.landmarks.items():
        ever_its_own = (*ids, *spec.frozen.landmarks.get(landmark, []))
        sampled = sorted(labels.keys() & ever_its_own)
        own = described(at_most(config.max_photos, ids), features, spec.current.masks)
        step = classifier(own, sampled, words, background, config)
        members[pack_of(landmark, count)][landmark] = step
    packs = list(map(pack, members))
    return {"codebook": [words], "classifiers": packs, "dictionary": [dictionary(packs)]}


@stage("codebook", version=1)
def codebook(context: Workspace, sample: Described, config: PhraseConfig, seed: int) -> Codebook:
    features = (sample.features(context, photo) for photo in sample.photos)
    return learn_words(features, local_extractor(sample.config), config, seed)


@stage("topics", version=1)
def topics(
    context: Workspace,
    sample: Described,
    labels: list[str],
    codebook: Step[Codebook],
    config: PhraseConfig,
    seed: int,
) -> SampledBackground:
    background = learn_background(_words(context, sample, codebook, config), labels, config, seed)
    ids = np.array([list(id_.encode()) for id_ in sample.photos], np.uint8)
    return SampledBackground(background, ids)


@stage("phrases", version=2)
def classifier(
    context: Workspace,
    landmark: Described,
    sampled: list[str],
    codebook: Step[Codebook],
    topics: Step[SampledBackground],
    config: PhraseConfig,
) -> Classifier:
    """`sampled` are the background's photos that are or were its own, and so are no negatives."""
    words, frozen = _words(context, landmark, codebook, config), context.recall(topics)
    own = np.isin([row.tobytes().decode() for row in frozen.photo_ids], sampled)
    ranked = select_phrases(words, frozen.background, own, config)
    return train_classifier(words, ranked, frozen.background, own, config)


@stage("classifiers", version=2)
def pack(context: Workspace, classifiers: dict[str, Step[Classifier]]) -> Pack:
    return {landmark: context.read(step) for landmark, step in classifiers.items()}


@stage("dictionary", version=2)
def dictionary(context: Workspace, packs: list[Step[Pack]]) -> Dictionary:
    return build_dictionary(each for step in packs for each in context.read(step).values())


def _words(
    context: Workspace, batch: Described, codebook: Step[Codebook], config: PhraseConfig
) -> list[PhotoWords]:
    words, extractor = context.recall(codebook), local_extractor(batch.config)
    return [
        photo_words(batch.features(context, it), extractor, words, config) for it in batch.photos
    ]
