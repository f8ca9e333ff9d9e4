"""Each stage's time and peak memory on a photo set, all in one process on one thread."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import cv2

from benchmarks.timing import Cost, measured, photos_in, print_table
from viewcone.coordinator.actions.ingest import find_delivery, submit_ingest
from viewcone.coordinator.actions.recognition import QueryOptions, submit_recognition
from viewcone.coordinator.actions.training import submit_training
from viewcone.shared.config import Method, TrainingOptions
from viewcone.shared.jobs import runner
from viewcone.shared.jobs.records import Job
from viewcone.shared.photos.sources import file_source
from viewcone.shared.store.folder import FolderBackend
from viewcone.shared.store.store import Store
from viewcone.workers.process import use_one_thread


def run_here(store: Store, job: Job, costs: dict[str, list[Cost]]) -> None:
    steps = job.request.plan(store, job.id, job.created_at).steps
    while True:
        with measured(own_process=True) as cost:
            wave = runner.advance(store, job.id)
        costs[f"{job.kind}: plan and conclude"].append(cost)
        if not wave:
            return
        for key in wave:
            with measured(own_process=True) as cost:
                runner.run_step(store, job.id, key)
            costs[f"{job.kind}: {steps[key].stage}"].append(cost)


def query(store: Store, photo: Path) -> None:
    job = submit_recognition(store, [file_source(photo)], QueryOptions(use_context=False))
    runner.advance(store, job.id)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a folder with train/ and test/")
    parser.add_argument("--method", type=Method, default=TrainingOptions().method)
    arguments = parser.parse_args()
    use_one_thread()
    cv2.setNumThreads(1)
    photo = photos_in(arguments.set / "test")[0]

    costs: dict[str, list[Cost]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        store = Store(FolderBackend(Path(folder)))
        run_here(store, submit_ingest(store, find_delivery([arguments.set / "train"], None)), costs)
        run_here(store, submit_training(store, TrainingOptions(method=arguments.method)), costs)
        with measured(own_process=True) as cost:
            query(store, photo)
        costs["recognize: load the model, first query"].append(cost)

    rows = [
        (
            stage,
            len(steps),
            f"{sum(step.seconds for step in steps):.1f}",
            f"{max(step.peak_mb for step in steps):.0f}",
        )
        for stage, steps in costs.items()
    ]
    print_table(["Stage", "Tasks", "Seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main()
