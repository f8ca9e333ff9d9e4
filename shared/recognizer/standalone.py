"""`viewcone.Recognizer`: learn, recognise, save and load, with no store and no servers."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

from viewcone.shared.config import DEFAULT_WEIGHTS, PRESETS, Method, TrainingOptions, Weights
from viewcone.shared.context.place import estimate_place
from viewcone.shared.errors import BadInputError, NoWeightsError
from viewcone.shared.features.extractors import global_extractor
from viewcone.shared.features.weights import fetch_weights
from viewcone.shared.hashes import digest, landmark_id, photo_id
from viewcone.shared.names import UNKNOWN_FOLDER, printable
from viewcone.shared.photos.folders import find_labelled
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.layout import landmark_named
from viewcone.shared.photos.sidecars import SidecarFinder
from viewcone.shared.photos.sources import PhotoInput, Source, source_of
from viewcone.shared.photos.tags import Tags, given_tags
from viewcone.shared.recognizer.answers import Answer, Reference
from viewcone.shared.recognizer.bundle import Bundle, Contents, load_bundle, save_bundle
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.metadata import FixedMetadata, LandmarkInfo
from viewcone.shared.recognizer.method import Query
from viewcone.shared.recognizer.model import Model
from viewcone.shared.recognizer.numbering import build_numbering
from viewcone.shared.recognizer.segmenting import cut_segments
from viewcone.shared.recognizer.spec import ModelSpec, Segmentation, Snapshot
from viewcone.shared.recognizer.training.features import features_of
from viewcone.shared.recognizer.training.gallery import embedding_of
from viewcone.shared.recognizer.training.model import learn
from viewcone.shared.recognizer.training.workspace import Memory
from viewcone.shared.tensors import Tensors
from viewcone.shared.threads import in_threads

Folder = str | PathLike[str]
Labelled = Iterable[tuple[PhotoInput, str | None]]


class Recognizer:
    """Names the landmarks that it was fitted on. Threads may share one."""

    def __init__(self, bundle: Bundle) -> None:
        """Use `fit` or `load`."""
        spec, weights = bundle.contents.spec, bundle.contents.spec.training_options.deep
        network = global_extractor(bundle.weights, weights.digest) if weights else None
        id_ = digest(spec.model_dump(mode="json"))[:12]
        numbering = build_numbering(spec.current, spec.segments())
        self._bundle, self._current = bundle, CurrentLandmarks(numbering, bundle.contents.metadata)
        self._model = Model(id_, spec.config, numbering, bundle.phrases, bundle.gallery, network)

    @classmethod
    def fit(
        cls,
        photos: Folder | Labelled,
        *,
        method: Literal["default", "paper", "paper-2012"] = "default",
        deep: bool | None = None,
        weights: Folder = DEFAULT_WEIGHTS,
        seed: int = 0,
    ) -> Self:
        """Learn from a folder of `<landmark>/<photos>`, or from (photo, name) pairs.

        A photo is a path or a file's bytes. One whose name is None or `_unknown` shows no landmark.
        With `deep` left open, it warns and goes on if the network's weights cannot be fetched.
        """
        if method not in set(Method) or (deep and method != Method.DEFAULT):
            raise BadInputError(
                f"the method is one of {', '.join(Method)}, and only the first is deep"
            )
        sources = _labelled(photos)
        chosen, tensors = _weights(str(weights), deep if method == Method.DEFAULT else False)
        options = TrainingOptions(method=Method(method), seed=seed, deep=chosen)
        return cls(_learn(sources, options, tensors))

    def recognize(
        self,
        photo: PhotoInput,
        *,
        latitude: float | None = None,
        longitude: float | None = None,
        accuracy: float | None = None,
        heading: float | None = None,
        context: bool = True,
        strictness: float = 1.0,
    ) -> Answer:
        """Given tags beat the photo's own, and `context=False` ignores both."""
        if not 0 <= strictness <= 100:
            raise BadInputError(f"strictness {strictness} is not between 0 and 100")
        tags, source = given_tags(latitude, longitude, accuracy, heading), source_of(photo)
        with source.opened() as data:
            return self._model.answer(
                Query(data, tags.over(source.tags), context, strictness), self._current, source.name
            )

    def save(self, folder: Folder) -> None:
        """Write all that `load` needs as one file in this folder, whole or not at all."""
        save_bundle(self._bundle, Path(folder))

    @classmethod
    def load(cls, folder: Folder) -> Self:
        return cls(load_bundle(Path(folder)))


def _labelled(photos: Folder | Labelled) -> list[tuple[Source, str | None]]:
    if isinstance(photos, str | PathLike):
        found = find_labelled([Path(photos)])
        for path, cause in found.problems:
            raise BadInputError(f"{printable(path)}: {cause}")
        photos = [(file.path, file.landmark) for file in found.photos]
    sidecars = SidecarFinder()
    sources = [
        (source_of(photo, sidecars), None if name is None else landmark_named(name))
        for photo, name in photos
    ]
    if not any(name for _, name in sources):
        raise BadInputError("there is no photo of any landmark to learn from")
    return sources


def _weights(source: str, deep: bool | None) -> tuple[Weights | None, Tensors]:
    try:
        return (None, {}) if deep is False else fetch_weights(source)
    except NoWeightsError as error:
        if deep or source != DEFAULT_WEIGHTS:
            raise
        remedy = "give `weights` a folder that holds their model.safetensors"
        warnings.warn(f"going on without learned features, as it {error}: {remedy}", stacklevel=3)
        return None, {}


def _learn(
    sources: list[tuple[Source, str | None]], training_options: TrainingOptions, tensors: Tensors
) -> Bundle:
    built: dict[str, Any] = {}
    network = cache(lambda weights: global_extractor(tensors, weights.digest))
    if training_options.deep:  # before any thread asks
        network(training_options.deep)

    def read(source: Source) -> tuple[str, Tags]:
        """Like an ingest, it leaves the photo's features for the training."""
        with source.opened() as data:
            id_, memory = photo_id(data), Memory(lambda _: data, network, built)
            features_of(memory, id_, PRESETS[training_options.method].features)
            if training_options.deep:
                embedding_of(memory, id_, training_options.deep)
            return id_, source.tags.over(read_header(data).tags)

    names: dict[str, str | None] = {}
    references, tags = {}, defaultdict(list)
    ids_and_tags = in_threads(read, [source for source, _ in sources])
    for (source, name), (id_, recorded) in zip(sources, ids_and_tags, strict=True):
        if names.setdefault(id_, name) != name:
            both = " and ".join(f"'{each or UNKNOWN_FOLDER}'" for each in (names[id_], name))
            raise BadInputError(f"{source.name}: the same photo is filed under {both}")
        if id_ not in references:
            references[id_] = Reference(id=id_, source=source.name)
            tags[name].append(recorded)
    photos = Snapshot.of({id_: name and landmark_id(name) for id_, name in names.items()})
    # Recorded, so that a later release finds each photo where this one put it.
    segmentation = Segmentation(segments=cut_segments(photos.labels()))
    spec = ModelSpec(
        training_options=training_options, frozen=photos, current=photos, segmentation=segmentation
    )
    landmarks = [
        LandmarkInfo(landmark_id(it), it, place=estimate_place(tags[it])) for it in tags if it
    ]
    metadata = FixedMetadata(landmarks={each.id: each for each in landmarks}, references=references)
    phrases, gallery = learn(spec, Memory(built.__getitem__, network, built).read)
    return Bundle(Contents(spec=spec, metadata=metadata), phrases, gallery, tensors)
