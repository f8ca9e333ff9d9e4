"""An answer's sheet: matches of features and of patches, the runner-up, the phrases and the map."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon, Wedge

from viewcone.coordinator.figures import save_figure
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.config import DEFAULT
from viewcone.shared.context.place import USUAL_REACH_M
from viewcone.shared.context.viewcone import sightlines
from viewcone.shared.names import counted
from viewcone.shared.photos.tags import Tags
from viewcone.shared.recognizer.answers import Answer, Explanation, Reference

MOST_LINES = 60
MOST_LANDMARKS = 12
GAP = 0.04  # between the two photos, which are one unit high
COLOURS = ("gold", "deepskyblue", "orchid", "tomato", "white")


@dataclass(frozen=True)
class Drawing:
    answer: Answer
    query: np.ndarray  # (height, width, 3)
    size: tuple[int, int]  # the query's own width and height, which outlines are in
    reference: np.ndarray | None
    runner_up: np.ndarray | None  # the second candidate's reference
    tags: Tags
    landmarks: list[Landmark]

    @property
    def explanation(self) -> Explanation:
        return self.answer.explanation or Explanation()


def draw_sheet(sheet: Drawing, path: Path) -> None:
    figure = Figure(figsize=(15, 12), layout="constrained")
    panels = figure.subplot_mosaic("mmr;nnp;vvv")
    _draw_matches(panels["m"], sheet)
    _draw_patches(panels["n"], sheet)
    _draw_runner_up(panels["r"], sheet)
    _draw_phrases(panels["p"], sheet)
    _draw_map(panels["v"], sheet)
    answer = sheet.answer
    said = f"{answer.landmark} ({answer.confidence:.2f})" if answer.landmark else "unknown"
    figure.suptitle(said, size=16, parse_math=False)
    save_figure(figure, path, dpi=100)


def _show(axes: Axes, pixels: np.ndarray, left: float = 0) -> np.ndarray:
    """Draw a photo one unit high, and return its width and height on the axes."""
    width = pixels.shape[1] / pixels.shape[0]
    axes.imshow(pixels, extent=(left, left + width, 1, 0))
    axes.set(xlim=(0, left + width), ylim=(1, 0))
    axes.set_axis_off()
    return np.array([width, 1])


def _draw_matches(axes: Axes, sheet: Drawing) -> None:
    extent = _show(axes, sheet.query)
    for candidate, colour in zip(sheet.answer.candidates, COLOURS, strict=False):
        if candidate.outline:
            corners = np.array(candidate.outline) / sheet.size * extent
            axes.add_patch(Polygon(corners, fill=False, color=colour, linewidth=2.5))
            x, y = corners.min(axis=0)
            box = {"color": colour, "pad": 2}
            axes.text(x, y, candidate.landmark, va="top", bbox=box, parse_math=False)
    if sheet.reference is None:
        axes.set_title("No reference photo was matched")
        return
    _draw_pairs(axes, extent, sheet.reference, sheet.explanation.matches, "lime")
    best = sheet.answer.candidates[0]
    title = f"{counted(best.matches, 'verified pair')} with a photo of {best.landmark}"
    axes.set_title(title + _credit(best.reference), parse_math=False)


def _credit(photo: Reference | None) -> str:
    parts = [it for it in (photo.author, photo.licence) if it] if photo else []
    return f"\n{shorten(', '.join(parts), 80)}" * bool(parts)


def _draw_patches(axes: Axes, sheet: Drawing) -> None:
    cosines, pairs = sheet.explanation.cosines, sheet.explanation.patches
    if sheet.reference is None or not cosines:
        axes.set_title("This model has no network, or it found nothing")
        axes.set_axis_off()
        return
    _draw_pairs(axes, _show(axes, sheet.query), sheet.reference, pairs, "cyan")
    title = f"The network: a cosine of {cosines[0]:.2f}, and {counted(len(pairs), 'verified pair')}"
    axes.set_title(f"{title} of patches")


def _draw_pairs(
    axes: Axes, extent: np.ndarray, reference: np.ndarray, pairs: Sequence[object], colour: str
) -> None:
    """The reference goes beside the query, which has this extent."""
    left = extent[0] + GAP
    extents = [extent, _show(axes, reference, left)]
    lines = np.reshape(np.array(pairs[:MOST_LINES]), (-1, 2, 2)) * extents + [(0, 0), (left, 0)]
    axes.add_collection(LineCollection(list(lines), color=colour, linewidth=0.7))


def _draw_runner_up(axes: Axes, sheet: Drawing) -> None:
    axes.set_axis_off()
    if sheet.runner_up is not None:
        _show(axes, sheet.runner_up)
    for second in sheet.answer.candidates[1:2]:
        facts = [counted(second.matches, "verified pair")]
        facts += [f"a cosine of {cosine:.2f}" for cosine in sheet.explanation.cosines[1:2]]
        title = f"Runner-up: {second.landmark} ({second.score:.2f})\n{' and '.join(facts)}"
        title += _credit(second.reference)
        axes.set_title(title, parse_math=False)


def _draw_phrases(axes: Axes, sheet: Drawing) -> None:
    lines = np.reshape(sheet.explanation.phrases, (-1, 2, 2)) * _show(axes, sheet.query)
    axes.add_collection(LineCollection(list(lines), color="yellow", linewidth=2))
    axes.scatter(lines[..., 0], lines[..., 1], s=12, color="red", zorder=3)
    axes.set_title(f"{counted(len(lines), 'phrase')} that voted most")


def _draw_map(axes: Axes, sheet: Drawing) -> None:
    axes.set_title(f"Context: {sheet.answer.context}", parse_math=False)
    if sheet.tags.position is None:
        axes.set_axis_off()
        return
    placed = [landmark for landmark in sheet.landmarks if landmark.place]
    distances, bearings = sightlines([each.place for each in placed], sheet.tags.position)
    for index in np.argsort(distances)[:MOST_LANDMARKS]:
        point = _east_north(distances[index], bearings[index])
        named = placed[index].id == sheet.answer.landmark_id
        axes.plot(*point, "s", color="darkorange" if named else "grey")
        axes.annotate(
            placed[index].name, point, (5, 5), textcoords="offset points", parse_math=False
        )
    _draw_viewcone(axes, sheet.tags)
    half = 2 * USUAL_REACH_M
    axes.set(xlim=(-half, half), ylim=(-half, half), aspect=1)
    axes.set(xlabel="Metres east of the camera", ylabel="Metres north")


def _draw_viewcone(axes: Axes, tags: Tags) -> None:
    reach = Circle((0, 0), USUAL_REACH_M, fill=False, linestyle=":")
    axes.add_patch(reach)
    axes.add_patch(Circle((0, 0), tags.accuracy_m or 0, alpha=0.2))
    axes.plot(0, 0, "o")
    if tags.heading is not None:
        behind, half = DEFAULT.context.apex_behind_m, DEFAULT.context.half_angle
        apex, axis = _east_north(behind, tags.heading + 180), 90 - tags.heading
        radius = USUAL_REACH_M + behind
        cone = Wedge(apex, radius, axis - half, axis + half, alpha=0.25)
        axes.add_patch(cone).set_clip_path(reach)


def _east_north(distance_m: float, bearing: float) -> tuple[float, float]:
    return distance_m * np.sin(np.radians(bearing)), distance_m * np.cos(np.radians(bearing))
