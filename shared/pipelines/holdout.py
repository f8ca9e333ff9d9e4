"""The holdout job: throwaway models, each tried on the photos that it went without."""

from datetime import datetime
from typing import Literal

from viewcone.shared.config import TrainingOptions, usual_odds
from viewcone.shared.curation.outcomes import Outcome
from viewcone.shared.models.snapshots import StoredSnapshot, load_snapshot
from viewcone.shared.pipelines.train import LearningRequest
from viewcone.shared.plans.requests import Plan, Report
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.recognizer.spec import ModelSpec
from viewcone.shared.store.store import Store


class HoldoutResult(Report):
    kind: Literal["holdout"] = "holdout"
    outcomes: list[Outcome]
    trainings: int
    inseparable: list[str]
    usual_odds: float | None = None


class HoldoutRequest(LearningRequest):
    kind: Literal["holdout"] = "holdout"
    training_options: TrainingOptions
    photos: StoredSnapshot
    folds: list[list[str]]  # the photos that each training goes without
    inseparable: list[str]  # landmarks that have none in any fold

    def specs(self, store: Store) -> list[ModelSpec]:
        photos = load_snapshot(store, self.photos)
        rests = [photos.without({*fold, *self.set_aside}) for fold in self.folds]
        return [
            ModelSpec(training_options=self.training_options, frozen=rest, current=rest)
            for rest in rests
        ]

    def plan(self, store: Store, job_id: str, asked_at: datetime) -> Plan:
        from viewcone.shared.pipelines.steps.model import model_step
        from viewcone.shared.pipelines.steps.trials import gathered, trial_steps

        models = list(map(model_step, self.specs(store)))
        trials = [
            step
            for model, photos in zip(models, self.folds, strict=True)
            # Landmarks were placed from these very photos, so context would flatter them.
            for step in trial_steps(job_id, model, photos, use_context=False)
        ]

        def conclude(context: StepContext) -> HoldoutResult:
            return HoldoutResult(
                outcomes=gathered(context, trials),
                trainings=len(self.folds),
                inseparable=self.inseparable,
                usual_odds=usual_odds(self.training_options),
                failures=self.failures,
            )

        return Plan([*(part for model in models for part in model.needs), *trials], conclude)

    def needed_photos(self, store: Store) -> set[str]:
        return load_snapshot(store, self.photos).labels().keys() - self.set_aside

    def needed_snapshots(self) -> list[str]:
        return [self.photos] if isinstance(self.photos, str) else []
