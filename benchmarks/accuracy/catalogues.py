"""A photo set, learnt in this process. Features and parts are kept on disk for the next run."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
from safetensors.numpy import load_file, save_file

from benchmarks.accuracy.sets import Labelled
from viewcone.shared.config import DEFAULT, DEFAULT_WEIGHTS, Fitted, TrainingOptions
from viewcone.shared.context.place import estimate_place
from viewcone.shared.features.embedding import Embedding
from viewcone.shared.features.extractors import (
    LOCAL_EXTRACTORS,
    embedding_name,
    global_extractor,
    local_extractor,
)
from viewcone.shared.features.local import Features, describe
from viewcone.shared.features.sift import Sift
from viewcone.shared.features.weights import PINNED, fetch_weights
from viewcone.shared.graph import Step
from viewcone.shared.hashes import landmark_id, photo_id
from viewcone.shared.photos.header import read_header
from viewcone.shared.recognizer.answers import Reference
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.metadata import FixedMetadata, LandmarkInfo
from viewcone.shared.recognizer.model import Model
from viewcone.shared.recognizer.numbering import build_numbering
from viewcone.shared.recognizer.spec import ModelSpec, Snapshot
from viewcone.shared.recognizer.training.model import learn
from viewcone.shared.recognizer.training.workspace import Memory
from viewcone.shared.tensors import flattened, unflattened

T = TypeVar("T")


def kept(path: Path, kind: type[T], make: Callable[[], T]) -> T:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        save_file(flattened(make()), staged := path.with_suffix(f".{os.getpid()}"))
        staged.replace(path)
    return unflattened(kind, load_file(path))


@cache
def remembering_extractors(folder: Path):
    """Have SIFT describe no picture twice, and return a network that does not either."""
    weights, tensors = fetch_weights(DEFAULT_WEIGHTS)
    network = global_extractor(tensors, weights.digest)

    def remembering(name: str, kind: type[T], work: Callable[..., T]):
        def remembered(pixels: np.ndarray, *options: int | None) -> T:
            own = "-".join([name, *map(str, filter(None, options))])
            path = folder / own / photo_id(pixels.tobytes())
            return kept(path, kind, lambda: work(pixels, *options))

        return remembered

    def sift(config):
        extractor = Sift(config)
        extractor.extract = remembering(extractor.name, Features, extractor.extract)
        return extractor

    LOCAL_EXTRACTORS[DEFAULT.features.extractor] = sift
    network.embed = remembering(embedding_name(weights.digest), Embedding, network.embed)
    return network


@dataclass
class KeptParts(Memory):
    folder: Path = Path()

    def read(self, step: Step[T]) -> T:
        if step.stage in ("codebook", "classifiers", "dictionary", "vocabulary", "segments"):
            return kept(self.folder / step.key, step.kind, lambda: step.build(self))
        return super().read(step)

    def recall(self, step: Step[T]) -> T:
        return super().read(replace(step, key=f"{step.key} again", build=lambda _: self.read(step)))


class _Scoped(FixedMetadata):
    def in_scope(self) -> list[str]:
        return list(self.landmarks)


class Catalogue:
    def __init__(self, work: Path, photos: Labelled) -> None:
        self.network = remembering_extractors(work / "cache")
        self._photos = {photo_id(path.read_bytes()): (path, name) for path, name in photos}
        ids = Snapshot.of(
            {id_: name and landmark_id(name) for id_, (_, name) in self._photos.items()}
        )
        self.spec = ModelSpec(
            training_options=TrainingOptions(deep=PINNED), frozen=ids, current=ids
        )
        self._numbering = build_numbering(ids, self.spec.segments())
        memory = KeptParts(self._bytes, lambda _: self.network, folder=work / "cache")
        self.phrases, self.gallery = learn(self.spec, memory.read)

    def model(self, fitted: Fitted, deep: bool = True) -> Model:
        config, network = (
            DEFAULT.model_copy(update={"fitted": fitted}),
            self.network if deep else None,
        )
        return Model("", config, self._numbering, self.phrases, self.gallery, network)

    def current(
        self, keep: Callable[[str, str | None], bool] = lambda photo, name: True, places=None
    ) -> CurrentLandmarks:
        """With only the photos that `keep` wants, as if the others had been removed."""
        kept = {id_: it for id_, it in self._references.items() if keep(id_, self._photos[id_][1])}
        landmarks = {
            id_: replace(it, place=places(it.name)) if places else it
            for id_, it in self._landmarks.items()
        }
        metadata = FixedMetadata.model_construct(landmarks=landmarks, references=kept)
        return CurrentLandmarks(self._numbering, metadata)

    def within(self, prefix: str) -> CurrentLandmarks:
        """With only the landmarks whose names start so, as a scope has them."""
        own = {id_: it for id_, it in self._landmarks.items() if it.name.startswith(prefix)}
        metadata = _Scoped.model_construct(landmarks=own, references=self._references)
        return CurrentLandmarks(self._numbering, metadata)

    @cached_property
    def photos_by_landmark(self) -> dict[str, list[str]]:
        return {self._landmarks[id_].name: ids for id_, ids in self.spec.current.landmarks.items()}

    @cached_property
    def features(self) -> dict[str, Features]:
        extractor = local_extractor(DEFAULT.features)
        return {id_: describe(self._bytes(id_), extractor) for id_ in self._photos}

    @cached_property
    def _landmarks(self) -> dict[str, LandmarkInfo]:
        def info(id_: str, photos: list[str]) -> LandmarkInfo:
            tags = [read_header(self._bytes(photo)).tags for photo in photos]
            return LandmarkInfo(id_, self._photos[photos[0]][1], place=estimate_place(tags))

        return {id_: info(id_, photos) for id_, photos in self.spec.current.landmarks.items()}

    @cached_property
    def _references(self) -> dict[str, Reference]:
        return {photo: Reference(id=photo, source="") for photo in self._photos}

    def _bytes(self, photo: str) -> bytes:
        return self._photos[photo][0].read_bytes()
