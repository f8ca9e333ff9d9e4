"""Offline packs: the examples that their scorer is fitted on, and their table.

A pack is taught by the server's own lessons. Its examples come from the second half of its graph.
"""

import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import onnx

from benchmarks.accuracy import examples
from benchmarks.accuracy.catalogues import Catalogue
from benchmarks.accuracy.examples import Example, Teacher
from benchmarks.accuracy.fitting import (
    FEW,
    KIND_WEIGHTS,
    PENALTY,
    SET_WEIGHTS,
    TAGGED,
    UNITS,
    joined,
    signs,
    with_rivals,
)
from benchmarks.accuracy.sets import FITTED_ON, SETS, STRANGERS_TO_TEST, family, photos_of
from benchmarks.accuracy.tagging import made_up_fits
from benchmarks.accuracy.trials import Outcome, Outcomes
from viewcone.shared.config import DEFAULT, DEFAULT_WEIGHTS, Scorer
from viewcone.shared.context.fit import Fits
from viewcone.shared.features.dinov2 import Network, build_network
from viewcone.shared.features.embedding import Embedding
from viewcone.shared.features.runtime import open_session
from viewcone.shared.features.weights import fetch_weights
from viewcone.shared.packs.building import MODEL, build_graph
from viewcone.shared.packs.describing import Seen
from viewcone.shared.packs.limits import threshold_at
from viewcone.shared.packs.references import PackedClass, packed_classes
from viewcone.shared.packs.tracing import FLOAT, Graph
from viewcone.shared.packs.weighing import weigh
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.pixels import decode_colour
from viewcone.shared.photos.views import WHOLE, Picture
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.scoring.fitting import Examples, fit_scorer
from viewcone.shared.scoring.signals import tag_signals

# A pack takes one view, so it has nothing to learn from panoramas and mirrors.
LESSONS = [it for it in examples.LESSONS if it not in (examples.altered, examples.stamped)]
SIGNALS = signs(
    rising="cosine, mean cosine, share, patches, second patches, patch order, own patches, along, "
    "most cover, least cover, near, faced",
    falling="moving, photos, classes, nearer rival, better faced rival, remote",
    either="no rival, no background, small background, patch likeness, best patches, "
    "all patches, overlap",
)
PHONE_SIDE = 640  # the page reduces a photo to this
LEFT_OUT_PHOTOS = 40


def session_of(folder: Path):
    return open_session(onnx.load(folder / MODEL).SerializeToString(), may_use_gpu=False)


def weigher(classes: Sequence[PackedClass]) -> Callable[[Embedding], dict[str, np.ndarray]]:
    graph = Graph()
    shapes = {"vector": ["d"], "bits": ["n", "d"], "rows": [], "columns": []}
    chosen, signals = weigh(
        graph, Seen(*(graph.input(it, FLOAT, shapes[it]) for it in shapes)), classes
    )
    outputs = {name: it + 0 * chosen.astype(FLOAT) for name, it in signals.items()}
    outputs["class"] = chosen.astype(FLOAT)
    session = open_session(graph.model(outputs, None).SerializeToString(), may_use_gpu=False)

    def run(embedding: Embedding) -> dict[str, np.ndarray]:
        rows, columns, _ = embedding.patches.shape
        bits = np.unpackbits(embedding.patches.view(np.uint8), axis=2).reshape(rows * columns, -1)
        given = (np.asarray(it, np.float32) for it in (embedding.vector, bits, rows, columns))
        return dict(
            zip(outputs, session.run(None, dict(zip(shapes, given, strict=True))), strict=True)
        )

    return run


class PackTeacher(Teacher):
    def learn(self, photos) -> None:
        super().learn(photos)
        self._packs = {}

    def without(self, landmark: str) -> str:
        return landmark

    def ask(self, photo, kind, truth=None, current=None, also_shown=()) -> Example:
        if (pack := self._packs.get(current)) is None:
            now = super().without(current) if isinstance(current, str) else current
            classes = packed_classes(self._model, now or self.catalogue.current())
            pack = classes, weigher(classes)
            self._packs = dict(list(self._packs.items())[-20:]) | {current: pack}
        picture = Picture(photo.read_bytes() if isinstance(photo, Path) else photo)
        signals = pack[1](self._cascade.describer.by_network(picture, WHOLE).embedding)
        labels = signals.pop("class").astype(int)
        is_true = np.array([pack[0][label].landmark.name == truth for label in labels])
        rows, everyone = np.column_stack(list(signals.values())), np.ones(len(labels), bool)
        rivals = ~np.eye(len(labels), dtype=bool)
        return Example(kind, self.lesson, list(signals), rows, labels, is_true, everyone, rivals)


