"""Stored models in memory. A process loads one when a job first names it, and keeps it."""

from typing import TypeVar

from viewcone.shared.catalogue.cache import cached_until_erasure
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.records import Photo
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.features.embedding import Embedding
from viewcone.shared.index.rows import Rows
from viewcone.shared.index.vocabulary import Vocabulary
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.models.manifest import Manifest, load_manifest
from viewcone.shared.models.networks import network_of
from viewcone.shared.phrases.classifier import Classifier
from viewcone.shared.phrases.dictionary import Dictionary
from viewcone.shared.phrases.words import Codebook
from viewcone.shared.pipelines.steps.model import mended
from viewcone.shared.recognizer.answers import Reference
from viewcone.shared.recognizer.current import CurrentLandmarks, LandmarkInfo, Metadata
from viewcone.shared.recognizer.design import Snapshot
from viewcone.shared.recognizer.model import Model
from viewcone.shared.recognizer.parts import GalleryParts, PhraseParts
from viewcone.shared.store.parts import load_part
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store

T = TypeVar("T")

# During a switch, jobs for the old model and the new one alternate.
MODELS_IN_MEMORY = 2


class _Loaded:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._current: tuple[Catalogue, CurrentLandmarks] | None = None

    def current(self, catalogue: Catalogue) -> CurrentLandmarks:
        if not self._current or self._current[0].revision != catalogue.revision:
            trained = self.model.design.current
            self._current = catalogue, CurrentLandmarks(trained, _metadata(trained, catalogue))
        return self._current[1]


def loaded_model(store: Store, model: str) -> tuple[Model, CurrentLandmarks]:
    """The model, mended first if it has lost parts, and its landmarks as they stand now."""
    loaded = _load(store, model)
    return loaded.model, loaded.current(read_catalogue(store))


@cached_until_erasure(MODELS_IN_MEMORY)
def _load(store: Store, model: str) -> _Loaded:
    manifest = whole = load_manifest(store, model)
    while True:
        try:
            return _Loaded(_read(store, whole))
        except LostObjectError:
            whole = mended(StepContext(store, "repair"), manifest)


def _read(store: Store, manifest: Manifest) -> Model:
    design = manifest.design

    def every(role: str, kind: type[T]) -> list[T]:
        return [load_part(store, key, kind) for key in manifest.parts[role]]

    classifiers = dict(zip(design.current.landmarks, every("classifiers", Classifier), strict=True))
    [codebook], [dictionary] = every("codebook", Codebook), every("dictionary", Dictionary)
    gallery = None
    if "vocabulary" in manifest.parts:
        [vocabulary] = every("vocabulary", Vocabulary)
        rows = _joined(every("rows", dict[str, Rows]))
        gallery = GalleryParts(
            vocabulary,
            rows,
            _joined(every("embeddings", dict[str, Embedding])),
        )
    network = network_of(store, design.recipe.deep) if design.recipe.deep else None
    return Model(
        manifest.id, design, PhraseParts(codebook, dictionary, classifiers), gallery, network
    )


def _joined(batches: list[dict[str, T]]) -> dict[str, T]:
    return {photo: row for batch in batches for photo, row in batch.items()}


def _metadata(trained: Snapshot, catalogue: Catalogue) -> Metadata:
    landmarks = {
        learnt: LandmarkInfo(now.id, now.name, now.own_id, now.place, now.fields)
        for learnt in trained.landmarks
        if (now := catalogue.successor(learnt))
    }
    photos = filter(None, map(catalogue.photos.get, trained.labels()))
    return Metadata(landmarks=landmarks, references={each.id: _reference(each) for each in photos})


def _reference(photo: Photo) -> Reference:
    details = photo.details
    return Reference(
        id=photo.id,
        own_id=details.own_id,
        source=photo.source,
        author=details.author,
        licence=details.licence,
        showable=details.showable,
    )
