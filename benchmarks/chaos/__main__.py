"""Run the same jobs undisturbed and among seeded faults, and compare every result.

Each round has two ingests at once, then two trainings at once, then its queries. It needs root on
Linux, for a disk that can be filled and a network of its own, and iproute2.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from benchmarks.chaos.faults import Cluster, Faults, running_cluster
from benchmarks.chaos.network import isolate
from benchmarks.timing import print_table
from tests.product import until
from viewcone.coordinator.actions.ingest import find_delivery, submit_ingest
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

ROUNDS = 10
PHASES = ("ingest", "train", "recognize")
STUCK_AFTER_S = 900
LONGEST_DELAY_S = 1.5


def patiently(action: Callable[[], T]) -> T:
    while True:
        try:
            return action()
        except UnavailableError:
            time.sleep(0.5)


def schedule(rng: random.Random, faults: int) -> dict[tuple[int, str], list[str]]:
    """The kinds take turns, each at a random phase of a random round."""
    planned: dict[tuple[int, str], list[str]] = {}
    for number in range(faults):
        kind = Faults.KINDS[number % len(Faults.KINDS)]
        # A client can ask only once there is a model.
        when = rng.randrange(kind == "client_killed", ROUNDS), rng.choice(PHASES)
        planned.setdefault(when, []).append(kind)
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


def run_rounds(cluster: Cluster, town: Path, arguments: argparse.Namespace, faults: int) -> list:
    """Every job's state and result, in the order of submission."""
    rng, choosing = random.Random(arguments.seed), random.Random(arguments.seed)
    planned = schedule(rng, faults)
    injector = Faults(cluster, rng, arguments.outage, min((town / "test").iterdir()))
    folders, photos = sorted((town / "train").iterdir()), sorted(town.glob("test/*/*"))
    service, jobs = Service(cluster.viewcone.settings, create=True), []
    store = service.store

    def inject(kind: str) -> None:
        time.sleep(rng.uniform(0, LONGEST_DELAY_S))
        getattr(injector, kind)()

    for round_ in range(ROUNDS):
        new = [find_delivery([folder], folder.name) for folder in folders[2 * round_ :][:2]]
        asked = choosing.choices(photos, k=arguments.jobs // ROUNDS - 5)
        # A new seed makes every other training a full one.
        recipe = Recipe(seed=round_ // 2)
        phases = {
            "ingest": [partial(submit_ingest, store, delivery) for delivery in new],
            "train": [partial(submit_training, store, recipe, False, on) for on in (True, False)],
            "recognize": [
                partial(submit_recognition, store, [file_source(photo)], QueryOptions())
                for photo in asked
            ],
        }
        pile = find_photos(folders[2 * round_ :][:3])
        phases["recognize"].insert(0, partial(submit_labelling, store, pile, str, False))
        for phase, submissions in phases.items():
            kinds = planned.get((round_, phase), [])
            if kinds:
                print(f"round {round_ + 1}, {phase}:", *kinds, file=sys.stderr, flush=True)
            jobs += run_phase(service, submissions, [partial(inject, kind) for kind in kinds])
    assert all(ended(service, orphan).went_well for orphan in injector.orphans)
    until(lambda: not ledger.open_job_ids(store), STUCK_AFTER_S)
    for worker in cluster.workers:
        assert not worker.has_exited(), worker.log.read_text()[-3000:]
    return [outcome(job) for job in jobs]


def outcome(job: Job) -> tuple:
    # Which of two trainings at once ends first is not fixed, even undisturbed.
    return job.state, job.error, job.result and job.result.model_dump(exclude={"published"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=5000)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--outage", type=float, default=15, help="a fault's most seconds")
    parser.add_argument("--stall-seconds", type=float, default=6)
    arguments = parser.parse_args()
    isolate()
    with tempfile.TemporaryDirectory() as scratch:
        town = Path(scratch, "town")
        write_town(town, plan_town(2 * ROUNDS), train=3, test=2, strangers=4, size=(240, 180))

        def run(name: str, faults: int) -> list:
            with running_cluster(Path(scratch, name), arguments.stall_seconds) as cluster:
                return run_rounds(cluster, town, arguments, faults)

        # Side by side, as the disturbed run spends much of its time waiting.
        with ThreadPoolExecutor(2) as threads:
            runs = list(threads.map(run, ["disturbed", "undisturbed"], [arguments.faults, 0]))

    differing = [pair for pair in zip(*runs, strict=True) if pair[0] != pair[1]]
    planned = schedule(random.Random(arguments.seed), arguments.faults)
    kinds = Counter(kind for kinds in planned.values() for kind in kinds)
    print_table(["Fault", "Times"], sorted(kinds.items()))
    states = dict(Counter(str(state) for state, *_ in runs[0]))
    print(
        f"\n{len(runs[0])} jobs ended: {states}. {len(differing)} differ from the undisturbed run."
    )
    for disturbed, undisturbed in differing[:5]:
        print(f"{disturbed}\n{undisturbed}\n")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
