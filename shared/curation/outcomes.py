"""How a model did on stored photos whose landmarks are known, and whether another does worse."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from pydantic import BaseModel

# Two sound models differ on a few photos. Each rule below asks for more than that.
SIGNIFICANCE = 0.05
LEAST_LOSS = 0.01  # in a large check set, even a trifling loss can be significant
RUINOUS_LOSS = 0.25  # in a small one, even this loss may not be
LOST_LANDMARK_PHOTOS = 3


class Grade(IntEnum):
    WRONG = 0
    MISSED = 1
    RIGHT = 2


@dataclass(frozen=True, slots=True)
class Outcome:
    """Ids only, so that names apply as they are when it is shown, and erasure has no work here."""

    photo: str
    truth: str | None  # None: a stranger
    best: str | None
    confidence: float
    named: bool

    @property
    def answer(self) -> str | None:
        return self.best if self.named else None

    @property
    def grade(self) -> Grade:
        if self.answer == self.truth:
            return Grade.RIGHT
        return Grade.WRONG if self.named else Grade.MISSED


class Outcomes(BaseModel):
    outcomes: list[Outcome]


@dataclass(frozen=True, slots=True)
class OutcomeChange:
    before: Outcome
    after: Outcome


class Comparison(BaseModel):
    """A new model against the published one, photo by photo."""

    baseline: str
    photos: int
    right_before: int
    right_after: int
    better: int
    improved: list[OutcomeChange] = []
    worse: list[OutcomeChange]
    clearly_worse: bool


def compare(baseline: str, before: Sequence[Outcome], after: Sequence[Outcome]) -> Comparison:
    earlier = {outcome.photo: outcome for outcome in before}
    changes = [OutcomeChange(earlier[now.photo], now) for now in after if now.photo in earlier]
    worse = [change for change in changes if change.after.grade < change.before.grade]
    improved = [change for change in changes if change.after.grade > change.before.grade]
    return Comparison(
        baseline=baseline,
        photos=len(changes),
        right_before=sum(change.before.grade is Grade.RIGHT for change in changes),
        right_after=sum(change.after.grade is Grade.RIGHT for change in changes),
        better=len(improved),
        improved=improved,
        worse=worse,
        clearly_worse=_is_beyond_chance(len(worse), len(improved), len(changes))
        or _loses_a_landmark(changes),
    )


def _is_beyond_chance(worse: int, better: int, photos: int) -> bool:
    """A one-sided sign test on the photos that changed (McNemar's, in its exact form)."""
    from scipy.stats import binomtest  # slow to import, and every job's record needs this module

    loss = worse - better
    if loss >= max(2, RUINOUS_LOSS * photos):
        return True
    if loss < max(1, LEAST_LOSS * photos):
        return False
    return bool(binomtest(worse, worse + better, alternative="greater").pvalue < SIGNIFICANCE)


def _loses_a_landmark(changes: Sequence[OutcomeChange]) -> bool:
    """Gains elsewhere do not make up for a landmark that is no longer recognised at all."""
    before = Counter(each.before.truth for each in changes if each.before.grade is Grade.RIGHT)
    still = {each.after.truth for each in changes if each.after.grade is Grade.RIGHT}
    return any(count >= LOST_LANDMARK_PHOTOS for name, count in before.items() if name not in still)
