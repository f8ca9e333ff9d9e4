"""Which plan serves which request."""

from viewcone.shared.jobs.records import Job
from viewcone.shared.jobs.requests import (
    AuditRequest,
    HoldoutRequest,
    IngestRequest,
    RecognizeRequest,
    TrainRequest,
)
from viewcone.shared.jobs.steps import Plan


def plan_of(job: Job) -> Plan:
    """The same job always gives the same plan, in any process."""
    # Imported on demand: a process that only answers queries need not load what trains.
    match job.request:
        case IngestRequest():
            from viewcone.shared.catalogue.ingestion import plan_ingest

            return plan_ingest(job.id, job.request)
        case TrainRequest():
            from viewcone.shared.training.job import plan_training

            return plan_training(job.id, job.request, job.created_at)
        case AuditRequest():
            from viewcone.shared.curation.audit import plan_audit

            return plan_audit(job.request)
        case HoldoutRequest():
            from viewcone.shared.curation.holdout import plan_holdout

            return plan_holdout(job.id, job.request)
        case RecognizeRequest():
            from viewcone.shared.recognition.job import plan_recognition

            return plan_recognition(job.id, job.request)
    raise AssertionError(f"job {job.id} is open, yet has no request")
