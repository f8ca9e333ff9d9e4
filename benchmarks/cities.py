"""Serve each set as a city of one catalogue, and time its scoped key beside an unscoped one."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Row, print_table
from tests.api.serving import Client, Served
from tests.product import Viewcone

MOST_QUERIES = 40


def rows(server: Served, sets: list[Path]) -> Iterator[Row]:
    everywhere = server.admin.new_app(per_minute=10**6)
    for folder in sets:
        scoped = server.admin.new_app(per_minute=10**6, only=f"city={folder.name}")
        known = sorted(folder.glob("test/[!_]*/*"))
        photos = known[:: -(-len(known) // MOST_QUERIES)]
        scoped.recognize(photos[0])
        pairs = [[seconds(key, photo) for key in (scoped, everywhere)] for photo in photos]
        own, every = (1000 * statistics.mean(times) for times in zip(*pairs, strict=True))
        yield folder.name, len(photos), f"{own:.0f}", f"{every:.0f}", f"{own / every:.2f}"


def seconds(key: Client, photo: Path) -> float:
    started = time.perf_counter()
    key.recognize(photo)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders with train/ and test/")
    sets = [folder.resolve() for folder in parser.parse_args().sets]
    with tempfile.TemporaryDirectory() as scratch:
        viewcone = Viewcone.embedded(Path(scratch) / "store")
        with Served(viewcone, scratch) as server:
            for folder in sets:
                only = f"city={folder.name}"
                curator = server.admin.new_app(role="admin", only=only)
                for landmark in folder.glob("train/[!_]*"):
                    files = [("photos", (it.name, it.read_bytes())) for it in landmark.iterdir()]
                    curator.run("/v1/photos", files=files, data={"landmark": landmark.name})
            job = server.admin.call("POST", "/v1/models", 202)
            while not server.admin.call("GET", f"/v1/jobs/{job['id']}")["ended_at"]:
                time.sleep(1)
            headings = ["Set", "Queries", "Scoped, mean ms", "Unscoped, mean ms", "Ratio"]
            print_table(headings, rows(server, sets))


if __name__ == "__main__":
    main()
