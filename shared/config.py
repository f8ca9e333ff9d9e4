"""What a person chooses about a model, and every parameter that its answers depend on.

A model records its `Config`. One that lacks a parameter takes the field's default, so that must
leave its answers as they were. To change what new models get, change `DEFAULT`.
"""

from enum import StrEnum
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, TypeAdapter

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


class Recipe(Immutable):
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


class SearchConfig(Immutable):
    """The match kernel, and the choice of photos to verify."""

    # Of each query feature's words.
    searched_words: PositiveInt = 5
    # Signatures vote up to this distance. Unrelated ones differ in about 64 bits.
    farthest_bits: PositiveInt = 48
    selectivity: PositiveInt = 3
    # A photo counts as having this many features, or one with three would match everything well.
    least_features: PositiveFloat = 100.0
    # Where nothing matches, a query is most likely upright.
    upright_prior: PositiveFloat = 1.25

    # So many photos are verified, and some of each leading class, which a large one may crowd out.
    shortlist: PositiveInt = 32
    rivals: PositiveInt = 6
    photos_per_rival: PositiveInt = 2


class RetrievalConfig(Immutable):
    """Which photos the match kernel scores."""

    # In a model of up to so many, all of them.
    most_scanned: PositiveInt = 3000
    # In a larger one, a first stage compares the strongest features of the query and of each photo.
    reference_features: PositiveInt = 500
    query_features: PositiveInt = 500
    searched_words: PositiveInt = 2
    farthest_bits: PositiveInt = 44
    # Among so many of its best photos, it keeps a few of each landmark...
    considered: PositiveInt = 1024
    photos: PositiveInt = 160
    photos_per_landmark: PositiveInt = 4
    # ...and more of the first landmarks.
    leaders: PositiveInt = 8
    photos_per_leader: PositiveInt = 32
    # So many from all over the catalogue join them, so that a watermark still gives itself away.
    extras: int = 48

    # A neighbourhood is searched first, if it has at most this share and leaves out so many photos.
    nearby_share: float = 1 / 4
    least_saved: int = 1000
    # The first stage chooses among its photos too, if they are more.
    most_nearby: PositiveInt = 1000
    # The rest is searched too, unless a nearby landmark has this geometry, such as four supports
    # of 13, and so many times that of any other.
    settling_geometry: float = 1.5
    settling_lead: float = 2.0


class VerificationConfig(Immutable):
    """Pairing the features of two photos, and fitting an affine map to the pairs."""

    # Signatures pair up to this distance, and count in full up to the next.
    farthest_bits: PositiveInt = 54
    sure_bits: PositiveInt = 32
    # How far a pair may miss the map, as a share of the query's longest side: 8 px at 640.
    tolerance: PositiveFloat = 1 / 80
    # The same for the logarithm of its size ratio.
    scale_tolerance: PositiveFloat = 0.5

    # The strongest pairs each give a hypothesis, and the best of those are refined...
    hypotheses: PositiveInt = 60
    refined: PositiveInt = 4
    # ...in rounds, with these factors on the tolerance.
    narrowing: tuple[float, ...] = (2.5, 2.0, 1.5, 1.0, 1.0)
    # How far a change of viewpoint may move a point, per pixel from the hypothesis.
    drift: float = 0.2
    # In tolerances: beyond it the drift would let anything in.
    reach: PositiveFloat = 25.0
    # ‖A‖² / det A, which is 2 for a similarity and 3 for a stretch of 2.6.
    most_stretch: PositiveFloat = 3.0


class OverlayConfig(Immutable):
    """Watermarks. Distances are shares of the query's longest side."""

    # Two landmarks may stand in each other's photos. Three seen from one spot do not.
    least_landmarks: PositiveInt = 3
    least_support: float = 2.5
    least_features: PositiveInt = 3
    # A match is a copy if a scale and a shift explain this share of its pairs, this closely.
    copied_share: float = 0.6
    copy_tolerance: float = 1 / 250
    # A stamp has this share of its match in a strip of this share of the height...
    strip_share: float = 0.85
    strip: float = 0.2
    ordinary_aspect: PositiveFloat = 4 / 3  # on a wider photo the strip is as much higher
    # ...which is at the top or the bottom, or else at the same place in both photos, this closely.
    pinned: float = 1 / 100
    # More of a photo's features than this share are its subject, such as a skyline.
    most_stamped: float = 0.5
    # A mark also has features that matched less often.
    margin: float = 1 / 20
    # So much round each of its features is painted over, for other views and the network.
    painted: float = 1 / 25
    # How often a query is searched again.
    rounds: int = 3


class OutlineConfig(Immutable):
    """Which matches with a landmark's photos make its outline."""

    most_photos: PositiveInt = 4
    least_support: float = 3.0
    # Of the best photo's support.
    least_share: float = 1 / 3
    # Two landmarks with such support are apart if they share at most this of the smaller outline.
    apart_support: float = 6.0
    most_overlap: float = 0.25
    # Of two that are this likely, the likelier leads unless the other is so many times as large.
    sure: float = 0.95
    prominence: float = 1.5
    # Fainter pairs agree with a map by chance too often.
    least_weight: float = 0.3


