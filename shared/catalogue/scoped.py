"""The catalogue within a scope. This is the one place that hides what lies outside it.

Whatever reads or edits a catalogue gets this one from a scoped store, and need not know.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import merge
from typing import Any, TypeVar

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.records import Landmark, Photo
from viewcone.shared.catalogue.tables import ArrivalTable, Listing, RecordTable, names_under
from viewcone.shared.errors import OutOfScopeError
from viewcone.shared.names import sort_key
from viewcone.shared.store.scope import Scope, is_within, scope_fields, scope_id, scoping_values
from viewcone.shared.store.tree import Tree

V = TypeVar("V")

LEFT_SCOPE = "some of that has left this key's scope"


def members_of(tree: Tree, scope: Scope) -> frozenset[str]:
    """The ids of its landmarks, live or not. This reads every landmark."""
    rows = Listing(tree, "landmark/", lambda id_, record: (id_, record.get("fields", {})))
    return frozenset(id_ for id_, fields in rows if is_within(scope, fields))


class ScopedCatalogue(Catalogue):
    def __init__(self, whole: Catalogue, scope: Scope, members: Iterable[str]) -> None:
        super().__init__(whole.tree, whole.revision, whole.erasures, whole.last_ingest)
        self.scope, self.members, self._whole = scope, set(members), whole
        mine = scope_id(scope)

        def is_filed_here(photo: Photo | None) -> bool:
            return not photo or photo.landmark in self.members

        hidden: dict[str, Any] = {
            "landmarks": _Landmarks(self.landmarks, scope, self.members),
            "photos": _Narrowed(self.photos, is_filed_here, self._photo_addresses),
            "tombstones": _Narrowed(
                self.tombstones, lambda tombstone: is_filed_here(tombstone.photo)
            ),
            "checks": _Narrowed(self.checks, lambda photo: False, list),  # they judge every model
            "changes": _Narrowed(self.changes, lambda change: scope_id(change.scope) == mine),
            "pile": _Narrowed(self.pile, lambda piled: piled.scope == mine),
        }
        vars(self).update(hidden)

    @property
    def whole(self) -> Catalogue:
        return self._whole

    def fork(self) -> "ScopedCatalogue":
        return ScopedCatalogue(self._whole.fork(), self.scope, self.members)

    def live_landmarks(self) -> Sequence[Landmark]:
        live = (landmark for landmark in self.landmarks.values() if landmark.is_live)
        return sorted(live, key=lambda landmark: (sort_key(landmark.name), landmark.id))

    def unplaced_ids(self) -> Sequence[str]:
        return [id_ for id_ in sorted(self.members) if self.tree.get(indexes.UNPLACED + id_)]

    def successor(self, landmark_id: str | None) -> Landmark | None:
        found = self._whole.successor(landmark_id)
        return found if found and found.id in self.members else None

    def photos_of(self, landmark_id: str | None) -> Sequence[Photo]:
        return self._whole.photos_of(landmark_id) if landmark_id in self.members else []

    def photo_ids_of(self, landmark_id: str | None) -> Sequence[str]:
        return self._whole.photo_ids_of(landmark_id) if landmark_id in self.members else []

    def labels(self) -> dict[str, str | None]:
        return {photo: id_ for id_ in sorted(self.members) for photo in self.photo_ids_of(id_)}

    def new_landmark(self, id_: str, name: str, own_id: str | None, job: str | None) -> Landmark:
        return replace(
            super().new_landmark(id_, name, own_id, job), fields=scope_fields(self.scope)
        )

    def is_elsewhere(self, photo: str) -> bool:
        whole, piled = self._whole, self._whole.pile.get(photo)
        return (
            photo in whole.checks
            or (photo in whole.photos and photo not in self.photos)
            or (photo in whole.tombstones and photo not in self.tombstones)
            or bool(piled and not piled.decided_by and photo not in self.pile)
        )

    def _photo_addresses(self) -> list[str]:
        return list(
            merge(*(names_under(self.tree, indexes.landmark_photos(it)) for it in self.members))
        )


class _HiddenError(OutOfScopeError, KeyError):
    """A hidden record. As a `KeyError` it makes `get` return None, and otherwise it refuses."""

    def __str__(self) -> str:
        return LEFT_SCOPE


class _Narrowed(ArrivalTable[V]):
    """A table's visible records. A write may neither change a hidden record nor hide one."""

    def __init__(
        self,
        table: RecordTable[V],
        is_visible: Callable[[V], bool],
        addresses: Callable[[], list[str]] | None = None,
    ) -> None:
        """`addresses` lists the visible records faster than testing every record would."""
        self._table, self._is_visible, self._addresses = table, is_visible, addresses
        notify, self.on_change = table.on_change, lambda before, after: None

        def note(before: V | None, after: V | None) -> None:
            notify(before, after)
            self.on_change(before, after)

        table.on_change = note

    def __contains__(self, id_: object) -> bool:
        return self.get(str(id_)) is not None

    def __getitem__(self, id_: str) -> V:
        if not self._is_visible(record := self._table[id_]):
            raise _HiddenError
        return record

    def __setitem__(self, id_: str, record: V) -> None:
        self._require_allowed(self._table.get(id_), record)
        self._table[id_] = record

    def __delitem__(self, id_: str) -> None:
        if id_ not in self:
            raise KeyError(id_)
        del self._table[id_]

    def __iter__(self) -> Iterator[str]:
        return filter(self.__contains__, self._table)

    def values(self) -> Sequence[V]:  # type: ignore[override]
        if not self._addresses:
            return list(filter(self._is_visible, self._table.values()))
        return _AtAddresses(self._table, self._addresses())

    def starting(self, prefix: str) -> Sequence[tuple[str, V]]:
        return [row for row in self._table.starting(prefix) if self._is_visible(row[1])]

    def starting_with(self, prefix: str) -> Iterator[str]:
        assert isinstance(self._table, ArrivalTable)
        return filter(self.__contains__, self._table.starting_with(prefix))

    def at(self, address: str) -> V | None:
        record = self._table.at(address)
        return record if record is not None and self._is_visible(record) else None

    def under(self, prefix: str) -> Sequence[V]:
        return list(filter(self._is_visible, self._table.under(prefix)))

    def _address(self, id_: str) -> str:
        return self._table._address(id_)

    def _require_allowed(self, before: V | None, after: V) -> None:
        if not all(self._is_visible(each) for each in (before, after) if each is not None):
            raise OutOfScopeError("that concerns everyone, so it needs a key with no scope")


