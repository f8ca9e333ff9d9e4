"""The plain model: each fact is a variable, and operations assign to it.

An operation that was acknowledged has surely assigned, at some moment between its start and its
end. Any other may have. So a fact can end with the value of any assignment that no sure one
wholly followed.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field

ANYTHING = object()


@dataclass
class Span:
    start: float
    end: float = math.inf


@dataclass
class Facts:
    assignments: dict = field(default_factory=lambda: defaultdict(list))

    def maybe(self, span, fact, value):
        self.assignments[fact].append((span, value, False))

    def surely(self, span, fact, value):
        self.assignments[fact].append((span, value, True))

    def possible(self, *fact):
        made = self.assignments[fact]
        last_start = max((span.start for span, _, is_sure in made if is_sure), default=-math.inf)
        return {value for span, value, _ in made if span.end >= last_start}

    def allows(self, value, *fact):
        return not {value, ANYTHING}.isdisjoint(self.possible(*fact))
