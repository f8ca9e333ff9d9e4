"""What came of a job, as it stands today."""

from viewcone.coordinator.actions.audit import audit_view
from viewcone.coordinator.actions.listings import JobView, job_view
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.undo import is_undoable
from viewcone.shared.jobs.records import Job
from viewcone.shared.names import counted, some_of
from viewcone.shared.pipelines.audit import AuditResult
from viewcone.shared.pipelines.ingest import IngestReport
from viewcone.shared.pipelines.label import LabelResult
from viewcone.shared.pipelines.recognize import Answers
from viewcone.shared.pipelines.train import TrainReport
from viewcone.shared.recognizer.answers import Answer
from viewcone.shared.store.store import Store


class JobEntry(JobView):
    outcome: str | None  # its result, in words
    held_back: bool
    undoable: bool
    undone: bool


def job_entry(store: Store, catalogue: Catalogue, job: Job) -> JobEntry:
    return JobEntry(
        **dict(job_view(store, job)),
        outcome=_outcome(catalogue, job),
        held_back=isinstance(job.result, TrainReport) and job.result.held_back,
        undoable=job.has_ended and is_undoable(catalogue, job.id),
        undone=job.id in catalogue.undone_ingests,
    )


def _outcome(catalogue: Catalogue, job: Job) -> str | None:
    match result := job.result:
        case IngestReport():
            counts = {
                "added": result.added,
                "changed": result.updated,
                "already in": result.already_in,
                "skipped, as raw files or no photos": result.passed_over,
                **result.respected,
            }
            return "; ".join(f"{count:,} {what}" for what, count in counts.items() if count) or None
        case TrainReport():
            fate = "published" if result.published else "kept as a candidate"
            fate = "worse on the check set" if result.held_back else fate
            made = f"a model of {counted(result.photos, 'photo')} was {fate}"
            made = "nothing had changed, so the published model stays" if result.is_same else made
            return ". ".join(filter(None, [made, result.warning]))
        case AuditResult():
            found = result.suspects or result.pairs
            left = audit_view(catalogue, result).total
            return f"{counted(left, 'finding')} left to look at" if found else "no findings"
        case LabelResult():
            return some_of(it.landmark or "no proposal" for it in result.proposals) or None
        case Answers():
            answers = (it for it in result.answers if isinstance(it, Answer))
            return some_of(answer.landmark or "unknown" for answer in answers) or None
    return None
