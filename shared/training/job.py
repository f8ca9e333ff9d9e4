"""The training job: build every part, then publish the model in one step."""

from datetime import datetime
from functools import partial

from shared.jobs.requests import TrainReport, TrainRequest
from shared.jobs.steps import Plan
from shared.jobs.workshop import Workshop
from shared.models.manifest import Manifest, save_manifest
from shared.models.registry import ModelEntry, register
from shared.training.blueprint import blueprint_of, manifest_of, steps_of


def plan_training(request: TrainRequest, asked_at: datetime) -> Plan:
    blueprint = blueprint_of(request.design)
    manifest = manifest_of(request.design, blueprint)
    return Plan(steps_of(blueprint), partial(_publish, request, manifest, asked_at), commits=True)


def _publish(
    request: TrainRequest, manifest: Manifest, asked_at: datetime, workshop: Workshop
) -> TrainReport:
    # A damaged part raises here, and is built again before anything is published.
    for key in manifest.part_keys():
        workshop.store.intact_bytes(key)
    save_manifest(workshop.store, manifest)
    landmarks = request.design.current.landmarks
    entry = ModelEntry(
        id=manifest.id,
        recipe=request.design.recipe,
        landmarks=len(landmarks),
        photos=sum(map(len, landmarks.values())),
        revision=request.revision,
        trained_at=asked_at,
    )
    return TrainReport(
        model=entry.id,
        landmarks=entry.landmarks,
        photos=entry.photos,
        published=register(workshop.store, entry, request.publish),
        failures=request.failures,
    )
