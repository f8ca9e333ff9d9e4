"""Stored models at work. A process opens one when a job first names it, and keeps it."""

from collections.abc import Callable
from typing import TypeVar

from viewcone.shared.catalogue.cache import cached_until_erasure
from viewcone.shared.catalogue.metadata import CatalogueMetadata
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.groups import Lazy
from viewcone.shared.index.segment import Segment
from viewcone.shared.index.vocabulary import Vocabulary
from viewcone.shared.models import format_1
from viewcone.shared.models.manifest import Manifest, load_manifest
from viewcone.shared.models.networks import network_of
from viewcone.shared.phrases.dictionary import Dictionary
from viewcone.shared.phrases.words import Codebook
from viewcone.shared.pipelines.steps.model import mended
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.model import Model
from viewcone.shared.recognizer.numbering import Numbering
from viewcone.shared.recognizer.parts import GalleryParts, Pack, PhraseParts
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.mapped import map_arrays, outdated_mappings, purge_cache
from viewcone.shared.store.scope import Scope
from viewcone.shared.store.store import Store

T = TypeVar("T")

# During a switch, jobs for the old model and the new one alternate.
OPEN_MODELS = 2
OPEN_SCOPES = 64


class OpenModel:
    """A part is read when it is first needed. One that turns out to be lost is built again."""

    _current: dict[tuple[int, Scope], CurrentLandmarks]  # by the catalogue's revision, and scope

    def __init__(self, store: Store, manifest: Manifest) -> None:
        self._store, self._manifest = store, manifest
        self._open()

    def use(self, work: Callable[[Model, CurrentLandmarks], T], scope: Scope = ()) -> T:
        """`work` gets the model, and the scope's landmarks as they stand now."""
        if outdated_mappings() != self._outdated:  # a file may have been damaged under it
            self._open()
        while True:
            try:
                return work(self._model, self._landmarks(scope))
            except LostObjectError as error:
                if not error.key.startswith(keys.PARTS):
                    raise
                self._open()

    def _landmarks(self, scope: Scope) -> CurrentLandmarks:
        revision = read_catalogue(self._store).revision
        if not (current := self._current.get((revision, scope))):
            metadata = CatalogueMetadata(read_catalogue(self._store.within(scope)))
            current = CurrentLandmarks(self._model.numbering, metadata)
            kept = [it for it in self._current.items() if it[0][0] == revision][1 - OPEN_SCOPES :]
            self._current = dict([*kept, ((revision, scope), current)])
        return current

    def _open(self) -> None:
        outdated = outdated_mappings()
        self._model, self._outdated = self._opened(), outdated
        self._current = {}

    def _opened(self) -> Model:
        while True:
            whole = mended(StepContext(self._store, "repair"), self._manifest)
            try:
                return _model(self._store, whole)
            except LostObjectError as error:
                if not error.key.startswith(keys.PARTS):
                    raise


@cached_until_erasure(OPEN_MODELS)
def open_model(store: Store, model: str) -> OpenModel:
    purge_cache(store, read_catalogue(store).erasures)
    return OpenModel(store, load_manifest(store, model))


def _model(store: Store, manifest: Manifest) -> Model:
    config, weights = manifest.spec.config, manifest.spec.training_options.deep
    network = network_of(store, weights) if weights else None
    if "roster" in manifest.parts:  # the stored role of the `Numbering`, which format 1 lacks
        return Model(manifest.id, config, *_mapped_parts(store, manifest), network)
    whole = config.retrieval.model_copy(update={"most_scanned": 2**31})
    config = config.model_copy(update={"retrieval": whole})
    return Model(manifest.id, config, *format_1.read_parts(store, manifest), network)


def _mapped_parts(
    store: Store, manifest: Manifest
) -> tuple[Numbering, PhraseParts, GalleryParts | None]:
    def every(role: str, kind: type[T]) -> Lazy[T]:
        listed = manifest.parts[role]
        return Lazy(len(listed), lambda at: map_arrays(store, listed[at], kind))

    [numbering], [codebook] = every("roster", Numbering), every("codebook", Codebook)
    phrases = PhraseParts(codebook, every("dictionary", Dictionary)[0], every("classifiers", Pack))
    if "vocabulary" not in manifest.parts:
        return numbering, phrases, None
    [vocabulary] = every("vocabulary", Vocabulary)
    return numbering, phrases, GalleryParts(vocabulary, every("segments", Segment))
