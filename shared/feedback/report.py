"""The field report: all servers' counts added up, with the landmarks most in need first."""

import math
import time
from collections import Counter, defaultdict
from datetime import date, timedelta
from functools import cache

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.feedback.counts import ALL, WANTED, all_within, read_counts, week_of
from viewcone.shared.feedback.replies import Advice, Counts, FieldReport, LandmarkReport
from viewcone.shared.names import sort_key
from viewcone.shared.store.store import Store

WEEKS = 4
# There is advice for a landmark that surely fails in more than this share of its photos.
TOLERATED = 0.25
_Z = 1.96

ByWeek = dict[date, Counter[str]]


def field_report(store: Store, weeks: int = WEEKS) -> FieldReport:
    """Of this week and those before it. Merged landmarks count as one."""
    catalogue, since = read_catalogue(store), week_of(time.time()) - timedelta(weeks=weeks - 1)
    sums: dict[str, ByWeek] = defaultdict(lambda: defaultdict(Counter))
    successor = cache(catalogue.successor)
    for week, saved in read_counts(store, since):
        for id_, counts in saved.counts.items():
            landmark = successor(id_)
            if landmark or id_ == all_within(store.scope):
                sums[landmark.id if landmark else ALL][week].update(counts)
    answers = {week: dict(counts) for week, counts in sums.pop(ALL, {}).items()}
    wanted = {week: counts.pop(WANTED) for week, counts in answers.items() if WANTED in counts}
    rows = [_row(catalogue, id_, by_week) for id_, by_week in sums.items()]
    rows.sort(key=lambda row: (-max(_failing(row).values()), sort_key(row.landmark)))
    return FieldReport(answers=answers, wanted=wanted, items=rows, total=len(rows))


def _row(catalogue: Catalogue, id_: str, by_week: ByWeek) -> LandmarkReport:
    landmark, total = catalogue.landmarks[id_], Counts(**sum(by_week.values(), Counter()))
    advice, share = max(_failing(total).items(), key=lambda each: each[1])
    return LandmarkReport(
        **dict(total),
        landmark=landmark.name,
        landmark_id=id_,
        own_id=landmark.own_id,
        photos=len(catalogue.photo_ids_of(id_)),
        advice=advice if share > TOLERATED else None,
        weeks={week: Counts(**counts) for week, counts in by_week.items()},
    )


def _failing(counts: Counts) -> dict[Advice, float]:
    """How often it goes unnamed, and how often it is named wrongly, by the remedy for each."""
    found = max(counts.named - counts.corrected, 0)
    return {
        "add photos": _least_share(counts.missed + counts.nearby, found),
        "check its photos": _least_share(counts.corrected, found),
    }


def _least_share(failures: int, successes: int) -> float:
    """The lower end of Wilson's interval, so that one stray photo raises no alarm."""
    if not failures:
        return 0
    count = failures + successes
    spread = _Z * math.sqrt(failures * successes / count + _Z**2 / 4)
    return (failures + _Z**2 / 2 - spread) / (count + _Z**2)
