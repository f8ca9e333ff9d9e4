"""Examining one query: the photo as it is, then other views, then the network, while in doubt."""

import numpy as np

from viewcone.shared.features.embedding import Embedding, GlobalExtractor
from viewcone.shared.features.local import Features
from viewcone.shared.features.turns import TURNS, mirrored
from viewcone.shared.index.neighbourhood import Neighbourhood
from viewcone.shared.photos.framing import is_wide, other_views
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.views import Picture, View
from viewcone.shared.recognizer.evidence import Evidence
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.phrase_reader import PhraseReader
from viewcone.shared.recognizer.ranking import Claim, rank
from viewcone.shared.recognizer.roster import Roster
from viewcone.shared.scoring.scorer import log_odds


class Examination:
    def __init__(
        self,
        photo: bytes,
        gallery: Gallery,
        phrases: PhraseReader,
        network: GlobalExtractor | None,
        roster: Roster,
        around: Neighbourhood,
    ) -> None:
        self._photo, self._picture, self._around = photo, Picture(photo), around
        self._gallery, self._phrases, self._network, self._roster = (
            gallery,
            phrases,
            network,
            roster,
        )
        self._config, self._extractor = gallery.config, gallery.extractor
        self._grey = self._picture.grey(self._extractor.longest_side)
        self._whole = View(self._grey.shape[1] / self._grey.shape[0])
        self._embeddings: dict[tuple[View, int], Embedding] = {}

    def claims(self, certain: float) -> list[Claim]:
        """It stops once a landmark has `certain` odds, unless a panorama may hold more."""
        features = self._extractor.extract(self._grey)
        flipped, may_stop = (
            mirrored(features, self._extractor),
            not is_wide(self._grey, self._config.views),
        )
        by_view = [self._local_claims(self._whole, features)]
        if (
            may_stop
            and self._is_settled(by_view[0], certain)
            and not self._has_mirror_image(features, flipped)
        ):
            return by_view[0]
        if flipped:
            by_view.append(self._local_claims(self._whole.mirrored(), flipped))
        for view in other_views(self._grey, read_header(self._photo).width, self._config.views):
            grey = self._picture.grey(self._extractor.longest_side, view)
            by_view.append(self._local_claims(view, self._extractor.extract(grey)))
        every = [claim for claims in by_view for claim in claims]
        if not self._network or (may_stop and self._is_settled(every, certain)):
            return every
        by_view = [
            it if self._is_settled(it, certain) else self._learned_claims(it[0].evidence)
            for it in by_view
        ]
        return [claim for claims in by_view for claim in claims]

    def _is_settled(self, claims: list[Claim], certain: float) -> bool:
        no_context = np.zeros(self._roster.labels.classes)
        return rank(claims, no_context, certain, self._config)[0].is_visible

    def _has_mirror_image(self, features: Features, flipped: Features | None) -> bool:
        """A building's left wing, seen in a mirror, is a clear match of its right one."""
        if not flipped:
            return False
        ours, theirs = (
            self._gallery.rough_kernel(it, self._roster.labels) for it in (features, flipped)
        )
        others = np.delete(theirs, ours.argmax())
        return bool(others.max() > self._config.views.mirror_share * ours.max())

    def _local_claims(self, view: View, features: Features) -> list[Claim]:
        return self._scored(
            Evidence(view, features, self._gallery, self._phrases, self._roster, self._around)
        )

    def _learned_claims(self, evidence: Evidence) -> list[Claim]:
        return self._scored(evidence, self._embedding(evidence.view, -evidence.found.turns % TURNS))

    def _embedding(self, view: View, turns: int) -> Embedding:
        assert self._network
        if view.is_mirrored:  # the network sees little difference
            return self._embedding(self._whole, -turns % TURNS).mirrored()
        if (view, turns) not in self._embeddings:
            colour = np.rot90(self._picture.colour(self._network.longest_side, view), turns)
            self._embeddings[view, turns] = self._network.embed(np.ascontiguousarray(colour))
        return self._embeddings[view, turns]

    def _scored(self, evidence: Evidence, embedding: Embedding | None = None) -> list[Claim]:
        found, view, config = evidence.candidates(embedding), evidence.view, self._config.views
        prior = config.mirrored_odds if view.is_mirrored else config.odds if view.project else 1
        scores = log_odds(found.signals, self._config.scoring.scorers[found.scorer]) + np.log(prior)
        return [Claim(*each, evidence) for each in zip(found.classes.tolist(), scores, strict=True)]
