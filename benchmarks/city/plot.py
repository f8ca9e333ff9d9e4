"""Cost against the catalogue's size."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

Curves = Mapping[str, Sequence[float]]


def draw(photos: Sequence[int], panels: Mapping[str, Curves], path: Path) -> None:
    """A panel for each title, with a point of each curve for each number of photos."""
    figure = Figure((3.6 * len(panels), 3.3), layout="constrained")
    for axes, (title, curves) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        for (label, values), marker in zip(curves.items(), "os^", strict=False):
            axes.plot(photos, values, marker=marker, label=label)
        axes.set_title(title, fontsize=10)
        axes.set(xlim=(0, None), ylim=(0, 1.1 * max(map(max, curves.values()))))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.locator_params(axis="x", nbins=5)
        axes.grid(axis="y", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        if len(curves) > 1:
            axes.legend(frameon=False, fontsize=9)
    figure.supxlabel("Reference photos, real and synthetic", size=10)
    figure.savefig(path, dpi=100)
