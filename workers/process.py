"""What holds in any process that runs tasks, under Celery or in the local pool."""

import logging
import multiprocessing
import os
import resource
import threading
from contextlib import suppress

from threadpoolctl import threadpool_limits

THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)
# glibc hands large blocks back to the kernel at once, and faulting them in again for the next
# photo takes a quarter of its time. Other allocators ignore these.
ALLOCATOR_SETTINGS = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}
OPEN_FILES = 10_000


def tune_task_processes() -> None:
    """Call this before starting any: they read their settings from the environment."""
    use_one_thread()
    for name, value in ALLOCATOR_SETTINGS.items():
        os.environ.setdefault(name, value)
    # Each part that is mapped holds a descriptor, and a million photos have two thousand parts.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # this account may not have so many
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, OPEN_FILES), hard))


def use_one_thread() -> None:
    """In this process, and in every process that it starts."""
    # Processes already fill the cores, and sums then come out the same on any number of them.
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))
    threadpool_limits(1)  # for libraries that have read those already


def log_to_stderr() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    for package in ("viewcone", "celery.apps.worker"):
        logging.getLogger(package).setLevel(logging.INFO)


def exit_with_parent() -> None:
    """Leave no orphan at work when a command or a worker is killed."""
    threading.Thread(target=_wait_for_parent, daemon=True).start()


def _wait_for_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
