"""The steps whose results are a model's parts."""

from collections.abc import Callable
from typing import Any

from viewcone.shared.config import Method
from viewcone.shared.errors import ConflictError
from viewcone.shared.graph import Step, stage
from viewcone.shared.recognizer.numbering import Numbering, build_numbering
from viewcone.shared.recognizer.parts import GalleryParts, PhraseParts
from viewcone.shared.recognizer.spec import ModelSpec, Snapshot
from viewcone.shared.recognizer.training.gallery import gallery_steps
from viewcone.shared.recognizer.training.phrases import phrase_steps
from viewcone.shared.recognizer.training.workspace import Workspace

StepsByRole = dict[str, list[Step[Any]]]


def steps_by_role(spec: ModelSpec) -> StepsByRole:
    if not spec.current.landmarks:
        raise ConflictError("no landmark has a usable photo: run `viewcone ingest` first")
    gallery = gallery_steps(spec) if spec.training_options.method is Method.DEFAULT else {}
    return gallery | phrase_steps(spec) | {"roster": [roster(spec.current, spec.segments())]}


def learn(
    spec: ModelSpec, read: Callable[[Step[Any]], Any]
) -> tuple[PhraseParts, GalleryParts | None]:
    parts = {role: list(map(read, steps)) for role, steps in steps_by_role(spec).items()}
    phrases = PhraseParts(parts["codebook"][0], parts["dictionary"][0], parts["classifiers"])
    if "segments" not in parts:
        return phrases, None
    return phrases, GalleryParts(parts["vocabulary"][0], parts["segments"])


# A part's key is made from these two names, so they stay as released models have them.
@stage("roster", version=1)
def roster(context: Workspace, photos: Snapshot, segments: list[list[str]]) -> Numbering:
    return build_numbering(photos, segments)
