"""Processes as greenlets on a made-up clock, so that a seed fixes everything that they do."""

import heapq
import random
import secrets
import sys
import time
from contextlib import ExitStack, contextmanager, nullcontext
from datetime import datetime
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

from greenlet import getcurrent, greenlet

from viewcone.shared import threads

EPOCH = 1_800_000_000.0
LONGEST_RUN_S = 86_400


class Scheduler:
    def __init__(self, seed, now=EPOCH):
        self.random, self.now = random.Random(seed), now
        self._main, self._due, self._order = getcurrent(), [], count()

    def spawn(self, action, *arguments):
        self._wake_at(self.now, greenlet(lambda: action(*arguments), self._main))

    def sleep(self, seconds):
        if getcurrent() is self._main:
            self.now += seconds
        else:
            self._wake_at(self.now + seconds, getcurrent())
            self._main.switch()

    def run(self):
        """Until every process has ended."""
        deadline = self.now + LONGEST_RUN_S
        while self._due:
            self.now, _, process = heapq.heappop(self._due)
            assert self.now < deadline, "a process never ends"
            process.switch()

    def _wake_at(self, moment, process):
        heapq.heappush(self._due, (moment, next(self._order), process))


class Seams:
    """Puts the clock, random ids and threads under whichever scheduler is `current`."""

    current = None

    @classmethod
    @contextmanager
    def installed(cls):
        class MadeUpDatetime(datetime):
            @classmethod
            def now(_, zone):  # noqa: N804
                return datetime.fromtimestamp(cls.current.now, zone)

        replacements = [
            (time, "time", lambda: cls.current.now),
            (time, "monotonic", lambda: cls.current.now),
            (time, "sleep", lambda seconds: cls.current.sleep(seconds)),
            (secrets, "token_hex", lambda size: cls.current.random.randbytes(size).hex()),
            (threads, "ThreadPoolExecutor", lambda _: nullcontext(SimpleNamespace(map=map))),
        ]
        replacements += [
            (module, "datetime", MadeUpDatetime)
            for name, module in sys.modules.items()
            if name.startswith("viewcone.") and vars(module).get("datetime") is datetime
        ]
        with ExitStack() as stack:
            for replacement in replacements:
                stack.enter_context(patch.object(*replacement))
            yield
