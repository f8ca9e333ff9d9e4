"""What a model is: its specification, and the keys of its parts."""

from viewcone.shared.errors import NotFoundError
from viewcone.shared.models.snapshots import StoredSpec
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.mutable_record import read_or_restore
from viewcone.shared.store.store import Store, parse_record
from viewcone.shared.stored_names import WithStoredNames


class Manifest(WithStoredNames):
    id: str = ""  # in format 1, only its key says
    spec: StoredSpec
    parts: dict[str, list[str]]  # keys, by role

    def part_keys(self) -> list[str]:
        return [key for role in self.parts.values() for key in role]


def manifest_key(model: str) -> str:
    return keys.MANIFESTS + model


def load_manifest(store: Store, model: str) -> Manifest:
    try:
        data = read_or_restore(store, manifest_key(model), keys.replica(manifest_key(model))).data
    except NotFoundError:
        raise LostObjectError(manifest_key(model)) from None
    manifest = parse_record(data, Manifest)
    manifest.id = model
    return manifest


def save_manifest(store: Store, manifest: Manifest) -> None:
    # It has a replica because, unlike the parts that it lists, it cannot be built again.
    for key in (keys.replica(manifest_key(manifest.id)), manifest_key(manifest.id)):
        store.save(key, manifest)
