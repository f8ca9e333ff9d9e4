"""Who is alive, what is in hand and what has just ended, as Redis passes it on.

All of it may be lost at any time. The worst that follows is work sent twice, or seen late.
"""

import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast
from urllib.parse import urlsplit

import redis
from kombu.exceptions import OperationalError
from redis.backoff import NoBackoff
from redis.retry import Retry

from viewcone.shared.errors import BadInputError, UnavailableError
from viewcone.shared.jobs.kinds import QUEUES
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys

SOCKET_TIMEOUT_S = 3
# Signs of life are renewed this many times before they would lapse.
RENEWALS = 3
LISTENING_PAUSE_S = 0.5


class Liveness:
    def __init__(self, settings: Settings, store_id: str) -> None:
        assert settings.broker
        url = settings.broker.get_secret_value()
        try:
            self._redis = redis.Redis.from_url(
                url,
                socket_timeout=SOCKET_TIMEOUT_S,
                socket_connect_timeout=SOCKET_TIMEOUT_S,
                retry=Retry(NoBackoff(), 1),
            )
        except ValueError:
            raise BadInputError("VIEWCONE_BROKER must look like redis://host:6379/0") from None
        self._address = urlsplit(url).netloc.rpartition("@")[2]
        self._prefix = f"viewcone:{store_id}:"
        self._lapse_ms = round(settings.stall_seconds * 1000)
        self.renewal_s = settings.stall_seconds / RENEWALS

    def ping(self) -> None:
        with self.reaching():
            self._redis.ping()

    def announce(self, roles: Iterable[str]) -> None:
        """Say that a worker is here: for its queues, and under its own name."""
        for role in roles:
            self._set(f"serving:{role}")

    def is_served(self, role: str) -> bool:
        return self._has(f"serving:{role}")

    def touch(self, job_id: str) -> None:
        self._set(f"alive:{job_id}")

    def is_alive(self, job_id: str) -> bool:
        return self._has(f"alive:{job_id}")

    @contextmanager
    def working_on(self, job_id: str) -> Iterator[None]:
        """Keep a job from looking stalled, however long its task takes."""
        finished = threading.Event()

        def beat() -> None:
            while True:
                with suppress(UnavailableError):
                    self.touch(job_id)
                if finished.wait(self.renewal_s):
                    return

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            finished.set()

    def tell_of_end(self, job_id: str) -> None:
        with suppress(redis.RedisError):
            self._redis.publish(self._prefix + "ended", job_id)

    @contextmanager
    def hearing_of_ends(self, listener: Callable[[str], object]) -> Iterator[None]:
        finished = threading.Event()

        def listen() -> None:
            while not finished.is_set():
                with suppress(redis.RedisError), self._redis.pubsub() as channel:
                    channel.subscribe(self._prefix + "ended")
                    while not finished.is_set():
                        news = channel.get_message(True, timeout=LISTENING_PAUSE_S)
                        if news and not finished.is_set():
                            listener(news["data"].decode())
                finished.wait(LISTENING_PAUSE_S)

        threading.Thread(target=listen, daemon=True).start()
        try:
            yield
        finally:
            finished.set()

    def is_first_to_send(self, job_id: str, wave: list[str]) -> bool:
        """Without this, one message delivered twice would double every later wave."""
        return self._set(f"sent:{job_id}:{keys.digest(wave)}", only_if_absent=True)

    def take_lease(self, duty: str, seconds: float) -> bool:
        with self.reaching():
            name = f"{self._prefix}lease:{duty}"
            return bool(self._redis.set(name, 1, px=round(seconds * 1000), nx=True))

    def queued_jobs(self) -> set[str]:
        """The jobs that have a message waiting in a queue."""
        with self.reaching():
            waiting = [cast(Any, self._redis.lrange(queue, 0, -1)) for queue in QUEUES]
        return {json.loads(raw)["headers"].get("job") for queue in waiting for raw in queue}

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except (redis.RedisError, OperationalError) as error:
            refused = isinstance(error, redis.AuthenticationError | redis.ResponseError)
            cause = error if refused else "no answer"
            raise UnavailableError(f"cannot use Redis at {self._address}: {cause}") from None

    def _set(self, name: str, only_if_absent: bool = False) -> bool:
        with self.reaching():
            key = self._prefix + name
            return bool(self._redis.set(key, 1, px=self._lapse_ms, nx=only_if_absent))

    def _has(self, name: str) -> bool:
        with self.reaching():
            return bool(self._redis.exists(self._prefix + name))
