"""How `viewcone serve` holds up on loopback, against the command line on the same photos.

    python -m benchmarks.load --queries 2000

The photos are of the synthetic town. The load generator shares the server's cores.
It exits with 1 if a target is missed. With --against, it only compares its throughput with that of
another checkout.
"""

import argparse
import http.client
import json
import os
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from urllib3 import encode_multipart_formdata

from benchmarks.timing import private_mib
from tests.api.serving import Served
from tests.product import REPOSITORY, Viewcone
from viewcone.coordinator.demo.town import plan_town, write_town

LANDMARKS, REFERENCE_VIEWS, NEW_VIEWS, STRANGERS = 6, 8, 3, 2
CLIENTS_PER_PROCESS = 4
OVERLOAD = 5
# More than the server's queue holds, so that the generator never waits for it.
OVERLOAD_CLIENTS = 160
# On a slow machine a full queue outlasts the default, and the reply would be a job to poll.
WAIT_S = 120
LEAST_SHARE, MOST_GROWTH = 0.8, 1.05
TURNS, MOST_SLOWDOWN = 8, 0.03


class Reply(NamedTuple):
    status: int  # 0: the connection failed
    seconds: float
    model: str | None = None
    retry_after: str | None = None


class Phones:
    """Threads that post photos, each on a connection of its own."""

    def __init__(self, server: Served, photos: list[Path]) -> None:
        self._host = server.address.removeprefix("http://")
        self._key = server.admin.new_app(per_minute=10**6).key
        self._forms = [
            encode_multipart_formdata({"photo": (photo.name, photo.read_bytes()), "wait": WAIT_S})
            for photo in photos
        ]
        self._own = threading.local()

    def ask(self, number: int) -> Reply:
        body, content_type = self._forms[number % len(self._forms)]
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": content_type}
        started = time.monotonic()
        # The server closes a connection that has been idle for five seconds.
        if started > getattr(self._own, "used_at", 0) + 3:
            self._own.connection = http.client.HTTPConnection(self._host, timeout=2 * WAIT_S)
        try:
            self._own.connection.request("POST", "/v1/recognize", body, headers)
            reply = self._own.connection.getresponse()
            model = json.load(reply).get("model")
        except OSError:
            self._own.used_at = 0
            return Reply(0, time.monotonic() - started)
        self._own.used_at = ended = time.monotonic()
        return Reply(reply.status, ended - started, model, reply.getheader("Retry-After"))


def prepare(folder: Path) -> tuple[Viewcone, list[Path], str]:
    """A trained store, photos to ask about, and a second model that is not yet published."""
    write_town(folder, plan_town(LANDMARKS), REFERENCE_VIEWS, NEW_VIEWS, STRANGERS)
    viewcone = Viewcone({"VIEWCONE_STORE": str(folder / "store")})
    viewcone.run("ingest", folder / "train")
    viewcone.run("train")
    viewcone.run("photos", "remove", min(folder.glob("train/*/*.jpg")))
    [report] = viewcone.json("train", "--no-publish")
    return viewcone, sorted(folder.glob("test/*/*.jpg")), report["model"]


def command_line_rate(viewcone: Viewcone, photos: list[Path], queries: int, folder: Path) -> float:
    folder.mkdir()
    for number in range(queries):
        # Bytes after a JPEG's end make it another file, so that no work can be shared.
        data = photos[number % len(photos)].read_bytes() + b"%d" % number
        (folder / f"{number}.jpg").write_bytes(data)
    os.sync()
    started = time.monotonic()
    viewcone.run("recognize", folder, "--json", timeout=None)
    return queries / (time.monotonic() - started)


def steady_load(phones: Phones, queries: int, clients: int, halfway=lambda: None):
    """The replies, and queries a second, when each client asks again as soon as it is answered."""
    started, replies = time.monotonic(), []
    with ThreadPoolExecutor(clients) as threads:
        for reply in threads.map(phones.ask, range(queries)):
            replies.append(reply)
            if len(replies) == queries // 2:
                halfway()
    return replies, queries / (time.monotonic() - started)


def overload(phones: Phones, server: Served, rate: float, seconds: int):
    """The replies, and each second's memory, when photos keep coming at `rate`."""
    started, asked, memory = time.monotonic(), [], []
    with ThreadPoolExecutor(OVERLOAD_CLIENTS) as threads:
        for number in range(round(rate * seconds)):
            time.sleep(max(0, started + number / rate - time.monotonic()))
            asked.append(threads.submit(phones.ask, number))
            if number / rate >= len(memory):
                memory.append(private_mib(server.process.pid))
    return [each.result() for each in asked], memory


def cpu_seconds(server: Served) -> float:
    root = psutil.Process(server.process.pid)
    return sum(sum(each.cpu_times()[:2]) for each in [root, *root.children(recursive=True)])


