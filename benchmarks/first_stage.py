"""Which of a photo's features the first stage should keep. All real sets share one catalogue.

A first stage keeps about one photo in 700 of a country. So a test photo counts as found here if
one of its landmark's photos is among the best three of these 2,248.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.accuracy.catalogues import Catalogue
from benchmarks.accuracy.sets import DISTINCT, pooled
from benchmarks.timing import print_table
from viewcone.shared.config import DEFAULT, RetrievalConfig
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import Features, describe
from viewcone.shared.index.inverted_file import InvertedFile, invert
from viewcone.shared.index.kernel import probes_of, similarities, votes_of
from viewcone.shared.index.rows import QueryFeatures, index_rows, prepare_query
from viewcone.shared.phrases.encoding import look_up, pair_votes
from viewcone.shared.phrases.words import photo_words
from viewcone.shared.recognizer.parts import pack_of
from viewcone.workers.process import use_one_thread

BEST, QUERY_FEATURES = 3, 750


def by_phraserank(catalogue: Catalogue, features: Features, landmark: str) -> np.ndarray:
    """Each feature goes by the best of its landmark's phrases that it is part of, then strength."""
    extractor, parts = local_extractor(DEFAULT.features), catalogue.phrases
    words = photo_words(features, extractor, parts.codebook, DEFAULT.phrases)
    phrases, (metadata_by_photo, votes) = (
        parts.packs[pack_of(landmark, len(parts.packs))][landmark].phrases,
        pair_votes(words),
    )
    likeliest = metadata_by_photo[np.arange(len(votes)), votes.argmax(axis=1)]
    order = np.argsort(phrases)
    pairs, entries = look_up(likeliest, phrases[order])
    ranks = np.full(len(features.points), len(phrases))
    np.minimum.at(ranks, words.pairs[pairs], order[entries, None])
    return np.argsort(ranks, kind="stable")


ORDERS: dict[str, Callable[[Catalogue, Features, str], np.ndarray]] = {
    "Keypoint strength": lambda _, features, __: np.arange(len(features.points)),
    "Keypoint size": lambda _, features, __: np.argsort(-features.sizes, kind="stable"),
    "PhraseRank": by_phraserank,
    "Chance": lambda _, features, __: np.random.default_rng(0).permutation(len(features.points)),
}


def best_photos(
    listed: InvertedFile, photos: int, query: QueryFeatures, config: RetrievalConfig
) -> np.ndarray:
    query = query.only(slice(QUERY_FEATURES))
    probes = probes_of(query, config.listed_words, len(listed.starts) - 1)
    hits = listed.hits(probes, similarities(config.listed_bits, config.selectivity), 0)
    return np.argsort(-votes_of([hits], len(query.words), photos).max(axis=1))[:BEST]


def prepared(work: Path):
    catalogue, extractor = Catalogue(work, pooled("train")), local_extractor(DEFAULT.features)
    settings = catalogue.gallery.vocabulary, extractor, DEFAULT.vocabulary
    labels = catalogue.spec.current.labels()
    rows = [index_rows(catalogue.features[photo], *settings) for photo in labels]
    orders = {
        title: [order(catalogue, catalogue.features[photo], it) for photo, it in labels.items()]
        for title, order in ORDERS.items()
    }
    queries = [
        (name, prepare_query(describe(path.read_bytes(), extractor), *settings))
        for path, name in pooled("test")
        if name
    ]
    name_of = {
        photo: name for name, photos in catalogue.photos_by_landmark.items() for photo in photos
    }
    return rows, orders, queries, np.array([name_of[photo] for photo in labels])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="as for benchmarks.accuracy")
    use_one_thread()
    rows, orders, queries, names = prepared(parser.parse_args().work)
    config, words = DEFAULT.retrieval, DEFAULT.vocabulary.most_words
    sets = np.array([name.partition(":")[0] for name, _ in queries])

    def row(title: str, count: int | None) -> list[str]:
        kept = [each.only(order[:count]) for each, order in zip(rows, orders[title], strict=True)]
        listed = invert(kept, words)
        found = np.array(
            [name in names[best_photos(listed, len(rows), it, config)] for name, it in queries]
        )
        shares = [*(found[sets == name].mean() for name in DISTINCT), found.mean()]
        return [title if count else "Every feature", *(f"{100 * each:.1f}" for each in shares)]

    table = [row(title, config.listed_features) for title in ORDERS] + [row("Chance", None)]
    print_table(["Found %", *DISTINCT, "All"], table)


if __name__ == "__main__":
    main()
