"""The audit job: every reference photo is matched against the others, in batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from viewcone.shared.catalogue.records import CATALOGUE
from viewcone.shared.curation.ranking import find_pairs, find_suspects, relative_to_chance
from viewcone.shared.curation.suspects import Link
from viewcone.shared.jobs.requests import AuditRequest, AuditResult
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.jobs.steps import Plan, Step, stage
from viewcone.shared.models.manifest import Manifest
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


def plan_audit(request: AuditRequest) -> Plan:
    model = assembled(request.design)
    photos = sorted(request.design.current.labels())
    batches = [neighbours(model, batch) for batch in in_batches(photos)]
    return Plan(batches, partial(_conclude, request, batches))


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


def _conclude(
    request: AuditRequest, batches: Sequence[Step[dict[str, Neighbours]]], context: StepContext
) -> AuditResult:
    catalogue = CATALOGUE.read(context.store)
    found = {
        photo: [link for link in row.links() if link.photo in catalogue.photos]
        for batch in batches
        for photo, row in context.read(batch).items()
        if photo in catalogue.photos
    }
    links = relative_to_chance(catalogue, found)
    suspects = find_suspects(catalogue, links)
    return AuditResult(
        photos=len(links),
        suspects=suspects,
        pairs=find_pairs(catalogue, links, suspects),
        failures=request.failures,
    )
