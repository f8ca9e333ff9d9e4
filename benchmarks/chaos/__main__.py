"""Run the same jobs undisturbed and among seeded faults, and compare every result.

Each round has an ingest and a sync at once, then two trainings of the default model at once, then a
labelling and its queries. It exits with 1 if a result differs, or if a worker's memory grows.
It needs root on Linux, for a disk that can be filled and a network of its own, and iproute2.
"""

import random
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TypeVar

from benchmarks.chaos.faults import Cluster, Faults, running_cluster
from benchmarks.chaos.memory import MOST_GROWTH, MemoryWatch
from benchmarks.chaos.network import isolate
from benchmarks.chaos.town import LANDMARKS, Town
from benchmarks.timing import print_table
from tests.product import until
from viewcone.coordinator.actions.ingest import find_delivery, find_sync, submit_ingest
from viewcone.coordinator.actions.labelling import submit_labelling
from viewcone.coordinator.actions.recognition import QueryOptions, submit_recognition
from viewcone.coordinator.actions.training import choose_training_options, submit_training
from viewcone.coordinator.service import Service
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.config import DEFAULT_WEIGHTS
from viewcone.shared.errors import UnavailableError
from viewcone.shared.features.weights import fetch_weights
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import Job
from viewcone.shared.photos.folders import find_photos
from viewcone.shared.photos.sources import file_source

T = TypeVar("T")

LEAST_ROUNDS, JOBS_A_ROUND = 8, 250
# A phase's share of the faults, by about how long it lasts.
PHASES = {"ingest": 1, "train": 3, "recognize": 8}
STUCK_AFTER_S = 900
LONGEST_DELAY_S = 1.5


def patiently(action: Callable[[], T]) -> T:
    while True:
        try:
            return action()
        except UnavailableError:
            time.sleep(0.5)


def schedule(rng: random.Random, faults: int, rounds: int) -> dict[tuple[int, str], list[str]]:
    """The kinds take turns, each at a random phase of a random round."""
    planned: dict[tuple[int, str], list[str]] = {}
    for number in range(faults):
        kind = Faults.KINDS[number % len(Faults.KINDS)]
        [phase] = rng.choices(list(PHASES), list(PHASES.values()))
        # A client can ask only once there is a model.
        round_ = rng.randrange(kind == "client_killed", rounds)
        planned.setdefault((round_, phase), []).append(kind)
    return planned


def run_phase(
    service: Service, submissions: Sequence[Callable[[], Job]], faults: Sequence[Callable[[], None]]
) -> list[Job]:
    def disturb() -> None:
        for fault in faults:
            patiently(fault)

    jobs: list[str] = []
    with ThreadPoolExecutor(1) as thread:
        for submit in submissions:
            job = patiently(submit)
            service.engine.start(job)
            jobs.append(job.id)
            if len(jobs) == 2:
                disturbing = thread.submit(disturb)
        disturbing.result()
    return [ended(service, job) for job in jobs]


def ended(service: Service, job_id: str) -> Job:
    def look() -> Job | None:
        job = patiently(partial(ledger.read_job, service.store, job_id))
        if not job.has_ended:
            time.sleep(0.2)
        return job if job.has_ended else None

    return until(look, STUCK_AFTER_S)


def run_round(
    service: Service,
    town: Town,
    round_: int,
    asked: Sequence[Path],
    faults_in: Callable[[str], Sequence[Callable[[], None]]] = lambda phase: (),
) -> Iterator[tuple[object, tuple]]:
    """What each job was for, and its outcome."""
    store = service.store
    town.retire(store, round_)
    deliveries = find_delivery([town.ingested], None), find_sync([town.synced], None, True)
    # A new seed makes every other training a full one.
    training_options = choose_training_options(
        store, seed=round_ // 2, deep=True, needs_photos=False
    )
    phases = {
        "ingest": [(n, partial(submit_ingest, store, it)) for n, it in enumerate(deliveries)],
        "train": [
            (on, partial(submit_training, store, training_options, False, on))
            for on in (True, False)
        ],
        "recognize": [
            ("pile", partial(submit_labelling, store, find_photos(town.pile(round_)), str, False)),
            *[
                (photo, partial(submit_recognition, store, [file_source(photo)], QueryOptions()))
                for photo in asked
            ],
        ],
    }
    for phase, work in phases.items():
        jobs = run_phase(service, [submit for _, submit in work], faults_in(phase))
        for (purpose, _), job in zip(work, jobs, strict=True):
            yield (phase, purpose), outcome(job)