def summary(replies: list[Reply]) -> str:
    statuses = dict(Counter(reply.status for reply in replies))
    waits = [1000 * reply.seconds for reply in replies if reply.status == 200] or [0]
    median, tail = np.percentile(waits, [50, 99])
    return f"statuses {statuses}, median {median:.0f} ms, 99th percentile {tail:.0f} ms"


def measure(folder: Path, queries: int, overload_s: int) -> dict[str, bool]:
    viewcone, photos, next_model = prepare(folder)
    clients = CLIENTS_PER_PROCESS * viewcone.settings.processes
    baseline = command_line_rate(viewcone, photos, queries, folder / "queries")
    print(f"command line  {baseline:.1f} a second")
    with Served(viewcone, folder) as server:
        phones, publish = Phones(server, photos), f"/v1/models/{next_model}/publish"
        steady_load(phones, clients, clients)  # until its processes are up
        steady, rate = steady_load(
            phones, queries, clients, lambda: server.admin.call("POST", publish)
        )
        print(f"HTTP          {rate:.1f} a second, {rate / baseline:.0%}; {summary(steady)}")
        flood, memory = overload(phones, server, OVERLOAD * rate, overload_s)
        print(f"{OVERLOAD} × that load  {summary(flood)}")
        # A photo in hand takes tens of MiB, so single samples swing by a tenth.
        earlier, later = map(np.mean, np.array_split(memory, 2))
        print("memory, MiB  ", *(round(np.mean(tenth)) for tenth in np.array_split(memory, 10)))
        after, rate_after = steady_load(phones, max(queries // 10, 4 * clients), clients)
        print(f"afterwards    {rate_after:.1f} a second; {summary(after)}")
        left = viewcone.store().keys_under("jobs/work/")
    shed = [reply for reply in flood if reply.status != 200]
    return {
        "80% of the command line's throughput": rate >= LEAST_SHARE * baseline,
        "no error": all(reply.status == 200 for reply in steady),
        "both models answered": len({reply.model for reply in steady} - {None}) == 2,
        "it sheds, with Retry-After": bool(shed)
        and all(r.status == 429 and r.retry_after for r in shed),
        "steady memory": bool(later <= MOST_GROWTH * earlier),
        "it recovers": rate_after >= LEAST_SHARE * rate and all(r.status == 200 for r in after),
        "no photo is left": not left,
    }


def compare(folder: Path, queries: int, other: Path) -> dict[str, bool]:
    """The two servers take turns, so that a drift in the machine's speed falls on both."""
    viewcone, photos, _ = prepare(folder)
    clients, replies = CLIENTS_PER_PROCESS * viewcone.settings.processes, []
    rates = np.zeros((2, 2, TURNS))  # by the clock and by the server's CPU time, then by side
    with ExitStack() as stack:
        sides, servers = [], []
        for side, checkout in enumerate([REPOSITORY, other.resolve()]):
            store = shutil.copytree(folder / "store", folder / str(side) / "store")
            variables = {"VIEWCONE_STORE": str(store), "PYTHONPATH": str(checkout)}
            server = Served(Viewcone(variables), store.parent, PYTHONSAFEPATH="1")
            servers.append(stack.enter_context(server))
            sides.append(Phones(server, photos))
            steady_load(sides[side], 2 * len(photos), clients)  # until its processes are up
        for turn in range(TURNS):
            for side in (0, 1) if turn % 2 else (1, 0):
                before = cpu_seconds(servers[side])
                answered, rate = steady_load(sides[side], queries // TURNS, clients)
                rates[:, side, turn] = rate, len(answered) / (cpu_seconds(servers[side]) - before)
                replies += answered
    changes = rates[:, 0] / rates[:, 1] - 1
    for unit, (ours, theirs), change in zip(["second", "CPU second"], rates, changes, strict=True):
        print(
            f"{ours.mean():.1f} a {unit} against {theirs.mean():.1f}: {change.mean():+.1%}, "
            f"with a standard error of {change.std(ddof=1) / TURNS**0.5:.1%}"
        )
    return {
        f"under {MOST_SLOWDOWN:.0%} slower": bool(changes[0].mean() > -MOST_SLOWDOWN),
        "no error": all(reply.status == 200 for reply in replies),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--queries", type=int, default=2000)
    parser.add_argument("--overload-seconds", type=int, default=30)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="viewcone-load-") as folder:
        if arguments.against:
            targets = compare(Path(folder), arguments.queries, arguments.against)
        else:
            targets = measure(Path(folder), arguments.queries, arguments.overload_seconds)
    for target, met in targets.items():
        print(f"{'met   ' if met else 'MISSED'}  {target}")
    sys.exit(0 if all(targets.values()) else 1)


if __name__ == "__main__":
    main()
