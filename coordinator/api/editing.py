"""What a request that changes something can count on: it is not stale, and it can be undone."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, TypeVar

from fastapi import Depends, Header, Response

from viewcone.coordinator.api.access import TheServer
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.changes import recorded
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.records import Change
from viewcone.shared.errors import StaleError
from viewcone.shared.jobs.records import new_job_id

T = TypeVar("T")


@dataclass
class _Precondition:
    if_match: Annotated[
        str | None, Header(description="The version that you saw. Any other gives 412.")
    ] = None

    def require(self, version: str | None, what: str) -> None:
        # A proxy that compresses a reply makes its tag weak.
        tags = {
            it.strip().removeprefix("W/").strip('"') for it in (self.if_match or "*").split(",")
        }
        if tags.isdisjoint({"*", version}):
            raise StaleError(f"someone has just changed {what}, so nothing was done: look again")


@dataclass
class _UndoableEdit:
    server: TheServer
    response: Response

    def run(self, edit: Callable[[Catalogue], T], findings: Collection[str] = ()) -> T:
        """If it changes anything, the reply's `Change-Id` says how to undo it."""
        change = Change(new_job_id(), datetime.now(UTC))
        result, is_kept = edit_catalogue(
            self.server.store,
            lambda draft: (recorded(draft, change, edit, findings), change.id in draft.changes),
        )
        if is_kept:
            self.response.headers["Change-Id"] = change.id
        return result


def tag(response: Response, version: str) -> None:
    response.headers["ETag"] = f'"{version}"'


IfMatch = Annotated[_Precondition, Depends()]
Undoable = Annotated[_UndoableEdit, Depends()]
