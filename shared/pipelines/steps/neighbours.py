"""Matching each reference photo against the others."""

from dataclasses import dataclass

import numpy as np

from viewcone.shared.curation.suspects import Link
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.jobs.steps import Step, stage
from viewcone.shared.models.manifest import Design, Manifest
from viewcone.shared.recognition.default import DefaultRecogniser
from viewcone.shared.recognition.loading import loaded_model
from viewcone.shared.store import keys
from viewcone.shared.training.blueprint import assembled
from viewcone.shared.training.photo_features import in_batches


@dataclass(frozen=True)
class Neighbours:
    """The other references that a photo matches, best first."""

    photos: np.ndarray  # (n, 16) uint8: their ids
    supports: np.ndarray  # (n,) float32

    def links(self) -> list[Link]:
        ids = (row.tobytes().hex() for row in self.photos)
        return list(map(Link, ids, self.supports.tolist()))


def neighbour_steps(design: Design) -> list[Step[dict[str, Neighbours]]]:
    model = assembled(design)
    return [neighbours(model, batch) for batch in in_batches(sorted(design.current.labels()))]


@stage("neighbours", version=1, decodes_photos=True)
def neighbours(
    context: StepContext, model: Step[Manifest], photos: list[str]
) -> dict[str, Neighbours]:
    loaded, standing = loaded_model(context, keys.last_name(model.key))
    assert isinstance(loaded.recogniser, DefaultRecogniser)
    found = {}
    for photo in set(photos) - context.erased():
        links = loaded.recogniser.neighbours(context, photo, standing)
        ids = np.frombuffer(bytes.fromhex("".join(link.photo for link in links)), np.uint8)
        supports = np.array([link.support for link in links], np.float32)
        found[photo] = Neighbours(ids.reshape(-1, 16), supports)
    return found
