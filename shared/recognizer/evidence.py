"""What one view of a query has in common with the reference photos."""

from copy import copy
from dataclasses import dataclass

import cv2
import numpy as np

from viewcone.shared.features.embedding import Embedding
from viewcone.shared.features.local import Features
from viewcone.shared.features.turns import turned
from viewcone.shared.index.outline import outline, rivals_among
from viewcone.shared.index.patches import patch_support
from viewcone.shared.index.search import SearchResult
from viewcone.shared.photos.views import View
from viewcone.shared.recognizer.answers import Explanation, Reference
from viewcone.shared.recognizer.metadata import LandmarkInfo
from viewcone.shared.recognizer.phrase_reader import PhraseReader
from viewcone.shared.recognizer.retrieval import Retrieval
from viewcone.shared.scoring.signals import Signals, Sizes, signals_of

_NEAREST = 3  # photos of a class, by cosine
_FAINTEST_KERNEL = 0.02
# What a view is of lies in its middle, where the next tile of a panorama does not reach far.
_MIDDLE = 0.5 + 0.35 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_REGION_SIDE = 1000  # OpenCV's polygon functions expect pixels


@dataclass(frozen=True)
class CandidateSignals:
    scorer: str  # the name of the one that weighs such signals
    classes: np.ndarray
    signals: Signals
    rivals: np.ndarray  # (classes, classes) mask


class Evidence:
    def __init__(
        self, view: View, features: Features, retrieval: Retrieval, phrases: PhraseReader
    ) -> None:
        self.view, self._features, self._retrieval = view, features, retrieval
        self._phrases, self._gallery = phrases, retrieval.gallery
        self._config, self.query = self._gallery.config, self._gallery.prepare(features)
        self.search = retrieval.search(self.query)
        # Phrases and embeddings know only one way up, which the search has just found.
        self._words = phrases.words(turned(features, self._gallery.extractor, -self.found.turns))
        self._scored_albums = np.full(len(self._gallery.roster.landmarks), -np.inf)

    @property
    def found(self) -> SearchResult:
        return self.search.found

    def landmark(self, label: int) -> LandmarkInfo | None:
        """None for the negatives."""
        landmarks = self.search.shortlist.landmarks
        return landmarks[label] if label < len(landmarks) else None

    def reference(self, photo: int) -> Reference | None:
        return self._retrieval.current.reference(self.search.shortlist.photos[photo])

    def widened(self, embedding: Embedding) -> "Evidence":
        """Searched again with the photos that the network finds alike, if it lacked any."""
        if self.search.is_complete:
            return self
        wider, nearest = copy(self), self._gallery.nearest(embedding.vector)
        wider.search = self._retrieval.widened(self.search, nearest, self.query)
        return wider

    def candidates(self, embedding: Embedding | None = None) -> CandidateSignals:
        """The classes that lead by any evidence, of local features or of the view's embedding."""
        found, counts = self.found, self.found.labels.photo_counts()
        evidence = {
            "support": np.log1p(found.supports(1)[:, 0]),
            "geometry": found.geometry(),
            "corroboration": found.corroboration(),
            "kernel": np.log(found.kernel() + _FAINTEST_KERNEL),
        }
        if embedding:
            cosines = self.search.index.cosines(embedding.vector)
            nearest = found.labels.best(np.arange(len(cosines)), cosines, _NEAREST)
            evidence["cosine"] = nearest[:, 0]
            evidence["mean cosine"] = nearest.sum(axis=1) / counts.clip(1, _NEAREST)
        present, leaders = np.flatnonzero(counts), self._config.scoring.leaders
        rankings = [(present, each) for name, each in evidence.items() if name != "corroboration"]
        rankings.append((present[self.search.nearby[present]], evidence["kernel"]))
        best = [among[np.argsort(-by[among], kind="stable")[:leaders]] for among, by in rankings]
        classes = np.unique(np.concatenate(best))

        evidence = {name: values[classes] for name, values in evidence.items()}
        evidence["phrases"], scorer = (
            self._phrase_scores(classes),
            "embeddings" if embedding else "local",
        )
        # A model of format 1 has no patches.
        if embedding and self.search.index.embedding(int(cosines.argmax())).patches.size:
            supports = [self._patch_support(embedding, cosines, label) for label in classes]
            evidence["patches"], scorer = np.log1p(supports), "patches"
        rivals = rivals_among([self.region(label) for label in classes], self._config.outlines)
        landmarks = len(present) if self.search.is_complete else len(self._gallery.roster.landmarks)
        sizes: Sizes = {
            "photos": counts[classes],
            "classes": min(landmarks, self._config.scoring.most_classes),
            "words": self.search.index.word_count,
        }
        signals = signals_of(evidence, rivals, sizes, self._config.scoring)
        return CandidateSignals(scorer, classes, signals, rivals)

    def outline(self, label: int) -> np.ndarray | None:
        """(corners, 2) in shares of the photo's width and height."""
        corners = outline(self.found.matches_of(label), self._config.outlines)
        return None if corners is None else self._in_photo(corners)

    def region(self, label: int) -> np.ndarray | None:
        """The part of the photo that a class claims, if that can be told: a convex polygon."""
        best, least = self.found.matches_of(label)[:1], self._config.outlines.apart_support
        corners = self.outline(label) if best and best[0].support >= least else None
        if corners is None and self.view.project:
            corners = self.view.locate(_MIDDLE)
        return (
            None if corners is None else cv2.convexHull((corners * _REGION_SIDE).astype(np.float32))
        )

    def overlay(self) -> np.ndarray:
        """(n, 2) points of a watermark or a stamp, in shares of the photo's width and height."""
        return self._in_photo(self.found.overlay)

    def explanation(self, label: int) -> Explanation:
        matches = phrases = np.empty((0, 4))
        for match in self.found.matches_of(label)[:1]:
            theirs = match.reference_points / self.search.index.rows(match.photo).frame
            matches = np.hstack([self._in_photo(match.query_points), theirs])
        for classifier in self.search.shortlist.albums[label][:1]:
            pairs = self._features.points[self._phrases.voters(self._words, classifier)]
            phrases = self._in_photo(pairs).reshape(-1, 4)
        return Explanation(matches=matches.round(4).tolist(), phrases=phrases.round(4).tolist())

    def _in_photo(self, points: np.ndarray) -> np.ndarray:
        return self.view.locate((points + 0.5) / self._features.frame)

    def _phrase_scores(self, classes: np.ndarray) -> np.ndarray:
        albums = [[*self.search.shortlist.albums, []][label] for label in classes]
        wanted = np.zeros(len(self._gallery.roster.landmarks), bool)
        wanted[[album for own in albums for album in own]] = True
        new = wanted & np.isinf(self._scored_albums)
        self._scored_albums[new] = self._phrases.scores(self._words, new)[new]
        scores = np.where(wanted, self._scored_albums, -np.inf)
        # Negatives have no phrases, which must not count against them. A classifier can be far off.
        return np.arcsinh([scores[own].max() if own else scores.max(initial=0) for own in albums])

    def _patch_support(self, embedding: Embedding, cosines: np.ndarray, label: int) -> float:
        """With the class's nearest photos, and with the one that local features matched best."""
        own = np.flatnonzero(self.found.labels.of_photo == label)
        photos = {*own[np.argsort(-cosines[own])[:_NEAREST]]}
        photos |= {match.photo for match in self.found.matches_of(label)[:1]}
        grids = [it for photo in photos if (it := self.search.index.embedding(photo).patches).size]
        supports = (patch_support(embedding.patches, grid, self._config.patches) for grid in grids)
        return max(supports, default=0)
