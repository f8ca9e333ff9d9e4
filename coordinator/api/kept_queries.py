"""Keeping queries, for an operator who has asked for that with VIEWCONE_KEEP_QUERIES."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic_core import from_json, to_json

from viewcone.coordinator.actions.keys import Key
from viewcone.shared.jobs.records import Job
from viewcone.shared.photos.formats import photo_format
from viewcone.shared.photos.sources import Source
from viewcone.shared.photos.tags import Tags
from viewcone.shared.recognizer.answers import Answer

log = logging.getLogger(__name__)


def keep_query(folder: Path, job: Job, source: Source, tags: Tags, caller: Key) -> None:
    """Write the photo as it came, and beside it what came with it."""
    data = source.read()
    if not (kind := photo_format(data)):
        return
    note = {"photo": source.name, "key": caller.name, "at": job.created_at, **dict(tags)}
    with _trying(folder, job):
        (folder / f"{job.id}.{kind.lower()}").write_bytes(data)
        (folder / f"{job.id}.json").write_bytes(to_json(note))


def keep_answer(folder: Path, job: Job, answer: Answer) -> None:
    path = folder / f"{job.id}.json"
    with _trying(folder, job):
        staged = path.with_suffix(".new")
        staged.write_bytes(to_json(from_json(path.read_bytes()) | {"answer": answer}))
        staged.replace(path)


def erase_query(folder: Path, job_id: str) -> None:
    for path in folder.glob(f"{job_id}.*"):
        path.unlink(missing_ok=True)


@contextmanager
def _trying(folder: Path, job: Job) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # The caller is still owed an answer.
        log.warning("query %s was not kept in %s: %s", job.id, folder, error.strerror)
