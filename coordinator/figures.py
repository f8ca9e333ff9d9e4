"""Writing a matplotlib figure that has users' names in it."""

import warnings
from pathlib import Path

from matplotlib.figure import Figure


def save_figure(figure: Figure, path: Path, dpi: int = 110) -> None:
    with warnings.catch_warnings():
        # A name in a script that the bundled font lacks is drawn as boxes.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(path, dpi=dpi)
