"""Who is alive, what is in hand and what has just ended, as Redis passes it on.

All of it may be lost at any time. The worst that follows is work sent twice, or seen late.
"""

import json
import socket
import ssl
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, cast

import redis
from kombu.exceptions import OperationalError
from redis.backoff import NoBackoff
from redis.retry import Retry

from viewcone.shared import hashes
from viewcone.shared.errors import UnavailableError
from viewcone.shared.plans.requests import QUEUES
from viewcone.shared.settings import Settings
from viewcone.workers.broker import SOCKET_OPTIONS, Broker, queue_name
from viewcone.workers.timers import RENEWALS, repeating

ABANDONED_QUEUE_S = 3600
LISTENING_PAUSE_S = 0.5


class Liveness:
    def __init__(self, settings: Settings, store_id: str) -> None:
        broker = Broker.of(settings)
        self._redis = redis.Redis.from_url(
            broker.url, retry=Retry(NoBackoff(), 1), **SOCKET_OPTIONS, **broker.tls
        )
        self._address, self._store_id = broker.address, store_id
        self._prefix = f"viewcone:{store_id}:"
        self._lapse_ms = round(settings.stall_seconds * 1000)
        self.renewal_s = settings.stall_seconds / RENEWALS

    def ping(self) -> None:
        with self.reaching():
            self._redis.ping()

    def announce(self, queues: Iterable[str], *job_ids: str) -> None:
        """Say that a process on this host runs tasks from these queues, and for these jobs."""
        roles = [role for queue in queues for role in (queue, _on_this_host(queue))]
        with self.reaching(), self._redis.pipeline(transaction=False) as batch:
            for name in [f"serving:{role}" for role in roles] + [f"alive:{job}" for job in job_ids]:
                batch.set(self._prefix + name, 1, px=self._lapse_ms)
            batch.execute()

    def is_served(self, queue: str, on_this_host: bool = False) -> bool:
        return self._has(f"serving:{_on_this_host(queue) if on_this_host else queue}")

    def renew_queue(self, queue: str) -> bool:
        """Whether a node's own queue holds a message. It goes some time after its worker has."""
        with self.reaching():
            self._redis.expire(f"_kombu.binding.{queue}", ABANDONED_QUEUE_S)
            return bool(self._redis.expire(queue, ABANDONED_QUEUE_S))

    def touch(self, job_id: str) -> None:
        self._set(f"alive:{job_id}")

    def is_alive(self, job_id: str) -> bool:
        return self._has(f"alive:{job_id}")

    def working_on(self, job_id: str, queues: Iterable[str]) -> AbstractContextManager[None]:
        """Keep a job and its node from looking dead, however long a task takes."""

        def beat() -> None:
            with suppress(UnavailableError):
                self.announce(queues, job_id)

        return repeating(beat, self.renewal_s)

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
        return self._set(f"sent:{job_id}:{hashes.digest(wave)}", only_if_absent=True)

    def take_lease(self, duty: str, seconds: float) -> bool:
        with self.reaching():
            name = f"{self._prefix}lease:{duty}"
            return bool(self._redis.set(name, 1, px=round(seconds * 1000), nx=True))

    def queued_jobs(self) -> set[str]:
        """The jobs that have a message waiting in a queue."""
        with self.reaching():
            names = [queue_name(queue, self._store_id) for queue in QUEUES]
            waiting = [cast(Any, self._redis.lrange(name, 0, -1)) for name in names]
        return {json.loads(raw)["headers"].get("job") for queue in waiting for raw in queue}

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except (redis.RedisError, OperationalError) as error:
            raise UnavailableError(
                f"cannot use Redis at {self._address}: {_cause(error)}"
            ) from None

    def _set(self, name: str, only_if_absent: bool = False) -> bool:
        with self.reaching():
            key = self._prefix + name
            return bool(self._redis.set(key, 1, px=self._lapse_ms, nx=only_if_absent))

    def _has(self, name: str) -> bool:
        with self.reaching():
            return bool(self._redis.exists(self._prefix + name))


def _on_this_host(queue: str) -> str:
    return f"{queue}@{socket.gethostname()}"


def _cause(error: Exception) -> str:
    if isinstance(error, redis.AuthenticationError | redis.ResponseError):
        return str(error)
    if isinstance(error.__context__, ssl.SSLError | FileNotFoundError):
        return f"TLS failed: {error.__context__}"
    return "no answer"
