"""How a photo is recognised. This file has the only loop over views, and the only early exits.

Each view goes the same way: describe ─► retrieve ─► verify ─► weigh. `decide` then judges them all.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from viewcone.shared.features.embedding import GlobalExtractor
from viewcone.shared.features.turns import mirrored
from viewcone.shared.index.regions import covered, may_be_a_thing, most_cover
from viewcone.shared.photos.framing import is_panorama, other_views
from viewcone.shared.photos.tags import Tags
from viewcone.shared.photos.views import WHOLE, Picture, View
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.decide import decide
from viewcone.shared.recognizer.describe import Describer, ViewFeatures
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.phrase_reader import PhraseReader
from viewcone.shared.recognizer.retrieve import retrieve, scopes_of
from viewcone.shared.recognizer.surroundings import nearby_photos
from viewcone.shared.recognizer.verify import gather_evidence
from viewcone.shared.recognizer.weigh import Look, weigh


@dataclass(frozen=True)
class Cascade:
    gallery: Gallery
    phrases: PhraseReader | None = None
    network: GlobalExtractor | None = None

    def run(
        self, picture: Picture, tags: Tags, current: CurrentLandmarks, certain: float
    ) -> list[Look]:
        """Stops early once the odds reach `certain`, for one landmark or against them all."""
        config, fine = self.gallery.config, self.describer
        nearby = nearby_photos(current, tags, config.context)
        look = partial(self.look, current=current, nearby=nearby)
        # A panorama may hold more landmarks than the first.
        may_stop = certain < np.inf and not is_panorama(picture.size, config.views)
        coarse = Describer(config.coarse.features, self.network, config.coarse.patches)
        describers = [coarse, fine] if may_stop else [fine]

        @cache
        def by_network(describer: Describer) -> ViewFeatures:
            return describer.by_network(picture, WHOLE)

        @cache
        def by_both(describer: Describer) -> ViewFeatures:
            return describer.with_features(picture, by_network(describer))

        @cache
        def views() -> list[View]:
            grey = picture.grey(config.features.longest_side)
            return other_views(grey, picture.size, config.views)

        # 1. The network. A plain photo that resembles nothing is not worth its local features.
        scopes = scopes_of(seen := by_network(describers[0]), self.gallery, current, nearby)
        if self._resembles_nothing(seen, scopes) and not views():
            return look(seen, scopes[-1])

        # 2. Local features, coarse and then fine.
        for scope in scopes:
            for describer in describers:
                looks = look(by_both(describer), scope)
                decisions = decide(looks, tags, current, config, certain) if may_stop else []
                if any(each.is_visible for each in decisions):
                    return looks
                ways = [way for whole in looks for way in self._other_ways(whole)]
                is_hopeless = all(it.probability * certain < 1 for it in decisions if it.landmark)
                if is_hopeless and not (ways or views()):
                    break

        # 3. Other views, where the photo calls for them.
        others = [describe() for describe in ways]
        others += [fine.with_features(picture, fine.by_network(picture, it)) for it in views()]
        return looks + [each for seen in others for each in look(seen, scopes[-1])]

    def look(
        self, seen: ViewFeatures, among: np.ndarray, current: CurrentLandmarks, nearby: np.ndarray
    ) -> list[Look]:
        """One look at the photos `among`, or none if they have all been removed."""
        search = partial(
            retrieve, gallery=self.gallery, current=current, among=among, nearby=nearby
        )
        if not len((found := search(seen)).photos):
            return []
        # A left wing in a mirror matches the right one well, so only the better way is looked at.
        if seen.view == WHOLE and (flipped := mirrored(seen.features, self.gallery.extractor)):
            config, other = self.gallery.config.retrieval, search(ViewFeatures(WHOLE, flipped))
            ours, theirs = found.kernel.max(), other.kernel.max(initial=0)
            if theirs > config.upright_prior * ours + config.mirror_margin:
                found = search(seen := self.describer.mirrored(seen, flipped))
        candidates = gather_evidence(seen, found, self.gallery, self.phrases, nearby)
        return [weigh(seen, found, candidates, self.gallery)]

    @property
    def describer(self) -> Describer:
        return Describer(self.gallery.config.features, self.network)

    def _resembles_nothing(self, seen: ViewFeatures, scopes: Sequence[np.ndarray]) -> bool:
        if not seen.embedding:
            return False
        # Of several scopes, the last but one is the network's shortlist, which has the best.
        cosines = self.gallery.cosines(seen.embedding.vector, scopes[max(len(scopes) - 2, 0)])
        return cosines.max(initial=0) < self.gallery.config.fitted.least_cosine

    def _other_ways(self, whole: Look) -> Iterator[Callable[[], ViewFeatures]]:
        """The photo turned upright, and the photo with a van, a sign or a stamp masked out."""
        if whole.found.upright:
            yield partial(self.describer.turned, whole.seen, whole.found.upright)
        match, regions = whole.best_match, self.gallery.config.regions
        if may_be_a_thing(match.support, most_cover(match, regions), regions):
            yield partial(self.describer.masked, whole.seen, covered(match, regions)[0])
