"""Finding landmarks and photos by what people call them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from viewcone.shared.catalogue.records import Catalogue, Landmark, Photo, Trace
from viewcone.shared.errors import BadInputError, NotFoundError
from viewcone.shared.hashes import landmark_id
from viewcone.shared.names import clean_name

SHORTEST_PHOTO_ID = 8


class LandmarkDirectory:
    """An index of a catalogue's landmarks, which stays right if changes go through `put`."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._by_own_id: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for landmark in catalogue.landmarks.values():
            if not landmark.undone:
                self._index(landmark)

    def find(self, reference: str) -> Landmark:
        """The live landmark with this id, own id or name."""
        reference = clean_name(reference)
        named = self._catalogue.landmarks.get(reference) or self.labelled(reference, None)
        if landmark := named and self._catalogue.successor(named.id):
            return landmark
        if named:
            raise NotFoundError(f"the landmark '{reference}' was removed")
        names = [landmark.name for landmark in self._catalogue.live_landmarks()]
        hint = "".join(f"; did you mean '{n}'?" for n in get_close_matches(reference, names, 1))
        raise NotFoundError(f"there is no landmark '{reference}'{hint}")

    def find_to_change(self, reference: str) -> Landmark:
        """Like `find`, but a landmark that was merged does not stand for the one that it joined."""
        landmark, reference = self.find(reference), clean_name(reference)
        namesakes = [landmark.id] if reference in (landmark.id, landmark.name) else []
        meant = namesakes or [*self._by_own_id[reference], *self._by_name[reference]] or [reference]
        if reference in landmark.former_names or not any(
            self._catalogue.landmarks[each].merged_into for each in meant
        ):
            return landmark
        raise NotFoundError(
            f"the landmark '{reference}' was merged into '{landmark.name}', so nothing was "
            f"changed: to change that one, give its name or its id, {landmark.id}"
        )

    def labelled(self, name: str | None, own_id: str | None) -> Landmark | None:
        """The landmark, live or not, that a folder's name or a table's row means."""
        landmarks = self._catalogue.landmarks
        if own_id and (known := self._owner(own_id, name) or landmarks.get(own_id)):
            return known
        if name is None:
            return None
        namesakes = [landmarks[found] for found in sorted(self._by_name[name])]
        if own_id:
            # A new own id goes to the landmark of that name that has none yet.
            return _only(name, (landmark for landmark in namesakes if not landmark.own_id))
        return _only(name, namesakes) or self._owner(name, None)

    def add(self, name: str, own_id: str | None, job: str | None = None) -> Landmark:
        # The same folders then give the same ids, and so the same model, in any store.
        candidates = (landmark_id(name, own_id, turn) for turn in range(2**31))
        taken = self._catalogue.landmarks
        free = next(found for found in candidates if found not in taken or taken[found].undone)
        return self.put(Landmark(free, name, own_id, added_by=job))

    def put(self, landmark: Landmark) -> Landmark:
        self._catalogue.landmarks[landmark.id] = landmark
        self._index(landmark)
        return landmark

    def _owner(self, own_id: str, name: str | None) -> Landmark | None:
        """A landmark shares its own id only with one that it was merged into."""
        owners = [self._catalogue.landmarks[found] for found in sorted(self._by_own_id[own_id])]
        return max(owners, key=lambda each: (each.name == name, each.is_live), default=None)

    def _index(self, landmark: Landmark) -> None:
        if landmark.own_id:
            self._by_own_id[landmark.own_id].add(landmark.id)
        for name in (landmark.name, *landmark.former_names):
            self._by_name[name].add(landmark.id)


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


def references_to(photo_id: str, trace: Trace) -> set[str]:
    return set(filter(None, [photo_id, photo_id[:SHORTEST_PHOTO_ID], trace.own_id, trace.source]))


def require_one_photo(reference: str, meant: Sequence[str]) -> None:
    if len(meant) > 1:
        ids = " or ".join(meant[:3])
        raise BadInputError(f"'{reference}' means {len(meant)} photos: give the id, {ids}")


class PhotoDirectory:
    def __init__(self, photos: Iterable[Photo], whole: str = "catalogue") -> None:
        self._whole = whole
        self._by_reference: dict[str, list[Photo]] = defaultdict(list)
        for photo in photos:
            for reference in references_to(photo.id, Trace.of(photo)):
                self._by_reference[reference].append(photo)

    def find(self, reference: str) -> Photo:
        """The photo with this id (whole, or as lists shorten it), own id or source path."""
        found = self._by_reference.get(reference, [])
        if not found:
            raise NotFoundError(f"the {self._whole} has no photo '{reference}'")
        require_one_photo(reference, [photo.id for photo in found])
        return found[0]
