"""Results as JSON Lines, or as Markdown tables with a column for each set."""

import json
from collections.abc import Iterator, Mapping

import numpy as np

from benchmarks.papers.results import Result, Results, paired, wilson
from benchmarks.papers.tables import Row

Tables = Mapping[str, list[Row]]
BySet = Mapping[str, Results]


def json_lines(tables: Tables, by_set: BySet) -> Iterator[str]:
    for name, results in by_set.items():
        for table, rows in tables.items():
            for row in rows:
                line = {"set": name, "table": table, "variant": row.variant}
                line |= _figures(results[table, row.variant])
                if gain := _gain(table, row, {name: results}):
                    line |= {"against": row.against, "gain": gain[0], "gain_interval": gain[1:]}
                published = {"ntu50landmark": row.ntu, "oxford": row.oxford}
                line["published_percent"] = {key: each for key, each in published.items() if each}
                yield json.dumps(line)


def markdown_lines(tables: Tables, by_set: BySet) -> Iterator[str]:
    for table, rows in tables.items():
        titles = [table, *by_set, "Against", "Gain", "Published: Oxford", "NTU (other data)"]
        yield from map(_joined, [titles, ["---"] * len(titles)])
        reasons = {}
        for row in rows:
            results = {name: results[table, row.variant] for name, results in by_set.items()}
            reasons |= {
                f"{name}: {each.reason}.": 0 for name, each in results.items() if each.reason
            }
            gain = _gain(table, row, by_set)
            compared = [row.against, _gain_text(*gain)] if gain else ["", ""]
            published = [row.oxford or "", row.ntu or ""]
            yield _joined([row.variant, *map(_cell, results.values()), *compared, *published])
        yield ""
        yield from [*reasons, ""] if reasons else []


def _figures(result: Result) -> dict[str, object]:
    if result.reason:
        return {"top1": None, "reason": result.reason}
    right = result.within(1)
    return {
        "top1": right.mean(),
        "interval": wilson(right.mean(), right.shape[1]),
        "by_seed": right.mean(axis=1).tolist(),
        "photos": right.shape[1],
        "top3": result.within(3).mean(),
        "milliseconds": result.milliseconds,
    }


def _gain(table: str, row: Row, by_set: BySet) -> tuple[float, float, float] | None:
    """Over the row that it is compared with, on the photos of all these sets together."""
    gains = [
        results[table, row.variant].within(1) - results[table, row.against].within(1)
        for results in by_set.values()
        if row.against and not results[table, row.variant].reason
    ]
    return paired(np.hstack(gains)) if gains else None


def _cell(result: Result) -> str:
    if result.reason:
        return "–"
    right = result.within(1)
    low, high = wilson(right.mean(), right.shape[1])
    time = f", {result.milliseconds:.0f} ms" if result.milliseconds else ""
    return f"{100 * right.mean():.1f} ({100 * low:.0f}–{100 * high:.0f}){time}"


def _gain_text(mean: float, low: float, high: float) -> str:
    return f"{100 * mean:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def _joined(cells: list) -> str:
    return f"| {' | '.join(map(str, cells))} |"
