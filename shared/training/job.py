"""The training job: build every part, try the model on the check set, then publish it."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from viewcone.shared.curation.outcomes import Comparison, compare
from viewcone.shared.curation.trying import gathered, trial_steps
from viewcone.shared.jobs.requests import TrainReport, TrainRequest
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.jobs.steps import Plan, Step
from viewcone.shared.models.manifest import Manifest
from viewcone.shared.models.registry import ModelEntry, register
from viewcone.shared.store import keys
from viewcone.shared.training.blueprint import assembled

Check = Callable[[StepContext], Comparison | None]


def plan_training(job_id: str, request: TrainRequest, asked_at: datetime) -> Plan:
    model = assembled(request.design)
    trials, check = _plan_check(job_id, request, model)
    conclude = partial(_publish, request, model, check, asked_at)
    return Plan([*model.needs, *trials], conclude, commits=True)


def _plan_check(
    job_id: str, request: TrainRequest, model: Step[Manifest]
) -> tuple[list[Step[Any]], Check]:
    baseline = request.baseline
    if baseline is None or baseline == keys.last_name(model.key):
        return [], lambda _: None
    before = trial_steps(job_id, baseline, request.checks, use_context=True)
    after = trial_steps(job_id, model, request.checks, use_context=True)

    def check(context: StepContext) -> Comparison:
        return compare(baseline, gathered(context, before), gathered(context, after))

    return [*before, *after], check


def _publish(
    request: TrainRequest,
    model: Step[Manifest],
    check: Check,
    asked_at: datetime,
    context: StepContext,
) -> TrainReport:
    # A damaged part raises here, and is built again before anything is published.
    for part in model.needs:
        context.store.intact_bytes(part.key)
    manifest, comparison = model.build(context), check(context)
    landmarks = request.design.current.landmarks
    entry = ModelEntry(
        id=manifest.id,
        recipe=request.design.recipe,
        landmarks=len(landmarks),
        photos=sum(map(len, landmarks.values())),
        revision=request.revision,
        trained_at=asked_at,
        held_back=bool(comparison and comparison.clearly_worse),
    )
    return TrainReport(
        model=entry.id,
        landmarks=entry.landmarks,
        photos=entry.photos,
        published=register(context.store, entry, request.publish and not entry.held_back),
        held_back=entry.held_back,
        check=comparison,
        failures=request.failures,
    )
