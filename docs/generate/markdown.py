"""The little Markdown that the pages need."""

import re
from collections.abc import Iterable, Sequence


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A column with nothing in it is left out, and so is a table with no rows."""
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    used = [at for at in range(len(headings)) if any(row[at] for row in cells)]
    lines = [headings, ["---"] * len(headings), *cells] if cells else []
    return "\n".join(f"| {' | '.join(line[at] for at in used)} |" for line in lines)


def shell(lines: Iterable[str]) -> str:
    return "\n".join(["```sh", *lines, "```"])


def link(heading: str, text: str | None = None) -> str:
    """A link to a heading of the same page."""
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    return f"[{text or heading}](#{anchor})"


def either(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def bounds(least: float | None, most: float | None) -> str:
    if least is None:
        return "" if most is None else f"at most {most:g}"
    return f"at least {least:g}" if most is None else f"{least:g} to {most:g}"
