"""Speed on one photo set. Every ratio is of two times taken in this run, on an idle machine."""

import argparse
import multiprocessing
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.speed.colmap import Colmap
from benchmarks.speed.floor import floor
from benchmarks.speed.phone import as_from_a_phone
from benchmarks.timing import Row, ask, measured, photos_in, print_table, seconds, shown
from tests.product import Viewcone, Worker
from tests.servers import MinioServer, RedisServer
from viewcone.coordinator.service import Service
from viewcone.shared.upkeep.export import copy_store
from viewcone.workers.process import tune_task_processes

WARM_UP_QUERIES = 5
PHONE_PHOTOS_APART = 7


@dataclass
class Bench:
    set: Path
    scratch: Path

    def embedded(self, deep: bool = True) -> Viewcone:
        return Viewcone.embedded(self.scratch / f"store-{deep}")


def row(measure: str, ours: float, other: float, name: str, faster: bool = False) -> Row:
    ratio = f"{other / ours:.2f} times as fast" if faster else f"{ours / other:.2f} times"
    return measure, shown(ours), f"{name}: {shown(other)}", ratio


def learn(bench: Bench, deep: bool = True) -> None:
    bench.embedded(deep).run("ingest", bench.set / "train", timeout=None)
    bench.embedded(deep).run("train", "--deep" if deep else "--no-deep", timeout=None)


def against_colmap(bench: Bench) -> Iterator[Row]:
    peer, known = Colmap(bench.set, bench.scratch), len(photos_in(bench.set / "test"))
    learning = seconds(peer.learn)
    with measured() as theirs:
        nearest = peer.recognise()
    they = sum(Path(query).parts[1] == Path(best).parts[1] for query, best in nearest.items())
    for title, deep in (("", True), (", `--no-deep`", False)):
        yield row(f"Ingest and train{title}", seconds(learn, bench, deep), learning, "COLMAP", True)
        with measured() as ours:
            answers = bench.embedded(deep).json("recognize", bench.set / "test", "--no-context")
        yield row(f"Recognise the test folder{title}", ours.seconds, theirs.seconds, "COLMAP", True)
        we = sum(Path(a["photo"]).parent.name == a["candidates"][0]["landmark"] for a in answers)
        yield "Top-1 in that run", f"{we / known:.1%}", f"COLMAP: {they / known:.1%}", ""


def warm_queries(bench: Bench) -> Iterator[Row]:
    """One photo a job, from reading its file to holding its answer."""
    learn(bench)
    tune_task_processes()
    with ExitStack() as stack:
        # The floor has a worker's settings too, which make it faster.
        plain = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
        servers = [stack.enter_context(kind(bench.scratch)) for kind in (RedisServer, MinioServer)]
        cluster = Viewcone.on_servers(*servers)
        copy_store(bench.embedded().store().backend, cluster.store().backend)
        stack.enter_context(Worker(cluster, bench.scratch / "worker", "--concurrency", 1))
        here, there = (
            stack.enter_context(Service(v.settings)) for v in (bench.embedded(), cluster)
        )

        def times(photos: list[Path]) -> np.ndarray:
            """(3, photos): the floor, embedded, and through the servers."""
            return np.transpose(
                [
                    (
                        plain.submit(seconds, floor, photo).result(),
                        seconds(ask, here, photo),
                        seconds(ask, there, photo),
                    )
                    for photo in photos
                ]
            )

        times(photos_in(bench.set / "test")[:WARM_UP_QUERIES])
        known = times(photos_in(bench.set / "test") * 2)
        strangers = times(photos_in(bench.set / "test", strangers=True))
        some = photos_in(bench.set / "test")[::PHONE_PHOTOS_APART]
        jpegs, heics = map(
            times, zip(*(as_from_a_phone(it, bench.scratch) for it in some), strict=True)
        )
    least, embedded, remote = np.median(known, axis=1)
    yield row("Warm query, known photos, median", embedded, least, "floor")
    yield row("The same, 95th percentile", *np.percentile(known[1::-1], 95, axis=1), "floor")
    if strangers.size:
        yield row("Warm query, strangers, median", *np.median(strangers[1::-1], axis=1), "floor")
    for title, large in (("JPEG", jpegs), ("HEIC", heics)):
        yield row(f"A 12-megapixel {title}, mean", *large[1::-1].mean(axis=1), "floor")
    yield row("Known photos through Redis and MinIO", remote, embedded, "embedded")


PARTS = {"colmap": against_colmap, "queries": warm_queries}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a folder with train/ and test/")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.set.resolve(), Path(scratch))
        rows = (each for part in arguments.only for each in PARTS[part](bench))
        print_table(["Measure", "Viewcone", "Against", "Ratio"], rows)


if __name__ == "__main__":
    main()