def compare(disturbed: Cluster, undisturbed: Cluster, town: Town, options: Namespace) -> bool:
    rng, choosing = random.Random(options.seed), random.Random(options.seed)
    planned = schedule(rng, options.faults, options.rounds)
    services = [Service(it.viewcone.settings, create=True) for it in (disturbed, undisturbed)]
    injector = Faults(disturbed, rng, options.outage, town.strangers)
    states, injected, at_work, differing = Counter(), Counter(), Counter(), 0
    memory = MemoryWatch(disturbed.survivor.process.pid)

    def inject(kind: str) -> None:
        time.sleep(rng.uniform(0, LONGEST_DELAY_S))
        was_at_work = bool(ledger.open_job_ids(services[0].store))
        getattr(injector, kind)()
        injected[kind] += 1
        at_work[kind] += was_at_work

    def faults_in(round_: int, phase: str) -> list[Callable[[], None]]:
        return [partial(inject, kind) for kind in planned.get((round_, phase), [])]

    for round_ in range(options.rounds):
        town.deliver(round_)
        photos = town.queries(round_)
        asked = choosing.choices(photos, k=options.jobs // options.rounds - 5)
        # Side by side, as the disturbed run spends much of its time waiting.
        with ThreadPoolExecutor(1) as thread, memory.during(round_):
            expected = thread.submit(dict, run_round(services[1], town, round_, photos))
            found = list(run_round(services[0], town, round_, asked, partial(faults_in, round_)))
        for purpose, result in found:
            states[str(result[0])] += 1
            if result != expected.result()[purpose]:
                differing += 1
                print(f"{purpose}\n{result}\n{expected.result()[purpose]}\n", flush=True)
        assert len(read_catalogue(services[0].store).live_landmarks()) == LANDMARKS
        progress = f"{dict(states)}, {differing} differ, {injected.total()} faults"
        held = f"{memory.of_round(round_):.0f} MiB"
        print(f"round {round_ + 1}: {progress}, {held}", file=sys.stderr, flush=True)

    assert all(ended(services[0], orphan).went_well for orphan in injector.orphans)
    until(lambda: not ledger.open_job_ids(services[0].store), STUCK_AFTER_S)
    for worker in disturbed.workers:
        assert not worker.has_exited(), worker.log.read_text()[-3000:]
    rows = [(kind, times, at_work[kind]) for kind, times in sorted(injected.items())]
    print_table(["Fault", "Times", "With a job open"], rows)
    print(f"\n{states.total()} jobs ended: {dict(states)}. {differing} differ from undisturbed.")
    print("The worker that is never killed, MiB by quarter:", *map(round, memory.by_quarter()))
    verdict = "met   " if memory.is_level() else "MISSED"
    print(f"{verdict}  the last quarter is within {MOST_GROWTH - 1:.0%} of the second")
    return not differing and memory.is_level()


def outcome(job: Job) -> tuple:
    # Which of two trainings at once ends first is not fixed, even undisturbed.
    return job.state, job.error, job.result and job.result.model_dump(exclude={"published"})


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=5000)
    parser.add_argument("--faults", type=int, default=250)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--outage", type=float, default=15, help="a fault's most seconds")
    parser.add_argument("--stall-seconds", type=float, default=6)
    parser.add_argument(
        "--leak-kb", type=int, default=0, help="plant a leak in each task of a training"
    )
    options = parser.parse_args()
    options.rounds = max(LEAST_ROUNDS, options.jobs // JOBS_A_ROUND)
    fetch_weights(DEFAULT_WEIGHTS)  # into this machine's cache, while the hub can be reached
    isolate()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        town = Town(Path(scratch, "town"), options.rounds)
        disturbed, undisturbed = (
            stack.enter_context(running_cluster(Path(scratch, name), options.stall_seconds, leak))
            for name, leak in (("disturbed", options.leak_kb), ("undisturbed", 0))
        )
        sys.exit(not compare(disturbed, undisturbed, town, options))


if __name__ == "__main__":
    main()
