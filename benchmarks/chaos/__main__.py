"""Run the same jobs undisturbed and among seeded faults, and compare every result.

Each round has an ingest and a sync at once, then two trainings at once, then a labelling and its
queries. It needs root on Linux, for a disk that can be filled and a network of its own,
and iproute2.
"""

import random
import shutil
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

import numpy as np

from benchmarks.chaos.faults import Cluster, Faults, running_cluster
from benchmarks.chaos.network import isolate
from benchmarks.timing import print_table, private_mib
from tests.product import until
from viewcone.coordinator.actions.ingest import find_delivery, find_sync, submit_ingest
from viewcone.coordinator.actions.labelling import submit_labelling
from viewcone.coordinator.actions.recognition import QueryOptions, submit_recognition
from viewcone.coordinator.actions.training import submit_training
from viewcone.coordinator.demo.town import plan_town, write_town
from viewcone.coordinator.service import Service
from viewcone.shared.config import Recipe
from viewcone.shared.errors import UnavailableError
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import Job
from viewcone.shared.photos.folders import find_photos
from viewcone.shared.photos.sources import file_source

T = TypeVar("T")

LEAST_ROUNDS, JOBS_A_ROUND = 10, 500
# A phase's share of the faults, by about how long it lasts.
PHASES = {"ingest": 1, "train": 3, "recognize": 8}
PHOTOS_A_ROUND, STRANGERS = 30, 4
# Trainings grow with the catalogue, so a leak shows only against workers with far fewer jobs.
MOST_MEMORY_RATIO = 1.25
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


def deliver(town: Path, round_: int) -> None:
    """One more landmark in the synced folder, and one photo gone from the last."""
    folder = sorted((town / "train").iterdir())[2 * round_ + 1]
    if earlier := sorted(town.glob("synced/*/*")):
        earlier[-1].unlink()
    shutil.copytree(folder, town / "synced" / folder.name)


def run_round(
    service: Service,
    town: Path,
    round_: int,
    asked: Sequence[Path],
    faults_in: Callable[[str], Sequence[Callable[[], None]]] = lambda phase: (),
) -> Iterator[tuple[object, tuple]]:
    """What each job was for, and its outcome."""
    store, folders = service.store, sorted((town / "train").iterdir())[2 * round_ :]
    deliveries = find_delivery(folders[:1], folders[0].name), find_sync([town / "synced"], None)
    # A new seed makes every other training a full one.
    recipe = Recipe(seed=round_ // 2)
    phases = {
        "ingest": [(n, partial(submit_ingest, store, it)) for n, it in enumerate(deliveries)],
        "train": [(on, partial(submit_training, store, recipe, False, on)) for on in (True, False)],
        "recognize": [
            ("pile", partial(submit_labelling, store, find_photos(folders[:3]), str, False)),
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


def compare(disturbed: Cluster, undisturbed: Cluster, town: Path, options: Namespace) -> bool:
    rng, choosing = random.Random(options.seed), random.Random(options.seed)
    planned = schedule(rng, options.faults, options.rounds)
    services = [Service(it.viewcone.settings, create=True) for it in (disturbed, undisturbed)]
    injector = Faults(disturbed, rng, options.outage, min((town / "test").iterdir()))
    states, injected, at_work, differing, memory = Counter(), Counter(), Counter(), 0, []

    def inject(kind: str) -> None:
        time.sleep(rng.uniform(0, LONGEST_DELAY_S))
        was_at_work = bool(ledger.open_job_ids(services[0].store))
        getattr(injector, kind)()
        injected[kind] += 1
        at_work[kind] += was_at_work

    def faults_in(round_: int, phase: str) -> list[Callable[[], None]]:
        return [partial(inject, kind) for kind in planned.get((round_, phase), [])]

    for round_ in range(options.rounds):
        deliver(town, round_)
        learnt = [it.name for it in sorted((town / "train").iterdir())[: 2 * round_ + 2]]
        photos = [it for name in [*learnt, "_unknown"] for it in (town / "test" / name).iterdir()]
        photos = choosing.sample(sorted(photos), min(PHOTOS_A_ROUND, len(photos)))
        asked = choosing.choices(photos, k=options.jobs // options.rounds - 5)
        # Side by side, as the disturbed run spends much of its time waiting.
        with ThreadPoolExecutor(1) as thread:
            expected = thread.submit(dict, run_round(services[1], town, round_, photos))
            found = list(run_round(services[0], town, round_, asked, partial(faults_in, round_)))
        for purpose, result in found:
            states[str(result[0])] += 1
            if result != expected.result()[purpose]:
                differing += 1
                print(f"{purpose}\n{result}\n{expected.result()[purpose]}\n", flush=True)
        memory.append([private_mib(it.survivor.process.pid) for it in (disturbed, undisturbed)])
        progress = f"{dict(states)}, {differing} differ, {injected.total()} faults"
        print(
            f"round {round_ + 1}: {progress}, {memory[-1][0]:.0f} MiB", file=sys.stderr, flush=True
        )

    assert all(ended(services[0], orphan).went_well for orphan in injector.orphans)
    until(lambda: not ledger.open_job_ids(services[0].store), STUCK_AFTER_S)
    for worker in disturbed.workers:
        assert not worker.has_exited(), worker.log.read_text()[-3000:]
    rows = [(kind, times, at_work[kind]) for kind, times in sorted(injected.items())]
    print_table(["Fault", "Times", "With a job open"], rows)
    print(f"\n{states.total()} jobs ended: {dict(states)}. {differing} differ from undisturbed.")
    ours, theirs = np.transpose([np.median(it, axis=0) for it in np.array_split(memory, 4)])
    print("The worker that is never killed, MiB by quarter:", *map(round, ours))
    print("An undisturbed one:", *map(round, theirs))
    return not differing and ours[-1] <= MOST_MEMORY_RATIO * theirs[-1]


def outcome(job: Job) -> tuple:
    # Which of two trainings at once ends first is not fixed, even undisturbed.
    return job.state, job.error, job.result and job.result.model_dump(exclude={"published"})


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=5000)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--outage", type=float, default=15, help="a fault's most seconds")
    parser.add_argument("--stall-seconds", type=float, default=6)
    options = parser.parse_args()
    options.rounds = max(LEAST_ROUNDS, options.jobs // JOBS_A_ROUND)
    isolate()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        town, plan = Path(scratch, "town"), plan_town(2 * options.rounds)
        write_town(town, plan, train=3, test=2, strangers=STRANGERS, size=(240, 180))
        disturbed, undisturbed = (
            stack.enter_context(running_cluster(Path(scratch, name), options.stall_seconds))
            for name in ("disturbed", "undisturbed")
        )
        sys.exit(not compare(disturbed, undisturbed, town, options))


if __name__ == "__main__":
    main()
