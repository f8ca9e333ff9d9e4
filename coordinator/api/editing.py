"""What a request that changes something can count on: it is not stale, and it can be undone."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Annotated, TypeVar

from fastapi import Depends, Header, Response

from viewcone.coordinator.actions.changes import make_change, new_change
from viewcone.coordinator.api.access import TheServer
from viewcone.coordinator.api.caching import tags_in
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.errors import StaleError

T = TypeVar("T")


@dataclass
class _Precondition:
    if_match: Annotated[
        str | None,
        Header(description="The version that you saw. If it has changed, the reply is 412."),
    ] = None

    def require(self, version: str | None, what: str) -> None:
        if tags_in(self.if_match or "*").isdisjoint({"*", version}):
            raise StaleError(f"someone has just changed {what}, so nothing was done: look again")


class _UndoableEdit:
    def __init__(self, server: TheServer, response: Response) -> None:
        self.server, self.response, self._change = server, response, new_change()
        self.id = self._change.id

    def run(
        self,
        edit: Callable[[Catalogue], T],
        findings: Collection[str] = (),
        is_ingest: bool = False,
    ) -> T:
        change = replace(self._change, is_ingest=is_ingest)
        result, is_listed = make_change(self.server.store, change, edit, findings)
        name_change(self.response, change.id if is_listed else None)
        return result


def name_change(response: Response, change: str | None) -> None:
    """Where a request has changed anything, its reply says how to undo that."""
    if change:
        response.headers["Change-Id"] = change


def tag(response: Response, version: str) -> None:
    response.headers["ETag"] = f'"{version}"'


IfMatch = Annotated[_Precondition, Depends()]
Undoable = Annotated[_UndoableEdit, Depends()]
