"""The arrays that a training learns. A sequence of them may read each one when it is first used."""

from collections.abc import Sequence
from dataclasses import dataclass

from viewcone.shared.index.segment import Segment
from viewcone.shared.index.vocabulary import Vocabulary
from viewcone.shared.phrases.classifier import Classifier
from viewcone.shared.phrases.dictionary import Dictionary
from viewcone.shared.phrases.words import Codebook

# Some landmarks' classifiers, which are stored in one file. It is not an offline pack.
Pack = dict[str, Classifier]


@dataclass(frozen=True)
class PhraseParts:
    codebook: Codebook
    dictionary: Dictionary
    packs: Sequence[Pack]


@dataclass(frozen=True)
class GalleryParts:
    """The reference photos. The papers' methods have none."""

    vocabulary: Vocabulary
    segments: Sequence[Segment]


def pack_of(landmark: str, packs: int) -> int:
    """By id rather than by rank, so that one more landmark changes only one pack."""
    return int(landmark, 16) % packs
