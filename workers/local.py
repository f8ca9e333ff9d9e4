"""Embedded mode: the task functions that Celery would run, on a pool of local processes."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial

from viewcone.shared.errors import UnavailableError, ViewconeError
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import Job
from viewcone.shared.plans.requests import Queue
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import Store
from viewcone.workers.connection import store_of
from viewcone.workers.job_lock import JobLock
from viewcone.workers.pool import Pool, PoolClosedError
from viewcone.workers.process import tune_task_processes

OUTAGE_PAUSE_S = 1.0
# `plans/attempts.py` ends a crashing step long before this, so it means that no process can start.
MOST_CRASHES = 100
HELD_ELSEWHERE = "another process has it in hand. If that one stops or stalls, this one takes over"


class LocalEngine:
    def __init__(self, settings: Settings, store: Store) -> None:
        tune_task_processes()
        self._settings, self._store = settings, store
        self._locks: dict[str, JobLock] = {}  # of the jobs that this engine is driving
        self._held_elsewhere: set[str] = set()
        # Queries have processes of their own, so that they never wait behind a training.
        self._pools = {
            for_queries: Pool(settings.processes, runs_jobs=True) for for_queries in (True, False)
        }
        self._trouble: dict[Queue, dict[str, UnavailableError]] = defaultdict(dict)
        self._listeners: list[Callable[[str], object]] = []

    def start(self, job: Job, after_crash: bool = False) -> None:
        threading.Thread(target=self._drive, args=(job, after_crash), daemon=True).start()

    def warm_up(self, model: str) -> None:
        """Start the query processes and load this model, so that no query waits for either."""
        for slot in reversed(self._pools[True].slots):
            # The first query will meet the same error, and report it to its caller.
            with suppress(PoolClosedError, BrokenProcessPool, ViewconeError):
                slot.run(_load_model, self._settings, model)

    @contextmanager
    def hearing_of_ends(self, listener: Callable[[str], object]) -> Iterator[None]:
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def is_served(self, queue: Queue) -> bool:
        for error in list(self._trouble[queue].values()):
            raise UnavailableError(str(error))
        return True

    def hindrance(self, job: Job) -> str | None:
        self.is_served(job.queue)
        return HELD_ELSEWHERE if job.id in self._held_elsewhere else None

    def close(self) -> None:
        driven = dict(self._locks)
        for pool in self._pools.values():
            for slot in pool.slots:
                slot.close()
        for lock in driven.values():
            lock.remove()
        # A command leaves as soon as it has its result, perhaps before the query photos are gone.
        with suppress(UnavailableError):
            for job in ledger.read_jobs(self._store, list(driven)):
                if job.has_ended:
                    ledger.tidy(self._store, job)

    def _drive(self, job: Job, after_crash: bool) -> None:
        lock = JobLock(job.id, self._settings.stall_seconds)
        try:
            with lock.held(while_waiting=partial(self._held_elsewhere.add, job.id)):
                self._held_elsewhere.discard(job.id)
                self._locks[job.id] = lock
                self._run_waves(job, after_crash)
        except PoolClosedError:
            pass
        except Exception as error:
            with suppress(ViewconeError):  # the job may be forgotten, or the store away
                ledger.end_job(self._store, ledger.look_up(self._store, job.id), error=str(error))
        finally:
            self._locks.pop(job.id, None)
            for listener in list(self._listeners):
                listener(job.id)
            lock.remove()

    def _pool_for(self, job: Job) -> Pool:
        return self._pools[job.queue == "recognize"]

    def _run_waves(self, job: Job, after_crash: bool) -> None:
        while wave := self._run(job, after_crash, None):
            with ThreadPoolExecutor(self._pool_for(job).width_for(len(wave))) as threads:
                list(threads.map(partial(self._run, job, after_crash), wave))
            after_crash = False

    def _run(self, job: Job, after_crash: bool, key: str | None) -> list[str]:
        """Advance the job or, given a key, build that step: through crashes and outages."""
        pool, crashes = self._pool_for(job), 0
        while True:
            try:
                wave = pool.run(_task, self._settings, job.id, key, after_crash or crashes > 0)
            except BrokenProcessPool:
                crashes += 1
                if crashes > MOST_CRASHES:
                    raise
            except UnavailableError as error:
                self._trouble[job.queue][job.id] = error
                time.sleep(OUTAGE_PAUSE_S)
            else:
                self._trouble[job.queue].pop(job.id, None)
                return wave


def _load_model(settings: Settings, model: str) -> None:
    from viewcone.shared.pipelines.steps.loader import open_model

    open_model(store_of(settings), model)


def _task(settings: Settings, job_id: str, key: str | None, after_crash: bool) -> list[str]:
    from viewcone.shared.jobs import runner

    if key is None:
        return runner.advance(store_of(settings), job_id, after_crash)
    runner.run_step(store_of(settings), job_id, key, after_crash)
    return []
