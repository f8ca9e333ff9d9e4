"""One picture for each answer of a job, written to a folder."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

import numpy as np

from viewcone.coordinator.actions.recognition import QueryOptions
from viewcone.coordinator.explanation.drawing import Drawing, draw_sheet
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import Failure, UnreadablePhotoError
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.pixels import decode_colour
from viewcone.shared.photos.sources import Source
from viewcone.shared.photos.tags import NO_TAGS
from viewcone.shared.recognizer.answers import Answer
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store

LONGEST_SIDE = 800
LONGEST_STEM = 50  # characters, which may take four bytes each


def write_sheets(
    store: Store,
    sources: Sequence[Source],
    answers: Sequence[Answer | Failure],
    options: QueryOptions,
    folder: Path,
) -> int:
    """Returns how many were drawn. They are numbered, as photos in two folders may share a name."""
    landmarks = list(read_catalogue(store).live_landmarks())
    drawn = 0
    for number, (source, answer) in enumerate(zip(sources, answers, strict=True), start=1):
        if isinstance(answer, Failure):
            continue
        # The file may have gone since it was sent.
        with suppress(UnreadablePhotoError):
            data = source.read()
            header = read_header(data)
            tags = options.tags.over(source.tags.over(header.tags))
            sheet = Drawing(
                answer=answer,
                query=decode_colour(data, LONGEST_SIDE),
                size=(header.width, header.height),
                reference=_reference_pixels(store, answer, 0),
                runner_up=_reference_pixels(store, answer, 1),
                tags=tags if options.use_context else NO_TAGS,
                landmarks=landmarks,
            )
            stem = PurePath(source.name).stem[:LONGEST_STEM]
            draw_sheet(sheet, folder / f"{number:03}-{stem}.png")
            drawn += 1
    return drawn


def _reference_pixels(store: Store, answer: Answer, rank: int) -> np.ndarray | None:
    if answer.candidates[rank:] and (reference := answer.candidates[rank].reference):
        with suppress(LostObjectError):
            return decode_colour(store.original(reference.id), LONGEST_SIDE)
    return None
