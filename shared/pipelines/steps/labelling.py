"""The steps that label a pile.

    metadata ─► vocabulary ─► segments ─► links ─► groups ─► names

They number the pile's photos in the order of their ids.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel

from viewcone.shared import hashes
from viewcone.shared.catalogue.incoming import FileMetadata
from viewcone.shared.catalogue.metadata import CatalogueMetadata
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.config import TrainingOptions
from viewcone.shared.context.geodesy import median_position
from viewcone.shared.errors import Failure, UnreadablePhotoError, UnusablePhotoError
from viewcone.shared.graph import Step
from viewcone.shared.groups import Lazy, runs_of
from viewcone.shared.index.segment import Segment
from viewcone.shared.labelling.circumstances import Circumstances
from viewcone.shared.labelling.graph import PileGraph
from viewcone.shared.labelling.grouping import group_photos
from viewcone.shared.labelling.links import (
    CONFIG,
    NO_LINKS,
    THE_PILE,
    Links,
    links_of,
    pair_signals,
)
from viewcone.shared.labelling.naming import Naming, by_answers, by_tags
from viewcone.shared.labelling.pile import PilePhoto, Proposal
from viewcone.shared.photos.tags import Tags
from viewcone.shared.pipelines.steps.file_metadata import metadata_steps
from viewcone.shared.pipelines.steps.loader import open_model
from viewcone.shared.plans.attempts import CrashesError
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.method import Query
from viewcone.shared.recognizer.numbering import build_numbering
from viewcone.shared.recognizer.parts import GalleryParts
from viewcone.shared.recognizer.segmenting import cut_segments
from viewcone.shared.recognizer.spec import ModelSpec, Segmentation, Snapshot
from viewcone.shared.recognizer.training.features import BATCH, features_of
from viewcone.shared.recognizer.training.gallery import gallery_steps
from viewcone.shared.store import keys
from viewcone.shared.store.mapped import map_arrays
from viewcone.shared.store.scope import Scope

T = TypeVar("T")

MOST_NAMING_STEPS = 64
SEARCHED_M = 500  # for landmarks, around the middle of a group's photos


class Groups(BaseModel):
    groups: list[tuple[list[str], Naming]]


class Labelling:
    def __init__(
        self,
        job_id: str,
        training_options: TrainingOptions,
        model: str | None,
        pile: Sequence[PilePhoto],
        set_aside: Collection[str],
        scope: Scope = (),
    ) -> None:
        self._job_id, self._model, self._pile, self._scope = job_id, model, pile, scope
        self._given = {photo.id: photo.tags for photo in reversed(pile)}
        every = Snapshot.of(dict.fromkeys(self._given, THE_PILE))
        self._metadata_steps = metadata_steps(job_id, sorted(self._given))
        self._ids = sorted(self._given.keys() - set_aside)
        self._stamp = hashes.digest(self._ids)
        self.goals: list[Step[Any]] = [*self._metadata_steps]
        self._names: list[Step[Groups]] = []
        if not self._ids:
            return
        segmentation = Segmentation(segments=cut_segments(every.labels()))
        spec = ModelSpec(
            training_options=training_options,
            frozen=every,
            current=every,
            segmentation=segmentation,
        )
        spec = spec.without(set(set_aside))
        self._numbering = build_numbering(spec.current, spec.segments())
        parts = gallery_steps(spec, self._metadata_steps)
        [self._vocabulary], self._segments = parts["vocabulary"], parts["segments"]
        index = (self._vocabulary, *self._segments)
        self._links = [
            self._step("links", at, partial(self._match, it), dict[str, Links], index)
            for at, it in enumerate(runs_of(BATCH, range(len(self._ids))))
        ]
        needs = (*self._metadata_steps, *index, *self._links)
        self._groups = self._step("groups", 0, self._group, Groups, needs)
        count = min(-(-len(self._ids) // BATCH), MOST_NAMING_STEPS) if model else 0
        self._names = [
            self._step(
                "names", at, partial(self._ask, slice(at, None, count)), Groups, [self._groups]
            )
            for at in range(count)
        ]
        self.goals += [self._groups, *self._names]

    def outcome(self, context: StepContext) -> tuple[list[Proposal], list[Failure]]:
        metadata_by_photo = self._read(context)
        last = self._names or ([self._groups] if self._ids else [])
        groups = [group for step in last for group in context.read(step).groups]
        metadata = CatalogueMetadata(read_catalogue(context.store.within(self._scope)))
        found: dict[str, tuple[Any, ...]] = {}
        groups.sort(key=lambda it: (-len(it[0]), it[0]))
        for number, (group, naming) in enumerate(groups, 1):
            basis = "model"
            if not (landmark := metadata.landmark(naming.landmark or "")):
                tags = [
                    self._given[it].over(metadata_by_photo[it].recorded)
                    for it in group
                    if it in metadata_by_photo
                ]
                naming, basis = _by_position(metadata, tags), "position"
                landmark = metadata.landmark(naming.landmark or "")
            named = (
                (landmark.name, landmark.id, round(naming.confidence, 3), basis) if landmark else ()
            )
            found |= dict.fromkeys(group, (number if group[1:] else None, *named))
        proposals = [
            Proposal(it.source, it.id, *found[it.id]) for it in self._pile if it.id in found
        ]
        failures = [
            Failure(photo.source, metadata_by_photo[photo.id].error or "it could not be used")
            for photo in self._pile
            if photo.id in metadata_by_photo and photo.id not in found
        ]
        return proposals, failures

    def _step(
        self,
        stage: str,
        number: int,
        build: Callable[[StepContext], T],
        kind: type[T],
        needs: Sequence[Step[Any]],
    ) -> Step[T]:
        key = keys.job_work(self._job_id, f"{stage}/{self._stamp[:8]}-{number}")
        return Step(stage, key, build, kind, tuple(needs), decodes_photos=stage == "names")

    def _gallery(self, context: StepContext) -> Gallery:
        segments = Lazy(
            len(self._segments),
            lambda at: map_arrays(context.store, self._segments[at].key, Segment),
        )
        return Gallery(
            GalleryParts(context.recall(self._vocabulary), segments), self._numbering, CONFIG
        )

    def _match(self, numbers: list[int], context: StepContext) -> dict[str, Links]:
        gallery, erased = self._gallery(context), context.erased()
        return {
            id_: links_of(pair_signals(number, features_of(context, id_, CONFIG.features), gallery))
            for number in numbers
            if (id_ := self._ids[number]) not in erased
        }

    def _group(self, context: StepContext) -> Groups:
        found = {id_: it for step in self._links for id_, it in context.read(step).items()}
        metadata_by_photo, circumstances = self._read(context), [Circumstances()] * len(self._ids)
        for number, id_ in enumerate(self._ids):
            if id_ in found and (it := metadata_by_photo.get(id_)):
                tags = self._given[id_].over(it.recorded)
                circumstances[number] = Circumstances(tags, it.taken_at, it.camera)
        links = [found.get(id_, NO_LINKS) for id_ in self._ids]
        vectors = self._gallery(context).vectors(np.arange(len(self._ids)))
        groups = defaultdict(list)
        numbers = group_photos(PileGraph(links, vectors, circumstances))
        for id_, group in zip(self._ids, numbers, strict=True):
            if id_ in found:
                groups[group].append(id_)
        return Groups(groups=[(group, Naming()) for group in groups.values()])

    def _read(self, context: StepContext) -> dict[str, FileMetadata]:
        return {
            id_: it
            for step in self._metadata_steps
            for id_, it in context.read(step).photos.items()
        }

    def _ask(self, share: slice, context: StepContext) -> Groups:
        assert self._model
        opened = open_model(context.store, self._model)

        def answer(photo: str) -> Naming:
            try:
                with context.attempt(photo):
                    query = Query(context.original(photo), self._given[photo])
                    found = opened.use(
                        lambda model, current: model.answer(query, current), self._scope
                    )
            except (UnusablePhotoError, UnreadablePhotoError, CrashesError):
                return Naming()
            return Naming(found.landmark_id, found.confidence)

        groups = context.read(self._groups).groups[share]
        return Groups(groups=[part for group, _ in groups for part in by_answers(group, answer)])


def _by_position(metadata: CatalogueMetadata, tags: list[Tags]) -> Naming:
    if not (positions := [each.position for each in tags if each.position]):
        return Naming()
    around = metadata.catalogue.landmarks_around(median_position(np.array(positions)), SEARCHED_M)
    return by_tags(tags, list(filter(None, (metadata.landmark(each.id) for each in around))))
