"""A `ModelSpec` as jobs and manifests hold it: each long list of photos lies apart, by its hash."""

from typing import TypeVar

from pydantic import BaseModel

from viewcone.shared import hashes
from viewcone.shared.catalogue.cache import cached_until_erasure
from viewcone.shared.errors import NotFoundError
from viewcone.shared.recognizer.spec import ModelSpec, Parameters, Segmentation, Snapshot
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.mutable_record import read_or_restore
from viewcone.shared.store.store import Store, parse_record

R = TypeVar("R", bound=BaseModel)

# A snapshot's key. Format 1 has the snapshot itself.
StoredSnapshot = str | Snapshot


class StoredSpec(Parameters):
    frozen: StoredSnapshot
    current: StoredSnapshot
    vocabulary: StoredSnapshot | None = None
    segmentation: str | None = None

    def snapshot_keys(self) -> set[str]:
        lists = self.frozen, self.current, self.vocabulary, self.segmentation
        return {each for each in lists if isinstance(each, str)}


def snapshot_key(snapshot: BaseModel) -> str:
    return keys.SNAPSHOTS + hashes.photo_id(snapshot.model_dump_json().encode())


def stored_form(spec: ModelSpec) -> tuple[StoredSpec, dict[str, BaseModel]]:
    """The spec as it is stored, and by key the snapshots that it refers to."""
    lists = {name: each for name, each in spec if isinstance(each, Snapshot | Segmentation)}
    named = {name: snapshot_key(each) for name, each in lists.items()}
    stored = StoredSpec.model_validate(
        {"training_options": spec.training_options, "config": spec.config, **named}
    )
    return stored, {named[name]: each for name, each in lists.items()}


def save_snapshot(store: Store, snapshot: BaseModel) -> str:
    """Until a job refers to it, only `leases.reserving` keeps it from reclaim."""
    key = snapshot_key(snapshot)
    for copy in (keys.replica(key), key):
        if not store.has(copy):
            store.save(copy, snapshot)
    return key


def save_spec(store: Store, spec: ModelSpec) -> StoredSpec:
    stored, snapshots = stored_form(spec)
    for snapshot in snapshots.values():
        save_snapshot(store, snapshot)
    return stored


def load_snapshot(store: Store, stored: StoredSnapshot) -> Snapshot:
    return _load(store, stored, Snapshot) if isinstance(stored, str) else stored


def load_spec(store: Store, stored: StoredSpec) -> ModelSpec:
    segmentation = _load(store, stored.segmentation, Segmentation) if stored.segmentation else None
    return ModelSpec(
        training_options=stored.training_options,
        config=stored.config,
        frozen=load_snapshot(store, stored.frozen),
        current=load_snapshot(store, stored.current),
        vocabulary=load_snapshot(store, stored.vocabulary) if stored.vocabulary else None,
        segmentation=segmentation,
    )


@cached_until_erasure(4)
def _load(store: Store, key: str, kind: type[R]) -> R:
    try:
        return parse_record(read_or_restore(store, key, keys.replica(key)).data, kind)
    except NotFoundError:
        raise LostObjectError(key) from None
