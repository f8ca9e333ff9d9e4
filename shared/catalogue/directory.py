"""Finding landmarks and photos by what people call them."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from weakref import WeakKeyDictionary

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.records import Landmark, Photo, Tombstone
from viewcone.shared.errors import BadInputError, NotFoundError
from viewcone.shared.hashes import landmark_id
from viewcone.shared.names import clean_name, words_of

SHORTEST_PHOTO_ID = 8
MOST_COMPARED = 500  # names, for a hint at a mistyped one

# The cache of `called_only`: by catalogue and name, ids that include all those with no own id.
_bare_ids: WeakKeyDictionary[Catalogue, dict[str, set[str]]] = WeakKeyDictionary()


class LandmarkDirectory:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def find(self, reference: str) -> Landmark:
        """The live landmark with this id, own id or name."""
        reference = clean_name(reference)
        named = self._catalogue.landmarks.get(reference) or self.labelled(reference, None)
        if landmark := named and self._catalogue.successor(named.id):
            return landmark
        if named:
            raise NotFoundError(f"the landmark '{named.name}' was removed")
        names = [landmark.name for landmark in self._resembling(reference)]
        hint = "".join(f"; did you mean '{n}'?" for n in get_close_matches(reference, names, 1))
        raise NotFoundError(f"there is no landmark '{reference}'{hint}")

    def find_to_change(self, reference: str) -> Landmark:
        """Like `find`, but a landmark that was merged does not stand for the one that it joined."""
        landmark, reference = self.find(reference), clean_name(reference)
        if reference in (landmark.id, landmark.name, *landmark.former_names):
            return landmark
        meant = [*self.owners(reference), *self.called(reference)]
        meant = meant or [self._catalogue.landmarks[reference]]
        if not (merged := next((each for each in meant if each.merged_into), None)):
            return landmark
        raise NotFoundError(
            f"the landmark '{merged.name}' was merged into '{landmark.name}', so nothing was "
            "changed: to change that one, give its own name or id"
        )

    def labelled(self, name: str | None, own_id: str | None) -> Landmark | None:
        """The landmark, live or not, that a folder's name or a table's row means."""
        landmarks = self._catalogue.landmarks
        if own_id and (known := self._owner(own_id, name) or landmarks.get(own_id)):
            return known
        if name is None:
            return None
        if own_id:
            # A new own id goes to the landmark of that name that has none yet.
            return _only(name, self.called_only(name))
        return _only(name, self.called(name)) or self._owner(name, None)

    def add(self, name: str, own_id: str | None, job: str | None = None) -> Landmark:
        # The same folders then give the same ids, and so the same model, in any store.
        candidates = (landmark_id(name, own_id, turn) for turn in range(2**31))
        taken, own = self._catalogue.whole.landmarks, self._catalogue.landmarks
        free = next(it for it in candidates if it not in taken or (it in own and own[it].undone))
        return self.put(self._catalogue.new_landmark(free, name, own_id, job))

    def put(self, landmark: Landmark) -> Landmark:
        self._catalogue.landmarks[landmark.id] = landmark
        return landmark

    def called(self, name: str) -> list[Landmark]:
        """The landmarks, live or not, that have this name or once had it."""
        found = self._catalogue.landmarks.under(indexes.landmark_name(name))
        return [each for each in found if name in (each.name, *each.former_names)]

    def called_only(self, name: str) -> list[Landmark]:
        """Those of `called` that have no own id. It is cached, as thousands may share a name."""
        known = _bare_ids_of(self._catalogue)
        if name not in known:
            known[name] = {each.id for each in self.called(name)}
        there = filter(None, map(self._catalogue.landmarks.get, sorted(known[name])))
        found = [it for it in there if name in _bare_names(it)]
        known[name] = {each.id for each in found}
        return found

    def owners(self, own_id: str) -> list[Landmark]:
        found = self._catalogue.landmarks.under(indexes.landmark_own_id(own_id))
        return [each for each in found if each.own_id == own_id]

    def _owner(self, own_id: str, name: str | None) -> Landmark | None:
        """A landmark shares its own id only with one that it was merged into, or across scopes."""
        owners = self.owners(own_id)
        live = [it for it in owners if it.is_live]
        if len(meant := [it for it in live if it.name == name] or live) > 1:
            ids = " or ".join(landmark.id for landmark in meant)
            raise BadInputError(f"{len(meant)} landmarks have the id '{own_id}': give {ids}")
        return max(owners, key=lambda it: (it.name == name, it.is_live), default=None)

    def _resembling(self, name: str) -> Sequence[Landmark]:
        every = self._catalogue.live_landmarks()
        if len(every) <= MOST_COMPARED:
            return every
        starts = (indexes.landmark_word(word[:3]) for word in words_of(name))
        found = filter(None, map(self._catalogue.landmarks.under, starts))
        return min(found, key=len, default=every)[:MOST_COMPARED]


def _bare_names(landmark: Landmark) -> tuple[str, ...]:
    return () if landmark.own_id or landmark.undone else (landmark.name, *landmark.former_names)


def _bare_ids_of(catalogue: Catalogue) -> dict[str, set[str]]:
    if catalogue not in _bare_ids:
        known = _bare_ids[catalogue] = {}
        notify = catalogue.landmarks.on_change

        def note(before: Landmark | None, after: Landmark | None) -> None:
            if after:
                for name in known.keys() & _bare_names(after):
                    known[name].add(after.id)
            notify(before, after)

        catalogue.landmarks.on_change = note
    return _bare_ids[catalogue]


def _only(name: str, namesakes: Iterable[Landmark]) -> Landmark | None:
    """Present names come before former ones, and live landmarks before removed ones."""
    ranked: dict[tuple[bool, bool], list[Landmark]] = defaultdict(list)
    for landmark in namesakes:
        ranked[landmark.is_live, landmark.name == name].append(landmark)
    if not ranked:
        return None
    best = ranked[max(ranked)]
    if len(best) > 1 and best[0].is_live:
        ids = " or ".join(landmark.own_id or landmark.id for landmark in best)
        raise BadInputError(f"{len(best)} landmarks are called '{name}': give the id, {ids}")
    return best[0]


def references_to(photo_id: str, tombstone: Tombstone) -> set[str]:
    return set(
        filter(None, [photo_id, photo_id[:SHORTEST_PHOTO_ID], tombstone.own_id, tombstone.source])
    )


def require_one_photo(reference: str, meant: Sequence[str]) -> None:
    if len(meant) > 1:
        ids = " or ".join(meant[:3])
        raise BadInputError(f"'{reference}' means {len(meant)} photos: give the id, {ids}")


def photos_called(catalogue: Catalogue, reference: str) -> list[Photo]:
    """The reference photos with this id (whole, or as lists shorten it), own id or source path."""
    photos = catalogue.photos
    ids = photos.starting_with(reference) if len(reference) == SHORTEST_PHOTO_ID else [reference]
    found = [*filter(None, map(photos.get, ids)), *photos.under(indexes.photo_reference(reference))]
    return _meant_by(reference, {photo.id: photo for photo in found}.values())


def photo_with_own_id(catalogue: Catalogue, own_id: str | None) -> Photo | None:
    found = photos_called(catalogue, own_id) if own_id else ()
    return next((photo for photo in found if photo.details.own_id == own_id), None)


def photos_in_folder(catalogue: Catalogue, folder: str) -> list[Photo]:
    """Those that came from files at any depth in it, or from the zip or video of this path."""
    found, start = catalogue.photos.under(indexes.folder(folder)), folder.rstrip("/") + "/"
    return [photo for photo in found if posixpath.normpath(photo.source).startswith(start)]


def find_photo(catalogue: Catalogue, reference: str) -> Photo:
    return _the_one(reference, photos_called(catalogue, reference), "catalogue")


def find_checks(catalogue: Catalogue, references: Sequence[str]) -> list[Photo]:
    checks = list(catalogue.checks.values())
    return [_the_one(each, _meant_by(each, checks), "check set") for each in references]


def _meant_by(reference: str, photos: Iterable[Photo]) -> list[Photo]:
    return [it for it in photos if reference in references_to(it.id, Tombstone.of(it))]


def _the_one(reference: str, found: Sequence[Photo], whole: str) -> Photo:
    if not found:
        raise NotFoundError(f"the {whole} has no photo '{reference}'")
    require_one_photo(reference, [photo.id for photo in found])
    return found[0]
