"""How each kind of job's result is printed."""

from collections import Counter
from collections.abc import Sequence

import typer

from viewcone.coordinator.cli.output import complain, note, print_json, print_table, say
from viewcone.shared.curation.outcomes import Comparison
from viewcone.shared.errors import Failure
from viewcone.shared.jobs.records import Job
from viewcone.shared.labelling.pile import Proposal
from viewcone.shared.names import counted
from viewcone.shared.pipelines.audit import AuditResult
from viewcone.shared.pipelines.holdout import HoldoutResult
from viewcone.shared.pipelines.ingest import IngestReport
from viewcone.shared.pipelines.label import LabelResult
from viewcone.shared.pipelines.recognize import Answers
from viewcone.shared.pipelines.train import TrainReport
from viewcone.shared.recognizer.answers import Answer


def finish(job: Job, as_json: bool) -> None:
    """Print an ended job's result, and exit with 1 unless all went well."""
    print_result(job, as_json)
    if not job.went_well:
        raise typer.Exit(1)


def print_result(job: Job, as_json: bool) -> None:
    match job.result:
        case None:
            complain(f"job {job.id} {job.state}" + (f": {job.error}" if job.error else ""))
            return
        case Answers(answers=answers) if as_json:
            print_json(*answers)
        case Answers(answers=answers):
            print_answers(answers)
        case LabelResult(proposals=proposals) if as_json:
            print_json(*proposals)
        case LabelResult(proposals=proposals):
            print_proposals(proposals)
        case AuditResult() | HoldoutResult() | TrainReport(check=Comparison()):
            from viewcone.coordinator.cli.curation_results import print_curation  # it loads OpenCV

            print_curation(job, as_json)
            if isinstance(job.result, TrainReport) and not as_json:
                print_training(job.result)
        case report if as_json:
            print_json({"job": job.id, **report.model_dump(mode="json")})
        case IngestReport() as report:
            print_ingest(report)
            if report.added or report.updated or report.removed or report.moved or report.replaced:
                note(f"To take it back: viewcone ingest --undo {job.id}")
        case TrainReport() as report:
            print_training(report)
        case report:
            print_json(report)
    print_failures(job.result.failed_photos())


def print_failures(failures: Sequence[Failure]) -> None:
    for failure in failures:
        complain(f"{failure.photo}: {failure.error}")


def print_answers(answers: Sequence[Answer | Failure]) -> None:
    rows = [
        (answer.photo, _names(answer), f"{answer.confidence:.2f}", answer.context)
        if answer.landmark
        else (answer.photo, "unknown", None, answer.context)
        for answer in answers
        if isinstance(answer, Answer)
    ]
    if rows:
        print_table(["Photo", "Landmark", ">Confidence", "Context"], rows)


def _names(answer: Answer) -> str:
    others = ", ".join(each.landmark for each in answer.visible[1:])
    return f"{answer.landmark} (also {others})" if others else f"{answer.landmark}"


def print_proposals(proposals: Sequence[Proposal]) -> None:
    counts = Counter(proposal.landmark for proposal in proposals)
    unnamed = counts.pop(None, 0)
    if counts:
        print_table(["Landmark", ">Photos"], counts.most_common())
    new = {each.group for each in proposals if each.group and not each.landmark}
    say(f"Proposed a landmark for {counted(counts.total(), 'photo')}, and none for {unnamed:,}.")
    if new:
        say(f"{counted(len(new), 'group')} of those may be new landmarks.")


def print_ingest(report: IngestReport, verb: str = "Added") -> None:
    news = f" and {counted(len(report.new_landmarks), 'landmark')}" if report.new_landmarks else ""
    counts = {
        "updated": report.updated,
        "replaced": report.replaced,
        "moved": report.moved,
        "removed": report.removed,
        "already in": report.already_in,
        "passed over as not photos": report.passed_over,
        "kept though their files were passed over": report.unread,
        "with a sidecar that cannot be read": report.unread_sidecars,
        "failed": len(report.failures),
    }
    others = "".join(f"; {count:,} {what}" for what, count in counts.items() if count)
    say(f"{verb} {counted(report.added, 'photo')}{news}{others}.")
    for old, new in report.renamed.items():
        say(f"  '{old}' follows its folder, as '{new}'")
    for name in report.removed_landmarks:
        say(f"  '{name}' goes with its folder")
    for what, count in report.respected.items():
        say(f"  {counted(count, 'file')} {what}")
    if report.respected:
        say("  Earlier changes stand. --restore lets these files undo removals and moves.", "dim")


def print_training(report: TrainReport) -> None:
    size = f"{counted(report.landmarks, 'landmark')}, {counted(report.photos, 'photo')}"
    if report.published:
        say(f"Published model {report.model}: {size}.")
    elif report.held_back:
        say(f"Held back model {report.model}: it does clearly worse on the check set.", "red")
        say(f"The published model goes on. To overrule: viewcone models publish {report.model}")
    else:
        say(f"Built model {report.model}: {size}.")
        say(f"It is not published. `viewcone models publish {report.model}` does that.")
