"""What `viewcone commons` keeps of a real set on a local wiki, where a third are strangers.

WORK is that of benchmarks.accuracy. The choice and the answers use a fit that left the set out.
"""

import argparse
import csv
import os
import tempfile
from functools import partial
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

from benchmarks.accuracy.catalogues import Catalogue
from benchmarks.accuracy.fitting import fit_without
from benchmarks.accuracy.sets import STRANGERS_TO_TEST, Labelled, labelled
from benchmarks.accuracy.trials import outcomes
from benchmarks.timing import Row, print_table
from tests.commons.wiki import Wiki
from tests.curation.curator import table
from tests.product import Viewcone
from viewcone.shared.config import Fitted
from viewcone.shared.labelling import links, selection

HEADINGS = ["Set", "Strangers left out", "Own photos taken for strangers", "Photos kept"]
HEADINGS += ["Named rightly %", "… by the clean set", "Named wrongly"]


def downloaded(photos: Labelled, fitted: Fitted, scratch: Path) -> list[dict[str, str]]:
    """The table's rows, each with whether its photo is a stranger."""
    categories: dict[str, dict[str, bytes]] = {}
    strangers, names = cycle(STRANGERS_TO_TEST), sorted({name for _, name in photos})
    for number, name in enumerate(names):
        own = [path for path, it in photos if it == name]
        mixed = own + [next(strangers) for _ in range(-(-len(own) // 2))]
        files = {f"{number} {at}.jpg": path.read_bytes() for at, path in enumerate(mixed)}
        categories[f"Landmark {number}"] = files
    config, viewcone = (
        links.CONFIG.model_copy(update={"fitted": fitted}),
        Viewcone.embedded(scratch / "store"),
    )
    listed = table(scratch / "list.csv", ("name", "commons"), *zip(names, categories, strict=True))
    with (
        Wiki(scratch) as wiki,
        patch.object(selection, "links_of", partial(links.links_of, config=config)),
    ):
        wiki.upload(categories)
        viewcone.run("landmarks", "import", listed)
        viewcone.run("commons", scratch / "out", "--contact", "you@example.org", *wiki.options)
    rows = list(csv.DictReader((scratch / "out/photos.csv").read_text("utf-8-sig").splitlines()))
    foreign = {path.read_bytes() for path in STRANGERS_TO_TEST}
    return [
        it | {"is_stranger": (scratch / "out" / it["path"]).read_bytes() in foreign} for it in rows
    ]


def measured(work: Path, name: str, fitted: Fitted) -> Row:
    def answers(photos: Labelled) -> tuple[str, int]:
        catalogue, known = Catalogue(work, photos), [it for it in labelled(f"{name}/test") if it[1]]
        results = outcomes(catalogue.model(fitted), catalogue.current(), known)
        named = [each.is_right for each in results if each.is_named]
        return f"{100 * sum(named) / len(results):.1f}", named.count(False)

    with tempfile.TemporaryDirectory() as scratch:
        rows = downloaded(clean := labelled(f"{name}/train"), fitted, Path(scratch))
        kept = [(Path(scratch, "out", it["path"]), it["landmark"]) for it in rows if it["landmark"]]
        right, wrong = answers(kept)
    strangers = [not it["landmark"] for it in rows if it["is_stranger"]]
    own = [it["left_out"] == selection.STRANGER for it in rows if not it["is_stranger"]]
    shares = (f"{sum(each)} of {len(each)}" for each in (strangers, own))
    return name, *shares, f"{len(kept)} of {len(clean)}", right, answers(clean)[0], wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sets", nargs="+", default=["oxford", "terrassa", "india", "stockholm"])
    arguments = parser.parse_args()
    work, Viewcone.in_process, os.environ["no_proxy"] = arguments.work.resolve(), True, "*"
    print_table(HEADINGS, (measured(work, it, fit_without(work, [], it)) for it in arguments.sets))


if __name__ == "__main__":
    main()
