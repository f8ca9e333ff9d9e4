"""A training goes on without a photo that it cannot use."""

from shared.catalogue.admission import Failure
from shared.catalogue.records import CATALOGUE
from shared.jobs import ledger
from shared.jobs.records import Job
from shared.jobs.requests import TrainRequest
from shared.jobs.workshop import UnusablePhotoError
from shared.store.store import Store


def set_aside(store: Store, job_id: str, error: UnusablePhotoError) -> bool:
    """Take the photo out of the job's design, and say whether that is a way forward."""
    photo = CATALOGUE.read(store).photos.get(error.photo)

    def edit(job: Job) -> Job:
        request = job.request
        if not isinstance(request, TrainRequest):
            return job
        design, failures = request.design, request.failures
        current = design.current.without({error.photo})
        if photo and current != design.current:
            failures = [*failures, Failure(photo.source, str(error))]
        frozen = current if error.photo in design.frozen.labels() else design.frozen
        design = design.model_copy(update={"current": current, "frozen": frozen})
        request = request.model_copy(update={"design": design, "failures": failures})
        return job.model_copy(update={"request": request})

    return ledger.change_open_job(store, job_id, edit).kind == "train"
