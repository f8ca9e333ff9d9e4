"""Keeping queries, for an operator who has asked for that with VIEWCONE_KEEP_QUERIES."""

import logging
from pathlib import Path

from pydantic_core import to_json

from viewcone.coordinator.actions.keys import Key
from viewcone.shared.jobs.records import Job
from viewcone.shared.photos.formats import photo_format
from viewcone.shared.photos.sources import Source
from viewcone.shared.photos.tags import Tags

log = logging.getLogger(__name__)


def keep_query(folder: Path, job: Job, source: Source, tags: Tags, caller: Key) -> None:
    """Write the photo as it came, and beside it what came with it."""
    data = source.read()
    if not (kind := photo_format(data)):
        return
    note = {"photo": source.name, "key": caller.name, "at": job.created_at, **dict(tags)}
    try:
        (folder / f"{job.id}.{kind.lower()}").write_bytes(data)
        (folder / f"{job.id}.json").write_bytes(to_json(note))
    except OSError as error:
        # The caller is still owed an answer.
        log.warning("query %s was not kept in %s: %s", job.id, folder, error.strerror)
