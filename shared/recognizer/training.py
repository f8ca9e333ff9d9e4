"""A whole training in one process. A training job spreads the same calls over its steps."""

from collections.abc import Mapping

import numpy as np

from viewcone.shared.features.embedding import Embedding
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import Features
from viewcone.shared.index.rows import index_rows
from viewcone.shared.index.segment import IndexedPhoto, build_segment
from viewcone.shared.index.vocabulary import learn_vocabulary
from viewcone.shared.phrases.background import learn_background
from viewcone.shared.phrases.classifier import train_classifier
from viewcone.shared.phrases.dictionary import build_dictionary
from viewcone.shared.phrases.selection import select_phrases
from viewcone.shared.phrases.words import learn_words, photo_words
from viewcone.shared.recognizer.design import Design
from viewcone.shared.recognizer.parts import GalleryParts, PhraseParts


def learn_phrases(design: Design, features: Mapping[str, Features]) -> PhraseParts:
    config, seed, sample = design.config.phrases, design.recipe.seed, design.phrase_sample()
    extractor = local_extractor(design.config.features)
    codebook = learn_words([features[photo] for photo in sample], extractor, config, seed)
    words = {id_: photo_words(each, extractor, codebook, config) for id_, each in features.items()}
    labels = list(sample.values())
    background = learn_background([words[photo] for photo in sample], labels, config, seed)
    classifiers = {}
    for landmark, ids in design.current.landmarks.items():
        photos, own = [words[photo] for photo in ids], np.isin(labels, [landmark])
        ranked = select_phrases(photos, background, own, config)
        classifiers[landmark] = train_classifier(photos, ranked, background, own, config)
    return PhraseParts(codebook, build_dictionary(classifiers.values()), [classifiers])


def learn_gallery(
    design: Design, features: Mapping[str, Features], embeddings: dict[str, Embedding]
) -> GalleryParts:
    config, extractor = design.config.vocabulary, local_extractor(design.config.features)
    sample = [features[photo] for photo in design.vocabulary_sample()]
    vocabulary = learn_vocabulary(sample, extractor, config, design.recipe.seed)
    indexed = {
        id_: IndexedPhoto(index_rows(each, vocabulary, extractor, config), embeddings.get(id_))
        for id_, each in features.items()
    }
    sizes = len(vocabulary.words), design.config.retrieval.reference_features
    return GalleryParts(
        vocabulary, [build_segment(it, indexed, *sizes) for it in design.segments()]
    )
