"""A visitor's word on an answer. It counts once, however often and wherever it is sent."""

from contextlib import suppress
from typing import NamedTuple

from pydantic import BaseModel

from viewcone.shared import hashes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import BadInputError, ConflictError
from viewcone.shared.feedback import inbox, senders
from viewcone.shared.feedback.answer_ids import ON_A_PHONE, Asked
from viewcone.shared.feedback.counts import ALL, WANTED, AnswerCounter
from viewcone.shared.feedback.inbox import NO_LANDMARK
from viewcone.shared.feedback.replies import Receipt
from viewcone.shared.names import UNKNOWN_FOLDER
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError, is_intact
from viewcone.shared.store.store import Store, parse_record, record_bytes

_ERASED = "this answer was erased, and takes no more feedback"


class Origin(NamedTuple):
    """Where a kept copy came from."""

    sender: str
    sent: str  # the id of the file that was sent
    seen: Asked  # what the model makes of that file, which may not be the one that was asked about


class Feedback(NamedTuple):
    right: bool
    landmark: str | None = None  # an id, an own id, a name or `_unknown`
    photo: bytes | None = None  # as `kept_copy` made it
    origin: Origin | None = None


class Mark(BaseModel):
    """That an answer has had its feedback. It says neither what that was, nor of which photo."""

    digest: str  # empty once the answer is erased
    writer: str  # a token, by which a writer whose reply was lost recognises its own write
    photo_kept: bool = False


def take_feedback(
    store: Store, settings: Settings, tally: AnswerCounter | None, asked: Asked, feedback: Feedback
) -> Receipt:
    """The same feedback may come again, perhaps now with the photo. A different one is refused."""
    catalogue = read_catalogue(store)
    named = asked.candidate if asked.is_named else NO_LANDMARK
    label = _label(catalogue, named, feedback)
    key = keys.FEEDBACK + asked.job
    mine = Mark(digest=hashes.digest(asked, label), writer=keys.token())
    mark = _first_mark(store, key, mine)
    if not mark.digest:
        raise ConflictError(_ERASED)
    if mark.digest != mine.digest:
        raise ConflictError("this answer has already had other feedback")
    if (is_first := mark == mine) and tally:
        tally.add(asked.at, _events(named, label, feedback.right), store.scope)
        if asked.photo == ON_A_PHONE:  # this is the first that the server hears of it
            answer = [(named, "named"), (ALL, "named")] if asked.is_named else [(ALL, "no match")]
            tally.add(asked.at, answer, store.scope)
    # Marked, so that a replay cannot bring back a photo that a curator has rejected.
    if feedback.photo and not mark.photo_kept:
        origin = feedback.origin or Origin(mark.digest, hashes.photo_id(feedback.photo), asked)
        link = senders.SentPhoto(origin.sender, hashes.photo_id(feedback.photo), origin.sent)
        mark.photo_kept = inbox.add_photo(store, settings, feedback.photo, link, origin.seen, label)
        if mark.photo_kept and not _replace_open_mark(store, key, mark):
            inbox.remove_photos(store, [link.photo])
            senders.drop_links(store, [link])
            raise ConflictError(_ERASED)
    return Receipt(counted=is_first, photo_kept=mark.photo_kept)


def _events(named: str, label: str, is_right: bool) -> list[tuple[str, str]]:
    if named == NO_LANDMARK and not label:
        return [(ALL, WANTED)]
    events = [(named, "confirmed")] if is_right else [(named, "corrected"), (label, "missed")]
    return [event for event in events if event[0] not in ("", NO_LANDMARK)]


def close_feedback(store: Store, asked: Asked) -> None:
    """Forget an answer's feedback, and refuse any that is still on its way."""
    key = keys.FEEDBACK + asked.job
    if asked.has_expired:
        store.backend.delete(key)
    else:
        store.save(key, Mark(digest="", writer=""))


def _replace_open_mark(store: Store, key: str, mark: Mark) -> bool:
    while True:
        stored = store.backend.get(key)
        if stored and is_intact(key, stored.data) and not parse_record(stored.data, Mark).digest:
            return False
        if store.backend.put_if(key, record_bytes(mark), stored.version if stored else None):
            return True


def _label(catalogue: Catalogue, named: str, feedback: Feedback) -> str:
    """What the visitor says that the photo shows."""
    if not feedback.landmark:
        return named if feedback.right else ""
    label = NO_LANDMARK
    if feedback.landmark.strip().casefold() != UNKNOWN_FOLDER:
        label = LandmarkDirectory(catalogue).find(feedback.landmark).id
    successor = catalogue.successor(named)
    if feedback.right != (label == (successor.id if successor else named)):
        raise BadInputError(
            "`right` is true, but `landmark` is not what the answer named"
            if feedback.right
            else "`right` is false, but `landmark` is what the answer named"
        )
    return named if feedback.right else label


def _first_mark(store: Store, key: str, mine: Mark) -> Mark:
    while not store.backend.put_if(key, record_bytes(mine), None):
        with suppress(LostObjectError):
            return store.load(key, Mark)
    return mine
