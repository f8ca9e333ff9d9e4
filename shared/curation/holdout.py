"""The holdout job: throwaway models, each tried on the photos that it went without."""

from viewcone.shared.curation.trying import gathered, trial_steps
from viewcone.shared.jobs.requests import HoldoutRequest, HoldoutResult
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.jobs.steps import Plan
from viewcone.shared.training.blueprint import assembled


def plan_holdout(job_id: str, request: HoldoutRequest) -> Plan:
    trials = [
        step
        for design, photos in zip(request.designs, request.folds, strict=True)
        # Landmarks were placed from these very photos, so context would flatter them.
        for step in trial_steps(job_id, assembled(design), photos, use_context=False)
    ]

    def conclude(context: StepContext) -> HoldoutResult:
        return HoldoutResult(
            outcomes=gathered(context, trials),
            trainings=len(request.folds),
            inseparable=request.inseparable,
            failures=request.failures,
        )

    return Plan(trials, conclude)
