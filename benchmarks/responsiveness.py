"""How queries fare while the same two-process worker trains, on real Redis and MinIO."""

import argparse
import tempfile
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.timing import ask, photos_in, seconds
from tests.product import Viewcone, Worker
from tests.servers import MinioServer, RedisServer
from viewcone.coordinator.actions.recognition import QueryOptions
from viewcone.coordinator.service import Service
from viewcone.shared.jobs import ledger


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a folder with train/ and test/")
    folder = parser.parse_args().set
    photos = photos_in(folder / "test")
    with (
        tempfile.TemporaryDirectory() as scratch,
        RedisServer(scratch) as redis,
        MinioServer(scratch) as minio,
    ):
        cluster = Viewcone.on_servers(redis, minio)
        with (
            Worker(cluster, scratch, "--concurrency", 2),
            Service(cluster.settings, create=True) as service,
        ):
            cluster.run("ingest", folder / "train", timeout=None)
            options = QueryOptions(model=cluster.json("train", timeout=None)[0]["model"])
            for photo in photos[:10]:
                ask(service, photo, options)
            idle = {photo: seconds(ask, service, photo, options) for photo in photos}

            [training] = cluster.json("train", "--seed", 1, "--detach")
            slowdowns = []
            for photo in cycle(photos):
                if ledger.read_job(service.store, training["job"]).has_ended:
                    break
                slowdowns.append(seconds(ask, service, photo, options) / idle[photo])
    middle, high = np.percentile(slowdowns, [50, 95])
    print(
        f"Idle, a query takes {np.median(list(idle.values())) * 1000:.0f} ms. Of {len(slowdowns)} "
        f"during a training, half took at most {middle:.2f} times their idle time, "
        f"and 95% at most {high:.2f} times."
    )


if __name__ == "__main__":
    main()
