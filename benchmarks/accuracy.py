"""The figures of docs/recognition.md: python -m benchmarks.accuracy WORK [--deep] [--only SET...]

Each set is ingested and trained by the `viewcone` command. Its test photos then go to the loaded
model in this process, so that one search serves the table and every ablation. WORK keeps stores
and the test photos' features: a second run takes minutes.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.accuracy_sets import SETS, PhotoSet
from benchmarks.timing import Row, print_table
from tests.product import Viewcone
from viewcone.shared.context.geodesy import destination
from viewcone.shared.features.local import MATCHING_RECIPE
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.tags import NO_TAGS, Tags
from viewcone.shared.recognition.default import DefaultRecogniser, Inquiry
from viewcone.shared.pipelines.steps.loader import loaded_model
from viewcone.shared.recognition.verdict import Asked, Verdict
from viewcone.shared.store import keys
from viewcone.shared.store.folder import FolderBackend
from viewcone.shared.store.store import Store
from viewcone.shared.training.photo_embeddings import Embedding, embed
from viewcone.shared.pipelines.steps.features import features_of
from viewcone.workers.process import use_one_thread

Retagging = Callable[[Tags], Tags]


def as_recorded(tags: Tags) -> Tags:
    return tags


def untagged(_: Tags) -> Tags:
    return NO_TAGS


def moved(metres: float) -> Retagging:
    def move(tags: Tags) -> Tags:
        if tags.position is None:
            return tags
        latitude, longitude = destination(tags.position, 45, metres)
        return tags.model_copy(update={"latitude": latitude, "longitude": longitude})

    return move


def turned_round(tags: Tags) -> Tags:
    heading = None if tags.heading is None else (tags.heading + 180) % 360
    return tags.model_copy(update={"heading": heading})


CONTEXTS: dict[str, Retagging] = {
    "real tags": as_recorded,
    "headings turned by 180°": turned_round,
    "moved by 500 m": moved(500),
    "moved by 5 km": moved(5000),
}


class Trained:
    """A set's published model, loaded, and a store that remembers its test photos' features."""

    def __init__(self, work: Path, name: str, photos: PhotoSet, deep: bool) -> None:
        viewcone = Viewcone.embedded(work / name / "store")
        viewcone.run("ingest", photos.train, timeout=None)
        (report,) = viewcone.json("train", *["--deep"] * deep, timeout=None)
        model, self.standing = loaded_model(StepContext(viewcone.store(), ""), report["model"])
        assert isinstance(model.recogniser, DefaultRecogniser)
        self.recogniser, self.weights = model.recogniser, model.manifest.design.recipe.deep
        self.cache = StepContext(Store(FolderBackend(work / "queries")), "")

    def inquire(self, path: Path, retag: Retagging = untagged) -> Inquiry:
        data, weights = path.read_bytes(), self.weights
        photo = keys.photo_id(data)
        self.cache.store.backend.put(keys.original(photo), data)

        def embedding(turns: int) -> np.ndarray:
            assert weights
            recipe = f"{weights.name}-{turns % 4}"
            return self.cache.derived(
                photo, recipe, Embedding, lambda data: embed(data, weights, turns)
            ).vector

        features = features_of(self.cache, photo, MATCHING_RECIPE)
        tags = retag(read_header(data).tags)
        return self.recogniser.inquire(
            features, embedding if weights else None, tags, self.standing
        )


def row(title: str, verdicts: Sequence[Verdict], truths: Sequence[str | None]) -> Row:
    firsts = [verdict.findings[0] for verdict in verdicts]
    right = np.array([each.landmark.name for each in firsts]) == np.array(truths)
    known = np.array([truth is not None for truth in truths])
    named = np.array([verdict.named for verdict in verdicts])
    sure = named & (np.array([each.score for each in firsts]) >= 0.9)
    return (
        title,
        f"{100 * right[known].mean():.1f}",
        f"{100 * (right & named)[known].mean():.1f}",
        (named & ~right & known).sum(),
        f"{(named & ~known).sum()} of {(~known).sum()}",
        f"{(sure & right).sum()} of {sure.sum()}",
    )


def without(inquiry: Inquiry, clue: str) -> Inquiry:
    blank = np.zeros_like(inquiry.clues.geometry)
    return replace(inquiry, clues=replace(inquiry.clues, **{clue: blank}))


def measure(work: Path, name: str, deep: bool) -> Iterator[Row]:
    photos = SETS[name](work / name)
    trained = Trained(work, name, photos, deep)
    decide, (paths, truths) = trained.recogniser.decide, zip(*photos.test, strict=True)
    inquiries = [trained.inquire(path) for path in paths]
    yield row(f"**{name}**", list(map(decide, inquiries)), truths)
    for clue in ("geometry", "kernel", "phrases"):
        yield row(f"without {clue}", [decide(without(each, clue)) for each in inquiries], truths)
    for strictness in (0.5, 2):
        verdicts = [decide(each, Asked(strictness)) for each in inquiries]
        yield row(f"strictness {strictness}", verdicts, truths)
    if any(landmark.place for landmark in trained.standing.landmarks if landmark):
        for title, retag in CONTEXTS.items():
            yield row(title, [decide(trained.inquire(path, retag)) for path in paths], truths)
    calibration = trained.recogniser.calibration
    yield f"bars {calibration.bars.round(2)}, curve {calibration.curve.round(1)}", *[""] * 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--deep", action="store_true")
    parser.add_argument("--only", nargs="+", choices=SETS, default=list(SETS))
    arguments = parser.parse_args()
    use_one_thread()
    work = arguments.work.resolve()
    print_table(
        ["Set", "Top-1 %", "Named rightly %", "Wrongly", "Strangers named", "Right at 0.9 or more"],
        (each for name in arguments.only for each in measure(work, name, arguments.deep)),
    )


if __name__ == "__main__":
    main()
