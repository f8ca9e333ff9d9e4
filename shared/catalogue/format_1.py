"""Format 1 kept the whole catalogue in its one record."""

from typing import Any

from pydantic import BaseModel, Field

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.publishing import settle_fields
from viewcone.shared.catalogue.records import Landmark, Photo, Tombstone
from viewcone.shared.store.tree import Node


class _Contents(BaseModel):
    landmarks: dict[str, Landmark]
    photos: dict[str, Photo]
    checks: dict[str, Photo]
    removed_photos: frozenset[str]
    erased_photos: frozenset[str]
    tombstones: dict[str, Tombstone] = Field(alias="departed")
    dismissed: frozenset[str]


def tree_of(record: dict[str, Any]) -> Node:
    """In memory only. The next edit stores it as pages."""
    catalogue = Catalogue()
    for name, contents in _Contents.model_validate(record):
        table = getattr(catalogue, name)
        if isinstance(contents, dict):
            table.update(contents)
        else:
            table |= sorted(contents)
    settle_fields(catalogue)
    return catalogue.tree.root
