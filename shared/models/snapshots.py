"""Designs as jobs and manifests hold them: with each long list of photos stored apart, by hash."""

from typing import TypeVar

from pydantic import BaseModel, Field

from viewcone.shared import hashes
from viewcone.shared.catalogue.cache import cached_until_erasure
from viewcone.shared.config import PRESETS, Recipe
from viewcone.shared.errors import NotFoundError
from viewcone.shared.recognizer.design import Design, Segmentation, Snapshot
from viewcone.shared.recognizer.migration import RecordedConfig
from viewcone.shared.store import keys
from viewcone.shared.store.mutable_record import read_or_restore
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store, parse_record

R = TypeVar("R", bound=BaseModel)

# A snapshot's key. Format 1 has the snapshot itself.
StoredSnapshot = str | Snapshot


class StoredDesign(BaseModel):
    recipe: Recipe
    config: RecordedConfig = Field(default_factory=lambda given: PRESETS[given["recipe"].method])
    frozen: StoredSnapshot
    current: StoredSnapshot
    vocabulary: StoredSnapshot | None = None
    segmentation: str | None = None

    def snapshot_keys(self) -> set[str]:
        lists = self.frozen, self.current, self.vocabulary, self.segmentation
        return {each for each in lists if isinstance(each, str)}


def snapshot_key(snapshot: BaseModel) -> str:
    return keys.SNAPSHOTS + hashes.photo_id(snapshot.model_dump_json().encode())


def stored_form(design: Design) -> tuple[StoredDesign, dict[str, BaseModel]]:
    """With the snapshots that it refers to, by key."""
    lists = {name: each for name, each in design if isinstance(each, Snapshot | Segmentation)}
    named = {name: snapshot_key(each) for name, each in lists.items()}
    stored = StoredDesign.model_validate(
        {"recipe": design.recipe, "config": design.config, **named}
    )
    return stored, {named[name]: each for name, each in lists.items()}


def save_snapshot(store: Store, snapshot: BaseModel) -> str:
    """Until a job refers to it, only `leases.reserving` keeps it from reclaim."""
    key = snapshot_key(snapshot)
    for copy in (keys.spare(key), key):
        if not store.has(copy):
            store.save(copy, snapshot)
    return key


def save_design(store: Store, design: Design) -> StoredDesign:
    stored, snapshots = stored_form(design)
    for snapshot in snapshots.values():
        save_snapshot(store, snapshot)
    return stored


def load_snapshot(store: Store, stored: StoredSnapshot) -> Snapshot:
    return _load(store, stored, Snapshot) if isinstance(stored, str) else stored


def load_design(store: Store, stored: StoredDesign) -> Design:
    return Design(
        recipe=stored.recipe,
        config=stored.config,
        frozen=load_snapshot(store, stored.frozen),
        current=load_snapshot(store, stored.current),
        vocabulary=load_snapshot(store, stored.vocabulary) if stored.vocabulary else None,
        segmentation=_load(store, stored.segmentation, Segmentation)
        if stored.segmentation
        else None,
    )


@cached_until_erasure(4)
def _load(store: Store, key: str, kind: type[R]) -> R:
    try:
        return parse_record(read_or_restore(store, key, keys.spare(key)).data, kind)
    except NotFoundError:
        raise LostObjectError(key) from None
