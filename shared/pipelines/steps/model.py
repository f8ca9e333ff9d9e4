"""The step that completes a model in a store, and building a lost part again."""

from itertools import starmap
from typing import Any

from pydantic import BaseModel

from viewcone.shared import hashes
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import ConflictError, UnusablePhotoError
from viewcone.shared.graph import Step, in_build_order
from viewcone.shared.models.manifest import Manifest, manifest_key, save_manifest
from viewcone.shared.models.snapshots import load_spec, save_snapshot, stored_form
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.plans.steps import missing_steps
from viewcone.shared.recognizer.spec import ModelSpec
from viewcone.shared.recognizer.training.model import StepsByRole, steps_by_role
from viewcone.shared.store.checksum import LostObjectError


def model_step(spec: ModelSpec) -> Step[Manifest]:
    """The step after which a model can be loaded. It stays out of the registry."""
    by_role = steps_by_role(spec)
    parts = _keys_of(by_role)
    stored, snapshots = stored_form(spec)
    id_ = hashes.digest(parts, stored.model_dump(include={"current", "config"}))[:12]
    manifest = Manifest(id=id_, spec=stored, parts=parts)
    needs = [*_steps_of(by_role), *starmap(_snapshot_step, snapshots.items())]

    def build(context: StepContext) -> Manifest:
        save_manifest(context.store, manifest)
        return manifest

    return Step("model", manifest_key(id_), build, Manifest, tuple(needs))


def _snapshot_step(key: str, snapshot: BaseModel) -> Step[BaseModel]:
    def build(context: StepContext) -> BaseModel:
        save_snapshot(context.store, snapshot)
        return snapshot

    return Step("snapshots", key, build, type(snapshot))


def mended(context: StepContext, manifest: Manifest) -> Manifest:
    """The model with all its parts, of which any that are lost are built here and now.

    Today's steps build them, and may give other results than those of its training did. So all its
    parts are then today's, which fit each other.
    """
    if context.store.existing(manifest.part_keys()) == set(manifest.part_keys()):
        return manifest
    spec = load_spec(context.store, manifest.spec)
    damaged: set[str] = set()
    while True:
        by_role = steps_by_role(spec)
        try:
            for step in missing_steps(context.store, _steps_of(by_role)):
                step.run(context)
            return Manifest(id=manifest.id, spec=manifest.spec, parts=_keys_of(by_role))
        except (LostObjectError, UnusablePhotoError) as error:
            made = {step.key for step in in_build_order(_steps_of(by_role))} - damaged
            if isinstance(error, LostObjectError) and error.key in made:
                damaged.add(error.key)
                continue
            # A photo that has left the catalogue speaks for no landmark, and is not missed.
            gone = spec.photos - read_catalogue(context.store).labels().keys()
            spec = spec.without(gone)
            if not (gone and spec.current.landmarks):
                raise ConflictError(
                    f"model {manifest.id} has lost a part that cannot be made again: "
                    "run `viewcone train --full`"
                ) from error


def _steps_of(by_role: StepsByRole) -> list[Step[Any]]:
    return [step for role in by_role.values() for step in role]


def _keys_of(by_role: StepsByRole) -> dict[str, list[str]]:
    return {role: [step.key for step in steps] for role, steps in by_role.items()}
