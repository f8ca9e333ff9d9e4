"""Mappings, sets and lists over ranges of one tree. None reads more than it is asked for."""

from collections.abc import Callable, Iterable, Iterator, MutableMapping, MutableSet, Sequence
from functools import cache
from itertools import islice
from typing import Any, TypeVar, overload

from pydantic import TypeAdapter

from viewcone.shared.store.tree import LAST, Tree

V = TypeVar("V")
Rows = dict[str, Any]

_adapter: Any = cache(TypeAdapter)


class Listing(Sequence[V]):
    """The rows under a prefix. `view` makes an item from the rest of a row's key and its value."""

    def __init__(self, tree: Tree, prefix: str, view: Callable[[str, Any], V]) -> None:
        self._tree, self._prefix, self._view = tree, prefix, view

    def __len__(self) -> int:
        return max(self._tree.rank(self._prefix + LAST) - self._tree.rank(self._prefix), 0)

    def __bool__(self) -> bool:
        return any(self._tree.scan(self._prefix, self._prefix + LAST))

    def __iter__(self) -> Iterator[V]:
        return self._from(self._prefix)

    @overload
    def __getitem__(self, at: int) -> V: ...
    @overload
    def __getitem__(self, at: slice) -> list[V]: ...
    def __getitem__(self, at: int | slice) -> V | list[V]:
        if isinstance(at, int):
            at = range(len(self))[at]
            return self[at : at + 1][0]
        start, stop, step = at.indices(len(self))
        first = self._tree.key_at(self._tree.rank(self._prefix) + start)
        return list(islice(self._from(max(first, self._prefix)), 0, max(stop - start, 0), step))

    def _from(self, key: str) -> Iterator[V]:
        rows = self._tree.scan(key, self._prefix + LAST)
        return (self._view(key[len(self._prefix) :], value) for key, value in rows)


def names_under(tree: Tree, prefix: str) -> Listing[str]:
    return Listing(tree, prefix, lambda name, _: name)


class IdSet(MutableSet[str]):
    def __init__(self, tree: Tree, name: str) -> None:
        self._tree, self._prefix = tree, f"{name}/"

    def __contains__(self, id_: object) -> bool:
        return self._tree.get(f"{self._prefix}{id_}") is not None

    def __iter__(self) -> Iterator[str]:
        return iter(names_under(self._tree, self._prefix))

    def __len__(self) -> int:
        return len(names_under(self._tree, self._prefix))

    def add(self, id_: str) -> None:
        self._tree.put(self._prefix + id_, 1)

    def discard(self, id_: str) -> None:
        self._tree.put(self._prefix + id_, None)

    @classmethod
    def _from_iterable(cls, ids: Iterable[V]) -> frozenset[V]:
        return frozenset(ids)


class RecordTable(MutableMapping[str, V]):
    """Records by id. `index` gives a record's index rows, which are written and deleted with it.

    A record lies at `<name>/<address>`. Here its address is its id.
    """

    def __init__(
        self, tree: Tree, name: str, kind: type[V], index: Callable[[str, V], Rows] = lambda *_: {}
    ) -> None:
        self._tree, self._name, self._index = tree, name, index
        self._adapter = _adapter(kind)
        self.on_change: Callable[[V | None, V | None], None] = lambda before, after: None

    def __getitem__(self, id_: str) -> V:
        if (record := self.at(self._address(id_))) is None:
            raise KeyError(id_)
        return record

    def __setitem__(self, id_: str, record: V) -> None:
        self._replace(id_, self._address(id_), record)

    def __delitem__(self, id_: str) -> None:
        if id_ not in self:
            raise KeyError(id_)
        self._replace(id_, self._address(id_), None)

    def __iter__(self) -> Iterator[str]:
        return iter(names_under(self._tree, f"{self._name}/"))

    def __len__(self) -> int:
        return len(self.values())

    def values(self) -> Sequence[V]:  # type: ignore[override]
        decode = self._adapter.validate_python
        return Listing(self._tree, f"{self._name}/", lambda _, value: decode(value))

    def starting(self, prefix: str) -> Sequence[tuple[str, V]]:
        """The ids that start with this prefix, each with its record."""
        decode, start = self._adapter.validate_python, f"{self._name}/{prefix}"
        return Listing(self._tree, start, lambda rest, value: (prefix + rest, decode(value)))

    def at(self, address: str) -> V | None:
        value = self._tree.get(f"{self._name}/{address}")
        return None if value is None else self._adapter.validate_python(value)

    def under(self, prefix: str) -> Sequence[V]:
        """The records that the index rows under this prefix point to, by their keys' last part."""

        # A reader that has moved on to a later tree may find one gone.
        def record(rest: str, _: Any) -> Any:
            return self.at(rest.rpartition("/")[2])

        return _Records(self._tree, prefix, record)

    def _address(self, id_: str) -> str:
        return id_

    def _rows(self, id_: str, address: str, record: V | None) -> Rows:
        if record is None:
            return {}
        value = self._adapter.dump_python(record, mode="json", exclude_defaults=True)
        return {f"{self._name}/{address}": value, **self._index(address, record)}

    def _replace(self, id_: str, address: str, record: V | None) -> None:
        if (before := self.at(address)) == record:
            return
        old, new = self._rows(id_, address, before), self._rows(id_, address, record)
        for key in old | new:
            if old.get(key) != new.get(key):
                self._tree.put(key, new.get(key))
        self.on_change(before, record)


class ArrivalTable(RecordTable[V]):
    """Records in the order of their arrival, so that one ingest's photos share a few pages.

    A record's address is a serial number, which the row `<name>#<id>` holds.
    """

    _last: int | None = None

    def __contains__(self, id_: object) -> bool:
        return bool(self._address(str(id_)))

    def __setitem__(self, id_: str, record: V) -> None:
        if not (address := self._address(id_)):
            if self._last is None:
                taken = names_under(self._tree, f"{self._name}/")
                self._last = int(taken[-1], 16) if taken else 0
            self._last += 1
            address = f"{self._last:08x}"
        self._replace(id_, address, record)

    def __iter__(self) -> Iterator[str]:
        return iter(Listing(self._tree, f"{self._name}/", lambda _, value: value["id"]))

    def starting_with(self, prefix: str) -> Iterator[str]:
        return (prefix + rest for rest in names_under(self._tree, f"{self._name}#{prefix}"))

    def _address(self, id_: str) -> str:
        return self._tree.get(f"{self._name}#{id_}") or ""

    def _rows(self, id_: str, address: str, record: V | None) -> Rows:
        rows = super()._rows(id_, address, record)
        return rows and rows | {f"{self._name}#{id_}": address}


class _Records(Listing[V]):
    def _from(self, key: str) -> Iterator[V]:
        return (record for record in super()._from(key) if record is not None)
