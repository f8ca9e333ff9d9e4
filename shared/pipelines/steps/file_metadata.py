"""Reading new photos' tags, fingerprints and features."""

from functools import cache, partial

import numpy as np
from pydantic import BaseModel

from viewcone.shared.catalogue.incoming import FileMetadata
from viewcone.shared.errors import UnreadablePhotoError, UnusablePhotoError
from viewcone.shared.features.copies import fingerprint
from viewcone.shared.features.extractors import DEFAULT_EXTRACTOR
from viewcone.shared.features.local import Features
from viewcone.shared.graph import Step
from viewcone.shared.groups import runs_of
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.pixels import decode_grey
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.store import keys

# About two seconds of work: long enough to hide the round trips, short enough to share out.
BATCH = 16


class MetadataBatch(BaseModel):
    photos: dict[str, FileMetadata]


def metadata_steps(job_id: str, new_photos: list[str]) -> list[Step[MetadataBatch]]:
    return [
        Step(
            stage="read",
            key=keys.job_work(job_id, f"readings/{number}"),
            build=partial(_read_batch, photos),
            kind=MetadataBatch,
            decodes_photos=True,
        )
        for number, photos in enumerate(runs_of(BATCH, new_photos))
    ]


def metadata_of(data: bytes) -> FileMetadata:
    """What an ingest would read from a file, with nothing stored."""
    try:
        return _metadata(data, _grey(data))
    except UnreadablePhotoError as error:
        return FileMetadata(error=str(error))


def _grey(data: bytes) -> np.ndarray:
    return decode_grey(data, DEFAULT_EXTRACTOR.longest_side)


def _metadata(data: bytes, grey: np.ndarray) -> FileMetadata:
    header = read_header(data)
    return FileMetadata(
        header.tags,
        header.taken_at,
        header.camera,
        fingerprint(grey),
        None,
        header.author,
        header.licence,
    )


def _read_batch(photos: list[str], context: StepContext) -> MetadataBatch:
    erased = context.erased()
    return MetadataBatch(photos={id_: _read(context, id_) for id_ in photos if id_ not in erased})


def _read(context: StepContext, photo: str) -> FileMetadata:
    grey, local = cache(_grey), DEFAULT_EXTRACTOR  # decoded once, for features and fingerprint
    try:
        data = context.original(photo)
        context.derived(photo, local.name, Features, lambda _: local.extract(grey(data)), data)
        return _metadata(data, grey(data))
    except (UnusablePhotoError, UnreadablePhotoError) as error:
        return FileMetadata(error=str(error))
