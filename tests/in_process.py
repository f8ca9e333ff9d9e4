"""Running a command inside the test's own process, where its libraries are loaded already."""

import gc
import io
import logging
import os
import pickle
import subprocess
import sys
import threading
from contextlib import ExitStack, chdir, nullcontext, redirect_stderr, redirect_stdout
from unittest.mock import patch

from viewcone.coordinator.cli import main
from viewcone.workers import pool
from viewcone.workers.connection import store_of

# Both the environment and the output belong to the whole process.
_one_command, _one_task = threading.Lock(), threading.Lock()


class InlineSlot(pool.Slot):
    """Stands in for a process of the local pool. What would cross to it is still pickled."""

    def run(self, function, *arguments):
        function, arguments = pickle.loads(pickle.dumps((function, arguments)))
        with _one_task:
            if self._closed:
                raise pool.PoolClosedError
            return pickle.loads(pickle.dumps(function(*arguments)))

    def close(self):
        self._closed = True
        with _one_task:
            pass


def run_here(arguments, environment, cwd="."):
    """Like `subprocess.run`. An exception that would end in a traceback is raised."""
    output, errors = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in "12")
    warnings = logging.StreamHandler(errors)
    warnings.setLevel(logging.WARNING)
    with _one_command, ExitStack() as changes:
        for change in (
            patch.dict(os.environ, environment, clear=True),
            patch.object(sys, "argv", ["viewcone", *arguments]),
            patch.object(logging.root, "handlers", [warnings]),
            patch.object(pool, "Slot", InlineSlot),
            patch.object(pool, "head_start", nullcontext),
            patch.object(gc, "freeze", lambda: None),
            chdir(cwd),
            redirect_stdout(output),
            redirect_stderr(errors),
        ):
            changes.enter_context(change)
        # Caches go by the store's connection, so the next command starts with none.
        changes.callback(store_of.cache_clear)
        try:
            status = main() or 0
        except SystemExit as exit:
            status = exit.code or 0
    printed = (stream.buffer.getvalue().decode() for stream in (output, errors))
    return subprocess.CompletedProcess(arguments, status, *printed)
