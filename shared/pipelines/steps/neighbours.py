"""Matching each reference photo against the others."""

from dataclasses import dataclass

import numpy as np

from viewcone.shared.index.links import Link
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.jobs.steps import Step, stage
from viewcone.shared.models.manifest import Manifest
from viewcone.shared.pipelines.steps.features import features_by_photo, in_batches
from viewcone.shared.pipelines.steps.loader import loaded_model
from viewcone.shared.pipelines.steps.model import model_step
from viewcone.shared.recognizer.design import Design
from viewcone.shared.store import keys


@dataclass(frozen=True)
class Neighbours:
    """The other references that a photo matches, best first."""

    photos: np.ndarray  # (n, 16) uint8: their ids
    supports: np.ndarray  # (n,) float32

    def links(self) -> list[Link]:
        ids = (row.tobytes().hex() for row in self.photos)
        return list(map(Link, ids, self.supports.tolist()))


def neighbour_steps(design: Design) -> list[Step[dict[str, Neighbours]]]:
    model = model_step(design)
    return [neighbours(model, batch) for batch in in_batches(sorted(design.current.labels()))]


@stage("neighbours", version=1, decodes_photos=True)
def neighbours(
    context: StepContext, model: Step[Manifest], photos: list[str]
) -> dict[str, Neighbours]:
    loaded, current = loaded_model(context.store, keys.last_name(model.key))
    assert loaded.gallery
    found = {}
    for photo, features in features_by_photo(context, photos, loaded.design.config.features):
        links = loaded.gallery.links(photo, features, current.labels)
        ids = np.frombuffer(bytes.fromhex("".join(link.photo for link in links)), np.uint8)
        supports = np.array([link.support for link in links], np.float32)
        found[photo] = Neighbours(ids.reshape(-1, 16), supports)
    return found
