"""Matching each reference photo against the others."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from viewcone.shared.curation.suspects import CrossCheck, Link
from viewcone.shared.graph import Step, stage
from viewcone.shared.groups import runs_of
from viewcone.shared.models.manifest import Manifest
from viewcone.shared.pipelines.steps.loader import open_model
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.recognizer.cross_matching import cross_match, decisions_for
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.model import Model
from viewcone.shared.recognizer.spec import Snapshot
from viewcone.shared.recognizer.training.features import BATCH, features_of
from viewcone.shared.store import keys
from viewcone.shared.tensors import ids_as_rows

_LEAST_LINK_SUPPORT = 2.0


@dataclass(frozen=True)
class Neighbours:
    """The other references that a photo matches, best first, and the landmarks that it shows."""

    photos: np.ndarray  # (n, 16) uint8: their ids
    supports: np.ndarray  # (n,) float32
    is_thing: np.ndarray  # (n,) bool
    shown: np.ndarray  # (m, 6) uint8: their ids
    probabilities: np.ndarray  # (m,) float32

    def check(self) -> CrossCheck:
        photos, shown = ([row.tobytes().hex() for row in ids] for ids in (self.photos, self.shown))
        links = list(zip(map(Link, photos, self.supports.tolist()), self.is_thing, strict=True))
        return CrossCheck(
            links=[link for link, is_thing in links if not is_thing],
            things=[link for link, is_thing in links if is_thing],
            shown=dict(zip(shown, self.probabilities.tolist(), strict=True)),
        )


def neighbour_steps(model: Step[Manifest], photos: Snapshot) -> list[Step[dict[str, Neighbours]]]:
    batches = runs_of(BATCH, list(photos.labels()))  # which is the order of their numbers
    return [neighbours(model, batch, BATCH * number) for number, batch in enumerate(batches)]


@stage("neighbours", version=2, decodes_photos=True)
def neighbours(
    context: StepContext, model: Step[Manifest], photos: list[str], first: int
) -> dict[str, Neighbours]:
    def of(photo: str, model: Model, current: CurrentLandmarks) -> Neighbours:
        assert model.cascade
        gallery = model.cascade.gallery
        features = features_of(context, photo, model.config.features)
        seen, found, matches, things = cross_match(
            first + photos.index(photo), features, gallery, current
        )
        linked = [match for match in matches if match.support >= _LEAST_LINK_SUPPORT]
        shown = {
            each.landmark.id: each.probability
            for each in decisions_for(seen, found, gallery, current)
            if each.landmark and each.is_visible
        }
        return Neighbours(
            ids_as_rows([model.numbering.photo_id(match.photo) for match in linked + things]),
            np.array([match.support for match in linked + things], np.float32),
            np.repeat([False, True], [len(linked), len(things)]),
            ids_as_rows(list(shown), size=6),
            np.array(list(shown.values()), np.float32),
        )

    opened = open_model(context.store, keys.last_name(model.key))
    return {photo: opened.use(partial(of, photo)) for photo in context.unerased(photos)}
