"""Wrong labels, the holdout estimate and a watermark, measured through the command.

    python -m benchmarks.curation [swaps] [holdout] [clean] [watermark] [--work DIR]

Each figure is printed as a line of JSON, in percent.
"""

import argparse
import csv
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.product import REPOSITORY, Viewcone

DATA = REPOSITORY.parent / "shared" / "data"
SETS = ("oxford", "terrassa")
MEASURES = ("swaps", "holdout", "clean", "watermark")
SWAPPED_SHARE = 0.1
PATIENCE_S = 3600


class Bench:
    def __init__(self, work: Path, seed: int) -> None:
        self.work, self.seed = work, seed

    @contextmanager
    def installation(self, name: str, photos: Path) -> Iterator[Viewcone]:
        """A new store of these photos. Keys name their content, so stores share what they built."""
        store, built = self.work / name, self.work / "built"
        shutil.rmtree(store, ignore_errors=True)
        link_built(built, store)
        viewcone = Viewcone.embedded(store)
        viewcone.run("ingest", photos, timeout=PATIENCE_S)
        yield viewcone
        link_built(store, built)

    def clean(self) -> None:
        for name in SETS:
            with self.installation(name, DATA / name / "train") as viewcone:
                report(f"{name}, clean", **trained_and_scored(viewcone, DATA / name / "test"))

    def swaps(self) -> None:
        for name in SETS:
            table = self.work / f"{name}-swapped.csv"
            truths = write_swapped(DATA / name / "train", table, self.seed)
            with self.installation(f"{name}-swapped", table) as viewcone:
                report(f"{name}, audit", **audited(viewcone, truths))
                report(f"{name}, swapped", **trained_and_scored(viewcone, DATA / name / "test"))

    def holdout(self) -> None:
        with self.installation("terrassa-holdout", DATA / "terrassa" / "train") as viewcone:
            [scores] = viewcone.json("evaluate", "--holdout", timeout=PATIENCE_S)
        report("terrassa, holdout", photos=scores["known"], **shares(scores))

    def watermark(self) -> None:
        folder = self.work / "oxford-stamped-photos"
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(DATA / "oxford", folder, copy_function=shutil.copyfile)
        references = sorted(folder.glob("train/*/*"))
        third = np.random.default_rng(self.seed).permutation(len(references))[::3]
        for path in [*(references[index] for index in third), *folder.glob("test/_unknown/*")]:
            stamp(path)
        with self.installation("oxford-stamped", folder / "train") as viewcone:
            report("oxford, watermark", **trained_and_scored(viewcone, folder / "test"))


def link_built(source: Path, target: Path) -> None:
    for path in [*source.glob("derived/*/*"), *source.glob("parts/*/*")]:
        link = target / path.relative_to(source)
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.exists():
            link.hardlink_to(path)


def write_swapped(folder: Path, table: Path, seed: int) -> dict[str, str]:
    """List the photos with a tenth under a wrong landmark, and return those photos' true ones."""
    random = np.random.default_rng(seed)
    labels = {str(path): path.parent.name for path in sorted(folder.glob("*/*"))}
    swapped = random.choice(list(labels), round(SWAPPED_SHARE * len(labels)), replace=False)
    truths, names = {str(path): labels[path] for path in swapped}, set(labels.values())
    for path, truth in truths.items():
        labels[path] = random.choice(sorted(names - {truth}))
    with table.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("path", "landmark"), *labels.items()])
    return truths


def stamp(path: Path) -> None:
    """An archive's mark in the lower right corner: an emblem and two lines of outlined text."""
    picture = Image.open(path).convert("RGB")
    draw, (right, bottom) = ImageDraw.Draw(picture), picture.size
    outlined = {"fill": "white", "stroke_width": 2, "stroke_fill": "black"}
    text, font = "County Record Office\nPhoto archive 1874-2031", ImageFont.load_default(24)
    draw.multiline_text((right - 290, bottom - 75), text, font=font, **outlined)
    draw.regular_polygon((right - 330, bottom - 48, 30), 6, fill="white", outline="black", width=3)
    draw.text((right - 330, bottom - 48), "RO", "black", font, anchor="mm")
    picture.save(path, quality=92)


def audited(viewcone: Viewcone, truths: dict[str, str]) -> dict[str, float]:
    suggestions = [each for each in viewcone.json("audit", timeout=PATIENCE_S) if each["suggested"]]
    right = sum(truths.get(each["photo"]) == each["suggested"] for each in suggestions)
    return {
        "swaps": len(truths),
        "suggestions": len(suggestions),
        "swaps_found": percent(right, len(truths)),
        "suggestions_right": percent(right, len(suggestions)),
    }


def trained_and_scored(viewcone: Viewcone, test: Path) -> dict[str, float]:
    viewcone.run("train", timeout=PATIENCE_S)
    return shares(viewcone.json("evaluate", test, "--no-context", timeout=PATIENCE_S)[0])


def shares(scores: dict) -> dict[str, float]:
    found = {
        "top1": percent(scores["first_right"], scores["known"]),
        "named_rightly": percent(scores["named_rightly"], scores["known"]),
        "named_wrongly": percent(scores["named_wrongly"], scores["known"]),
    }
    if scores["strangers"]:
        found["strangers_named"] = percent(scores["strangers_named"], scores["strangers"])
    return found


def percent(part: int, whole: int) -> float:
    return round(100 * part / max(whole, 1), 1)


def report(what: str, **figures: float) -> None:
    print(json.dumps({"what": what, **figures}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", help=f"any of {', '.join(MEASURES)}; default: all")
    parser.add_argument("--work", type=Path, help="keep the stores and what they built here")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((arguments.work or Path(scratch)).absolute(), arguments.seed)
        bench.work.mkdir(parents=True, exist_ok=True)
        for name in arguments.measures or MEASURES:
            getattr(bench, name)()


if __name__ == "__main__":
    main()
