"""One Celery node, in a process of its own."""

import logging
import os
from collections.abc import Sequence
from importlib import import_module

from viewcone.workers.process import exit_with_parent

# Imported once, before the fork, so that a replaced process is ready at once.
PRELOADED = ("jobs.runner", "pipelines.steps.readings", "recognition.loading")


def log_to_stderr() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    for package in ("viewcone", "celery.apps.worker"):
        logging.getLogger(package).setLevel(logging.INFO)


def run_node(name: str, queues: Sequence[str], processes: int) -> None:
    exit_with_parent()
    # The supervisor alone hears Ctrl-C, and turns it into a warm shutdown.
    os.setpgrp()
    from celery.signals import setup_logging

    from viewcone.workers.app import app

    setup_logging.connect(lambda **_: log_to_stderr(), weak=False)
    for module in PRELOADED:
        import_module(f"viewcone.shared.{module}")
    app.worker_main(
        [
            "--quiet",
            "worker",
            "--pool=prefork",
            f"--hostname={name}",
            f"--queues={','.join(queues)}",
            f"--concurrency={processes}",
            "--without-mingle",
            "--without-gossip",
        ]
    )
