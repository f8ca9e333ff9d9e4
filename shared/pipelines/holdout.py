"""The holdout job: throwaway models, each tried on the photos that it went without."""

from datetime import datetime
from typing import Literal, Self

from viewcone.shared.config import Recipe
from viewcone.shared.curation.outcomes import Outcome
from viewcone.shared.jobs.kinds import Plan, Report, Request
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.recognizer.design import Design, Snapshot


class HoldoutResult(Report):
    kind: Literal["holdout"] = "holdout"
    outcomes: list[Outcome]
    trainings: int
    inseparable: list[str]


class HoldoutRequest(Request):
    queue = "train"
    kind: Literal["holdout"] = "holdout"
    recipe: Recipe
    photos: Snapshot
    folds: list[list[str]]  # the photos that each training goes without
    inseparable: list[str]  # landmarks that have none in any fold

    @property
    def designs(self) -> list[Design]:
        rests = [self.photos.without(set(fold)) for fold in self.folds]
        return [Design(recipe=self.recipe, frozen=rest, current=rest) for rest in rests]

    def plan(self, job_id: str, asked_at: datetime) -> Plan:
        from viewcone.shared.pipelines.steps.model import model_step
        from viewcone.shared.pipelines.steps.trials import gathered, trial_steps

        trials = [
            step
            for design, photos in zip(self.designs, self.folds, strict=True)
            # Landmarks were placed from these very photos, so context would flatter them.
            for step in trial_steps(job_id, model_step(design), photos, use_context=False)
        ]

        def conclude(context: StepContext) -> HoldoutResult:
            return HoldoutResult(
                outcomes=gathered(context, trials),
                trainings=len(self.folds),
                inseparable=self.inseparable,
                failures=self.failures,
            )

        return Plan(trials, conclude)

    def needed_photos(self) -> set[str]:
        return set(self.photos.labels())

    def without(self, photo: str) -> Self:
        return self.model_copy(update={"photos": self.photos.without({photo})})
