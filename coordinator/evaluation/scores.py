"""Counting right and wrong answers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, computed_field

from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.recognizer.answers import Answer

THRESHOLDS = (0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99)
# A landmark is weak if less than this share of its photos is named rightly, and so many failed.
WEAK_SHARE, WEAK_FAILURES = 0.8, 2


@dataclass(frozen=True)
class Trial:
    answer: Answer
    truth: Landmark | None  # None: a stranger, which shows no known landmark

    @property
    def first_is_right(self) -> bool:
        """Whether the best candidate is right, named or not."""
        best = self.answer.candidates[:1]
        return bool(self.truth and best and best[0].landmark_id == self.truth.id)

    @property
    def is_named(self) -> bool:
        return self.answer.landmark is not None


class Tally(BaseModel):
    """Photos of known landmarks. Shares are from 0 to 1."""

    known: int
    first_right: int
    named_rightly: int
    named_wrongly: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def top1(self) -> float | None:
        return self.first_right / self.known if self.known else None

    @property
    def missed(self) -> int:
        return self.known - self.named_rightly - self.named_wrongly


class LandmarkTally(Tally):
    landmark: str


class Confusion(BaseModel):
    """Photos of one landmark whose best candidate was another."""

    landmark: str
    taken_for: str
    photos: int


class AtThreshold(BaseModel):
    """What naming every best candidate of at least this confidence would give."""

    threshold: float
    strictness: float | None = None  # the setting that does that. The papers' methods have none
    named_rightly: int
    missed: int
    wrong: int
    strangers_named: int


class Leak(BaseModel):
    photo: str
    reference: str  # the training photo that it is, or is a near-copy of
    exact: bool


class Scores(Tally):
    model: str
    strangers: int
    strangers_named: int
    landmarks: list[LandmarkTally]
    weak: list[str]  # the weakest first
    confusions: list[Confusion]
    thresholds: list[AtThreshold]
    trained_on: list[Leak] = []


class HoldoutScores(Scores):
    trainings: int
    # Landmarks whose photos are all one shoot or near-duplicates, so that none was held out.
    not_scored: list[str]


def score(trials: Sequence[Trial], model: str, usual_odds: float | None = None) -> Scores:
    """`usual_odds` are those that the model needs for a name, at a strictness of 1."""
    by_landmark: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    for trial in trials:
        if trial.truth:
            by_landmark[trial.truth.name, trial.truth.id].append(trial)
    strangers = [trial for trial in trials if not trial.truth]
    tallies = [
        LandmarkTally(**_counts(own), landmark=name)
        for (name, _), own in sorted(by_landmark.items())
    ]
    weak = sorted(filter(_is_weak, tallies), key=lambda tally: tally.named_rightly / tally.known)
    return Scores(
        **_counts([trial for trial in trials if trial.truth]),
        model=model,
        strangers=len(strangers),
        strangers_named=sum(trial.is_named for trial in strangers),
        landmarks=tallies,
        weak=[tally.landmark for tally in weak],
        confusions=_confusions(trials),
        thresholds=[_at_threshold(trials, threshold, usual_odds) for threshold in THRESHOLDS],
    )


def _is_weak(tally: Tally) -> bool:
    failures = tally.known - tally.named_rightly
    is_no_mishap = failures >= min(WEAK_FAILURES, tally.known)
    return is_no_mishap and tally.named_rightly < WEAK_SHARE * tally.known


def _confusions(trials: Sequence[Trial]) -> list[Confusion]:
    pairs = Counter(
        (trial.truth.name, trial.answer.candidates[0].landmark)
        for trial in trials
        if trial.truth and trial.answer.candidates and not trial.first_is_right
    )
    return [
        Confusion(landmark=truth, taken_for=said, photos=photos)
        for (truth, said), photos in pairs.most_common()
    ]


def _at_threshold(
    trials: Sequence[Trial], threshold: float, usual_odds: float | None
) -> AtThreshold:
    named = [
        each for each in trials if each.answer.candidates and each.answer.confidence >= threshold
    ]
    rightly = sum(trial.first_is_right for trial in named)
    strangers = sum(not trial.truth for trial in named)
    wrong = len(named) - rightly - strangers
    return AtThreshold(
        threshold=threshold,
        strictness=usual_odds and round(threshold / (1 - threshold) / usual_odds, 4),
        named_rightly=rightly,
        missed=sum(bool(trial.truth) for trial in trials) - rightly - wrong,
        wrong=wrong,
        strangers_named=strangers,
    )


def _counts(known: Sequence[Trial]) -> dict[str, int]:
    return {
        "known": len(known),
        "first_right": sum(trial.first_is_right for trial in known),
        "named_rightly": sum(trial.is_named and trial.first_is_right for trial in known),
        "named_wrongly": sum(trial.is_named and not trial.first_is_right for trial in known),
    }