def kept_examples(work: Path, name: str) -> list[Example]:
    if not (path := work / "pack examples" / name).exists():
        photos, found = SETS[name](work / name), []
        for lesson in LESSONS:
            teacher = PackTeacher(work, name, lesson.__name__, photos_of(photos.train), photos.test)
            found += lesson(teacher)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(found))
    return pickle.loads(path.read_bytes())


def fit_without(work: Path, left_out: str) -> Scorer:
    sets = (name for name in FITTED_ON if family(name) != left_out)
    taught = joined([it for name in sets for it in _weighted(name, kept_examples(work, name))])
    return fit_scorer(taught, with_rivals(SIGNALS), UNITS, PENALTY)


def _weighted(name: str, own: Sequence[Example]) -> Iterator[Examples]:
    random, counts = np.random.default_rng(0), Counter((it.lesson, it.kind) for it in own)
    for it in own:
        weight = SET_WEIGHTS.get(name, 1) * KIND_WEIGHTS[it.lesson][it.kind]
        weight /= counts[it.lesson, it.kind] + FEW
        nothing = np.zeros(len(it.labels))
        ways = [(Fits(*[nothing + np.nan] * 3), 1.0)]
        if random.random() < TAGGED:
            fits, factor = made_up_fits(it, random)
            if (fits.nearness >= DEFAULT.context.plausible).any() or fits.remoteness.any():
                ways.append((fits, factor))
        for fits, factor in ways:
            signals = dict(zip(it.names, it.signals.T, strict=True)) | tag_signals(fits, it.rivals)
            yield Examples(
                signals, nothing.astype(int), it.is_true, np.array([weight * factor]), nothing
            )


@cache
def network() -> Network:
    weights, tensors = fetch_weights(DEFAULT_WEIGHTS)
    return build_network(tensors, weights.digest)


def opened(
    catalogue: Catalogue, current: CurrentLandmarks, scorer: Scorer
) -> Callable[..., Outcome]:
    """The whole pack, as an app runs it."""
    classes = packed_classes(catalogue.model(DEFAULT.fitted), current)
    with tempfile.TemporaryDirectory() as folder:
        for name, content in build_graph(network(), classes, scorer).items():
            Path(folder, name).write_bytes(content)
        session = session_of(Path(folder))

    def ask(path: Path, truth: str | None, with_tags: bool = False) -> Outcome:
        tags = read_header(data := path.read_bytes()).tags
        context = [tags.latitude, tags.longitude, tags.accuracy_m, tags.heading]
        context = np.array(context if with_tags else [None] * 4, np.float32)
        [scores] = session.run(None, {"image": decode_colour(data, PHONE_SIDE), "context": context})
        is_right, best = classes[scores.argmax()].landmark.name == truth, float(scores.max())
        return Outcome(truth is not None, is_right, best >= threshold_at(1), best)

    return ask


def trial(work: Path, scorers: dict[str, Scorer], name: str) -> Outcomes:
    photos, scorer = SETS[name](work / name), scorers[family(name)]
    catalogue = Catalogue(work, photos_of(photos.train))
    ask = opened(catalogue, catalogue.current(), scorer)
    found = {
        "pack": [ask(*each) for each in photos.test],
        "outside": [ask(path, None) for path in STRANGERS_TO_TEST],
    }
    if name == "notredame":
        found["with tags"] = [ask(*each, with_tags=True) for each in photos.test]
    known = [each for each in photos.test if each[1]]
    known, found["left out"] = known[:: -(-len(known) // LEFT_OUT_PHOTOS)], []
    for truth in sorted({truth for _, truth in known}):
        ask = opened(catalogue, catalogue.current(lambda _, it, gone=truth: it != gone), scorer)
        found["left out"] += [ask(path, None) for path, it in known if it == truth]
    return found
