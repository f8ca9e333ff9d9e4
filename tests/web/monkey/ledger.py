"""What the tabs were told to do, held against what happens in the store.

No two photos have the same size, so a thumbnail on the screen says which photo it is.
"""

import re
from dataclasses import dataclass, field
from io import BytesIO

from PIL import Image

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.storage import at_one_revision
from viewcone.shared.catalogue.tables import names_under
from viewcone.shared.errors import NotFoundError
from viewcone.shared.feedback import inbox
from viewcone.shared.store import keys

ANYWHERE, OUT = "anywhere", "out"
REPORT = re.compile(r"(Added|Moved|Removed|Erased|Rejected|Left) (\d+) (check )?photo")


@dataclass
class Intent:
    tab: object
    verb: str
    photos: set
    place: str  # a landmark's name, "_unknown", "checks", "pile", "inbox", "erased" or OUT
    is_new: bool = False  # the landmark
    is_owed: bool = True  # until it is refused, cancelled or cut off by a reload
    arrived: set = field(default_factory=set)


class Ledger:
    def __init__(self, store):
        self.store, self.intents, self.merges, self._sizes = store, [], set(), {}
        self.places, self._closed = self._read(), []

    def open(self, intent):
        intent.arrived = {
            it for it in intent.photos if self._fits(intent, self.places.get(it, OUT))
        }
        self.intents.append(intent)

    def audit(self):
        """Nothing has changed that was not shown as selected."""
        before, self.places = self.places, self._read()
        for photo in before | self.places:
            if (place := self.places.get(photo, OUT)) != before.get(photo, OUT):
                meant = [it for it in self.intents if photo in it.photos and self._fits(it, place)]
                whole = [it for it in self.intents if it.verb in ("Merged", "Undone")]
                swept = any(self._fits(it, place) for it in whole if self._is_swept(photo, it))
                assert meant or swept, f"{photo} went from {before.get(photo)} to {place}, unasked"
                for intent in meant:
                    intent.arrived.add(photo)

    def hear(self, tab, message):
        """What is reported as done is in the store."""
        # An upload's message may come a moment after all else has gone quiet.
        own = [it for it in (*self._closed, *self.intents) if it.tab is tab]
        if found := REPORT.match(message):
            done = (len(self._done(it)) for it in own if it.verb == found[1])
            assert max(done, default=0) >= int(found[2]), f"'{message}' is not so"
        for intent in (it for it in own[-1:] if it.verb == "Sent" and "was sent" in message):
            assert self._done(intent), f"'{message}' is not so"

    def excuse(self, tab):
        for intent in self.intents:
            intent.is_owed &= intent.tab is not tab

    def close(self):
        """Once all is calm: no decision was dropped without a word."""
        for intent in self.intents:
            lost = intent.photos - self._done(intent)
            assert not (intent.is_owed and lost), f"{lost} never reached {intent.place}"
        self._closed, self.intents = [it for it in self.intents if it.verb == "Added"], []

    def photos_in(self, place):
        return {photo for photo, now in self.places.items() if now == place}

    def photos_of_changes(self, summary):
        def read(catalogue):
            ids = set()
            for change in catalogue.changes.values():
                if change.summary.casefold() == summary.casefold() and not change.undone:
                    marks = names_under(catalogue.tree, indexes.marks_of(change.id))
                    for kind, _, address in (it.partition("/") for it in marks):
                        table = {"photo": catalogue.photos, "check": catalogue.checks}.get(kind)
                        ids.add(address if table is None else table.at(address).id)
            return ids

        return {self._sizes.get(id_) for id_ in at_one_revision(self.store, read)} - {None}

    def _is_swept(self, photo, by):
        """A photo that was on its way when a landmark was merged may go along with it."""
        return by.verb == "Merged" and any(photo in it.photos for it in self.intents)

    def _done(self, intent):
        """A photo that another decision was after may have moved on before it was seen."""
        others = [it for it in self.intents if it is not intent]
        if any(it.verb in ("Merged", "Ended", "Undone") for it in others):
            return intent.photos
        return intent.arrived | {it for other in others for it in other.photos & intent.photos}

    def _fits(self, intent, place):
        places = {intent.place}
        while not intent.is_new and (more := {b for a, b in self.merges if a in places} - places):
            places |= more
        return place in places or ANYWHERE in places

    def _read(self):
        while True:
            revision, _ = at_one_revision(self.store, lambda it: (it.revision, None))
            places = {item.id: "inbox" for item in inbox.read_inbox(self.store)}
            now, filed = at_one_revision(self.store, lambda it: (it.revision, _filed(it)))
            if now == revision:
                return {self._size(id_): place for id_, place in (places | filed).items()}

    def _size(self, id_):
        if id_ not in self._sizes:
            original = self.store.backend.get(keys.original(id_))
            try:
                data = original.data if original else inbox.photo_bytes(self.store, id_)
            except NotFoundError:
                return id_
            self._sizes[id_] = "{}x{}".format(*Image.open(BytesIO(data)).size)
        return self._sizes[id_]


def _filed(catalogue):
    places = {it.incoming.photo: "pile" for it in catalogue.pile.values() if not it.decided_by}
    places |= {id_: catalogue.label_of(label) for id_, label in catalogue.labels().items()}
    return places | dict.fromkeys(catalogue.checks, "checks")
