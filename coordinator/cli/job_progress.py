"""Starting a job from the command line, and showing its progress until it ends."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import typer
from rich.progress import TaskID

from viewcone.coordinator.actions.jobs import follow
from viewcone.coordinator.cli.output import note, print_json, progress_bars, say
from viewcone.coordinator.service import Service
from viewcone.shared.errors import ViewconeError
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import Job
from viewcone.shared.settings import Settings
from viewcone.shared.upkeep.expiry import expire

INTERRUPTED = 130


@contextmanager
def service_for_jobs(settings: Settings | None = None, create: bool = False) -> Iterator[Service]:
    """Fails before any upload if the broker cannot be reached."""
    with Service(settings, create) as service:
        service.engine  # noqa: B018 (the first use connects to the broker)
        if service.is_embedded:
            expire(service.store, service.settings)
        yield service


def run_job(service: Service, job: Job) -> Job:
    """Start a job and wait for it."""
    service.engine.start(job)
    try:
        return wait_for(service, job)
    except KeyboardInterrupt:
        _leave(service, job)
        raise typer.Exit(INTERRUPTED) from None


def detach_job(service: Service, job: Job, as_json: bool) -> None:
    if service.is_embedded:
        # With no workers, a command in the background does the waiting, and so the work.
        in_background("jobs", "wait", job.id)
    else:
        service.engine.start(job)
    if as_json:
        print_json({"job": job.id})
    else:
        say(job.id)


def in_background(*arguments: str) -> None:
    command, quiet = [sys.executable, "-P", "-m", "viewcone", *arguments], subprocess.DEVNULL
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def wait_for(service: Service, job: Job) -> Job:
    service.store.was_changed |= job.queue != "recognize"
    shown: dict[str, TaskID] = {}
    last_hindrance = None
    with progress_bars() as bars:
        for update in follow(service, job):
            job = update.job
            if update.hindrance and update.hindrance != last_hindrance:
                note(f"Job {job.id} is waiting: {update.hindrance}", "yellow")
            last_hindrance = update.hindrance
            for name, stage in job.progress.stages.items():
                if name not in shown:
                    shown[name] = bars.add_task(name, start=False)
                if stage.done or not any(not task.finished and task.started for task in bars.tasks):
                    bars.start_task(shown[name])
                bars.update(shown[name], completed=stage.done, total=stage.total)
    return job


def _leave(service: Service, job: Job) -> None:
    if not service.is_embedded:
        note(f"Job {job.id} goes on. See `viewcone jobs wait` and `viewcone jobs cancel`.")
        return
    service.engine.close()
    with suppress(ViewconeError):
        ledger.cancel_job(service.store, job.id)
        if job.queue == "recognize":
            ledger.forget_job(service.store, job.id)
    note("Stopped. The same command goes on from here.")
