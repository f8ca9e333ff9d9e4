"""A job that builds models goes on without a photo that it cannot use."""

from viewcone.shared.catalogue.records import CATALOGUE
from viewcone.shared.errors import Failure
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import Job
from viewcone.shared.jobs.requests import ModelRequest
from viewcone.shared.jobs.step_context import UnusablePhotoError
from viewcone.shared.store.store import Store


def set_aside(store: Store, job_id: str, error: UnusablePhotoError) -> bool:
    """Take the photo out of the job's designs, and say whether that is a way forward."""
    photo = CATALOGUE.read(store).photos.get(error.photo)

    def edit(job: Job) -> Job:
        request = job.request
        if not isinstance(request, ModelRequest):
            return job
        if photo and any(photo.id in design.current.labels() for design in request.designs):
            failures = [*request.failures, Failure(photo.source, str(error))]
            request = request.model_copy(update={"failures": failures})
        return job.model_copy(update={"request": request.without(error.photo)})

    job = ledger.change_open_job(store, job_id, edit)
    return job.has_ended or isinstance(job.request, ModelRequest)
