"""How an ingest's time and memory grow from 1,000 small synthetic photos to 10,000."""

import argparse
import tempfile
from functools import cache
from pathlib import Path

from benchmarks.timing import Cost, measured, print_table
from tests.product import Viewcone
from viewcone.coordinator.demo.town import photograph, plan_town

SIZE = (160, 120)
PHOTOS_A_LANDMARK = 100


@cache
def view(number: int) -> bytes:
    return photograph(plan_town(1)[0], number, SIZE)


def ingest(photos: int) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(photos):
            landmark, photo = divmod(number, PHOTOS_A_LANDMARK)
            path = Path(scratch, "photos", str(landmark), f"{photo}.jpg")
            path.parent.mkdir(parents=True, exist_ok=True)
            # A trailer makes each file a photo of its own, at no cost in drawing.
            path.write_bytes(view(photo) + str(number).encode())
        viewcone = Viewcone.embedded(Path(scratch, "store"))
        with measured() as cost:
            [report] = viewcone.json("ingest", Path(scratch, "photos"), timeout=None)
    assert report["added"] == photos
    return cost


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    few, many = ingest(1000), ingest(10_000)
    print_table(
        ["Photos", "Seconds", "Largest process, MB"],
        [
            ("1,000", f"{few.seconds:.1f}", f"{few.peak_mb:.0f}"),
            ("10,000", f"{many.seconds:.1f}", f"{many.peak_mb:.0f}"),
            ("Ratio", f"{many.seconds / few.seconds:.1f}", f"{many.peak_mb / few.peak_mb:.2f}"),
        ],
    )


if __name__ == "__main__":
    main()
