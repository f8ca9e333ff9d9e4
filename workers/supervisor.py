"""`viewcone worker`: one or two Celery nodes, and beside them the reconciler's timer."""

import logging
import multiprocessing
import multiprocessing.connection
import os
import signal
import socket
from collections.abc import Sequence
from multiprocessing.process import BaseProcess
from typing import NamedTuple

from viewcone.shared.errors import ViewconeError
from viewcone.shared.jobs.kinds import Queue
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import open_store
from viewcone.workers.cluster import ClusterEngine
from viewcone.workers.node import log_to_stderr, run_node
from viewcone.workers.process import tune_task_processes
from viewcone.workers.reconciler import Reconciler

log = logging.getLogger(__name__)


class Node(NamedTuple):
    role: str
    queues: Sequence[Queue]
    processes: int


def nodes_for(queues: Sequence[Queue], processes: int) -> list[Node]:
    """A query would wait behind a training step, so one process takes nothing else."""
    if "recognize" in queues and len(queues) > 1 and processes > 1:
        return [Node("recognize", ["recognize"], 1), Node("all", queues, processes - 1)]
    return [Node(queues[0] if len(queues) == 1 else "all", queues, processes)]


def host_role(queue: Queue) -> str:
    """What this machine's workers announce, for its health check."""
    return f"{queue}@{socket.gethostname()}"


def run_worker(settings: Settings, queues: Sequence[Queue], processes: int) -> bool:
    """Serve until a signal or a node's death, and say whether the stop was a clean one."""
    store = open_store(settings)
    engine = ClusterEngine(settings, store)
    log_to_stderr()
    tune_task_processes()
    running = [_start(node) for node in nodes_for(queues, processes)]
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop_signal, lambda *_: _stop(running))
    reconciler = Reconciler(settings, store, engine)
    pause = 0.0
    while not multiprocessing.connection.wait([node.sentinel for node in running], pause):
        pause = engine.liveness.renewal_s
        try:
            engine.liveness.announce([*queues, *map(host_role, queues)])
            reconciler.tick()
        except ViewconeError as error:
            log.warning("%s", error)
    _stop(running)
    for node in running:
        node.join()
    return all(node.exitcode in (0, -signal.SIGTERM) for node in running)


def _start(node: Node) -> BaseProcess:
    name = f"{node.role}-{os.getpid()}@{socket.gethostname()}"
    arguments = (name, node.queues, node.processes)
    process = multiprocessing.get_context("spawn").Process(target=run_node, args=arguments)
    process.start()
    return process


def _stop(running: Sequence[BaseProcess]) -> None:
    """Celery finishes the tasks in hand on SIGTERM."""
    for node in running:
        node.terminate()
