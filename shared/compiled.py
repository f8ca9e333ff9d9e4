"""Compiling a function with numba, and keeping the result between runs where that is possible."""

import hashlib
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar, cast

import numba
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

_OWN_IMPORT = re.compile(rb"^from (viewcone[\w.]+) import", re.MULTILINE)
_ROOM = 8 * 2**20  # numba fails a call whose code it cannot save


def compiled(**options: object) -> Callable[[F], F]:
    """`numba.njit`, with a cache that no change to the source can outlive.

    Loading a function that uses NumPy's reductions imports SciPy, which is slow. Avoid them in
    functions that every query needs.
    """

    def decorate(function: F) -> F:
        config: Any = numba.config
        folder, usual = _cache_folder(function.__module__, config.CACHE_DIR), config.CACHE_DIR
        config.CACHE_DIR = str(folder)  # numba reads it only while it decorates
        try:
            dispatcher = numba.njit(cache=bool(folder), **options)(function)  # type: ignore[call-overload]
        finally:
            config.CACHE_DIR = usual
        dispatcher.targetctx = _RuntimeOnly(dispatcher.targetctx)
        return cast(F, dispatcher)

    return decorate


class _RuntimeOnly:
    """A target context for loading kept code, which needs numba's runtime but not its compiler.

    Refreshing the real one takes a quarter of a second. Compiling still does that by itself.
    """

    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        rtsys.initialize(self._context)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


@cache
def _cache_folder(module: str, chosen: str) -> Path | None:
    """A folder for each state of the source: numba inlines other files, but watches only one."""
    digest = hashlib.sha256(b"".join(_sources(module, {}).values())).hexdigest()[:16]
    installed = Path(__file__).parent
    own = hashlib.sha256(bytes(installed)).hexdigest()[:8]  # installations may share a place
    usual = [installed / "__pycache__", user_cache_path("viewcone")]
    for place in [Path(chosen), *usual] if chosen else usual:
        with suppress(OSError):
            (folder := Path(place, f"numba-{own}", module, digest)).mkdir(
                parents=True, exist_ok=True
            )
            for outdated in set(folder.parent.iterdir()) - {folder}:
                shutil.rmtree(outdated, ignore_errors=True)
            TemporaryFile(dir=folder).close()
            if shutil.disk_usage(folder).free > _ROOM:
                return folder
    return None


def _sources(module: str, found: dict[str, bytes]) -> dict[str, bytes]:
    """The text of a module, and of all of ours that it draws on."""
    if module not in found and (spec := find_spec(module)) and spec.origin:
        found[module] = Path(spec.origin).read_bytes()
        for name in _OWN_IMPORT.findall(found[module]):
            _sources(name.decode(), found)
    return found
