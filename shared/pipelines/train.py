"""The training job: build every part, try the model on the check set, then publish it."""

from contextlib import suppress
from datetime import datetime
from typing import Literal, Self

from viewcone.shared.curation.outcomes import Comparison, compare
from viewcone.shared.models.manifest import load_manifest
from viewcone.shared.models.registry import REGISTRY, ModelEntry, register
from viewcone.shared.models.snapshots import StoredSpec, load_spec
from viewcone.shared.plans.requests import Plan, Report, Request
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.recognizer.spec import ModelSpec, Snapshot
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store


class TrainReport(Report):
    kind: Literal["train"] = "train"
    model: str
    landmarks: int
    photos: int
    published: bool
    is_same: bool = False  # it is the model that was published already
    held_back: bool = False
    check: Comparison | None = None
    warning: str | None = None  # why it has no learned features, though they were not turned down

    @property
    def went_well(self) -> bool:
        return super().went_well and not self.held_back


class LearningRequest(Request):
    """For a job that learns from stored photos, and can go on without one."""

    queue = "train"
    set_aside: set[str] = set()

    def without(self, photo: str) -> Self:
        return self.model_copy(update={"set_aside": self.set_aside | {photo}})


class ModelRequest(LearningRequest):
    spec: StoredSpec

    def loaded(self, store: Store) -> ModelSpec:
        return load_spec(store, self.spec).without(self.set_aside)

    def needed_photos(self, store: Store) -> set[str]:
        return self.loaded(store).photos

    def needed_snapshots(self) -> set[str]:
        return self.spec.snapshot_keys()


class TrainRequest(ModelRequest):
    kind: Literal["train"] = "train"
    revision: int
    publish: bool = True
    no_deep: bool = False
    warning: str | None = None
    # The check set's photos, and the published model that the new one is held against.
    checks: list[str] = []
    baseline: str | None = None
    published_before: str | None = None

    def plan(self, store: Store, job_id: str, asked_at: datetime) -> Plan:
        from viewcone.shared.pipelines.steps.model import model_step
        from viewcone.shared.pipelines.steps.trials import gathered, trial_steps

        model = model_step(spec := self.loaded(store))
        baseline = self.baseline if self.baseline != keys.last_name(model.key) else None
        before = trial_steps(job_id, baseline, self.checks, use_context=True) if baseline else []
        after = trial_steps(job_id, model, self.checks, use_context=True) if baseline else []

        def conclude(context: StepContext) -> TrainReport:
            # A damaged part raises here, and is built again before anything is published.
            for key in {part.key for part in model.needs} - _published_segments(context.store):
                context.store.intact_bytes(key)
            outcomes = gathered(context, before), gathered(context, after)
            check = compare(baseline, *outcomes) if baseline else None
            return self._publish(context, model.build(context).id, spec.current, check, asked_at)

        return Plan([*model.needs, model, *before, *after], conclude, commits=True)

    def needed_models(self) -> list[str]:
        return [self.baseline] if self.baseline else []

    def _publish(
        self,
        context: StepContext,
        model: str,
        photos: Snapshot,
        check: Comparison | None,
        asked_at: datetime,
    ) -> TrainReport:
        landmarks = photos.landmarks
        entry = ModelEntry(
            id=model,
            training_options=self.spec.training_options,
            landmarks=len(landmarks),
            photos=sum(map(len, landmarks.values())),
            revision=self.revision,
            trained_at=asked_at,
            held_back=bool(check and check.clearly_worse),
            no_deep=self.no_deep,
        )
        publish = self.publish and not entry.held_back
        return TrainReport(
            model=model,
            is_same=model == self.published_before,
            landmarks=entry.landmarks,
            photos=entry.photos,
            published=register(context.store, entry, publish, context.commit),
            held_back=entry.held_back,
            check=check,
            warning=self.warning,
            failures=self.failures,
        )


def _published_segments(store: Store) -> set[str]:
    """These are not checked again: they are most of a large model, and were checked when new."""
    with suppress(LostObjectError):
        if published := REGISTRY.read(store).published:
            return set(load_manifest(store, published).parts.get("segments", []))
    return set()
