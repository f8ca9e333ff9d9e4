"""The steps whose results are a model's parts, for each method."""

from typing import Any

from viewcone.shared.config import PAPER_2012, PAPER_2014, Method, PhraseConfig
from viewcone.shared.errors import ConflictError
from viewcone.shared.features.local import MATCHING_RECIPE, PAPER_RECIPE
from viewcone.shared.jobs.step_context import StepContext, UnusablePhotoError
from viewcone.shared.jobs.steps import Step, in_build_order
from viewcone.shared.models.manifest import Design, Manifest, manifest_key, save_manifest
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.training.matching_parts import matching_parts
from viewcone.shared.training.phrase_parts import phrase_parts

Blueprint = dict[str, list[Step[Any]]]

PHRASE_SETTINGS = {
    # Beside verification, phrases only break ties, so a smaller and quicker dictionary does.
    Method.DEFAULT: PhraseConfig(
        words=800, max_candidates=1500, phrases_per_landmark=1000, sample_photos=256
    ),
    Method.PAPER: PAPER_2014,
    Method.PAPER_2012: PAPER_2012,
}


def blueprint_of(design: Design) -> Blueprint:
    if not design.current.landmarks:
        raise ConflictError("no landmark has a usable photo: run `viewcone ingest` first")
    settings = PHRASE_SETTINGS[design.recipe.method]
    if design.recipe.method is Method.DEFAULT:
        return matching_parts(design) | phrase_parts(design, MATCHING_RECIPE, settings)
    return phrase_parts(design, PAPER_RECIPE, settings)


def steps_of(blueprint: Blueprint) -> list[Step[Any]]:
    return [step for role in blueprint.values() for step in role]


def manifest_of(design: Design, blueprint: Blueprint) -> Manifest:
    parts = {role: [step.key for step in steps] for role, steps in blueprint.items()}
    return Manifest(design=design, parts=parts)


def assembled(design: Design) -> Step[Manifest]:
    """The step after which a model can be loaded. It stays out of the registry."""
    blueprint = blueprint_of(design)
    manifest = manifest_of(design, blueprint)

    def build(context: StepContext) -> Manifest:
        save_manifest(context.store, manifest)
        return manifest

    return Step("model", manifest_key(manifest.id), build, Manifest, tuple(steps_of(blueprint)))


def rebuild_part(context: StepContext, manifest: Manifest, key: str) -> None:
    """Make a model's lost part again, here and now, with whatever else that takes."""
    steps = {step.key: step for step in in_build_order(steps_of(blueprint_of(manifest.design)))}
    pending = [key]
    while pending:
        try:
            if pending[-1] not in steps:
                raise LostObjectError(pending[-1])
            steps[pending[-1]].run(context)
            pending.pop()
        except (LostObjectError, UnusablePhotoError) as error:
            if not isinstance(error, LostObjectError) or error.key in pending:
                raise ConflictError(
                    f"model {manifest.id} has lost a part that cannot be made again: "
                    "run `viewcone train --full`"
                ) from error
            pending.append(error.key)
