"""Whether a store stays level over rounds of "add photos, train", with nobody reclaiming by hand.

    python -m benchmarks.space --rounds 20

`viewcone serve` runs as in deploy/alone.yml, with no setting but its store and its key. The photos
are synthetic. It exits with 1 if `store reclaim` still finds anything after the undo window.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import print_table
from tests.api.serving import Client, Served
from tests.product import Viewcone, until
from viewcone.coordinator.demo.town import Building, photograph, plan_town

LANDMARKS, SIZE = 4, (240, 180)
KEPT_MODELS = 3
COLUMNS = ("photos", "features", "models", "other", "used")
LATER = {"VIEWCONE_JOB_DAYS": "1e-9", "VIEWCONE_RECLAIM_HOURS": "1e-9"}


def play_round(admin: Client, town: list[Building], round_: int) -> None:
    for building in town:
        files = {"photos": (f"{round_}.jpg", photograph(building, round_, SIZE))}
        assert not admin.run("/v1/photos", files=files, data={"landmark": building.name})["error"]
    assert admin.run("/v1/models", json={"deep": True})["result"]["published"]


def megabytes(admin: Client) -> list[str]:
    space = admin.call("GET", "/v1/space")
    return [f"{space[column] / 1e6:.1f}" for column in COLUMNS]


def freed_by(server: Served) -> list[int]:
    return list(map(int, re.findall(r"reclaimed (\d+) bytes", server.log.read_text())))


def measure(folder: Path, rounds: int) -> bool:
    viewcone, town, rows = (
        Viewcone({"VIEWCONE_STORE": str(folder / "store")}),
        plan_town(LANDMARKS),
        [],
    )
    with Served(viewcone, folder) as server:
        for round_ in range(1, rounds + 1):
            play_round(server.admin, town, round_)
            rows.append([round_, *megabytes(server.admin)])
        until(lambda: server.admin.call("GET", "/v1/models")["total"] <= KEPT_MODELS)
        freed = sum(freed_by(server))
    with Served(viewcone, folder, **LATER) as server:
        until(lambda: freed_by(server))
        rows.append(["After the undo window", *megabytes(server.admin)])
        freed += sum(freed_by(server))
    print_table(["Round", *(f"{column}, MB" for column in COLUMNS)], rows)
    [left] = Viewcone(viewcone.variables | LATER).json("store", "reclaim")
    print(f"\nThe server freed {freed / 1e6:.1f} MB, and left {left['bytes']} bytes to reclaim.")
    return not left["bytes"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=20)
    with tempfile.TemporaryDirectory(prefix="viewcone-space-") as folder:
        sys.exit(not measure(Path(folder), parser.parse_args().rounds))


if __name__ == "__main__":
    main()
