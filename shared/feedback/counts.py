"""How each landmark fares, by week. A server counts in memory, and saves now and then.

Each run of a server writes its own object for each week, whole. So no two writers meet, and a write
that is repeated adds nothing.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from pydantic import BaseModel

from viewcone.shared.context.daylight import is_night, solar_time
from viewcone.shared.feedback.answer_ids import LIFETIME_DAYS
from viewcone.shared.recognizer.answers import Answer, Suggestion
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.scope import Scope, scope_id
from viewcone.shared.store.store import Store

KEPT_WEEKS = 53
MOST_SESSIONS = 10_000
ALL = ""  # stands for a landmark's id, in the counts of all answers
WANTED = "wanted"  # an "unknown" that a visitor said should have been some landmark

Events = Sequence[tuple[str, str]]  # each a landmark, and what happened


class WeekCounts(BaseModel):
    counts: dict[str, dict[str, int]]  # by landmark, then by what happened


def all_within(scope: Scope) -> str:
    """Stands for a landmark's id, in the counts of all answers to that scope's keys."""
    return f"scope {scope_id(scope)}" if scope else ALL


def week_of(seconds: float) -> date:
    """The Monday of this time's week, in UTC."""
    day = datetime.fromtimestamp(seconds, UTC).date()
    return day - timedelta(days=day.weekday())


class AnswerCounter:
    """Threads may share one."""

    def __init__(self, store: Store) -> None:
        self._store, self._name = store, keys.token()
        self._weeks: dict[date, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        self._unsaved: set[date] = set()
        self._sessions: dict[Hashable, tuple[float, Events]] = {}  # by last use
        self._counting, self._saving = threading.RLock(), threading.Lock()

    def count_answer(
        self, at: float, answer: Answer, scope: Scope = (), session: Hashable = None
    ) -> None:
        """A live session counts as one answer: its last that named a landmark, or else its last."""
        events = [(each.landmark_id, "named") for each in answer.visible]
        if answer.reason == "no match":  # no landmark is to blame for a dark or blurred photo
            events += [(each.landmark_id, "nearby") for each in answer.suggestions if each.nearby]
        events += [(it.landmark_id, "by_night") for it in answer.suggestions if _is_dark(it, at)]
        counted: tuple[float, Events] = at, [*events, (ALL, answer.reason or "named")]
        with self._counting:
            if earlier := self._sessions.pop(session, None):
                self.add(*earlier, scope, times=-1)
                if (ALL, "named") in earlier[1] and not answer.visible:
                    counted = earlier
            self.add(*counted, scope)
            if session:
                self._sessions[session] = counted
                if len(self._sessions) > MOST_SESSIONS:
                    del self._sessions[next(iter(self._sessions))]

    def add(self, at: float, events: Events, scope: Scope = (), times: int = 1) -> None:
        with self._counting:
            for landmark, what in events:
                for subject in {landmark, landmark or all_within(scope)}:
                    self._weeks[week_of(at)][subject] += Counter({what: times})
                self._unsaved.add(week_of(at))

    def save(self) -> None:
        with self._saving:
            with self._counting:
                unsaved, self._unsaved = self._unsaved, set()
                copies = {it: {k: dict(v) for k, v in self._weeks[it].items()} for it in unsaved}
            try:
                for week, counts in copies.items():
                    self._store.save(f"{keys.COUNTS}{week}-{self._name}", WeekCounts(counts=counts))
            except BaseException:
                with self._counting:
                    self._unsaved |= unsaved
                raise
            self._forget_closed_weeks()

    def _forget_closed_weeks(self) -> None:
        """Drop from memory the weeks whose answers no longer take feedback."""
        closed = datetime.now(UTC).date() - timedelta(days=LIFETIME_DAYS + 14)
        with self._counting:
            for session in [k for k, (at, _) in self._sessions.items() if week_of(at) < closed]:
                del self._sessions[session]
            for week in [it for it in self._weeks if it < closed and it not in self._unsaved]:
                del self._weeks[week]


def _is_dark(landmark: Suggestion, at: float) -> bool:
    """By the landmark's own position, as nothing of the visitor's is kept."""
    if not landmark.nearby or landmark.latitude is None or landmark.longitude is None:
        return False
    return is_night(landmark.latitude, solar_time(landmark.longitude, at))


def read_counts(store: Store, since: date) -> Iterator[tuple[date, WeekCounts]]:
    for key in store.keys_under(keys.COUNTS):
        if (week := week_in(key)) >= since:
            with suppress(LostObjectError):
                yield week, store.load(key, WeekCounts)


def week_in(key: str) -> date:
    return date.fromisoformat(keys.last_name(key).rpartition("-")[0])
