from typing import Annotated

import typer

from viewcone.shared.errors import BadInputError, UnavailableError
from viewcone.shared.plans.requests import QUEUES, Queue
from viewcone.shared.settings import Settings, read_settings
from viewcone.shared.store.store import open_store
from viewcone.workers.liveness import Liveness
from viewcone.workers.supervisor import run_worker


def command(
    queues: Annotated[
        str, typer.Option(metavar="NAMES", help="Serve these queues, with commas between them.")
    ] = ",".join(QUEUES),
    concurrency: Annotated[
        int | None,
        typer.Option(min=1, help="Run this many processes.", show_default="VIEWCONE_PROCESSES"),
    ] = None,
    check: Annotated[
        bool,
        typer.Option(
            "--check", help="Start no worker, but check that one on this machine serves the queues."
        ),
    ] = False,
) -> None:
    """Run a Celery worker for the store and broker in VIEWCONE_STORE and VIEWCONE_BROKER.

    With two or more processes and more than one queue, one process is kept for recognition.
    """
    names = {name.strip() for name in queues.split(",")}
    if wrong := sorted(names.difference(QUEUES)):
        raise typer.BadParameter(f"there is no queue '{wrong[0]}': use {', '.join(QUEUES)}")
    served = [queue for queue in QUEUES if queue in names]
    settings = read_settings()
    if not settings.broker:
        raise BadInputError("a worker needs VIEWCONE_BROKER, such as redis://localhost:6379/0")
    if check:
        _check(settings, served)
    elif not run_worker(settings, served, concurrency or settings.processes):
        raise typer.Exit(1)


def _check(settings: Settings, queues: list[Queue]) -> None:
    liveness = Liveness(settings, open_store(settings, create=False).id)
    for queue in queues:
        if not liveness.is_served(queue, on_this_host=True):
            raise UnavailableError(f"no worker on this machine serves the '{queue}' queue")
