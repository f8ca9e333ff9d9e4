"""The steps whose results are a model's parts."""

from collections.abc import Callable
from typing import Any

from viewcone.shared.config import Method
from viewcone.shared.errors import ConflictError
from viewcone.shared.graph import Step, stage
from viewcone.shared.recognizer.design import Design, Snapshot
from viewcone.shared.recognizer.parts import GalleryParts, PhraseParts
from viewcone.shared.recognizer.roster import Roster, build_roster
from viewcone.shared.recognizer.training.gallery import gallery_steps
from viewcone.shared.recognizer.training.phrases import phrase_steps
from viewcone.shared.recognizer.training.workspace import Workspace

StepsByRole = dict[str, list[Step[Any]]]


def steps_by_role(design: Design) -> StepsByRole:
    if not design.current.landmarks:
        raise ConflictError("no landmark has a usable photo: run `viewcone ingest` first")
    gallery = gallery_steps(design) if design.recipe.method is Method.DEFAULT else {}
    return gallery | phrase_steps(design) | {"roster": [roster(design.current, design.segments())]}


def learn(
    design: Design, read: Callable[[Step[Any]], Any]
) -> tuple[PhraseParts, GalleryParts | None]:
    parts = {role: list(map(read, steps)) for role, steps in steps_by_role(design).items()}
    phrases = PhraseParts(parts["codebook"][0], parts["dictionary"][0], parts["classifiers"])
    if "segments" not in parts:
        return phrases, None
    return phrases, GalleryParts(parts["vocabulary"][0], parts["segments"])


@stage("roster", version=1)
def roster(context: Workspace, photos: Snapshot, segments: list[list[str]]) -> Roster:
    return build_roster(photos, segments)
