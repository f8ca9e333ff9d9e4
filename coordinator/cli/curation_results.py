"""How audits, scores and the check set's verdict are printed."""

from collections import Counter
from collections.abc import Sequence

from viewcone.coordinator.actions.audit import AuditView, SuspectView, audit_view
from viewcone.coordinator.actions.checks import CheckChange, check_changes
from viewcone.coordinator.cli.output import note, print_json, print_table, say
from viewcone.coordinator.evaluation.scores import HoldoutScores, Scores, Tally
from viewcone.coordinator.evaluation.trials import holdout_scores
from viewcone.coordinator.service import Service
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.curation.outcomes import Comparison
from viewcone.shared.jobs.records import Job
from viewcone.shared.names import UNKNOWN_FOLDER, counted
from viewcone.shared.pipelines.audit import AuditResult
from viewcone.shared.pipelines.holdout import HoldoutResult
from viewcone.shared.pipelines.train import TrainReport

# Longer lists are cut short for people, and whole in JSON and CSV.
MOST_LISTED = 30


def print_curation(job: Job, as_json: bool) -> None:
    """For results that hold only ids, which the catalogue has to put names to."""
    catalogue = read_catalogue(Service().store)
    match job.result:
        case AuditResult() as result:
            print_audit(audit_view(catalogue, result), as_json)
        case HoldoutResult() as result:
            print_holdout(holdout_scores(catalogue, result), as_json)
        case TrainReport(check=Comparison() as comparison) as report:
            worse = check_changes(catalogue, comparison.worse)
            if as_json:
                print_json({"job": job.id, **dict(report), "check": dict(comparison, worse=worse)})
            else:
                print_check(comparison, worse)


def print_audit(audit: AuditView, as_json: bool, only_pairs: bool = False) -> None:
    if as_json:
        print_json(*(audit.pairs if only_pairs else audit.suspects))
        if audit.pairs and not only_pairs:
            note(f"`viewcone audit show --pairs` lists {counted(len(audit.pairs), 'pair')}.")
        return
    if not only_pairs:
        rows = [(each.photo, each.landmark, _why(each), each.suggested) for each in audit.suspects]
        _print_first_rows(["Photo", "Landmark", "Reason", "Suggested"], rows)
    pairs = [(pair.landmark, pair.other, pair.reason, f"{pair.share:.0%}") for pair in audit.pairs]
    _print_first_rows(["Landmark", "And", "Reason", ">Photos that match"], pairs)
    reasons = Counter(suspect.reason for suspect in audit.suspects)
    found = "".join(f"; {reason}: {count:,}" for reason, count in reasons.items())
    say(f"Audited {counted(audit.photos, 'photo')}{found or '; none looks misfiled'}.")


def print_check(comparison: Comparison, worse: Sequence[CheckChange]) -> None:
    say(
        f"Check set: {comparison.right_after} of {counted(comparison.photos, 'photo')} right, "
        f"against {comparison.right_before} with model {comparison.baseline}."
    )
    landmarks = Counter(each.landmark or UNKNOWN_FOLDER for each in worse)
    if landmarks:
        say(f"Worse: {', '.join(f'{name} ({count})' for name, count in landmarks.most_common())}.")
        rows = [
            (each.photo, each.landmark, each.before or "unknown", each.after or "unknown")
            for each in worse
        ]
        print_table(["Photo", "Shows", "Answer before", "Answer now"], rows)


def print_holdout(scores: HoldoutScores, as_json: bool) -> None:
    if as_json:
        print_json(scores)
        return
    print_scores(scores)
    held_out = counted(scores.known + scores.strangers, "photo")
    say(f"Held out {held_out} over {counted(scores.trainings, 'training')}, without context.")
    if scores.not_scored:
        say(f"Not scored, as all their photos belong together: {', '.join(scores.not_scored)}.")
    if not scores.strangers:
        say("Strangers were not tried: ingest an _unknown folder to see how often they are named.")


def print_scores(scores: Scores) -> None:
    if scores.known:
        headings = ["Landmark", ">Photos", ">Top-1", ">Named rightly", ">Wrongly", ">Unknown"]
        rows = [(tally.landmark, *_cells(tally)) for tally in scores.landmarks]
        print_table(headings, [*rows, ("All", *_cells(scores))])
    if scores.strangers:
        say(f"Named {scores.strangers_named} of {counted(scores.strangers, 'stranger')}.")
    if scores.weak:
        say(f"Weak landmarks: {', '.join(scores.weak)}.")
    confusions = [(each.landmark, each.taken_for, each.photos) for each in scores.confusions]
    _print_first_rows(["Landmark", "Taken for", ">Photos"], confusions)
    levels = [
        (
            f"{each.threshold:.2f}",
            None if each.strictness is None else f"{each.strictness:.3g}",
            each.named_rightly,
            each.missed,
            each.wrong,
            each.strangers_named,
        )
        for each in scores.thresholds
    ]
    outcomes = [">Rightly", ">Missed", ">Wrongly", ">Strangers named"]
    _print_first_rows([">Named from confidence", ">Strictness", *outcomes], levels)


def _cells(tally: Tally) -> tuple[object, ...]:
    rightly = f"{tally.named_rightly} ({tally.named_rightly / tally.known:.1%})"
    return tally.known, f"{tally.top1:.1%}", rightly, tally.named_wrongly, tally.missed


def _why(suspect: SuspectView) -> str:
    distance = f" ({suspect.distance_m / 1000:,.1f} km)" if suspect.distance_m else ""
    return f"{suspect.reason}{distance}{', dismissed' if suspect.dismissed else ''}"


def _print_first_rows(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        say("")
        print_table(headings, rows[:MOST_LISTED])
    if len(rows) > MOST_LISTED:
        say(f"… and {len(rows) - MOST_LISTED:,} more.")
