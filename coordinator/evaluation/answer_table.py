"""Answers as a spreadsheet."""

from collections.abc import Sequence

from viewcone.coordinator.inputs.spreadsheet import csv_bytes
from viewcone.shared.errors import Failure
from viewcone.shared.recognizer.answers import Answer

COLUMNS = ("photo", "landmark", "confidence", "best_candidate", "landmark_id", "own_id", "error")


def answers_as_csv(
    answers: Sequence[Answer | Failure], expected: Sequence[str] | None = None
) -> bytes:
    """`expected` adds a column with each photo's true label."""
    rows = [_row(answer) for answer in answers]
    if expected is None:
        return csv_bytes(COLUMNS, rows)
    labelled = ([*row, label] for row, label in zip(rows, expected, strict=True))
    return csv_bytes([*COLUMNS, "expected"], labelled)


def _row(answer: Answer | Failure) -> list[object]:
    if isinstance(answer, Failure):
        return [answer.photo, None, None, None, None, None, answer.error]
    best = answer.candidates[0].landmark if answer.candidates else None
    ids = answer.landmark_id, answer.own_id
    return [answer.photo, answer.landmark, answer.confidence, best, *ids, None]
