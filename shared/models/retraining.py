"""Whether a training keeps the frozen parts of an earlier model, or learns them again."""

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.config import Recipe
from viewcone.shared.errors import ConflictError
from viewcone.shared.models.manifest import load_manifest
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.recognizer.design import Design, Snapshot
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store

# Frozen parts are outgrown once photos added, moved or removed exceed this share of theirs.
OUTGROWN = 0.5
# Buildings unlike any that a vocabulary has seen get alike signatures, and match each other. So it
# is kept only while a full training would learn it from at most this share of new photos.
STALE = 0.015


def photos_to_learn(catalogue: Catalogue) -> Snapshot:
    photos = Snapshot.of(catalogue.labels())
    if not photos.landmarks:
        raise ConflictError("no landmark has a photo yet: run `viewcone ingest` first")
    return photos


def design_for(store: Store, catalogue: Catalogue, recipe: Recipe, full: bool) -> Design:
    current = photos_to_learn(catalogue)
    afresh = Design(recipe=recipe, frozen=current, current=current)
    earlier = None if full else _earlier(store, recipe)
    # An erased photo should leave no trace, not even in an average.
    if not earlier or _is_outgrown(earlier.frozen, current, frozenset(catalogue.erased_photos)):
        return afresh
    vocabulary, seen = earlier.vocabulary, (earlier.vocabulary or earlier.frozen).labels().keys()
    sample = set(afresh.vocabulary_sample())
    if len(sample - seen) > STALE * len(sample) or seen & set(catalogue.erased_photos):
        vocabulary = current
    return Design(recipe=recipe, frozen=earlier.frozen, current=current, vocabulary=vocabulary)


def _earlier(store: Store, recipe: Recipe) -> Design | None:
    """That of the model last published with this method and seed, else of the newest."""
    for entry in REGISTRY.read(store).earlier_models():
        if (entry.recipe.method, entry.recipe.seed) == (recipe.method, recipe.seed):
            try:
                return load_manifest(store, entry.id).design
            except LostObjectError:
                return None
    return None


def _is_outgrown(frozen: Snapshot, current: Snapshot, erased: frozenset[str]) -> bool:
    then, now = frozen.labels(), current.labels()
    changed = {photo for photo, _ in then.items() ^ now.items()}
    return len(changed) > OUTGROWN * len(then) or not erased.isdisjoint(then)
