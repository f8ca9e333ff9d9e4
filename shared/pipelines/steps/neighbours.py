"""Matching each reference photo against the others."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from viewcone.shared.groups import runs_of
from viewcone.shared.index.links import Link
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.jobs.steps import Step, stage
from viewcone.shared.models.manifest import Manifest
from viewcone.shared.pipelines.steps.features import BATCH, features_of
from viewcone.shared.pipelines.steps.loader import open_model
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.design import Snapshot
from viewcone.shared.recognizer.model import Model
from viewcone.shared.recognizer.retrieval import Retrieval
from viewcone.shared.store import keys
from viewcone.shared.tensors import ids_as_rows


@dataclass(frozen=True)
class Neighbours:
    """The other references that a photo matches, best first."""

    photos: np.ndarray  # (n, 16) uint8: their ids
    supports: np.ndarray  # (n,) float32

    def links(self) -> list[Link]:
        ids = (row.tobytes().hex() for row in self.photos)
        return list(map(Link, ids, self.supports.tolist()))


def neighbour_steps(model: Step[Manifest], photos: Snapshot) -> list[Step[dict[str, Neighbours]]]:
    return [neighbours(model, batch) for batch in runs_of(BATCH, list(photos.labels()))]


@stage("neighbours", version=1, decodes_photos=True)
def neighbours(
    context: StepContext, model: Step[Manifest], photos: list[str]
) -> dict[str, Neighbours]:
    def of(photo: str, model: Model, current: CurrentLandmarks) -> Neighbours:
        assert model.gallery
        query = model.gallery.prepare(features_of(context, photo, model.config.features))
        links = Retrieval(model.gallery, current).links(photo, query)
        ids = ids_as_rows([link.photo for link in links])
        return Neighbours(ids, np.array([it.support for it in links], np.float32))

    opened = open_model(context.store, keys.last_name(model.key))
    return {photo: opened.use(partial(of, photo)) for photo in context.unerased(photos)}
