"""Every kind of job. A new one is a module beside this, and a line here."""

from viewcone.shared.pipelines import audit, holdout, ingest, label, recognize, train
from viewcone.shared.plans.requests import Request, Result

# The name is stored with each job, and is the `kind` of both classes.
KINDS: dict[str, tuple[type[Request], type[Result]]] = {
    "audit": (audit.AuditRequest, audit.AuditResult),
    "holdout": (holdout.HoldoutRequest, holdout.HoldoutResult),
    "ingest": (ingest.IngestRequest, ingest.IngestReport),
    "label": (label.LabelRequest, label.LabelResult),
    "recognize": (recognize.RecognizeRequest, recognize.Answers),
    "train": (train.TrainRequest, train.TrainReport),
}
