"""Asking which landmarks a pile of photos shows."""

import logging
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from viewcone.coordinator.actions.ingest import uploading
from viewcone.coordinator.actions.jobs import accept, identical_open_job
from viewcone.coordinator.actions.pile import tags_of
from viewcone.coordinator.actions.training import choose_recipe
from viewcone.shared import hashes
from viewcone.shared.catalogue.offers import UNGROUPED, Offer
from viewcone.shared.catalogue.pile import members_of
from viewcone.shared.catalogue.returns import is_erased
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.config import Method, Recipe
from viewcone.shared.errors import BadInputError, ConflictError, Failure, UnreadablePhotoError
from viewcone.shared.jobs.records import Job, new_job_id
from viewcone.shared.jobs.traces import erase_late_arrivals
from viewcone.shared.labelling.pile import PilePhoto
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.names import counted
from viewcone.shared.photos.files import read_photo_file
from viewcone.shared.photos.folders import FoundPhotos, PhotoFile
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.pictures import picture_id
from viewcone.shared.photos.sources import OnProgress
from viewcone.shared.pipelines.label import LabelRequest
from viewcone.shared.store.store import Store
from viewcone.shared.threads import in_threads

log = logging.getLogger(__name__)

# Each photo's first stage goes through the whole pile. At this size that is a third of the work.
MOST_PHOTOS = 100_000


def submit_labelling(
    store: Store,
    found: FoundPhotos,
    name_of: Callable[[Path], str],
    deep: bool | None = None,
    on_file: OnProgress = lambda: None,
) -> Job:
    """The photos and their features stay in the store for an ingest, until the job expires."""
    recipe, note = _recipe_for(store, len(found.photos), deep)
    job_id, catalogue = new_job_id(), read_catalogue(store)
    with uploading(store, job_id, on_file) as (keep, on_offer):

        def upload(file: PhotoFile) -> PilePhoto | Failure | None:
            try:
                data = read_photo_file(file.path)
                photo = hashes.photo_id(data)
                if is_erased(catalogue, Offer(photo, "", picture=picture_id(data))):
                    return None
                read_header(data)
            except UnreadablePhotoError as error:
                return Failure(name_of(file.path), str(error))
            keep(photo, data)
            return PilePhoto(photo, name_of(file.path), file.given_tags())

        pile, failures = [], [Failure(name_of(path), cause) for path, cause in found.problems]
        paths = defaultdict(list)
        for outcome in in_threads(upload, found.photos):
            on_offer()
            if isinstance(outcome, PilePhoto):
                pile.append(outcome)
                paths[outcome.id].append(outcome.source)
            elif outcome:
                failures.append(outcome)
        request = LabelRequest(pile=pile, recipe=recipe, model=_judge(store), failures=failures)
        summary = counted(len(pile), "photo") + note
        return identical_open_job(store, request) or accept(
            store, request, summary, job_id, paths=paths
        )


def submit_grouping(store: Store) -> Job:
    """Of the photos in the catalogue's pile that are in no group yet."""
    if not (waiting := list(members_of(read_catalogue(store), UNGROUPED))):
        raise ConflictError("no photo in the pile waits to be grouped")
    recipe, note = _recipe_for(store, len(waiting), None)
    pile = [PilePhoto(it.offer.photo, it.offer.source, tags_of(it)) for it in waiting]
    request = LabelRequest(pile=pile, recipe=recipe, model=_judge(store), is_kept=True)
    summary, paths = counted(len(pile), "photo") + note, {it.id: [it.source] for it in pile}
    job = identical_open_job(store, request) or accept(store, request, summary, paths=paths)
    erase_late_arrivals(store, job.id, paths)
    return job


def _recipe_for(store: Store, photos: int, deep: bool | None) -> tuple[Recipe, str]:
    """With what a summary should add."""
    if photos > MOST_PHOTOS:
        raise BadInputError(
            f"a pile may have {MOST_PHOTOS:,} photos: label it district by district"
        )
    recipe, _, warning = choose_recipe(store, deep=deep, needs_photos=False)
    if warning:
        log.warning("%s", warning)
    return recipe, f", {recipe.label}" if warning else ""


def _judge(store: Store) -> str | None:
    """The published model, unless it is one of the papers', which name every photo."""
    registry = REGISTRY.read(store)
    if registry.published and registry.find(None).recipe.method is not Method.DEFAULT:
        log.warning('The published model never says "unknown", so it names no group.')
        return None
    return registry.published
