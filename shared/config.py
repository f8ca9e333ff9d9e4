"""What a person chooses about a model, and every parameter that its answers depend on.

A model records its `Config`. One that lacks a parameter takes the field's default, so a change to
what parts are learnt by needs a case in `recognizer/migration.py`.
"""

from enum import StrEnum
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

DEFAULT_WEIGHTS = "facebook/dinov2-small"


class Immutable(BaseModel):
    model_config = ConfigDict(frozen=True)


class Method(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"
    PAPER_2012 = "paper-2012"


class Weights(Immutable):
    """The weights of a global extractor."""

    source: str  # a hub name, or a folder
    digest: str


class TrainingOptions(Immutable):
    """What a person chooses about a training."""

    method: Method = Method.DEFAULT
    seed: int = 0
    deep: Weights | None = None

    @property
    def label(self) -> str:
        if self.deep:
            return f"deep ({self.deep.source})"
        return "no learned features" if self.method is Method.DEFAULT else self.method


class FeatureConfig(Immutable):
    """Local features. At 320 px a photo fills under half its quota, and is often hard to verify."""

    # A key of `LOCAL_EXTRACTORS`. It stands for the extractor's own constants, too.
    extractor: str = "sift2"
    longest_side: PositiveInt = 640
    # A picture whose longest side is shorter is enlarged.
    least_side: int = 480
    max_features: PositiveInt = 1500


class CoarseConfig(Immutable):
    """A query is first described in less detail, which settles most."""

    # The size is that of an iPhone's embedded preview.
    features: FeatureConfig = FeatureConfig(longest_side=320, least_side=0, max_features=500)
    patches: PositiveInt = 128


class VocabularyConfig(Immutable):
    """The index's words, which lie in cells."""

    # It is learnt from so many descriptors of so many photos.
    photos: PositiveInt = 400
    descriptors: PositiveInt = 200_000
    cells: PositiveInt = 32
    most_words: int = Field(default=8192, ge=1, le=65_000)  # ids are 16 bits
    descriptors_per_word: PositiveInt = 16
    # The nearest cells in which a reference feature's word is sought, and a query feature's.
    reference_cells: PositiveInt = 3
    query_cells: PositiveInt = 4
    # Words for each query feature: a true match often falls in a neighbouring one.
    query_words: PositiveInt = 8


class RetrievalConfig(Immutable):
    """The match kernel, and which photos it scores."""

    # How many of each query feature's words are searched.
    searched_words: PositiveInt = 5
    # Signatures vote up to this distance. Unrelated ones differ in about 64 bits.
    farthest_bits: PositiveInt = 48
    selectivity: PositiveInt = 3
    # A photo counts as having this many features, or one with three would match everything well.
    least_features: PositiveFloat = 100.0
    # A query is most likely upright. To count as mirrored, it must also lead by more than chance.
    upright_prior: PositiveFloat = 1.25
    mirror_margin: float = 0.01
    # A view's embedding is explained as a mixture of so many photos', with this penalty.
    mixed: PositiveInt = 128
    ridge: PositiveFloat = 0.5

    # Up to so many photos are all scored. Among more, an inverted file and the network each
    # shortlist so many, with a few of each landmark, and more of the leading ones.
    most_scanned: PositiveInt = 3000
    shortlist: PositiveInt = 160
    # The network's shortlist is drawn from so many photos: those whose embeddings' signs are most
    # like the query's.
    most_compared: PositiveInt = 32_000
    # The inverted file compares so many features of the query and of each photo.
    listed_features: PositiveInt = 500
    listed_words: PositiveInt = 2
    listed_bits: PositiveInt = 44


class CandidateConfig(Immutable):
    """Which photos are verified, and which landmarks are weighed."""

    # So many photos by the match kernel, with at most so many of one landmark.
    verified: PositiveInt = 32
    per_landmark: PositiveInt = 6
    # The best few landmarks by each kind of evidence are candidates.
    leaders: PositiveInt = 5
    # So many of each one's photos are compared by their patches.
    compared: PositiveInt = 3


class VerificationConfig(Immutable):
    """Pairing the features of two photos, and fitting an affine map to the pairs."""

    # Signatures pair up to this distance, and count in full up to the next.
    farthest_bits: PositiveInt = 54
    sure_bits: PositiveInt = 32
    # How far a pair may miss the map, as a share of the query's longest side: 8 px at 640.
    tolerance: PositiveFloat = 1 / 80
    # The same for the logarithm of its size ratio.
    scale_tolerance: PositiveFloat = 0.5

    # The strongest pairs each give a hypothesis, and the best of those are refined in rounds,
    # of which the first has so many times the tolerance.
    hypotheses: PositiveInt = 60
    refined: PositiveInt = 4
    widest: PositiveFloat = 2.5
    # How far a change of viewpoint may move a point, per pixel from the hypothesis.
    drift: float = 0.2
    # In tolerances: beyond it the drift would let anything in.
    reach: PositiveFloat = 25.0
    # ‖A‖² / det A, which is 2 for a similarity and 3 for a stretch of 2.6.
    most_stretch: PositiveFloat = 3.0


class RegionConfig(Immutable):
    """The part of a photo that a match claims."""

    # Its cover is counted in a grid of so many cells a side.
    cells: PositiveInt = 16
    # Fainter pairs agree with a map by chance too often.
    least_weight: float = 0.3
    # Chance seldom gives this support. Less says nothing of where a landmark is.
    clear_support: float = 6.0
    # A clear match that covers less than this of both photos may be of a thing, such as a van.
    thing_cover: float = 1 / 2
    # An outline joins a landmark's matches that have this share of its best one's support.
    outline_share: float = 1 / 3
    # Two landmarks are apart if they share at most this of the smaller outline.
    most_overlap: float = 0.25


class ContextConfig(Immutable):
    """Position and heading."""

    # The viewcone of Chen et al. (2014, section IV).
    half_angle: PositiveFloat = 30.0
    apex_behind_m: float = 50.0
    # A landmark counts as nearby from this nearness, which goes from 0 to 1.
    plausible: float = 0.1
    # A phone's position is hardly ever wrong by more. Beyond it, distance is a signal.
    wrong_fix_m: PositiveFloat = 20_000.0


class ViewConfig(Immutable):
    """Other views of a query, which are tried while it leaves doubt."""

    # A tilt of more degrees is straightened. Upright features tolerate about twice as many.
    least_tilt: PositiveInt = 7
    # A second direction is tried if it has this share of the first one's edges.
    second_tilt: float = 0.7
    # A page or a screen is this even, in grey levels, and the photo on it has such a share of it.
    ground_levels: PositiveInt = 6
    inset_shares: tuple[float, float] = (0.02, 0.75)
    panorama_aspect: PositiveFloat = 2.1
    most_tiles: PositiveInt = 11
    # A photo of 2:1 and this many pixels may show the whole sphere.
    least_sphere_width: PositiveInt = 2000


class Scorer(Immutable):
    """A perceptron with at most one hidden layer, from a candidate's signals to its log odds."""

    signals: list[str]
    # A row for each signal and one for the bias. The last column goes straight to the output.
    weights: list[list[float]]
    output: list[float]  # of each hidden unit


class Fitted(Immutable):
    # By the evidence at hand: "local" features, with "embeddings", and with their "patches" too.
    scorers: dict[str, Scorer]
    # Likewise, the scorers for the odds that a clear match is only of a van, a sign or a stamp.
    things: dict[str, Scorer]
    # Log odds that a patch shows a person or a vehicle: a weight for each bit, and a bias.
    movers: list[float]
    # A photo whose best cosine is lower shows no landmark, and its features are not worth taking.
    least_cosine: float


# Written by `python -m benchmarks.accuracy WORK --ship`.
FITTED = Path(__file__).with_name("scoring") / "fitted.json"


class DecisionConfig(Immutable):
    # A landmark is named above these odds. The network finds look-alikes alike, so with it they
    # must be higher for as few of those to be named.
    threshold_odds: PositiveFloat = 9.0
    local_threshold_odds: PositiveFloat = 1.0
    # At these odds for or against, the work ends. A landmark that has them is surely in view.
    certain_odds: PositiveFloat = 50.0

    def threshold(self, has_network: bool) -> float:
        return self.threshold_odds if has_network else self.local_threshold_odds


class PhraseConfig(Immutable):
    """Defaults are the 2014 paper's, except where docs/method.md gives a reason."""

    # Whose candidates, distances and PhraseRank matrix to use.
    paper: Literal[2012, 2014] = 2014

    # Words (M). Phrase ids are int32, which bounds it.
    words: int = Field(default=1200, ge=1, le=32_767)
    # They are learnt from this many descriptors: k-means gains nothing from more.
    descriptors: PositiveInt = 100_000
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
    # Confidences are a softmax of the scores and of one for "none of them". Both values were
    # fitted on held-out training photos of oxford and terrassa, a fifth of them as strangers.
    temperature: PositiveFloat = 0.6
    unknown_score: float = 2.0


class Config(Immutable):
    features: FeatureConfig = FeatureConfig()
    coarse: CoarseConfig = CoarseConfig()
    vocabulary: VocabularyConfig = VocabularyConfig()
    retrieval: RetrievalConfig = RetrievalConfig()
    candidates: CandidateConfig = CandidateConfig()
    verification: VerificationConfig = VerificationConfig()
    patches: VerificationConfig = VerificationConfig(
        tolerance=1.5 / 16, hypotheses=30, refined=2, widest=1.5, scale_tolerance=0.9, drift=0.3
    )
    regions: RegionConfig = RegionConfig()
    views: ViewConfig = ViewConfig()
    context: ContextConfig = ContextConfig()
    fitted: Fitted = Fitted.model_validate_json(FITTED.read_bytes())
    decision: DecisionConfig = DecisionConfig()
    # Beside verification, phrases only break ties, so a smaller and quicker dictionary does.
    phrases: PhraseConfig = PhraseConfig(
        words=800, max_candidates=1500, phrases_per_landmark=1000, sample_photos=256
    )


def usual_odds(training_options: TrainingOptions) -> float | None:
    """The odds that a name needs at a strictness of 1. The papers' methods name every photo."""
    is_default = training_options.method is Method.DEFAULT
    return DecisionConfig().threshold(bool(training_options.deep)) if is_default else None


PAPER_FEATURES = FeatureConfig(longest_side=320, least_side=0)
PAPER_2014 = PhraseConfig()
PAPER_2012 = PhraseConfig(paper=2012, soft_words=1, weigh_topics=False, phrase_weight=0.5)

DEFAULT = Config()
# What new models get.
PRESETS = {
    Method.DEFAULT: DEFAULT,
    Method.PAPER: Config(features=PAPER_FEATURES, phrases=PAPER_2014),
    Method.PAPER_2012: Config(features=PAPER_FEATURES, phrases=PAPER_2012),
}
