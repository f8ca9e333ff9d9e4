"""Doing something again and again, beside other work."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from viewcone.shared.errors import ViewconeError

log = logging.getLogger(__name__)

# A sign of life is renewed this many times before it would lapse.
RENEWALS = 3


@contextmanager
def repeating(action: Callable[[], object], pause_s: float) -> Iterator[None]:
    """At once and then after each pause, on a thread of its own. No failure ends it."""
    finished = threading.Event()

    def repeat() -> None:
        while True:
            try:
                action()
            except ViewconeError as error:
                log.warning("%s", error)
            except Exception:
                log.exception("unexpected failure")
            if finished.wait(pause_s):
                return

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
