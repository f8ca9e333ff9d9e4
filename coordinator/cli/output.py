"""Results go to standard output, and everything else to standard error. Text is never markup."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from viewcone.shared.names import printable

# In a pipe nothing is wrapped or cut short.
UNLIMITED_WIDTH = 10_000

results = Console(width=None if sys.stdout.isatty() else UNLIMITED_WIDTH)
messages = Console(stderr=True)


def say(line: str, style: str = "") -> None:
    results.print(Text(printable(line), style), soft_wrap=True)


def note(line: str, style: str = "dim") -> None:
    messages.print(Text(printable(line), style), soft_wrap=True)


def complain(line: str) -> None:
    note(f"error: {line}", "red")


def print_json(*records: object) -> None:
    """A line for each, in UTF-8 whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.writelines(to_json(record) + b"\n" for record in records)
    sys.stdout.flush()


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that starts with ">" is that of a column of numbers."""
    columns = [
        Column(name.lstrip(">"), justify="right" if name[:1] == ">" else "left", overflow="fold")
        for name in headings
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(str(cell))) for cell in row))
    results.print(table)


def position_text(latitude: float | None, longitude: float | None) -> str | None:
    return None if latitude is None else f"{latitude:.6f}, {longitude:.6f}"


def progress_bars() -> Progress:
    return Progress(
        TextColumn("{task.description:<12}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=messages,
        transient=True,
        disable=not messages.is_terminal,
    )


@contextmanager
def counting(description: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """A progress bar, and the function that moves it on by one."""
    with progress_bars() as bars:
        bar = bars.add_task(description, total=total)
        yield lambda: bars.advance(bar)
