"""Asking which landmarks a pile of photos shows."""

import logging
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from viewcone.coordinator.actions.ingest import uploading
from viewcone.coordinator.actions.jobs import accept, identical_open_job
from viewcone.coordinator.actions.pile import tags_of
from viewcone.coordinator.actions.training import choose_training_options
from viewcone.shared import hashes
from viewcone.shared.catalogue.incoming import UNGROUPED, IncomingPhoto
from viewcone.shared.catalogue.pile import members_of
from viewcone.shared.catalogue.returns import is_erased
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.config import Method, TrainingOptions
from viewcone.shared.errors import BadInputError, ConflictError, Failure, UnreadablePhotoError
from viewcone.shared.jobs.erasure import erase_late_arrivals
from viewcone.shared.jobs.records import Job, new_job_id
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
    options, note = _options_for(store, len(found.photos), deep)
    job_id, catalogue = new_job_id(), read_catalogue(store)
    with uploading(store, job_id, on_file) as (keep, file_done):

        def upload(file: PhotoFile) -> PilePhoto | Failure | None:
            try:
                data = read_photo_file(file.path)
                photo = hashes.photo_id(data)
                if is_erased(catalogue, IncomingPhoto(photo, "", picture=picture_id(data))):
                    return None
                read_header(data)
            except UnreadablePhotoError as error:
                return Failure(name_of(file.path), str(error))
            keep(photo, data)
            return PilePhoto(photo, name_of(file.path), file.given_tags())

        pile, failures = [], [Failure(name_of(path), cause) for path, cause in found.problems]
        paths = defaultdict(list)
        for outcome in in_threads(upload, found.photos):
            file_done()
            if isinstance(outcome, PilePhoto):
                pile.append(outcome)
                paths[outcome.id].append(outcome.source)
            elif outcome:
                failures.append(outcome)
        request = LabelRequest(
            pile=pile, training_options=options, model=_proposing_model(store), failures=failures
        )
        summary = counted(len(pile), "photo") + note
        return identical_open_job(store, request) or accept(
            store, request, summary, job_id, paths=paths
        )


def submit_grouping(store: Store) -> Job:
    """Accept a job that groups the pile's photos that are in no group yet."""
    if not (waiting := list(members_of(read_catalogue(store), UNGROUPED))):
        raise ConflictError("no photo in the pile waits to be grouped")
    options, note = _options_for(store, len(waiting), None)
    pile = [PilePhoto(it.incoming.photo, it.incoming.source, tags_of(it)) for it in waiting]
    request = LabelRequest(
        pile=pile, training_options=options, model=_proposing_model(store), is_kept=True
    )
    summary, paths = counted(len(pile), "photo") + note, {it.id: [it.source] for it in pile}
    job = identical_open_job(store, request) or accept(store, request, summary, paths=paths)
    erase_late_arrivals(store, job.id, paths)
    return job


def _options_for(store: Store, photos: int, deep: bool | None) -> tuple[TrainingOptions, str]:
    """The options for grouping this many photos, and a text to add to the job's summary."""
    if photos > MOST_PHOTOS:
        raise BadInputError(
            f"a pile may have {MOST_PHOTOS:,} photos: label it district by district"
        )
    options, _, warning = choose_training_options(store, deep=deep, needs_photos=False)
    if warning:
        log.warning("%s", warning)
    return options, f", {options.label}" if warning else ""


def _proposing_model(store: Store) -> str | None:
    """The id of the model that proposes names for groups, which is the published one.

    The papers' models are not used, as they never say "unknown".
    """
    registry = REGISTRY.read(store)
    if registry.published and registry.find(None).training_options.method is not Method.DEFAULT:
        log.warning('The published model never says "unknown", so it names no group.')
        return None
    return registry.published
