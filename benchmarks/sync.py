"""What a sync with nothing changed costs, against the ingest of the same folder."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.timing import print_table, seconds
from tests.product import Viewcone

REPEATS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="laid out as <landmark>/<photos>")
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch:
        viewcone = Viewcone.embedded(Path(scratch, "store"))
        ingest = seconds(viewcone.run, "ingest", folder)
        sync = median(seconds(viewcone.run, "ingest", "--sync", folder) for _ in range(REPEATS))
        photos = len(viewcone.json("photos"))
    print_table(
        ["Photos", "Ingest, s", "Sync, s", "Ratio"],
        [(f"{photos:,}", f"{ingest:.1f}", f"{sync:.2f}", f"1/{ingest / sync:.0f}")],
    )


if __name__ == "__main__":
    main()
