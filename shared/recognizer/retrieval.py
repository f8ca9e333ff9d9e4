"""Which photos a query is compared with in full: its neighbourhood, all, or a first stage's."""

from functools import cached_property

import numpy as np

from viewcone.shared.index.links import Link
from viewcone.shared.index.misfiled import relabelled
from viewcone.shared.index.rows import QueryFeatures
from viewcone.shared.index.search import SearchResult, search
from viewcone.shared.photos.tags import NO_TAGS, USUAL_GPS_ERROR_M, Tags
from viewcone.shared.recognizer.current import CurrentLandmarks, Shortlist
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.query_context import QueryContext
from viewcone.shared.tensors import ids_as_rows

_LEAST_LINK_SUPPORT = 2.0
# A fix may be off by twice its error. A much rougher one than this says nothing of most landmarks.
_ERRORS, _MOST_MARGIN_M = 2.1, 1500


def margin_of(tags: Tags) -> float:
    return min(_ERRORS * max(tags.accuracy_m or 0, USUAL_GPS_ERROR_M), _MOST_MARGIN_M)


class Search:
    """One shortlist, searched."""

    def __init__(self, retrieval: "Retrieval", photos: np.ndarray, query: QueryFeatures) -> None:
        current, gallery = retrieval.current, retrieval.gallery
        self.is_complete = len(photos) == len(gallery.roster.photos)
        self.shortlist = current.everything if self.is_complete else current.shortlist(photos)
        self.index, landmarks = gallery.index_of(photos), self.shortlist.landmarks
        # (classes,) masks. The tags speak against neither negatives nor a landmark with no place.
        self.nearby = np.array([*(each.id in retrieval.nearby for each in landmarks), False])
        plausible = self.nearby | [*(each.place is None for each in landmarks), True]
        labels = self.shortlist.labels
        found = search(self.index, query, labels, plausible & self.nearby.any())
        self.found: SearchResult = relabelled(self.index, found)


class Retrieval:
    """For one query, in all its views."""

    def __init__(self, gallery: Gallery, current: CurrentLandmarks, tags: Tags = NO_TAGS) -> None:
        self.gallery, self.current, self._config = gallery, current, gallery.config.retrieval
        self.around = current.around(tags.position, margin_of(tags)) if tags.position else {}
        self.nearby = QueryContext(self.around.values(), tags, gallery.config.context).nearby
        self._count = len(gallery.roster.photos)

    def search(self, query: QueryFeatures) -> Search:
        """The neighbourhood first, and the rest too unless a nearby class leads beyond doubt."""
        near = self._few_of(self._nearby_photos, query)
        if (plausible := self._plausible_photos) is not None:
            first = Search(self, self._with_extras(near, self._few_of(plausible, query)), query)
            geometry = first.found.geometry()
            rival = np.delete(geometry, leader := geometry.argmax()).max(initial=0)
            needed = max(self._config.settling_geometry, self._config.settling_lead * rival)
            if first.nearby[leader] and geometry[leader] > needed:
                return first
        if self._count <= self._config.most_scanned:
            return Search(self, np.arange(self._count), query)
        wide = Search(self, self._with_extras(near, self.gallery.most_alike(query)), query)
        if not len(wide.found.overlay):
            return wide
        # The first stage has found the photos that have the same watermark.
        return self.widened(wide, self.gallery.most_alike(wide.found.query), query)

    def widened(self, earlier: Search, photos: np.ndarray, query: QueryFeatures) -> Search:
        return Search(self, np.union1d(earlier.shortlist.photos, photos), query)

    def rough_rivals(self, earlier: Search, query: QueryFeatures) -> Shortlist:
        """The earlier shortlist, with what another query would add to it."""
        if earlier.is_complete or earlier.nearby[earlier.found.geometry().argmax()]:
            return earlier.shortlist
        photos = np.union1d(earlier.shortlist.photos, self.gallery.most_alike(query))
        return self.current.shortlist(photos)

    def links(self, photo: str, query: QueryFeatures) -> list[Link]:
        """A reference photo's verified matches among the others, best first."""
        gallery, roster = self.gallery, self.gallery.roster
        if self._count <= self._config.most_scanned:
            shortlist = self.current.everything
        else:
            shortlist = self.current.shortlist(self._with_extras(gallery.most_alike(query)))
        own = ids_as_rows([photo])
        labels = shortlist.labels.changed((roster.photos[shortlist.photos] == own).all(axis=1))
        return [
            Link(roster.photo_id(shortlist.photos[match.photo]), match.support)
            for match in search(gallery.index_of(shortlist.photos), query, labels).matches
            if match.support >= _LEAST_LINK_SUPPORT
        ]

    @cached_property
    def _nearby_photos(self) -> np.ndarray:
        albums = [album for album, landmark in self.around.items() if landmark.id in self.nearby]
        return self.gallery.roster.photos_in(albums)

    @cached_property
    def _plausible_photos(self) -> np.ndarray | None:
        """The others that the tags do not speak against, if leaving out the rest saves time."""
        roster, config = self.gallery.roster, self._config
        if not len(self._nearby_photos) or (unplaced := self.current.unplaced) is None:
            return None
        photos = roster.photos_in([*unplaced, len(roster.landmarks)])
        needed = len(photos) + len(self._nearby_photos)
        is_quicker = needed <= min(
            self._count * config.nearby_share, self._count - config.least_saved
        )
        return photos if is_quicker else None

    def _few_of(self, photos: np.ndarray, query: QueryFeatures) -> np.ndarray:
        is_few = len(photos) <= self._config.most_nearby or self._count <= self._config.most_scanned
        return photos if is_few else self.gallery.most_alike(query, photos)

    def _with_extras(self, *photos: np.ndarray) -> np.ndarray:
        extras = np.linspace(0, self._count - 1, self._config.extras, dtype=int)
        return np.unique(np.concatenate([*photos, extras]))
