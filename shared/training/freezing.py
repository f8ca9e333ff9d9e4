"""Whether a training keeps the frozen parts of an earlier model, or learns them again."""

from viewcone.shared.catalogue.records import Catalogue
from viewcone.shared.errors import ConflictError
from viewcone.shared.models.manifest import Design, Recipe, Snapshot, load_manifest
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store

# Frozen parts are outgrown once photos added, moved or removed exceed this share of theirs.
OUTGROWN = 0.5


def photos_to_learn(catalogue: Catalogue) -> Snapshot:
    photos = Snapshot.of(catalogue)
    if not photos.landmarks:
        raise ConflictError("no landmark has a photo yet: run `viewcone ingest` first")
    return photos


def design_for(store: Store, catalogue: Catalogue, recipe: Recipe, full: bool) -> Design:
    current = photos_to_learn(catalogue)
    frozen = None if full else _earlier_frozen(store, recipe)
    if frozen is None or _is_outgrown(frozen, current, catalogue.erased_photos):
        frozen = current
    return Design(recipe=recipe, frozen=frozen, current=current)


def _earlier_frozen(store: Store, recipe: Recipe) -> Snapshot | None:
    """That of the model last published with this recipe, else of the newest one trained."""
    registry = REGISTRY.read(store)
    published = [registry.models[model] for model in reversed(registry.publications)]
    for entry in [*published, *registry.newest_first()]:
        if entry.recipe == recipe and not entry.held_back:
            try:
                return load_manifest(store, entry.id).design.frozen
            except LostObjectError:
                return None
    return None


def _is_outgrown(frozen: Snapshot, current: Snapshot, erased: frozenset[str]) -> bool:
    then, now = frozen.labels(), current.labels()
    changed = {photo for photo, _ in then.items() ^ now.items()}
    # An erased photo should leave no trace, not even in an average.
    return len(changed) > OUTGROWN * len(then) or not erased.isdisjoint(then)
