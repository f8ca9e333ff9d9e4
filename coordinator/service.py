"""What every action works through: the settings, the store, and the engine that runs jobs."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import Self

from viewcone.shared.settings import Settings, read_settings
from viewcone.shared.store.store import open_store
from viewcone.workers.engine import Engine, open_engine

_opened: ContextVar[list["Service"]] = ContextVar("opened")


class Service:
    def __init__(self, settings: Settings | None = None, create: bool = False) -> None:
        """Only a caller that gives a store its first content passes `create`.

        For all others a missing store is an error, so that a mistyped name is noticed.
        """
        self.settings = settings or read_settings()
        self.store = open_store(self.settings, create)
        _opened.get([]).append(self)

    @property
    def is_embedded(self) -> bool:
        return self.settings.broker is None

    @cached_property
    def engine(self) -> Engine:
        """Opened on first use, so that looking at the catalogue needs no broker."""
        return open_engine(self.settings, self.store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "engine" in vars(self):
            self.engine.close()


@contextmanager
def services_opened() -> Iterator[list[Service]]:
    """Gives a list, to which every `Service` that is made within the block adds itself."""
    token = _opened.set([])
    try:
        yield _opened.get()
    finally:
        _opened.reset(token)
