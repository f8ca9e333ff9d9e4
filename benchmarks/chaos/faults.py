"""A cluster, and each thing that can go wrong with it."""

import json
import os
import random
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import redis

from benchmarks.chaos.network import CUT, SLOW, Machine
from tests.product import REPOSITORY, Viewcone, Worker, frozen, kill_tree
from tests.servers import MinioServer, RedisServer
from viewcone.shared.jobs import ledger
from viewcone.shared.plans.requests import QUEUES
from viewcone.shared.store import keys
from viewcone.workers.broker import queue_name

DISK_SIZE = "4g"
LEAK = Path(__file__).with_name("leak")


@dataclass
class Cluster:
    viewcone: Viewcone
    redis: RedisServer
    minio: MinioServer
    disk: Path  # MinIO's
    workers: list[Worker]
    machines: list[Machine]

    @property
    def survivor(self) -> Worker:
        """It meets every fault but a kill, so that a leak would show in its memory."""
        return self.workers[-1]


@contextmanager
def running_cluster(folder: Path, stall_seconds: float, leak_kb: int) -> Iterator[Cluster]:
    with ExitStack() as stack:
        disk = folder / "disk"
        disk.mkdir(parents=True)
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"size={DISK_SIZE}", "tmpfs", disk], check=True
        )
        stack.callback(subprocess.run, ["umount", "--lazy", disk], check=True)
        storage, queue, *others = machines = [Machine.plugged_in() for _ in range(4)]
        minio = MinioServer(disk, storage.address, storage.launcher)
        minio.log = folder / "minio.log"
        broker = stack.enter_context(RedisServer(folder, queue.address, queue.launcher))
        viewcone = Viewcone.on_servers(
            broker, stack.enter_context(minio), VIEWCONE_STALL_SECONDS=str(stall_seconds)
        )
        leaky = {"PYTHONPATH": f"{REPOSITORY}:{LEAK}", "CHAOS_LEAK_KB": str(leak_kb)}
        variables = viewcone.variables | (leaky if leak_kb else {})
        workers = [
            Worker(Viewcone(variables, it.launcher), folder / it.name, "--concurrency", 1)
            for it in others
        ]
        for worker in workers:
            stack.enter_context(worker).wait_until_ready()
        yield Cluster(viewcone, broker, minio, disk, workers, machines)


class Faults:
    """Each method injects one fault, and returns once the machines are back."""

    KINDS = (
        "worker_killed",
        "redis_emptied",
        "minio_away",
        "client_killed",
        "messages_doubled",
        "disk_full",
        "object_damaged",
        "worker_paused",
        "minio_paused",
        "redis_paused",
        "link_cut",
        "link_slowed",
    )

    def __init__(self, cluster: Cluster, rng: random.Random, outage_s: float, folder: Path) -> None:
        self._cluster, self._rng, self._outage_s, self._folder = cluster, rng, outage_s, folder
        self._store = cluster.viewcone.store()
        self.orphans: list[str] = []  # jobs whose client was killed

    def worker_killed(self) -> None:
        worker = self._cluster.workers[0]
        assert not worker.has_exited(), worker.log.read_text()[-3000:]
        starts = worker.log.read_text().count(" ready.")
        worker.kill()
        # A worker refuses to start during an outage, so the next fault waits for it.
        worker.start().wait_until_ready(starts + 1)

    def redis_emptied(self) -> None:
        self._cluster.redis.restart_empty()

    def minio_away(self) -> None:
        self._cluster.minio.kill()
        self._last()
        self._cluster.minio.start()

    def client_killed(self) -> None:
        """It asks about a whole folder, which tells its job from all others."""
        known = set(ledger.open_job_ids(self._store))
        client = self._cluster.viewcone.start("recognize", self._folder)

        def its_jobs() -> list[str]:
            news = sorted(set(ledger.open_job_ids(self._store)) - known)
            known.update(news)
            jobs = ledger.read_jobs(self._store, news)
            return [job.id for job in jobs if job.kind == "recognize" and job.summary != "1 photo"]

        while client.poll() is None:
            if found := its_jobs():
                self.orphans += found
                kill_tree(client)
            time.sleep(0.02)

    def messages_doubled(self) -> None:
        """Every message that waits in a queue, and every one that a worker has in hand."""
        broker = redis.Redis.from_url(self._cluster.redis.url)
        queues = [queue_name(queue, self._store.id) for queue in QUEUES]
        waiting = [(queue, raw) for queue in queues for raw in broker.lrange(queue, 0, -1)]
        for raw in broker.hvals("unacked"):
            message, _, queue = json.loads(raw)
            waiting.append((queue, json.dumps(message)))
        for queue, raw in waiting:
            message = json.loads(raw)
            message["properties"]["delivery_tag"] += "-again"
            broker.lpush(queue, json.dumps(message))

    def disk_full(self) -> None:
        filler = self._cluster.disk / "filler"
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            free = os.statvfs(filler)
            os.posix_fallocate(file.fileno(), 0, int(free.f_bavail * free.f_frsize * 0.99))
            while True:
                file.write(bytes(1 << 20))
                file.seek(0, os.SEEK_END)
        self._last()
        filler.unlink()

    def object_damaged(self) -> None:
        """One object of each kind that has a replica or can be made again."""
        backend = self._store.backend
        open_records = [keys.JOBS + job for job in ledger.open_job_ids(self._store)]
        lasting = map(self._store.keys_under, (keys.PARTS, keys.PER_PHOTO, keys.RECORDS))
        for choices in filter(None, [*lasting, open_records]):
            key = self._rng.choice(choices)
            if (stored := backend.get(key)) and b'"ended_at":"' not in stored.data:
                backend.put_if(key, stored.data[: len(stored.data) // 2], stored.version)

    def worker_paused(self) -> None:
        worker = psutil.Process(self._rng.choice(self._cluster.workers).process.pid)
        with frozen(worker, *worker.children(recursive=True)):
            self._last()

    def minio_paused(self) -> None:
        with frozen(self._cluster.minio.process):
            self._last()

    def redis_paused(self) -> None:
        with frozen(self._cluster.redis.process):
            self._last()

    def link_cut(self) -> None:
        with self._rng.choice(self._cluster.machines).linked_by(CUT):
            self._last()

    def link_slowed(self) -> None:
        with self._rng.choice(self._cluster.machines).linked_by(SLOW):
            self._last()

    def _last(self) -> None:
        """From a blink to longer than the timeouts, the leases and a stall."""
        time.sleep(self._outage_s * self._rng.random())
