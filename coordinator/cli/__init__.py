"""The `viewcone` command. Its local processes import this too, so it imports little by itself."""

import io
import os
import sys
import warnings
from contextlib import ExitStack

from viewcone.shared.errors import ViewconeError
from viewcone.workers.memory import importing

RUN_JOBS = {"audit", "evaluate", "ingest", "label", "recognize", "train"}
# No reclaim follows these commands: they do their own, or use a store of their own.
OWN_UPKEEP = {"demo", "serve", "store", "worker"}


def main() -> None:
    if sys.platform == "win32":  # it has no process groups, and no flock
        sys.exit("error: Viewcone does not run on Windows: use WSL or a container")
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # of broken metadata
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have letters that the locale lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run(sys.argv[1] if sys.argv[1:] else None)
    except ViewconeError as error:
        _fail(str(error))
    except OSError as error:
        if error.filename is None:
            raise
        _fail(f"{os.fsdecode(error.filename)}: {error.strerror}")


def _run(wanted: str | None) -> None:
    with ExitStack() as around:
        with importing():
            if wanted in RUN_JOBS and not os.environ.get("VIEWCONE_BROKER"):
                from viewcone.workers.pool import head_start

                around.enter_context(head_start())
            from viewcone.coordinator.cli.app import COMMANDS, app_for

            if wanted in COMMANDS.keys() - OWN_UPKEEP:
                from viewcone.coordinator.cli.upkeep import reclaiming_afterwards

                around.enter_context(reclaiming_afterwards())
            app = app_for(wanted)
        app(prog_name="viewcone")


def _fail(message: str) -> None:
    from viewcone.coordinator.cli.output import complain

    complain(message)
    sys.exit(1)
