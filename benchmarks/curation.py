"""The audit on a clean walk and on swapped labels, and the advice on what to photograph.

WORK keeps the stores.
"""

import argparse
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy.sets import SETS, labelled
from benchmarks.timing import print_table
from tests.product import Viewcone
from viewcone.shared.catalogue.records import Details, Landmark, Photo
from viewcone.shared.context.geodesy import angle_between, distances_and_bearings
from viewcone.shared.context.place import estimate_place
from viewcone.shared.curation.coverage import ENOUGH, SIDES, gaps_of
from viewcone.shared.photos.header import read_header


def ingested(work: Path, name: str) -> Viewcone:
    viewcone = Viewcone.embedded(work / name / "store")
    viewcone.run("ingest", SETS[name](work / name).train, timeout=None)
    return viewcone


def audit_row(work: Path, name: str) -> tuple[str, str, str]:
    viewcone = ingested(work, f"{name}, swapped")
    # A filed photo is named by its place in the set.
    true_labels = [landmark for _, landmark in labelled(f"{name}/train")]

    def truth(entry: dict) -> str | None:
        return true_labels[int(Path(entry["photo"]).stem)]

    swaps = sum(photo["landmark"] != truth(photo) for photo in viewcone.json("photos"))
    suggestions = [each for each in viewcone.json("audit", timeout=None) if each["suggested"]]
    right = sum(each["suggested"] == truth(each) for each in suggestions)
    return name, f"{right} of {swaps}", f"{right} of {len(suggestions)}"


def survey_rows(work: Path) -> Iterator[tuple[str, str]]:
    """On notredame, whose photos have positions: a sparse walk, and each side taken out in turn."""
    viewcone = Viewcone.embedded(work / "walk" / "store")
    for path, landmark in labelled("notredame/train")[::4]:
        (folder := work / "walk" / "photos" / landmark).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder)
    viewcone.run("ingest", work / "walk" / "photos", timeout=None)
    suspects = [each for each in viewcone.json("audit", timeout=None) if "photo" in each]
    yield "Suspects in a clean walk", f"{len(suspects)} of {len(viewcone.json('photos'))}"

    photos_by_landmark, named = defaultdict(list), []
    for path, landmark in labelled("notredame/train"):
        tags = read_header(path.read_bytes()).tags
        photos_by_landmark[landmark] += [Photo(path.name, "", Details(), "", recorded=tags)] * bool(
            tags.position
        )
    for photos in photos_by_landmark.values():
        place = estimate_place([it.tags for it in photos])
        _, bearings = distances_and_bearings(place.position, [it.tags.position for it in photos])
        for side in range(0, len(SIDES), 2):
            is_out = angle_between(45 * side, bearings) <= 45
            left = [photo for photo, out in zip(photos, is_out, strict=True) if not out]
            if is_out.sum() >= ENOUGH and left:
                landmark = Landmark("", "", place=estimate_place([it.tags for it in left]))
                gaps = list(gaps_of(landmark, left, (), False))
                named.append({gap.lack for gap in gaps if side in gap.sides})
    yield "Sides taken out, and named in the advice", f"{sum(map(bool, named))} of {len(named)}"
    yield "… as missing, not just thin", str(sum("missing side" in it for it in named))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    work = parser.parse_args().work.resolve()
    print_table(["", ""], survey_rows(work))
    rows = (audit_row(work, name) for name in ("oxford", "terrassa"))
    print_table(["Set", "Swaps given the right landmark", "Suggestions that are right"], rows)


if __name__ == "__main__":
    main()
