"""Answers as a spreadsheet that can be ingested, and as a map.

Their position is the landmark's, under names that no reader takes for the camera's.
"""

from collections.abc import Sequence

from viewcone.coordinator.actions.deliveries import source_name
from viewcone.coordinator.inputs.landmark_export import feature_collection
from viewcone.coordinator.inputs.spreadsheet import csv_bytes
from viewcone.shared.errors import Failure
from viewcone.shared.recognizer.answers import Answer

COLUMNS = ("photo", "landmark", "confidence", "best_candidate", "landmark_id", "own_id", "error")
_PLACE = ("landmark_latitude", "landmark_longitude")


def answers_as_csv(
    answers: Sequence[Answer | Failure],
    expected: Sequence[str] | None = None,
    language: str | None = None,
) -> bytes:
    """`expected` adds a column with each photo's true label. `language` is that of the names."""
    rows = [_row(answer) | {"language": language} for answer in answers]
    if expected is not None:
        rows = [row | {"expected": label} for row, label in zip(rows, expected, strict=True)]
    header = [*COLUMNS, *(() if expected is None else ["expected"]), *_PLACE, "path", "language"]
    return csv_bytes(header, (list(map(row.get, header)) for row in rows))


def answers_as_geojson(answers: Sequence[Answer | Failure]) -> bytes:
    """A feature for each photo. It has no geometry unless its landmark has a place."""
    rows = zip(map(_position, answers), map(_row, answers), strict=True)
    return feature_collection([(at, {it: row.get(it) for it in COLUMNS}) for at, row in rows])


def _row(answer: Answer | Failure) -> dict[str, object]:
    row: dict[str, object] = {"photo": answer.photo, "path": source_name(answer.photo)}
    if isinstance(answer, Failure):
        return row | {"error": answer.error}
    row |= answer.model_dump(include={"landmark", "confidence", "landmark_id", "own_id"})
    row |= {"best_candidate": answer.candidates[0].landmark} if answer.candidates else {}
    return row | dict(zip(_PLACE, _position(answer) or (), strict=False))


def _position(answer: Answer | Failure) -> tuple[float, float] | None:
    if isinstance(answer, Failure) or not answer.landmark:
        return None
    named = (answer.visible or answer.candidates)[0]
    if named.latitude is None or named.longitude is None:
        return None
    return named.latitude, named.longitude
