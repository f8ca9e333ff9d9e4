"""What an app's key sees of an answer: showable references only, and no path of the curator's."""

from viewcone.coordinator.actions.keys import Key, Role
from viewcone.shared.recognizer.answers import Answer, Reference


def as_seen_by(caller: Key, answer: Answer) -> Answer:
    return answer if caller.role is Role.ADMIN else answer.screened(_shown)


def _shown(reference: Reference) -> Reference | None:
    return reference.model_copy(update={"source": ""}) if reference.showable else None
