"""The method's parameters, and the two papers as presets."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

DEFAULT_WEIGHTS = "facebook/dinov2-small"


class Method(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"
    PAPER_2012 = "paper-2012"


class Weights(BaseModel):
    """The DINOv2 weights of a deep model."""

    model_config = ConfigDict(frozen=True)

    source: str  # a hub name, or a folder that every worker has
    digest: str

    @property
    def name(self) -> str:
        """A stable part of store keys. Its version changes whenever the embedding does."""
        return f"dino1-{self.digest[:16]}"


class Recipe(BaseModel):
    """What a person chooses about a training. With the photos, it fixes the model."""

    model_config = ConfigDict(frozen=True)

    method: Method = Method.DEFAULT
    seed: int = 0
    deep: Weights | None = None

    @property
    def label(self) -> str:
        return f"deep ({self.deep.source})" if self.deep else self.method


class PhraseConfig(BaseModel):
    """Defaults are the 2014 paper's, except where docs/method.md gives a reason."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # Whose candidates, distances and PhraseRank matrix to use.
    paper: Literal[2012, 2014] = 2014

    # Words (M). Phrase ids are int32, which bounds it.
    words: int = Field(default=1200, ge=1, le=32_767)
    # A keypoint is paired with this many neighbours (K)...
    neighbours: PositiveInt = 3
    # ...within this many times its size.
    radius: PositiveFloat = 4.0
    # Soft assignment spreads a descriptor over this many words; 1 is hard encoding.
    soft_words: PositiveInt = 3
    # The softmax's width, in squared RootSIFT distance.
    bandwidth: PositiveFloat = 0.025

    # Photos frozen as every landmark's background: PLSA's documents and the SVMs' negatives.
    sample_photos: int = Field(default=384, ge=1, le=65_535)
    # There is a topic per landmark, up to this many.
    max_topics: PositiveInt = 64
    # Whether topics are weighted by λ (eq. 6).
    weigh_topics: bool = True

    # A landmark learns from at most this many of its photos: the SVM's kernel is their square.
    max_photos: PositiveInt = 1000
    # PhraseRank's matrix is the square of this.
    max_candidates: PositiveInt = 4000
    # Each landmark's share of the dictionary.
    phrases_per_landmark: PositiveInt = 3000

    # The kernel's weights (eq. 18).
    word_weight: float = Field(default=0.25, ge=0)
    phrase_weight: float = Field(default=0.75, ge=0)
    # The SVM's C.
    penalty: PositiveFloat = 10.0


PAPER_2014 = PhraseConfig()
PAPER_2012 = PhraseConfig(paper=2012, soft_words=1, weigh_topics=False, phrase_weight=0.5)
