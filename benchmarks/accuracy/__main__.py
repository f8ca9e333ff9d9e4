"""Fit the scorers, and print docs/accuracy.md's tables: each set by a fit that left it out.

WORK keeps features, trained parts and the fit's examples. Empty it after changing what they hold.
"""

import argparse
import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.accuracy import labelling, packs, piles, trials
from benchmarks.accuracy.examples import kept_examples
from benchmarks.accuracy.fitting import fit_without
from benchmarks.accuracy.sets import DISTINCT, FITTED_ON, REAL, SETS, family
from benchmarks.accuracy.trials import Outcome, Outcomes
from benchmarks.timing import Row, print_table
from viewcone.shared.config import FITTED
from viewcone.shared.labelling import grouping
from viewcone.shared.packs import weighing
from viewcone.workers.process import tune_task_processes

Measure = Callable[[Callable[..., Outcomes], Sequence[str]], dict[str, Outcomes]]


def counts(outcomes: Sequence[Outcome]) -> dict[str, str]:
    known, right, named, _ = np.array(outcomes, bool).T
    return {
        "top-1 %": f"{100 * right[known].mean():.1f}" if known.any() else "",
        "named rightly %": f"{100 * (right & named)[known].mean():.1f}" if known.any() else "",
        "named wrongly": f"{(known & named & ~right).sum()} of {known.sum()}"
        if known.any()
        else "",
        "strangers named": f"{(named & ~known).sum()} of {(~known).sum()}"
        if not known.all()
        else "",
    }


def by_set(results: dict[str, Outcomes]) -> None:
    def rows() -> Iterator[Row]:
        for way in dict.fromkeys(way for each in results.values() for way in each):
            cells = [counts(each[way]) if way in each else {} for each in results.values()]
            for measure in dict.fromkeys(it for cell in cells for it in cell if cell[it]):
                yield f"{way}: {measure}", *(cell.get(measure, "") for cell in cells)

    print_table(["", *results], rows())


def by_row(rows: dict[str, Sequence[Outcome]]) -> None:
    cells = {title: counts(outcomes) for title, outcomes in rows.items()}
    print_table(
        ["", *next(iter(cells.values()))], ([title, *it.values()] for title, it in cells.items())
    )


def sets(measure: Measure) -> None:
    results = measure(trials.as_they_are, REAL)
    by_set(results)
    _, right, _, confidence = np.array(
        [it for each in results.values() for it in each["default"]]
    ).T
    bands = np.minimum(confidence * 5, 4).astype(int)
    rows = [
        (
            f"{band / 5} to {(band + 1) / 5}",
            own.sum(),
            f"{100 * confidence[own].mean():.1f}",
            f"{100 * right[own].mean():.1f}",
        )
        for band in range(5)
        if (own := bands == band).any()
    ]
    print_table(["Confidence", "Answers", "Mean %", "Right %"], rows)


def harder(measure: Measure) -> None:
    results = measure(trials.as_they_are, [name for name in SETS if name not in FITTED_ON])
    by_row({f"{name}: {way}": it for name, each in results.items() for way, it in each.items()})


def altered(measure: Measure) -> None:
    results = measure(trials.altered, DISTINCT)
    by_row({way: [it for each in results.values() for it in each[way]] for way in results[REAL[0]]})
    by_set(results)


def with_things(measure: Measure) -> None:
    results = measure(trials.with_things, DISTINCT)
    rows = {way: [it for each in results.values() for it in each[way]] for way in results[REAL[0]]}
    by_row(rows | measure(trials.drawn_bus, ["stockholm"])["stockholm"])


TABLES = {
    "sets": sets,
    "strangers": lambda measure: by_set(measure(trials.strangers, REAL)),
    "harder": harder,
    "things": with_things,
    "altered": altered,
    "together": lambda measure: by_set(measure(trials.together, DISTINCT)),
    "cities": lambda measure: by_set(measure(trials.cities, DISTINCT)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument(
        "--ship", action="store_true", help="write the fit on all sets into the package"
    )
    every = [*TABLES, "packs", "piles"]
    parser.add_argument("--only", nargs="*", choices=every, default=every)
    parser.add_argument(
        "--without", nargs="+", default=[], help="signals to leave out, such as phrases"
    )
    parser.add_argument("--processes", type=int)
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    tune_task_processes()
    with ProcessPoolExecutor(arguments.processes, multiprocessing.get_context("spawn")) as pool:

        def fitted(teach: Callable, fit: Callable, shipped: Path) -> dict:
            list(pool.map(partial(teach, work), FITTED_ON))
            families = sorted({family(it) for it in SETS if it in REAL or it not in FITTED_ON})
            fits = dict(zip(families, pool.map(fit, families), strict=True))
            if arguments.ship:  # that town is in no fit, so its own is the one on all sets
                shipped.write_text(fits["another town"].model_dump_json() + "\n")
            return fits

        def by(fits: dict) -> Measure:
            return lambda trial, names: dict(
                zip(names, pool.map(partial(trial, work, fits), names), strict=True)
            )

        if arguments.only != ["packs"]:
            fits = fitted(kept_examples, partial(fit_without, work, arguments.without), FITTED)
            for table in filter(TABLES.__contains__, arguments.only):
                print(f"\n{table}")
                TABLES[table](by(fits))
        if "piles" in arguments.only:
            print("\npiles")
            list(pool.map(partial(piles.kept_piles, work), labelling.FITTED_ON))
            left_out = [*DISTINCT, "another town"]
            rules = pool.map(partial(labelling.fit_without, work, fits), left_out)
            scorers = dict(zip(left_out, rules, strict=True))
            if arguments.ship:
                grouping.FITTED.write_bytes(
                    grouping.SCORERS.dump_json(scorers["another town"]) + b"\n"
                )
            labelling.print_tables(work, fits, scorers)
        if "packs" in arguments.only:
            print("\npacks")
            fits = fitted(packs.kept_examples, partial(packs.fit_without, work), weighing.FITTED)
            by_set(by(fits)(packs.trial, REAL))


if __name__ == "__main__":
    main()
