"""What a person tells the reader of a table, and what the reader tells them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self

from viewcone.shared.errors import BadInputError
from viewcone.shared.names import printable


@dataclass(frozen=True)
class TableOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # a heading, or "" for none
    crs: str | None = None
    encoding: str | None = None

    @classmethod
    def typed(cls, columns: Sequence[str] | None, crs: str | None, encoding: str | None) -> Self:
        for column in columns or ():
            if "=" not in column:
                raise BadInputError(f"{quoted(column)} is not COLUMN=HEADING, such as name=Titel")
        pairs = (column.split("=", 1) for column in columns or ())
        return cls({name.strip().lower(): it.strip() for name, it in pairs}, crs, encoding)


NO_OPTIONS = TableOptions()


@dataclass
class TableNotes:
    columns: dict[str, str] = field(default_factory=dict)  # the heading that each was read from
    warnings: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        used = ", ".join(f"{name} from {quoted(it)}" for name, it in self.columns.items())
        return [f"Read {used}.", *self.warnings] if used else self.warnings


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Puts `place` before the message of any BadInputError in the block."""
    try:
        yield
    except BadInputError as error:
        raise BadInputError(f"{place}: {error}") from error


def quoted(value: str) -> str:
    """A cell's text as a message shows it."""
    return f"'{printable(value[:80])}{'…' if len(value) > 80 else ''}'"
