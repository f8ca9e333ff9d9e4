"""Errors meant for people: each message is one line that names the cause."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Failure:
    """One photo's error, in the result of a job that went on without it."""

    photo: str
    error: str


class ViewconeError(Exception):
    """Something the user can understand and act on, shown without a traceback."""


class BadInputError(ViewconeError):
    """A value, table or folder that cannot be used as given."""


class UnreadablePhotoError(BadInputError):
    """Bytes that are not a photo within the limits."""


class UnusablePhotoError(ViewconeError):
    """A stored photo that nothing can be learnt from. A training goes on without it."""

    def __init__(self, photo: str, cause: str) -> None:
        super().__init__(cause)
        self.photo = photo


class OutOfScopeError(BadInputError):
    """A key that is limited to some landmarks asked for what reaches beyond them."""


class NotFoundError(ViewconeError):
    """No landmark, photo, model or job goes by this name."""


class ConflictError(ViewconeError):
    """The request is sound, but the store's present state does not allow it."""


class StaleError(ConflictError):
    """What the caller asks to change is no longer as they saw it."""


class NoWeightsError(ConflictError):
    """A network's weights cannot be fetched. Unlike in an outage, no job waits for them."""


class UnavailableError(ViewconeError):
    """A server or disk cannot be used right now. The same call may work later."""


class NewerFormatError(ViewconeError):
    """A stored object or a task comes from a later release."""
