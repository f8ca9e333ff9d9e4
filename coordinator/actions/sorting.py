"""Lists in other orders than the catalogue keeps them in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, Literal, TypeVar

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.records import Landmark, Photo
from viewcone.shared.names import sort_key

T = TypeVar("T")

LandmarkOrder = Literal["name", "fewest", "most"]
PhotoOrder = Literal["oldest", "newest", "name", "taken"]


@dataclass(frozen=True)
class Backwards(Sequence[T]):
    """From a list's end down to `stop`. It reads only what is asked for."""

    forwards: Sequence[T]
    stop: int = 0

    def __len__(self) -> int:
        return len(self.forwards) - self.stop

    def __getitem__(self, at: Any) -> Any:
        places = range(self.stop, len(self.forwards))[::-1][at]
        if isinstance(places, int):
            return self.forwards[places]
        return list(self.forwards[places[-1] : places[0] + 1])[:: places.step] if places else []


def sorted_landmarks(
    catalogue: Catalogue, by_name: Sequence[Landmark], order: LandmarkOrder
) -> Sequence[Landmark]:
    if order == "name":
        return by_name
    sign = 1 if order == "fewest" else -1
    return sorted(by_name, key=lambda each: sign * len(catalogue.photo_ids_of(each.id)))


def sorted_photos(by_arrival: Sequence[Photo], order: PhotoOrder) -> Sequence[Photo]:
    match order:
        case "name":
            return sorted(by_arrival, key=lambda it: sort_key(PurePosixPath(it.source).name))
        case "taken":
            return sorted(by_arrival, key=lambda it: (not it.taken_at, str(it.taken_at)))
    return Backwards(by_arrival) if order == "newest" else by_arrival
