"""The audit on swapped labels, measured through the command.

WORK keeps the stores.
"""

import argparse
from pathlib import Path

from benchmarks.accuracy.sets import SETS, labelled
from benchmarks.timing import print_table
from tests.product import Viewcone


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    work = parser.parse_args().work.resolve()
    rows = (audit_row(work, name) for name in ("oxford", "terrassa"))
    print_table(["Set", "Swaps given the right landmark", "Suggestions that are right"], rows)


if __name__ == "__main__":
    main()
