from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from viewcone.coordinator.actions import audit
from viewcone.coordinator.actions.audit import AuditView
from viewcone.coordinator.actions.fixes import Action, Fix, FixReport, apply_fixes
from viewcone.coordinator.cli.curation_results import print_audit
from viewcone.coordinator.cli.job_progress import detach_job, run_job, service_for_jobs
from viewcone.coordinator.cli.options import AsJson, Detach
from viewcone.coordinator.cli.output import note, print_json, say
from viewcone.coordinator.cli.photos import by_content
from viewcone.coordinator.cli.results import finish, print_failures
from viewcone.coordinator.evaluation.contact_sheet import contact_sheet
from viewcone.coordinator.evaluation.fix_table import fixes_as_csv, read_fixes
from viewcone.coordinator.inputs.notes import errors_at
from viewcone.coordinator.inputs.readers import parse_apart
from viewcone.coordinator.inputs.tables import table_bytes
from viewcone.coordinator.service import Service
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import ConflictError, NotFoundError
from viewcone.shared.jobs.records import Job
from viewcone.shared.names import printable
from viewcone.shared.pipelines.audit import AuditResult
from viewcone.shared.store.store import Store

FIXES, SHEET = "fixes.csv", "contact-sheet.html"

command = typer.Typer(
    help="Find reference photos that look misfiled, and landmarks that overlap.\n\n"
    f"Without a subcommand, it runs an audit. It writes {SHEET}, which shows the "
    f"evidence, and {FIXES}, which you edit and give to `viewcone audit apply`."
)

Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        file_okay=False,
        help="Write the contact sheet and the table of fixes into this folder. Without it, "
        "they go into audit-<time>, or nowhere with --json.",
    ),
]
Pairs = Annotated[
    bool, typer.Option("--pairs", help="List only the pairs of landmarks that overlap.")
]
Dismissed = Annotated[
    bool, typer.Option("--dismissed", help="Also list the suspects that were dismissed.")
]


@command.callback(invoke_without_command=True)
def _run(
    context: typer.Context,
    out: Out = None,
    pairs: Pairs = False,
    dismissed: Dismissed = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    if context.invoked_subcommand:
        return
    if detach and out:
        raise typer.BadParameter("with --detach, `viewcone audit show --out DIR` writes the files")
    _prepare(out)
    with service_for_jobs() as service:
        job = audit.submit_audit(service.store)
        if detach:
            detach_job(service, job, as_json)
            return
        job = run_job(service, job)
    _present(service.store, job, out, pairs, dismissed, as_json)


@command.command()
def show(
    out: Out = None, pairs: Pairs = False, dismissed: Dismissed = False, as_json: AsJson = False
) -> None:
    """Show the latest audit again, without the findings that have been dealt with since."""
    store = Service().store
    if not (job := audit.latest_audit(store)):
        raise NotFoundError("there is no recent audit: run `viewcone audit`")
    _prepare(out)
    _present(store, job, out, pairs, dismissed, as_json)


@command.command()
def apply(
    table: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help=f"Read the fixes from this {FIXES}, which an audit wrote."
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Carry out every row that has an action: move, remove, merge or dismiss."""
    with errors_at(printable(table)):
        fixes = parse_apart(read_fixes, table_bytes(table))
    _print_fixes(apply_fixes(Service().store, fixes), as_json)


@command.command()
def dismiss(
    suspects: Annotated[
        list[str],
        typer.Argument(
            metavar="SUSPECT...",
            help="Dismiss these suspects. Give a photo's id or file, or a pair's id.",
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Say that suspects are fine as they are. No later audit lists them."""
    store = Service().store
    fixes = [Fix(suspect, Action.DISMISS) for suspect in by_content(store, suspects)]
    _print_fixes(apply_fixes(store, fixes), as_json)


def _prepare(out: Path | None) -> None:
    """Fail now, rather than after the work."""
    if out and (out / FIXES).exists():
        raise ConflictError(
            f"{printable(out / FIXES)} may hold your edits: give --out a new folder"
        )
    if out:
        out.mkdir(mode=0o700, parents=True, exist_ok=True)


def _present(
    store: Store, job: Job, out: Path | None, pairs: bool, dismissed: bool, as_json: bool
) -> None:
    if not isinstance(job.result, AuditResult):
        return finish(job, as_json)
    view = audit.audit_view(read_catalogue(store), job.result, dismissed)
    print_audit(view, as_json, pairs)
    if out or (not as_json and (view.suspects or view.pairs)):
        _write(store, view, out or Path(f"audit-{datetime.now():%y%m%d-%H%M%S}"))
    print_failures(view.failures)
    raise typer.Exit(0 if job.went_well else 1)


def _write(store: Store, view: AuditView, folder: Path) -> None:
    _prepare(folder)
    (folder / FIXES).write_bytes(fixes_as_csv(read_catalogue(store), view))
    (folder / SHEET).touch(0o600)  # it holds photos that are not showable
    (folder / SHEET).write_text(contact_sheet(store, view), encoding="utf-8")
    note(f"Look through {folder / SHEET} and edit {FIXES} beside it.")
    note(f"Then: viewcone audit apply {folder / FIXES}")


def _print_fixes(report: FixReport, as_json: bool) -> None:
    if as_json:
        print_json(report)
        return
    counts = [f"{count:,} {what.replace('_', ' ')}" for what, count in report if count]
    say(f"{', '.join(counts)}." if counts else "No row has an action, so nothing changed.")
    if report.moved or report.removed or report.merged:
        note("`viewcone train` builds a model of the corrected catalogue.")
