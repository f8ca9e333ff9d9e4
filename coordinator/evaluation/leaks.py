"""Test photos that a model was trained on."""

from collections.abc import Sequence

from viewcone.coordinator.evaluation.scores import Leak
from viewcone.shared import hashes
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.curation.fingerprints import near_duplicates
from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.features.copies import fingerprint
from viewcone.shared.models.manifest import load_manifest
from viewcone.shared.models.snapshots import load_spec
from viewcone.shared.photos.pixels import decode_grey
from viewcone.shared.photos.sources import Source
from viewcone.shared.store.store import Store
from viewcone.shared.threads import in_threads

# A fingerprint needs few pixels, and a JPEG then decodes several times as fast.
SIDE = 160


def trained_on(store: Store, model: str, sources: Sequence[Source]) -> list[Leak]:
    """The same files, and resized or recompressed copies of them."""
    catalogue = read_catalogue(store)
    learnt = load_spec(store, load_manifest(store, model).spec).photos
    references = [photo for photo in catalogue.photos.values() if photo.id in learnt]
    tests = list(filter(None, in_threads(_identified, sources)))
    twins = near_duplicates([marks for *_, marks in tests], references)
    leaks = []
    for (name, photo_id, _), alike in zip(tests, twins, strict=True):
        if photo_id in learnt:
            known = catalogue.photos.get(photo_id)
            leaks.append(
                Leak(photo=name, reference=known.source if known else photo_id, exact=True)
            )
        elif alike:
            leaks.append(Leak(photo=name, reference=alike[0].source, exact=False))
    return leaks


def _identified(source: Source) -> tuple[str, str, str] | None:
    """A photo's name, id and fingerprint."""
    try:
        data = source.read()
        return source.name, hashes.photo_id(data), fingerprint(decode_grey(data, SIDE))
    except UnreadablePhotoError:
        return None
