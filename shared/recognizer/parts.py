"""The arrays that a training learns."""

from dataclasses import dataclass, field

from viewcone.shared.features.embedding import Embedding
from viewcone.shared.index.rows import Rows
from viewcone.shared.index.vocabulary import Vocabulary
from viewcone.shared.phrases.classifier import Classifier
from viewcone.shared.phrases.dictionary import Dictionary
from viewcone.shared.phrases.words import Codebook


@dataclass(frozen=True)
class PhraseParts:
    codebook: Codebook
    dictionary: Dictionary
    classifiers: dict[str, Classifier]  # by landmark, in the dictionary's order


@dataclass(frozen=True)
class GalleryParts:
    """The reference photos, by id. The papers' methods have none."""

    vocabulary: Vocabulary
    rows: dict[str, Rows]
    embeddings: dict[str, Embedding] = field(default_factory=dict)
