"""What it costs to refuse small files that ask for gigabytes, by upload and by command.

It exits with 1 if a refusal takes over two seconds or 1 GB, or if the server does not go on.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Cost, measured, print_table
from tests.api.serving import Client, Served
from tests.inputs.bombs import FATAL, kmz
from tests.inputs.saved_lists import zipped
from tests.product import Viewcone

MOST_SECONDS, MOST_MB = 2, 1000
IMPORT = "/v1/landmarks:import?dry_run=true"
BOMBS = {
    "far cell.xlsx": FATAL["far cell.xlsx"][0],
    "false extent.xlsx": FATAL["false extent.xlsx"][0],
    "elements.kmz": lambda: kmz("<a/>" * 62_000_000),
    "deep.zip": lambda: zipped({"a/" * 32_000 + "1.jpg": b""}),
}


def cost_of(refuse: Callable[[], object]) -> Cost:
    with measured() as cost:
        refuse()
    return cost


def by_upload(admin: Client, bomb: Path) -> Cost:
    route, field = ("/v1/photos", "photos") if bomb.suffix == ".zip" else (IMPORT, "table")
    files = {field: (bomb.name, bomb.read_bytes())}
    cost = cost_of(partial(admin.refusal, "POST", route, 400, files=files))
    admin.call("POST", IMPORT, files={"table": ("list.csv", b"name\nHall")})
    return cost


def by_command(viewcone: Viewcone, bomb: Path) -> Cost:
    command = ["ingest"] if bomb.suffix == ".zip" else ["landmarks", "import"]
    return cost_of(partial(viewcone.run, *command, bomb, status=1))


def costs(folder: Path) -> Iterator[tuple[Path, str, Cost]]:
    viewcone, bombs = Viewcone.embedded(folder / "store"), [folder / name for name in BOMBS]
    for bomb in bombs:
        bomb.write_bytes(BOMBS[bomb.name]())
    with Served(viewcone, folder) as server:
        for bomb in bombs:
            yield bomb, "upload", by_upload(server.admin, bomb)
    for bomb in bombs:
        yield bomb, "command", by_command(viewcone, bomb)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    rows, is_met = [], True
    with tempfile.TemporaryDirectory(prefix="viewcone-bombs-") as folder:
        for bomb, way, cost in costs(Path(folder)):
            size = f"{bomb.stat().st_size / 1000:.1f}"
            rows.append((bomb.name, size, way, f"{cost.seconds:.2f}", round(cost.peak_mb)))
            is_met &= cost.seconds <= MOST_SECONDS and cost.peak_mb <= MOST_MB
    print_table(["File", "kB", "By", "Seconds", "Largest process, MB"], rows)
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
