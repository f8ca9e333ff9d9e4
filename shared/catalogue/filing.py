"""Refusing to act on photos that are no longer where a screen showed them."""

from collections.abc import Mapping

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.errors import StaleError
from viewcone.shared.names import UNKNOWN_FOLDER, counted


def require_filed_under(
    catalogue: Catalogue, seen: Mapping[str, str], or_removed: bool = True
) -> None:
    """`seen` has each photo's landmark, by ids. An erased photo passes, as nothing can harm it."""

    def has_moved(id_: str) -> bool:
        if photo := catalogue.photos.get(id_) or catalogue.checks.get(id_):
            return (photo.landmark or UNKNOWN_FOLDER) != seen[id_]
        return not (or_removed or id_ in catalogue.erased_photos)

    if moved := sum(map(has_moved, seen)):
        raise StaleError(
            f"someone has just moved {counted(moved, 'photo')} of these, "
            "so nothing was done: look again"
        )
