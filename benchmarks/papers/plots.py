"""The papers' figures: accuracy over the dictionary's size, with a column for each set."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.papers.results import Results, wilson
from benchmarks.papers.tables import METHODS, SIZES

# Each curve's table, and its variant with {} for the size.
Curves = dict[str, tuple[str, str]]

PLOTS: dict[str, Curves] = {
    "Words and phrases": {
        "phrases, soft": ("size", "1200/{} phrases"),
        "words": ("size", "1200 words"),
        "both": ("size", "1200/{} both"),
        "phrases, hard": ("encoding", "hard, {}"),
        "phrases, soft, without λ": ("topic-weight", "without λ, {}"),
    },
    "Selection (soft)": {name: ("selection", name + ", soft, {}") for name in METHODS},
}
PLOTTED_TABLES = {table for curves in PLOTS.values() for table, _ in curves.values()}

# Okabe and Ito's colours, and a marker each for those who cannot tell them apart.
_COLOURS = ("#0072B2", "#000000", "#D55E00", "#009E73", "#CC79A7", "#E69F00")
_MARKERS = "os^Dvx"


def draw(by_set: Mapping[str, Results], path: Path) -> None:
    figure = Figure((2.4 + 2.4 * len(by_set), 6), layout="constrained")
    grid = figure.subplots(len(PLOTS), len(by_set), sharex=True, sharey=True, squeeze=False)
    for row, (title, curves) in zip(grid, PLOTS.items(), strict=True):
        for axes, (name, results) in zip(row, by_set.items(), strict=True):
            _draw_curves(axes, curves, results)
            axes.set_title(name, fontsize=10)
        row[0].set_ylabel("Top-1, %")
        row[-1].legend(title=title, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    figure.supxlabel("Phrases in the dictionary. Shaded: the blue curve's 95% interval", size=10)
    figure.savefig(path, dpi=100)


def _draw_curves(axes: Axes, curves: Curves, results: Results) -> None:
    for number, (label, (table, variant)) in enumerate(curves.items()):
        rights = [results[table, variant.format(size)].within(1) for size in SIZES]
        colour, marker = _COLOURS[number], _MARKERS[number]
        percents = [100 * right.mean() for right in rights]
        axes.plot(SIZES, percents, color=colour, marker=marker, markersize=4, lw=1.3, label=label)
        if number == 0:
            bounds = 100 * np.array([wilson(right.mean(), right.shape[1]) for right in rights])
            axes.fill_between(SIZES, *bounds.T, color=colour, alpha=0.12, linewidth=0)
    axes.set_xscale("log")
    axes.set_xticks(SIZES, [f"{size:,}" for size in SIZES])
    axes.minorticks_off()
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
