"""How well `viewcone label` names groups by their tags, and how its cost grows with the pile.

A set's training photos are flattened and renamed. WORK is that of benchmarks.accuracy, whose
features it uses: `viewcone label` then finds them in its store, as a second run would.
"""

import argparse
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.accuracy.catalogues import remembering_extractors
from benchmarks.accuracy.sets import Labelled, labelled
from benchmarks.timing import Row, print_table
from tests.product import Viewcone
from viewcone.coordinator.inputs.spreadsheet import csv_bytes
from viewcone.shared import hashes
from viewcone.shared.config import DEFAULT
from viewcone.shared.context.place import estimate_place
from viewcone.shared.features.embedding import embed_photo
from viewcone.shared.features.extractors import embedding_name, local_extractor
from viewcone.shared.features.local import describe
from viewcone.shared.features.weights import PINNED
from viewcone.shared.photos.header import read_header
from viewcone.shared.store import keys
from viewcone.shared.store.arrays import save_arrays


def pile_of(photos: Labelled, viewcone: Viewcone, folder: Path, work: Path) -> dict[str, str]:
    """Each new file's true landmark."""
    network, store, truths = remembering_extractors(work / "cache"), viewcone.store(), {}
    extractor = local_extractor(DEFAULT.features)
    folder.mkdir()
    for path, landmark in photos:
        photo = hashes.photo_id(data := path.read_bytes())
        save_arrays(store, keys.per_photo(extractor.name, photo), describe(data, extractor))
        embedding = embed_photo(data, network)
        save_arrays(store, keys.per_photo(embedding_name(PINNED.digest), photo), embedding)
        (folder / f"{photo}.jpg").write_bytes(data)
        truths[str(folder / f"{photo}.jpg")] = landmark
    return truths


def naming(work: Path, scratch: Path) -> Iterator[Row]:
    """The list's positions are estimated from the set's test photos, which are not in the pile."""
    viewcone, photos = Viewcone.embedded(scratch / "named-store"), labelled("notredame/train")
    tags = {
        path: read_header(path.read_bytes()).tags for path, _ in photos + labelled("notredame/test")
    }
    listed = [
        (
            name,
            *estimate_place(
                [tags[it] for it, own in labelled("notredame/test") if own == name]
            ).position,
        )
        for name in sorted({name for _, name in photos})
    ]
    (scratch / "list.csv").write_bytes(csv_bytes(["name", "latitude", "longitude"], listed))
    viewcone.run("landmarks", "import", scratch / "list.csv")
    random, bare = np.random.default_rng(0), []
    for number, (path, name) in enumerate(photos):
        Image.open(path).save(scratch / f"{number}.png")  # the same pixels, with no tags
        bare.append((scratch / f"{number}.png", name))
    truths = pile_of(bare, viewcone, scratch / "bare", work)
    for title, wrong, removed in (
        ("Real tags", 0, 0),
        ("A quarter of headings wrong, half of tags gone", 0.25, 0.5),
    ):
        rows = []
        for file, (path, _) in zip(truths, photos, strict=True):
            heading = random.uniform(0, 360) if random.random() < wrong else tags[path].heading
            given = (*tags[path].position, tags[path].accuracy_m, heading)
            rows.append((file, *((None,) * 4 if random.random() < removed else given)))
        table = scratch / "pile.csv"
        table.write_bytes(csv_bytes(["path", "latitude", "longitude", "accuracy", "heading"], rows))
        named = [line for line in viewcone.json("label", table, timeout=None) if line["landmark"]]
        right = sum(line["landmark"] == truths[line["photo"]] for line in named)
        yield title, f"{100 * len(named) / len(rows):.1f}", f"{100 * right / len(named):.1f}"


def write_photos(folder: Path, count: int) -> None:
    """Five overlapping cuts of each of many blotchy scenes."""
    folder.mkdir()
    for number in range(count):
        noise = np.random.default_rng(number // 5).integers(0, 256, (15, 25), np.uint8)
        scene, left = (
            Image.fromarray(noise).resize((200, 120), Image.Resampling.BICUBIC),
            number % 5 * 10,
        )
        scene.crop((left, 0, left + 160, 120)).save(folder / f"{number}.jpg")


def growth(work: Path, scratch: Path) -> Iterator[Row]:
    """The whole command, without learned features, on small synthetic photos."""
    times = []
    for count in (1000, 10_000):
        write_photos(scratch / str(count), count)
        viewcone = Viewcone.embedded(scratch / f"{count}-store")
        before = sum(os.times()[2:4])
        viewcone.json("label", scratch / str(count), "--no-deep", timeout=None)
        times.append(sum(os.times()[2:4]) - before)
        yield f"{count:,}", f"{times[-1]:.1f}", f"{times[-1] / times[0]:.1f}"


PARTS = {
    "naming": (naming, ["notredame", "Proposed %", "Of those, right %"]),
    "growth": (growth, ["Photos", "Processor seconds", "Ratio"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    for rows, headings in map(PARTS.get, arguments.only):
        with tempfile.TemporaryDirectory() as scratch:
            print_table(headings, rows(arguments.work.resolve(), Path(scratch)))


if __name__ == "__main__":
    main()
