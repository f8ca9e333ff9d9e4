"""How a photo is recognised. This file has the only loop over views, and the only early exits.

Each view goes the same way: describe ─► retrieve ─► verify ─► weigh. `decide` then judges them all.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from viewcone.shared.features.embedding import GlobalExtractor
from viewcone.shared.features.turns import mirrored
from viewcone.shared.index.regions import covered, may_be_a_thing, most_cover
from viewcone.shared.photos.framing import is_panorama, other_views
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.pixels import decode_colour, decode_preview
from viewcone.shared.photos.tags import Tags
from viewcone.shared.photos.views import WHOLE, Picture
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.decide import decide
from viewcone.shared.recognizer.describe import Describer, Description
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.phrase_reader import PhraseReader
from viewcone.shared.recognizer.retrieve import retrieve
from viewcone.shared.recognizer.surroundings import nearby_photos, scopes_of
from viewcone.shared.recognizer.verify import gather_evidence
from viewcone.shared.recognizer.weigh import Look, weigh


@dataclass(frozen=True)
class Cascade:
    gallery: Gallery
    phrases: PhraseReader | None = None
    network: GlobalExtractor | None = None

    def examine(
        self, photo: bytes, tags: Tags, current: CurrentLandmarks, certain: float
    ) -> list[Look]:
        """It looks no further once a landmark has the odds `certain`."""
        config, width = self.gallery.config, read_header(photo).width
        describer, picture = self.describer, Picture(photo)
        nearby = nearby_photos(current, tags, config.context)
        # In a large catalogue, the camera's neighbourhood comes before all the photos.
        scopes = scopes_of(current, nearby, config.retrieval)
        look = partial(self.look, current=current, nearby=nearby)

        def is_settled(looks: list[Look]) -> bool:
            verdicts = decide(looks, tags, current, config, certain) if certain < np.inf else []
            return any(each.is_visible for each in verdicts)

        # A preview that the file holds is far quicker to decode, and often enough.
        preview = decode_preview(photo, config.views.preview_side)
        if preview is not None and not is_panorama(preview, width, config.views):
            seen = describer.by_network(WHOLE, decode_colour(photo, config.views.preview_side))
            if is_settled(looks := look(describer.with_features(seen, preview), scopes[0])):
                return looks

        # 1. The network. A plain photo that resembles nothing is not worth its local features.
        grey = picture.grey(side := describer.extractor.longest_side)
        seen = describer.by_network(WHOLE, describer.colour(picture))
        if self._resembles_nothing(seen, scopes) and not other_views(grey, width, config.views):
            return look(seen, scopes[-1])

        # 2. Local features. A panorama may hold more landmarks than the first.
        seen = describer.with_features(seen, grey)
        for scope in scopes:
            if is_settled(looks := look(seen, scope)) and not is_panorama(
                grey, width, config.views
            ):
                return looks

        # 3. Other views, where the photo calls for them.
        others = [each for whole in looks for each in self._other_ways(whole)]
        for view in other_views(grey, width, config.views):
            seen = describer.by_network(view, describer.colour(picture, view))
            others.append(describer.with_features(seen, picture.grey(side, view)))
        return looks + [each for seen in others for each in look(seen, scopes[-1])]

    def look(
        self, seen: Description, among: np.ndarray, current: CurrentLandmarks, nearby: np.ndarray
    ) -> list[Look]:
        """One, or none if all these photos have been removed."""
        search = partial(
            retrieve, gallery=self.gallery, current=current, among=among, nearby=nearby
        )
        if not len((found := search(seen)).photos):
            return []
        # A left wing in a mirror matches the right one well, so only the better way is looked at.
        if seen.view == WHOLE and (flipped := mirrored(seen.features, self.gallery.extractor)):
            config, other = self.gallery.config.retrieval, search(Description(WHOLE, flipped))
            ours, theirs = found.kernel.max(), other.kernel.max(initial=0)
            if theirs > config.upright_prior * ours + config.mirror_margin:
                found = search(seen := self.describer.mirrored(seen, flipped))
        candidates = gather_evidence(seen, found, self.gallery, self.phrases, nearby)
        return [weigh(seen, found, candidates, self.gallery)]

    @property
    def describer(self) -> Describer:
        return Describer(self.gallery.extractor, self.network)

    def _resembles_nothing(self, seen: Description, scopes: list[np.ndarray]) -> bool:
        least, embedding = self.gallery.config.fitted.least_cosine, seen.embedding
        return embedding is not None and all(
            self.gallery.cosines(embedding.vector, scope).max() < least for scope in scopes
        )

    def _other_ways(self, whole: Look) -> Iterator[Description]:
        """The photo the right way up, and without what may have got in the way."""
        if whole.found.upright:
            yield self.describer.turned(whole.seen, whole.found.upright)
        match, regions = whole.best_match, self.gallery.config.regions
        if may_be_a_thing(match.support, most_cover(match, regions), regions):
            yield self.describer.masked(whole.seen, covered(match, regions)[0])
