from collections import Counter

import numpy as np

from viewcone.shared.config import Config, PhraseConfig, TrainingOptions
from viewcone.shared.phrases.background import learn_background
from viewcone.shared.phrases.encoding import encode, phrase_ids
from viewcone.shared.phrases.words import PhotoWords
from viewcone.shared.recognizer.spec import ModelSpec, Snapshot


def sampled(labels):
    photos = Snapshot.of({f"{number:03}": label for number, label in enumerate(labels)})
    config = Config(phrases=PhraseConfig(sample_photos=11))
    return ModelSpec(
        training_options=TrainingOptions(), config=config, frozen=photos, current=photos
    ).phrase_sample()


def test_landmarks_take_turns_in_the_sample():
    sample = sampled(["large"] * 100 + ["single"] + ["middling"] * 20)
    assert Counter(sample.values()) == {"large": 5, "single": 1, "middling": 5}


def test_a_small_catalogue_is_sampled_whole():
    assert sampled(["b", "a", None]) == {"000": "b", "001": "a", "002": ""}


def test_the_inverted_file_encodes_as_the_photos_do_and_topics_are_capped():
    random = np.random.default_rng(0)
    weights, pairs = np.tile([0.75, 0.25], (20, 1)), np.arange(20).reshape(-1, 2)
    wordings = [
        PhotoWords(random.random((20, 9)).argsort(axis=1)[:, :2], weights, pairs) for _ in range(6)
    ]
    background = learn_background(wordings, range(6), PhraseConfig(words=9, max_topics=4), 0)
    phrases = random.permutation(np.unique(phrase_ids(*np.indices((9, 9)))))[:30]
    assert np.array_equal(background.encode(phrases), encode(wordings, phrases)[0])
    assert background.topic_words.shape == (4, 9)
