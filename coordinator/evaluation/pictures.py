"""The confusion picture and the reliability plot."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from viewcone.coordinator.evaluation.scores import Trial
from viewcone.coordinator.figures import save_figure

UNKNOWN = "(unknown)"
# Beyond this many landmarks the cells cannot be read, so only the most confused are drawn.
MOST_LANDMARKS = 40
LONGEST_LABEL = 28
CONFIDENCE_BINS = np.linspace(0, 1, 11)


def draw_confusion(trials: Sequence[Trial], path: Path) -> None:
    pairs = Counter(
        (trial.truth.name if trial.truth else UNKNOWN, trial.answer.landmark or UNKNOWN)
        for trial in trials
    )
    every = {name for pair in pairs for name in pair} - {UNKNOWN}
    names = [*_most_confused(every, pairs), UNKNOWN]
    counts = np.array([[pairs[truth, said] for said in names] for truth in names])

    side = 4 + 0.3 * len(names)
    figure = Figure(figsize=(side, side), layout="constrained")
    axes = figure.subplots()
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*np.nonzero(counts), strict=True):
        colour = "white" if shares[row, column] > 0.5 else "black" if row == column else "firebrick"
        axes.text(column, row, counts[row, column], ha="center", va="center", color=colour, size=9)
    labels = [name if len(name) <= LONGEST_LABEL else f"{name[:LONGEST_LABEL]}…" for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=90, parse_math=False)
    axes.set_yticks(range(len(names)), labels, parse_math=False)
    part = f", {MOST_LANDMARKS} most confused landmarks" if len(every) > MOST_LANDMARKS else ""
    axes.set(xlabel="Answer", ylabel="True landmark", title=f"Photos{part}")
    save_figure(figure, path)


def draw_reliability(trials: Sequence[Trial], path: Path) -> None:
    """Whether a best candidate of confidence p is right p of the time, strangers counted."""
    confidences = np.array([trial.answer.confidence for trial in trials])
    right = np.array([trial.first_is_right for trial in trials])
    bins = np.digitize(confidences, CONFIDENCE_BINS[1:-1])

    figure = Figure(figsize=(5.5, 5.5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="grey", linestyle="--", linewidth=1)
    for index in np.unique(bins):
        members = bins == index
        point = confidences[members].mean(), right[members].mean()
        axes.scatter(*point, s=20 + 400 * members.mean(), color="tab:blue", alpha=0.8)
        axes.annotate(str(members.sum()), point, (0, 12), textcoords="offset points", ha="center")
    axes.set(xlabel="Confidence", ylabel="Share right", xlim=(-0.06, 1.06), ylim=(-0.06, 1.1))
    axes.set_title("Reliability, with the number of photos at each point", size=11)
    save_figure(figure, path)


def _most_confused(names: set[str], pairs: Counter[tuple[str, str]]) -> list[str]:
    errors: Counter[str] = Counter()
    for (truth, said), count in pairs.items():
        if truth != said:
            errors.update({truth: count, said: count})
    return sorted(sorted(names, key=lambda name: (-errors[name], name))[:MOST_LANDMARKS])
