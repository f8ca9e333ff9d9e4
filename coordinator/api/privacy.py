"""What an app's key sees of an answer: showable references only, and no path of the curator's."""

from typing import TypeVar

from viewcone.coordinator.actions.keys import Key, Role
from viewcone.shared.recognizer.answers import Answer, Candidate

Referring = TypeVar("Referring", Answer, Candidate)


def as_seen_by(caller: Key, answer: Answer) -> Answer:
    if caller.role is Role.ADMIN:
        return answer
    candidates = [_screened(candidate) for candidate in answer.candidates]
    return _screened(answer).model_copy(update={"candidates": candidates})


def _screened(holder: Referring) -> Referring:
    reference = holder.reference
    shown = (
        reference.model_copy(update={"source": ""}) if reference and reference.showable else None
    )
    return holder.model_copy(update={"reference": shown})
