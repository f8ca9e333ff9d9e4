"""What an incremental training costs against a full one, and what it loses."""

import argparse
import shutil
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.timing import photos_in, print_table, seconds
from tests.product import Viewcone

ADDED_PHOTOS = 3
LATE_SHARE = 0.2


def first_right(viewcone: Viewcone, folder: Path) -> str:
    [scores] = viewcone.json("evaluate", folder, "--no-context")
    return f"{scores['first_right']} ({scores['named_rightly']}) of {scores['known']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a folder with train/ and test/")
    folder = parser.parse_args().set
    landmarks = sorted((folder / "train").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        whole, grown = (Viewcone.embedded(Path(scratch, name)) for name in ("whole", "grown"))

        early = Path(scratch, "early")
        for landmark in landmarks[: round(len(landmarks) * (1 - LATE_SHARE))]:
            shutil.copytree(landmark, early / landmark.name, copy_function=shutil.copyfile)
        for photos in (early, folder / "train"):
            grown.run("ingest", photos)
            grown.run("train")
        assert "changes only" in grown.json("jobs")[0]["summary"]

        whole.run("ingest", folder / "train")
        full = seconds(whole.run, "train")
        scores = [first_right(viewcone, folder / "test") for viewcone in (whole, grown)]

        # Only time is measured from here on, so test photos may go in.
        additions = []
        for photo in photos_in(folder / "test")[:ADDED_PHOTOS]:
            whole.run("ingest", photo, "--landmark", photo.parent.name)
            additions.append(seconds(whole.run, "train"))
    added = median(additions)
    print_table(
        ["Measure", "Full training", "Incremental"],
        [
            (
                "`train` after one more photo",
                f"{full:.1f} s",
                f"{added:.1f} s ({added / full:.0%})",
            ),
            ("Top-1 (named rightly), the last fifth of the landmarks added later", *scores),
        ],
    )


if __name__ == "__main__":
    main()
