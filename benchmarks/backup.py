"""What a second export copies after ten new photos, and whether it restores to the same answers."""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.timing import print_table
from tests.product import Viewcone

NEW_PHOTOS, QUERIES = 10, 40


def spread(folder: Path, count: int) -> list[Path]:
    photos = sorted(folder.glob("*/*"))
    return photos[:: len(photos) // count][:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a folder with train/ and test/")
    folder = parser.parse_args().set
    late, queries = spread(folder / "train", NEW_PHOTOS), spread(folder / "test", QUERIES)
    with tempfile.TemporaryDirectory() as scratch:
        live, restored = (Viewcone.embedded(Path(scratch, name)) for name in ("live", "restored"))
        photos, backup = Path(scratch, "photos"), Path(scratch, "backup")

        def deliver(paths: list[Path]) -> None:
            for path in paths:
                (photos / path.parent.name).mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, photos / path.parent.name / path.name)
            live.run("ingest", photos)

        def export() -> int:
            return live.json("store", "export", backup)[0]["bytes"]

        deliver([path for path in folder.glob("train/*/*") if path not in late])
        live.run("train", "--no-deep")
        first = export()
        deliver(late)
        ingested = export()
        live.run("train")
        trained = ingested + export()
        restored.run("store", "import", backup)
        then, now = (
            [answer | {"id": None} for answer in each.json("recognize", *queries)]
            for each in (live, restored)
        )
    copied = {"The first": first, "After the ingest": ingested, "… and a training": trained}
    rows = [(name, f"{size / 1e6:.1f}", f"{size / first:.1%}") for name, size in copied.items()]
    print_table(["Export", "MB", "Of the first"], rows)
    same = sum(old == new for old, new in zip(then, now, strict=True))
    print(f"{same} of {len(queries)} answers are the same in every field after a restore.")


if __name__ == "__main__":
    main()
