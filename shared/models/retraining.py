"""Whether a training keeps the frozen parts of an earlier model, or learns them again."""

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.config import Method, TrainingOptions
from viewcone.shared.context.geodesy import Position
from viewcone.shared.errors import ConflictError
from viewcone.shared.models.manifest import load_manifest
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.models.snapshots import load_spec
from viewcone.shared.recognizer.segmenting import cut_segments
from viewcone.shared.recognizer.spec import ModelSpec, Segmentation, Snapshot
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store

# Frozen parts are outgrown once photos added, moved or removed exceed this share of theirs.
OUTGROWN = 0.5
# Buildings unlike any that a vocabulary has seen get alike signatures, and match each other. So it
# is kept only while a full training would learn it from at most this share of new photos.
STALE = 0.015


def require_photos(catalogue: Catalogue) -> None:
    if len(catalogue.photos) == len(catalogue.photos_of(None)):
        raise ConflictError("no landmark has a photo yet: run `viewcone ingest` first")


def photos_to_learn(catalogue: Catalogue) -> Snapshot:
    require_photos(catalogue)
    return Snapshot.of(catalogue.labels(), catalogue.masks())


def spec_for(
    store: Store, catalogue: Catalogue, training_options: TrainingOptions, full: bool
) -> ModelSpec:
    current, erased = photos_to_learn(catalogue), set(catalogue.erased_photos)
    spec = ModelSpec(training_options=training_options, frozen=current, current=current)
    segments = []
    earlier = None if full else _earlier(store, training_options)
    # An erased photo should leave no trace, not even in an average.
    if (
        earlier
        and not _is_outgrown(earlier.frozen, current)
        and erased.isdisjoint(earlier.phrase_sample())
    ):
        is_stale = _is_stale(earlier, spec) or not erased.isdisjoint(earlier.vocabulary_sample())
        spec.frozen = earlier.frozen
        spec.vocabulary = current if is_stale else earlier.vocabulary
        if not is_stale and earlier.segmentation and earlier.training_options == training_options:
            segments = earlier.segmentation.segments

    def position_of(landmark: str) -> Position | None:
        place = catalogue.landmarks[landmark].place
        return place.position if place else None

    if training_options.method is Method.DEFAULT:
        spec.segmentation = Segmentation(
            segments=cut_segments(current.labels(), position_of, segments)
        )
    return spec


def _is_stale(earlier: ModelSpec, afresh: ModelSpec) -> bool:
    seen = earlier.vocabulary or earlier.frozen
    # With more landmarks than it samples photos, a new one is no stranger than most old ones.
    if len(seen.landmarks) >= afresh.config.vocabulary.photos:
        return False
    sample = set(afresh.vocabulary_sample())
    return len(sample - seen.labels().keys()) > STALE * len(sample)


def _earlier(store: Store, training_options: TrainingOptions) -> ModelSpec | None:
    """The spec of the model last published with this method and seed, or else of the newest."""
    wanted = training_options.method, training_options.seed
    for entry in REGISTRY.read(store).earlier_models():
        if (entry.training_options.method, entry.training_options.seed) == wanted:
            try:
                return load_spec(store, load_manifest(store, entry.id).spec)
            except LostObjectError:
                return None
    return None


def _is_outgrown(frozen: Snapshot, current: Snapshot) -> bool:
    then, now = frozen.labels(), current.labels()
    changed = {photo for photo, _ in then.items() ^ now.items()}
    return len(changed) > OUTGROWN * len(then)
