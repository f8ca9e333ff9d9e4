"""`viewcone worker`: one or two Celery nodes, and beside them the timers of a cluster's chores."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import socket
from collections.abc import Sequence
from contextlib import closing
from multiprocessing.process import BaseProcess

from viewcone.shared.plans.requests import Queue
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import open_store
from viewcone.workers.cluster import ClusterEngine
from viewcone.workers.memory import keep_memory_level
from viewcone.workers.node import WorkerNode, run_node
from viewcone.workers.process import log_to_stderr, tune_task_processes
from viewcone.workers.reclaiming import Reclaimer
from viewcone.workers.reconciler import Reconciler
from viewcone.workers.timers import repeating


def nodes_for(queues: Sequence[Queue], processes: int) -> list[WorkerNode]:
    """A query would wait behind a training step, so one process takes nothing else."""
    suffix = f"-{os.getpid()}@{socket.gethostname()}"
    if "recognize" in queues and len(queues) > 1 and processes > 1:
        for_queries = WorkerNode("recognize" + suffix, ["recognize"], 1)
        return [for_queries, WorkerNode("all" + suffix, queues, processes - 1)]
    return [WorkerNode((queues[0] if len(queues) == 1 else "all") + suffix, queues, processes)]


def run_worker(settings: Settings, queues: Sequence[Queue], processes: int) -> bool:
    """Serve until a signal or a node's death, and say whether the stop was a clean one."""
    store = open_store(settings)
    engine = ClusterEngine(settings, store)
    log_to_stderr()
    tune_task_processes()
    keep_memory_level()
    nodes, spawning = nodes_for(queues, processes), multiprocessing.get_context("spawn")
    running = [spawning.Process(target=run_node, args=(node, store.id)) for node in nodes]
    for process in running:
        process.start()
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop_signal, lambda *_: _stop(running))
    reconciler, pause_s = Reconciler(settings, store, engine), engine.liveness.renewal_s
    reclaimer = Reclaimer(settings, store)
    # Each has a thread of its own, as any of them may take long.
    with (
        repeating(lambda: engine.probe(node.name for node in nodes), pause_s),
        repeating(reconciler.restart_stalled, pause_s),
        repeating(reconciler.expire, pause_s),
        closing(reclaimer),
        repeating(reclaimer.look, reclaimer.pause_s),
    ):
        multiprocessing.connection.wait([process.sentinel for process in running])
    _stop(running)
    for process in running:
        process.join()
    return all(process.exitcode in (0, -signal.SIGTERM) for process in running)


def _stop(running: Sequence[BaseProcess]) -> None:
    """Celery finishes the tasks in hand on SIGTERM."""
    for process in running:
        process.terminate()
