"""Compiling a function with numba, and keeping the result between runs where that is possible."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])

_OWN_IMPORT = re.compile(rb"^from (viewcone[\w.]+) import", re.MULTILINE)


def compiled(**options: object) -> Callable[[F], F]:
    """`numba.njit`, with a cache that no change to the source can outlive.

    Loading one that uses NumPy's reductions imports SciPy, so those that every query needs do not.
    """

    def decorate(function: F) -> F:
        dispatcher: Any = numba.njit(**options)(function)  # type: ignore[call-overload]
        with suppress(RuntimeError):  # no folder is writable, so each process compiles
            dispatcher._cache = _Cache(function)
        return cast(F, dispatcher)

    return decorate


class _Cache(FunctionCache):
    """numba compiles in what a function takes from other files, yet only watches its own."""

    def _index_key(self, sig: object, codegen: object) -> tuple[object, ...]:
        sources = b"".join(_sources(self._py_func.__module__, {}).values())
        return *super()._index_key(sig, codegen), hashlib.sha256(sources).hexdigest()

    def load_overload(self, sig: object, target_context: object) -> Any:
        """numba would first import its whole compiler, though kept code needs only its runtime."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def _guard_against_spurious_io_errors(self) -> Any:
        return suppress(OSError)  # a full disk costs the cache, not the run


def _sources(module: str, found: dict[str, bytes]) -> dict[str, bytes]:
    """The text of a module, and of all of ours that it draws on."""
    if module not in found and (spec := find_spec(module)) and spec.origin:
        found[module] = Path(spec.origin).read_bytes()
        for name in _OWN_IMPORT.findall(found[module]):
            _sources(name.decode(), found)
    return found
