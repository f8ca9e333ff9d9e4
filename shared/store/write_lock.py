"""Writers of one record take turns, so that they seldom have to try again.

This only saves work. What keeps a record right is the conditional write, so a writer that waits
too long simply takes the lock from one that may have died.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from viewcone.shared.errors import UnavailableError
from viewcone.shared.store import keys
from viewcone.shared.store.store import Store

PATIENCE_S, MOST_PATIENCE_S = 2, 300
FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.005, 0.1


@contextmanager
def write_lock(store: Store, key: str) -> Iterator[Callable[[], None]]:
    """Yields a function for a writer who must retry: it claims twice the time taken so far."""
    seen, since, pause_s = None, 0.0, FIRST_PAUSE_S
    while True:
        if (held := store.backend.get(key)) != seen:
            seen, since = held, time.monotonic()
        is_free = not held or time.monotonic() - since > _patience_s(held.data)
        if is_free and store.backend.put_if(key, _claim(0), held.version if held else None):
            break
        time.sleep(pause_s := min(pause_s * 1.5, LONGEST_PAUSE_S))
    taken = time.monotonic()
    try:
        yield lambda: store.backend.put(key, _claim(2 * (time.monotonic() - taken)))
    finally:
        with suppress(UnavailableError):
            store.backend.delete(key)


def _claim(seconds: float) -> bytes:
    return f"{keys.token()} {seconds:.0f}".encode()


def _patience_s(claim: bytes) -> int:
    asked = claim.partition(b" ")[2]
    return min(PATIENCE_S + (int(asked) if asked.isdigit() else 0), MOST_PATIENCE_S)
