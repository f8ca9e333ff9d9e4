"""The network's shortlist alone, among a million fabricated embeddings in memory."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.accuracy.catalogues import remembering_extractors
from benchmarks.accuracy.sets import STRANGERS_TO_FIT, STRANGERS_TO_TEST
from benchmarks.timing import Row, seconds, shown
from viewcone.shared.config import DEFAULT, Config, RetrievalConfig
from viewcone.shared.features.embedding import embed_photo
from viewcone.shared.index.segment import build_segment
from viewcone.shared.photos.pixels import decode_colour
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.numbering import Numbering
from viewcone.shared.recognizer.parts import GalleryParts
from viewcone.shared.recognizer.retrieve import nearest_photos

PHOTOS, A_SEGMENT, A_LANDMARK, QUERIES = 1_000_000, 1000, 10, 20
EXACT = Config(retrieval=RetrievalConfig(most_compared=PHOTOS))


def first_stage(work: Path) -> list[Row]:
    network, random = remembering_extractors(work / "cache"), np.random.default_rng(0)
    real = np.array([embed_photo(it.read_bytes(), network).vector for it in STRANGERS_TO_FIT])

    def segments() -> Iterator:
        empty = build_segment(["0" * 32], {}, 0, 0)
        for _ in range(PHOTOS // A_SEGMENT):
            blends = real[random.integers(len(real), size=(3, A_SEGMENT))].sum(axis=0)
            yield replace(empty, vectors=blends / np.linalg.norm(blends, axis=1, keepdims=True))

    every, no_ids = np.arange(PHOTOS), np.empty((PHOTOS, 0), np.uint8)
    class_starts = np.append(np.arange(0, PHOTOS + 1, A_LANDMARK), PHOTOS)
    addresses = random.permutation(PHOTOS // A_LANDMARK).repeat(A_LANDMARK) * A_LANDMARK
    starts = np.arange(0, PHOTOS + 1, A_SEGMENT)
    numbering = Numbering(no_ids, class_starts, no_ids, addresses + every % A_LANDMARK, starts)
    gallery = Gallery(GalleryParts(None, list(segments())), numbering, DEFAULT)
    exact, measures = replace(gallery, config=EXACT), []
    for photo in STRANGERS_TO_TEST[:QUERIES]:
        colour = decode_colour(photo.read_bytes(), network.longest_side)
        search = partial(nearest_photos, network.embed(colour), among=every, nearby=every[:0])
        times = seconds(search, gallery), seconds(type(network).embed, network, colour)
        measures.append((*times, np.isin(search(exact), search(gallery)).mean()))
    searching, embedding, _ = np.median(measures, axis=0)
    first, found = measures[0][0], np.mean(measures, axis=0)[2]
    return [(shown(first), shown(searching), shown(embedding), f"{100 * found:.1f}")]
