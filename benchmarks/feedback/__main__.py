"""Play visitors on real photo sets, each with scorers from a fit that left it out.

WORK is the accuracy benchmark's, whose features and examples it uses.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import cache
from itertools import chain
from pathlib import Path

from benchmarks.accuracy.fitting import fit_without
from benchmarks.accuracy.sets import Labelled
from benchmarks.feedback import learning, starving
from benchmarks.feedback.deployment import Deployment
from benchmarks.timing import print_table
from viewcone.workers.process import tune_task_processes

LEARNING = ("india", "terrassa")
# Each set, how many pairs of it are cut, and whether its visitors give feedback.
STARVING = (("notredame", 3, False), ("terrassa", 2, True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", choices=["learning", "report"])
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    work, seed = arguments.work.resolve(), arguments.seed
    tune_task_processes()
    with tempfile.TemporaryDirectory(prefix="viewcone-field-") as stores:

        @cache
        def deployer(name: str) -> Callable[[Labelled], Deployment]:
            fit = fit_without(work, [], name)
            return lambda photos: Deployment(Path(tempfile.mkdtemp(dir=stores)), work, fit, photos)

        if arguments.only != "report":
            sets = (learning.rows(name, deployer(name), seed) for name in LEARNING)
            print_table(learning.HEADINGS, chain.from_iterable(sets))
        if arguments.only != "learning":
            sets = (starving.rows(*each, deployer(each[0]), seed) for each in STARVING)
            print_table(starving.HEADINGS, chain.from_iterable(sets))


if __name__ == "__main__":
    main()