class MisfiledConfig(Immutable):
    """Checking the label of a photo that is the only one to match."""

    # It is checked if its support is above chance, and its landmark's next photo's is under this.
    least_support: float = 3.0
    second_support: float = 5.0
    # Its landmark needs so many other photos, and a rival must match so many times as well as they.
    least_peers: int = 2
    outvoted: float = 3.0
    # And with a geometry that chance does not reach, such as four supports of 6.
    clear_geometry: float = 0.8
    # Around the matched part, as a share of the photo's longest side.
    margin: float = 1 / 10
    rounds: int = 2


class ContextConfig(Immutable):
    """Position and heading."""

    # The viewcone of Chen et al. (2014, section IV).
    half_angle: PositiveFloat = 30.0
    apex_behind_m: float = 50.0
    # A landmark that fits the tags at least this well, from 0 to 1, counts as nearby.
    plausible: float = 0.1
    # What is left of the fit when the camera faces away: a quarter of headings are over 90° off.
    facing_away: float = 0.35
    no_heading: float = 0.8
    # The fit of a landmark with no place, as a share of the best one's.
    unplaced: float = 0.35
    # A perfect fit multiplies a landmark's odds by this, and by the next against a look-alike's.
    odds: PositiveFloat = 5.0
    rival_odds: PositiveFloat = 100.0


class ViewConfig(Immutable):
    """Other views of a query, which are tried while it leaves doubt."""

    # A landmark's odds in one, against those that the same evidence gives in the photo as it is.
    odds: PositiveFloat = 0.3
    mirrored_odds: PositiveFloat = 0.1
    # A clear match is tried mirrored too, if so many features then match another landmark so well.
    rough_features: PositiveInt = 200
    mirror_share: float = 0.5
    # If it and the photo both have this support, the weaker's odds fall by this power of the ratio.
    clear_support: PositiveFloat = 20.0
    handedness: float = 6.0

    # In degrees. Upright features bear about as much again.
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
    sphere_tiles: PositiveInt = 10


class GlanceConfig(Immutable):
    """A first look at the preview that a file holds, which may settle an easy query."""

    longest_side: PositiveInt = 320  # that of an iPhone's embedded preview
    features: PositiveInt = 500
    # The best landmark needs this support, so many times the next one's...
    least_support: float = 12.0
    lead: float = 3.0
    # ...and an outline of this share of the width.
    least_width: float = 0.5


ScorerWeights = list[dict[str, float]]  # for each term, the weight of each signal

# Written by `python -m benchmarks.accuracy WORK --ship`.
SCORERS = Path(__file__).with_name("scoring") / "scorers.json"
_FITTED = TypeAdapter(dict[str, ScorerWeights]).validate_json(SCORERS.read_bytes())


class ScoringConfig(Immutable):
    # By the evidence at hand: "local" features, with "embeddings", and with their "patches" too.
    scorers: dict[str, ScorerWeights] = _FITTED
    # A landmark is named above these odds. Above the next, nothing more is looked at.
    threshold_odds: PositiveFloat = 1.0
    certain_odds: PositiveFloat = 20.0
    # Log odds count less below 0, where the fit is too sure of sets that it has not seen...
    doubt_damping: float = 0.6
    # ...and above this: a double is a double, however well both match.
    damped_from: float = 4.0
    damping: float = 0.25
    # The most that unrelated buildings give of these signals.
    chance: dict[str, float] = {"support": 1.8, "geometry": 0.5}
    # The best few by each kind of evidence are candidates.
    leaders: PositiveInt = 5
    # The fit saw no more landmarks. Beyond, the rivals and the crowd show what chance can do.
    most_classes: PositiveInt = 200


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
    vocabulary: VocabularyConfig = VocabularyConfig()
    retrieval: RetrievalConfig = RetrievalConfig()
    search: SearchConfig = SearchConfig()
    verification: VerificationConfig = VerificationConfig()
    overlays: OverlayConfig = OverlayConfig()
    patches: VerificationConfig = VerificationConfig(
        tolerance=1.5 / 16,
        scale_tolerance=0.9,
        hypotheses=30,
        refined=2,
        narrowing=(1.5, 1.2, 1.0),
        drift=0.3,
    )
    glance: GlanceConfig = GlanceConfig()
    views: ViewConfig = ViewConfig()
    scoring: ScoringConfig = ScoringConfig()
    outlines: OutlineConfig = OutlineConfig()
    misfiled: MisfiledConfig = MisfiledConfig()
    context: ContextConfig = ContextConfig()
    # Beside verification, phrases only break ties, so a smaller and quicker dictionary does.
    phrases: PhraseConfig = PhraseConfig(
        words=800, max_candidates=1500, phrases_per_landmark=1000, sample_photos=256
    )


PAPER_FEATURES = FeatureConfig(longest_side=320, least_side=0)
PAPER_2014 = PhraseConfig()
PAPER_2012 = PhraseConfig(paper=2012, soft_words=1, weigh_topics=False, phrase_weight=0.5)

# Models of format 1 record no configuration, and have these. They must stay as they are.
FORMAT_1 = {
    Method.DEFAULT: Config(),
    Method.PAPER: Config(features=PAPER_FEATURES, phrases=PAPER_2014),
    Method.PAPER_2012: Config(features=PAPER_FEATURES, phrases=PAPER_2012),
}
# What new models get.
DEFAULT = Config()
PRESETS = FORMAT_1 | {Method.DEFAULT: DEFAULT}