class _Landmarks(_Narrowed[Landmark]):
    def __init__(self, table: RecordTable[Landmark], scope: Scope, members: set[str]) -> None:
        super().__init__(table, lambda it: it.id in members, lambda: sorted(members))
        self._scope, self._members = scope, members

    def _require_allowed(self, before: Landmark | None, after: Landmark) -> None:
        was = before.fields if before else scope_fields(self._scope)
        if scoping_values(self._scope, was) != scoping_values(self._scope, after.fields):
            names = " or ".join(f"'{name}'" for name in scope_fields(self._scope))
            raise OutOfScopeError(f"this key cannot change the field {names}")
        if before and before.merged_into and before.merged_into not in self._members:
            raise _HiddenError  # old models' answers follow it there
        if not before:
            self._members.add(after.id)
        super()._require_allowed(before, after)


class _AtAddresses(Sequence[V]):
    """It reads only the records that are asked for, and passes over one that has gone since."""

    def __init__(self, table: RecordTable[V], addresses: list[str]) -> None:
        self._table, self._addresses = table, addresses

    def __len__(self) -> int:
        return len(self._addresses)

    def __iter__(self) -> Iterator[V]:
        return filter(None, map(self._table.at, self._addresses))

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return list(_AtAddresses(self._table, self._addresses[at]))
        return self._table.at(self._addresses[at])
