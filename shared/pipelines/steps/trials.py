"""Steps that try a model, published or not, on stored photos."""

from collections.abc import Sequence
from functools import partial

from viewcone.shared import hashes
from viewcone.shared.catalogue.records import Photo
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.curation.outcomes import Outcome, Outcomes
from viewcone.shared.errors import ConflictError, UnreadablePhotoError
from viewcone.shared.graph import Step
from viewcone.shared.groups import runs_of
from viewcone.shared.models.manifest import Manifest
from viewcone.shared.pipelines.steps.loader import open_model
from viewcone.shared.plans.attempts import CrashesError
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.recognizer.method import Query
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError

BATCH = 16


def trial_steps(
    job_id: str, model: str | Step[Manifest], photos: Sequence[str], use_context: bool
) -> list[Step[Outcomes]]:
    """`model` is a kept model's id, or the step that assembles a new one.

    An answer depends on the catalogue as it stands, so these results belong to one job.
    """
    needs = (model,) if isinstance(model, Step) else ()
    model_id = keys.last_name(model.key) if isinstance(model, Step) else model
    return [
        Step(
            stage="trials",
            key=keys.job_work(job_id, f"trials/{hashes.digest(model_id, batch)}"),
            build=partial(_try_new if needs else _try_kept, model_id, batch, use_context),
            kind=Outcomes,
            needs=needs,
            decodes_photos=True,
        )
        for batch in runs_of(BATCH, photos)
    ]


def gathered(context: StepContext, steps: Sequence[Step[Outcomes]]) -> list[Outcome]:
    return [outcome for step in steps for outcome in context.read(step).outcomes]


def _try_kept(
    model: str, photos: Sequence[str], use_context: bool, context: StepContext
) -> Outcomes:
    """A model that is broken beyond repair must not stand in the way of its successor."""
    try:
        return _try_new(model, photos, use_context, context)
    except (ConflictError, LostObjectError):
        return Outcomes(outcomes=[])


def _try_new(
    model: str, photos: Sequence[str], use_context: bool, context: StepContext
) -> Outcomes:
    catalogue = read_catalogue(context.store)
    outcomes = [
        _outcome(context, model, photo, use_context)
        for photo_id in photos
        if (photo := catalogue.checks.get(photo_id) or catalogue.photos.get(photo_id))
    ]
    return Outcomes(outcomes=list(filter(None, outcomes)))


def _outcome(
    context: StepContext, model_id: str, photo: Photo, use_context: bool
) -> Outcome | None:
    """None for a photo that cannot be read, or whose landmark was removed."""
    with context.attempt(model_id):
        opened = open_model(context.store, model_id)
    truth = read_catalogue(context.store).successor(photo.landmark)
    if photo.landmark and not truth:
        return None
    try:
        with context.attempt(photo.id):
            query = Query(context.store.original(photo.id), photo.tags, use_context)
            answer = opened.use(lambda model, current: model.answer(query, current))
    except (LostObjectError, UnreadablePhotoError, CrashesError):
        return None
    return Outcome(
        photo=photo.id,
        truth=truth.id if truth else None,
        best=answer.candidates[0].landmark_id if answer.candidates else None,
        confidence=answer.confidence,
        named=answer.landmark is not None,
    )
