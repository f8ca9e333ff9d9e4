"""Counting right and wrong answers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, computed_field

from shared.catalogue.records import Landmark
from shared.recognition.answers import Answer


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


class Scores(Tally):
    model: str
    strangers: int
    strangers_named: int
    landmarks: list[LandmarkTally]


def score(trials: Sequence[Trial], model: str) -> Scores:
    by_landmark: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    for trial in trials:
        if trial.truth:
            by_landmark[trial.truth.name, trial.truth.id].append(trial)
    strangers = [trial for trial in trials if not trial.truth]
    return Scores(
        **_counts([trial for trial in trials if trial.truth]),
        model=model,
        strangers=len(strangers),
        strangers_named=sum(trial.is_named for trial in strangers),
        landmarks=[
            LandmarkTally(**_counts(own), landmark=name)
            for (name, _), own in sorted(by_landmark.items())
        ],
    )


def _counts(known: Sequence[Trial]) -> dict[str, int]:
    return {
        "known": len(known),
        "first_right": sum(trial.first_is_right for trial in known),
        "named_rightly": sum(trial.is_named and trial.first_is_right for trial in known),
        "named_wrongly": sum(trial.is_named and not trial.first_is_right for trial in known),
    }
