"""One Celery node, in a process of its own."""

import os
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from viewcone.shared.plans.requests import Queue
from viewcone.workers.broker import queue_name
from viewcone.workers.process import exit_with_parent

# Imported once, before the fork, so that a replaced process is ready at once.
PRELOADED = ("jobs.runner", "pipelines.steps.file_metadata", "pipelines.steps.loader")


class WorkerNode(NamedTuple):
    name: str  # also that of the queue on which it is probed
    queues: Sequence[Queue]
    processes: int


def run_node(node: WorkerNode, store_id: str) -> None:
    exit_with_parent()
    # The supervisor alone hears Ctrl-C, and turns it into a warm shutdown.
    os.setpgrp()
    # Where processes are spawned, as on macOS, this has each of them set up its tasks.
    os.environ["FORKED_BY_MULTIPROCESSING"] = "1"
    from viewcone.workers.app import app

    app.conf.update(
        imports=["viewcone.workers.tasks"], store_id=store_id, served_queues=node.queues
    )
    for module in PRELOADED:
        import_module(f"viewcone.shared.{module}")
    queues = [queue_name(queue, store_id) for queue in (*node.queues, node.name)]
    app.worker_main(
        [
            "--quiet",
            "worker",
            "--pool=prefork",
            f"--hostname={node.name}",
            f"--queues={','.join(queues)}",
            f"--concurrency={node.processes}",
            "--without-mingle",
            "--without-gossip",
        ]
    )
