"""A model of format 1 has a file for each few photos and each classifier, and no first stage.

It is put into today's form in memory, so each process has its own copy until the next training.
"""

from typing import TypeVar

import numpy as np

from viewcone.shared.features.embedding import Embedding
from viewcone.shared.index.rows import Rows
from viewcone.shared.index.segment import IndexedPhoto, Segment, build_segment
from viewcone.shared.index.vocabulary import Vocabulary
from viewcone.shared.models.manifest import Manifest
from viewcone.shared.models.snapshots import load_snapshot
from viewcone.shared.phrases.classifier import Classifier
from viewcone.shared.phrases.dictionary import Dictionary
from viewcone.shared.phrases.words import Codebook
from viewcone.shared.recognizer.numbering import Numbering, build_numbering
from viewcone.shared.recognizer.parts import GalleryParts, PhraseParts
from viewcone.shared.recognizer.segmenting import cut_segments
from viewcone.shared.store.arrays import load_arrays, load_tensors
from viewcone.shared.store.store import Store

T = TypeVar("T")


def read_parts(
    store: Store, manifest: Manifest
) -> tuple[Numbering, PhraseParts, GalleryParts | None]:
    photos, parts = load_snapshot(store, manifest.spec.current), manifest.parts
    dictionary = load_tensors(store, parts["dictionary"][0])
    shares = np.split(dictionary["phrases"][dictionary["members"]], dictionary["offsets"][1:-1])
    pack = {
        landmark: Classifier(phrases=share, **load_tensors(store, key))
        for landmark, share, key in zip(photos.landmarks, shares, parts["classifiers"], strict=True)
    }
    codebook = load_arrays(store, parts["codebook"][0], Codebook)
    phrases = PhraseParts(codebook, Dictionary(dictionary["phrases"]), [pack])
    if "vocabulary" not in parts:
        return build_numbering(photos, []), phrases, None

    def by_photo(role: str, kind: type[dict[str, T]]) -> dict[str, T]:
        return {id_: it for key in parts[role] for id_, it in load_arrays(store, key, kind).items()}

    vocabulary = load_arrays(store, parts["vocabulary"][0], Vocabulary)
    rows = by_photo("rows", dict[str, Rows])
    embeddings = by_photo("embeddings", dict[str, Embedding])

    def segment(ids: list[str]) -> Segment:
        indexed = {it: IndexedPhoto(rows.pop(it), embeddings.get(it)) for it in ids if it in rows}
        return build_segment(ids, indexed, len(vocabulary.words), 0)

    segments = cut_segments(photos.labels())
    gallery = GalleryParts(vocabulary, list(map(segment, segments)))
    return build_numbering(photos, segments), phrases, gallery
