"""Parts: how well they are placed in warped photos, what they cost, and sheets of real ones.

`parts.csv` has 30 model-labelled parts, as shares of their photos. WORK gets a sheet for each set,
on which the labels can be judged by eye.
"""

import argparse
import csv
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from benchmarks.accuracy.alterations import jpeg
from benchmarks.accuracy.catalogues import Catalogue
from benchmarks.accuracy.sets import DATA, photos_of
from benchmarks.timing import Row, print_table
from viewcone.coordinator.actions.regions import box_corners
from viewcone.shared.config import DEFAULT
from viewcone.shared.hashes import landmark_id, photo_id
from viewcone.shared.photos.pixels import decode_colour
from viewcone.shared.photos.regions import Region
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.metadata import FixedMetadata
from viewcone.shared.recognizer.method import Query

Marks = list[tuple[Path, Region]]

WARPS, MOST_SHIFT, WELL_PLACED = 6, 0.18, 0.02
SHOWN, TILE = 6, 380
COLOURS = "red", "lime", "cyan"


class Marked(FixedMetadata):
    marks: dict[str, list[tuple[str, Region]]]

    def parts(self, id_: str) -> list[tuple[str, Region]]:
        return self.marks.get(id_, [])


def marks_of(name: str) -> Marks:
    rows = csv.reader(Path(__file__).with_suffix(".csv").read_text().splitlines()[1:])
    boxes = [(path, part, *map(float, box)) for path, part, *box in rows if path.startswith(name)]
    return [
        (DATA / path, Region("", "part", tuple(box_corners(x, y, right - x, bottom - y)), part))
        for path, part, x, y, right, bottom in boxes
    ]


def random_marks(photos: list[Path], random: np.random.Generator) -> Marks:
    """Synthetic: three boxes on each photo, about its strong corners, as a detail has some."""
    marks = []
    for path in photos:
        grey = cv2.cvtColor(decode_colour(path.read_bytes(), 640), cv2.COLOR_RGB2GRAY)
        corners = cv2.goodFeaturesToTrack(grey, 100, 0.01, 10)[:, 0] / grey.shape[::-1]
        for number, middle in enumerate(random.choice(corners, 3)):
            size = random.uniform(0.05, 0.2, 2)
            box = box_corners(*(middle - size / 2).clip(0, 1 - size).tolist(), *size.tolist())
            marks.append((path, Region("", "part", tuple(box), str(number))))
    return marks


class Trial:
    def __init__(self, catalogue: Catalogue, marks: Marks) -> None:
        self.model, plain, by_landmark = catalogue.model(DEFAULT.fitted), catalogue.current(), {}
        for path, region in marks:
            own = by_landmark.setdefault(landmark_id(path.parent.name), [])
            own.append((photo_id(path.read_bytes()), region))
        metadata = Marked.model_construct(**dict(plain.metadata), marks=by_landmark)
        self.current = CurrentLandmarks(plain.numbering, metadata)

    def parts_in(self, photo: bytes) -> dict[str, np.ndarray]:
        answer = self.model.answer(Query(photo, use_context=False), self.current)
        return {part.name: np.array(part.outline) for part in answer.parts}


def warped(trial: Trial, marks: Marks, random: np.random.Generator) -> Counter[str]:
    counts: Counter[str] = Counter()
    for path in dict.fromkeys(path for path, _ in marks):
        pixels = decode_colour(path.read_bytes(), 640)
        size = np.array(pixels.shape[1::-1])
        frame = np.float32(box_corners(0, 0, *size))
        for _ in range(WARPS):
            moved = np.float32(frame + random.uniform(-MOST_SHIFT, MOST_SHIFT, (4, 2)) * size)
            matrix = cv2.getPerspectiveTransform(frame, moved)
            found = trial.parts_in(jpeg(Image.fromarray(cv2.warpPerspective(pixels, matrix, size))))
            for region in (region for its, region in marks if its == path):
                true = cv2.perspectiveTransform(np.multiply([region.outline], size), matrix)[0]
                is_in_view = ((true >= 0) & (true <= size)).all()
                counts["in view"] += is_in_view
                if region.name in found:
                    miss = np.linalg.norm(found[region.name] - true.clip(0, size), axis=1).max()
                    is_well_placed = miss <= WELL_PLACED * size.max()
                    counts["well placed"] += is_in_view and is_well_placed
                    counts["elsewhere"] += not is_well_placed
    return counts


def sheet(trial: Trial, marks: Marks, name: str) -> Image.Image:
    """A row for each landmark: the marked photo, and its first test photos."""
    rows = defaultdict(dict)
    for path, region in marks:
        rows[path][region.name] = np.array(region.outline)
    whole = Image.new("RGB", (TILE * (SHOWN + 1), TILE * len(rows)), "white")
    for row, (marked, drawn) in enumerate(rows.items()):
        tests = sorted((DATA / name / "test" / marked.parent.name).iterdir())[:SHOWN]
        for column, path in enumerate([marked, *tests]):
            tile = Image.fromarray(decode_colour(data := path.read_bytes(), TILE - 6))
            found = {k: it / Query(data).picture.size for k, it in trial.parts_in(data).items()}
            for part, colour in zip(drawn, COLOURS, strict=False):
                if (outline := (found if column else drawn).get(part)) is not None:
                    corners = list(map(tuple, outline * tile.size))
                    ImageDraw.Draw(tile).polygon(corners, outline=colour, width=3)
            whole.paste(tile, (column * TILE, row * TILE))
    return whole


def added_ms(trial: Trial, name: str, marks: Marks) -> float:
    """What finding parts adds to a query of a marked landmark, once they have been carried."""
    finder, times = trial.model.part_finder, []
    for landmark in {path.parent.name for path, _ in marks}:
        for path in sorted((DATA / name / "test" / landmark).iterdir())[:SHOWN]:
            found = trial.model.method.find(query := Query(path.read_bytes()), trial.current)
            started = time.process_time()
            for sighting in found.sightings:
                finder.in_query(sighting, trial.current, query.picture.size, ())
            times.append(time.process_time() - started)
    return 1000 * float(np.mean(times))


def rows(work: Path) -> Iterator[Row]:
    for name in ("oxford", "terrassa", "stockholm", "india"):
        photos, random = photos_of(DATA / name / "train"), np.random.default_rng(0)
        catalogue, cost = Catalogue(work, photos), ""
        if marks := marks_of(name):
            sheet(trial := Trial(catalogue, marks), marks, name).save(work / f"parts-{name}.png")
            cost = f"{added_ms(trial, name, marks):.1f}"
        else:
            firsts = {landmark: path for path, landmark in reversed(photos) if landmark}
            trial = Trial(catalogue, marks := random_marks(sorted(firsts.values())[:15], random))
        counts = warped(trial, marks, random)
        shares = (100 * counts[it] / counts["in view"] for it in ("well placed", "elsewhere"))
        yield name, counts["in view"], *(f"{it:.1f}" for it in shares), cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    headings = ["Set", "Parts in view", "Within 2%, %", "Elsewhere, %", "Added to a query, ms"]
    print_table(headings, rows(parser.parse_args().work))


if __name__ == "__main__":
    main()
