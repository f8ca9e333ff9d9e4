"""Models in memory. A process loads one when a job first names it, and keeps it."""

from dataclasses import dataclass

from viewcone.shared.catalogue.caching import cached_until_erasure
from viewcone.shared.catalogue.records import CATALOGUE, Catalogue
from viewcone.shared.config import Method
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.models.manifest import Manifest, load_manifest
from viewcone.shared.recognition.default import DefaultRecogniser
from viewcone.shared.recognition.paper import PaperRecogniser
from viewcone.shared.recognition.verdict import Recogniser, Standing
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store
from viewcone.shared.training.blueprint import rebuild_part

# During a switch, jobs for the old model and the new one alternate.
MODELS_IN_MEMORY = 2


@dataclass
class LoadedModel:
    id: str
    manifest: Manifest
    recogniser: Recogniser
    _standing: Standing | None = None

    def standing(self, catalogue: Catalogue) -> Standing:
        if self._standing is None or self._standing.catalogue is not catalogue:
            self._standing = Standing(self.manifest.design.current, catalogue)
        return self._standing


def loaded_model(context: StepContext, model: str) -> tuple[LoadedModel, Standing]:
    """The model, mended first if it has lost parts, and its landmarks as they stand now."""
    catalogue = CATALOGUE.read(context.store)
    while True:
        try:
            loaded = _load(context.store, model)
        except LostObjectError as lost:
            rebuild_part(context, load_manifest(context.store, model), lost.key)
        else:
            return loaded, loaded.standing(catalogue)


@cached_until_erasure(MODELS_IN_MEMORY)
def _load(store: Store, model: str) -> LoadedModel:
    manifest = load_manifest(store, model)
    if manifest.design.recipe.method is Method.DEFAULT:
        return LoadedModel(model, manifest, DefaultRecogniser(store, manifest))
    return LoadedModel(model, manifest, PaperRecogniser(store, manifest))
