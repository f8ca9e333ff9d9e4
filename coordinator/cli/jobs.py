from typing import Annotated

import typer

from viewcone.coordinator.actions.listings import JobView, job_view
from viewcone.coordinator.cli.job_progress import detach_job, run_job, service_for_jobs, wait_for
from viewcone.coordinator.cli.options import AsJson, Detach
from viewcone.coordinator.cli.output import note, print_json, print_table, say
from viewcone.coordinator.cli.results import finish, print_result
from viewcone.coordinator.service import Service
from viewcone.shared.jobs import ledger

command = typer.Typer(
    help="List, follow, cancel and retry jobs. Without a subcommand, it lists them."
)

JobId = Annotated[
    str, typer.Argument(metavar="JOB", help="Choose the job by the id that `viewcone jobs` lists.")
]
Limit = Annotated[int, typer.Option(min=1, help="List at most this many ended jobs.")]


@command.callback(invoke_without_command=True)
def _default(context: typer.Context, limit: Limit = 20, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_jobs(limit, as_json)


@command.command("list")
def list_jobs(limit: Limit = 20, as_json: AsJson = False) -> None:
    """List every open job and the newest ended ones."""
    store = Service().store
    open_ids = set(ledger.open_job_ids(store))
    ended = [job_id for job_id in ledger.job_ids(store) if job_id not in open_ids]
    jobs = ledger.read_jobs(store, [*open_ids, *ended[:limit]])
    views = sorted((job_view(store, job) for job in jobs), key=lambda view: view.created_at)[::-1]
    if as_json:
        print_json(*views)
    elif views:
        print_table(["Job", "Kind", "State", "What", "Progress"], map(_row, views))
    else:
        note("There are no jobs.")


@command.command()
def show(job_id: JobId, as_json: AsJson = False) -> None:
    """Show a job's progress by stage, its failures and its result."""
    store = Service().store
    job = ledger.read_job(store, job_id)
    view = job_view(store, job)
    if as_json:
        print_json({**dict(view), "result": job.result})
        return
    say(f"{job.kind} ({job.summary}): {job.state}")
    if view.stages:
        rows = [(name, stage.done, stage.total) for name, stage in view.stages.items()]
        print_table(["Stage", ">Done", ">Steps"], rows)
    if job.has_ended:
        print_result(job, as_json=False)


@command.command()
def wait(job_id: JobId, as_json: AsJson = False) -> None:
    """Wait for a job, then print its result and exit as its own command would have."""
    job = ledger.read_job(Service().store, job_id)
    if not job.has_ended:
        with service_for_jobs() as service:
            if service.is_embedded:
                service.engine.start(job)
            job = wait_for(service, job)
    finish(job, as_json)


@command.command()
def cancel(job_id: JobId) -> None:
    """Cancel a job. It then changes nothing, and later jobs reuse its finished steps."""
    ledger.cancel_job(Service().store, job_id)
    say(f"Cancelled job {job_id}.")


@command.command()
def retry(job_id: JobId, detach: Detach = False, as_json: AsJson = False) -> None:
    """Run a failed or cancelled job again, from where it stopped."""
    with service_for_jobs() as service:
        job = ledger.reopen_job(service.store, job_id)
        if detach:
            detach_job(service, job, as_json)
        else:
            finish(run_job(service, job), as_json)


def _row(view: JobView) -> tuple[str, ...]:
    unfinished = [
        f"{name} {stage.done}/{stage.total}"
        for name, stage in view.stages.items()
        if stage.done < stage.total
    ]
    progress = f"{len(view.failures)} failed" if view.failures else next(iter(unfinished), "")
    return view.id, view.kind, view.state, view.summary, progress
