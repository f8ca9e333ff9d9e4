"""Describing a view of the query. A turned, mirrored or masked view needs no new features."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from viewcone.shared.config import FeatureConfig
from viewcone.shared.features import turns
from viewcone.shared.features.embedding import Embedding, GlobalExtractor
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import Features, LocalExtractor
from viewcone.shared.index.regions import at
from viewcone.shared.photos.masks import painted_over
from viewcone.shared.photos.views import Picture, View


@dataclass(frozen=True)
class ViewFeatures:
    view: View
    features: Features
    embedding: Embedding | None = None
    colour: np.ndarray | None = None  # what the network saw


@dataclass(frozen=True)
class Describer:
    config: FeatureConfig
    network: GlobalExtractor | None = None
    patches: int | None = None  # None: as many as a reference photo has

    @cached_property
    def extractor(self) -> LocalExtractor:
        return local_extractor(self.config)

    def by_network(self, picture: Picture, view: View) -> ViewFeatures:
        """The view's embedding. Its local features stay empty until `with_features`."""
        colour, features = None, self.extractor.extract(np.zeros((1, 1), np.uint8))
        if self.network:
            colour = picture.colour(min(self.network.longest_side, self.config.longest_side), view)
        return self._of(view, features, colour)

    def with_features(self, picture: Picture, seen: ViewFeatures) -> ViewFeatures:
        grey = picture.grey(self.config.longest_side, seen.view)
        return replace(seen, features=self.extractor.extract(grey))

    def turned(self, seen: ViewFeatures, quarters: int) -> ViewFeatures:
        colour = None if seen.colour is None else np.rot90(seen.colour, quarters)
        features = turns.turned(seen.features, self.extractor, quarters)
        return self._of(replace(seen.view, turns=quarters), features, colour)

    def mirrored(self, seen: ViewFeatures, features: Features) -> ViewFeatures:
        colour = None if seen.colour is None else seen.colour[:, ::-1]
        return self._of(replace(seen.view, is_mirrored=True), features, colour)

    def masked(self, seen: ViewFeatures, hidden: np.ndarray) -> ViewFeatures:
        """The view without the cells that are set in `hidden`, a coarse grid over it."""
        features = seen.features.only(
            ~hidden[at(hidden, seen.features.points / seen.features.frame)]
        )
        if (colour := seen.colour) is not None:
            size, nearest = colour.shape[1::-1], cv2.INTER_NEAREST
            mask = cv2.resize(hidden.view(np.uint8), size, interpolation=nearest)
            colour = painted_over(colour, mask)
        return self._of(replace(seen.view, is_masked=True), features, colour)

    def _of(self, view: View, features: Features, colour: np.ndarray | None) -> ViewFeatures:
        if not self.network or colour is None:
            return ViewFeatures(view, features)
        embedding = self.network.embed(np.ascontiguousarray(colour), self.patches)
        return ViewFeatures(view, features, embedding, colour)
