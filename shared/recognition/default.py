"""The default recogniser: matching, verification, phrases and context, under one rule."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from viewcone.shared.context.fit import PLAUSIBLE, fits
from viewcone.shared.curation.suspects import Link
from viewcone.shared.features.local import MATCHING_RECIPE, Features
from viewcone.shared.features.sift import describe
from viewcone.shared.features.turns import turned
from viewcone.shared.index.outline import outline, stands_out
from viewcone.shared.index.rows import prepare_query
from viewcone.shared.index.search import SearchResult, crowd, search
from viewcone.shared.index.similarity import similarity
from viewcone.shared.index.verification import Match
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.models.manifest import Manifest
from viewcone.shared.photos.tags import Tags
from viewcone.shared.phrases.words import PhotoWords
from viewcone.shared.recognition.phrase_reader import PhraseReader
from viewcone.shared.recognition.roster import Roster
from viewcone.shared.recognition.verdict import CANDIDATES, USUAL, Asked, Finding, Standing, Verdict
from viewcone.shared.recognizer.answers import Explanation
from viewcone.shared.scoring.calibration import Calibration
from viewcone.shared.scoring.examination import Hint, examine
from viewcone.shared.scoring.fusion import Ranking, Signals, rank
from viewcone.shared.store.arrays import load_arrays
from viewcone.shared.store.store import Store
from viewcone.shared.training.gallery import load_gallery
from viewcone.shared.training.photo_embeddings import embed, embedder_of
from viewcone.shared.training.photo_features import features_of

# Only so many landmarks' phrases are read: the rest are too far behind for them to matter.
_CONTENDERS = 16
_LEAST_LINK_SUPPORT = 2.0


@dataclass(frozen=True)
class Inquiry:
    """All that was learnt about one query, before the rule is applied."""

    features: Features
    wording: PhotoWords
    found: SearchResult
    clues: Signals
    roster: Roster


class DefaultRecogniser:
    def __init__(self, store: Store, manifest: Manifest) -> None:
        parts = manifest.parts
        self.calibration = load_arrays(store, parts["calibration"][0], Calibration)
        self._gallery = load_gallery(
            store, parts["vocabulary"][0], tuple(parts["rows"]), tuple(parts["embeddings"])
        )
        self._phrases = PhraseReader(store, manifest)
        self._weights = manifest.design.recipe.deep
        self._roster: Roster | None = None
        if self._weights:
            embedder_of(self._weights)

    def judge(self, photo: bytes, tags: Tags, standing: Standing, asked: Asked = USUAL) -> Verdict:
        weights = self._weights
        embedding = (lambda turns: embed(photo, weights, turns).vector) if weights else None
        inquiry = self.inquire(describe(photo, MATCHING_RECIPE), embedding, tags, standing)
        return self.decide(inquiry, asked)

    def inquire(
        self,
        features: Features,
        embedding: Callable[[int], np.ndarray] | None,
        tags: Tags,
        standing: Standing,
    ) -> Inquiry:
        """`embedding` gives the query's vector after so many quarter turns."""
        gallery, roster = self._gallery, self._roster_of(standing)
        fit = fits(roster.places, tags)
        # Negatives have no place and no phrases, and neither must count against them.
        fit = np.append(fit, fit.max(initial=0))
        query = prepare_query(features, gallery.vocabulary)
        expected = fit >= PLAUSIBLE
        hint = Hint(expected, nearby=expected & roster.is_placed)
        found = examine(gallery.references, query, roster.labels, hint, self.calibration)
        blank = np.zeros(len(fit))
        clues = Signals(found.geometry(), found.kernel(), blank, blank, fit)
        # Phrases and embeddings know only one way up, which the search has just found.
        wording = self._phrases.wording(turned(features, -found.turns))
        if roster.landmarks:
            if embedding:
                alike = similarity(embedding(-found.turns), gallery.embeddings, found.labels)
                clues = replace(clues, similarity=alike)
            clues = replace(clues, phrases=self._phrase_scores(wording, clues, found, roster))
        return Inquiry(features, wording, found, clues, roster)

    def decide(self, inquiry: Inquiry, asked: Asked = USUAL) -> Verdict:
        landmarks = inquiry.roster.landmarks
        if not landmarks:
            return Verdict([], named=False, context="not used")
        ranking = self._ranking(inquiry.clues, inquiry.found)
        bar = float(self.calibration.bar(crowd(inquiry.clues.geometry))) * asked.strictness
        places = np.flatnonzero(ranking.classes < len(landmarks))[:CANDIDATES]
        findings = [self._finding(inquiry, ranking, place, bar) for place in places]
        # A negative photo that matches best says that there is no landmark.
        named = bool(places[0] == 0 and ranking.sights[0] > bar)
        best = int(ranking.classes[places[0]])
        return Verdict(
            findings,
            named,
            context=self._context_text(inquiry, best, named),
            explanation=self._explanation(inquiry, best) if asked.explain else None,
        )

    def neighbours(self, context: StepContext, photo: str, standing: Standing) -> list[Link]:
        """A reference photo's verified matches among the others, best first."""
        gallery = self._gallery
        query = prepare_query(features_of(context, photo, MATCHING_RECIPE), gallery.vocabulary)
        itself = np.array([other == photo for other in gallery.photos])
        found = search(gallery.references, query, self._roster_of(standing).labels.changed(itself))
        return [
            Link(gallery.photos[match.photo], match.support)
            for match in found.matches
            if match.support >= _LEAST_LINK_SUPPORT
        ]

    def _roster_of(self, standing: Standing) -> Roster:
        if self._roster is None or self._roster.standing is not standing:
            self._roster = Roster(self._gallery.photos, standing)
        return self._roster

    def _phrase_scores(
        self, wording: PhotoWords, clues: Signals, found: SearchResult, roster: Roster
    ) -> np.ndarray:
        contenders = rank(clues, found.labels.photo_counts() > 0, self.calibration).classes
        read = np.isin(roster.classifier_classes, contenders[:_CONTENDERS])
        scores = np.full(roster.labels.classes, -np.inf)
        np.maximum.at(
            scores, roster.classifier_classes[read], self._phrases.scores(wording, read)[read]
        )
        scores[-1] = scores.max()
        return scores

    def _ranking(self, clues: Signals, found: SearchResult) -> Ranking:
        """The rule's ranking, except that of two landmarks in plain view the larger leads."""
        ranking = rank(clues, found.labels.photo_counts() > 0, self.calibration)
        leaders = ranking.classes[:2]
        clear = self.calibration.clear(crowd(clues.geometry))
        both_clear = (clues.geometry[leaders] > clear).sum() == 2
        if both_clear and leaders.max() < found.labels.landmarks:
            first, second = (outline(found.matches_of(label)) for label in leaders)
            if stands_out(second, first):
                order = np.r_[1, 0, 2 : len(ranking.classes)]
                return Ranking(ranking.classes[order], ranking.sights[order], ranking.confidences)
        return ranking

    def _finding(self, inquiry: Inquiry, ranking: Ranking, place: int, bar: float) -> Finding:
        label = ranking.classes[place]
        finding = Finding(inquiry.roster.landmarks[label], float(ranking.confidences[place]))
        matches = inquiry.found.matches_of(label)
        if not matches:
            return finding
        corners = outline(matches) if ranking.sights[place] > bar else None
        return replace(
            finding,
            reference=self._gallery.photos[matches[0].photo],
            matches=len(matches[0].weights),
            outline=None if corners is None else (corners + 0.5) / inquiry.features.frame,
        )

    def _context_text(self, inquiry: Inquiry, best: int, named: bool) -> str:
        fit = inquiry.clues.fit
        if not fit.any():
            return "not used"
        if fit.max() < PLAUSIBLE:
            return "no landmark was nearby, so content alone decided"
        if not named:
            return "no nearby landmark matched"
        unaided = self._ranking(replace(inquiry.clues, fit=0 * fit), inquiry.found).classes[0]
        if unaided != best and unaided != len(inquiry.roster.landmarks):
            return f"chose it over {inquiry.roster.landmarks[unaided].name}"
        return "agreed" if fit[best] >= PLAUSIBLE else "overruled by a clear match"

    def _explanation(self, inquiry: Inquiry, label: int) -> Explanation:
        features = inquiry.features
        matches = [self._ends(each, features) for each in inquiry.found.matches_of(label)[:1]]
        classifiers = np.flatnonzero(inquiry.roster.classifier_classes == label)[:1]
        phrases = [self._phrases.voters(features, inquiry.wording, each) for each in classifiers]
        return Explanation(
            matches=matches[0].tolist() if matches else [],
            phrases=phrases[0].tolist() if phrases else [],
        )

    def _ends(self, match: Match, features: Features) -> np.ndarray:
        frame = self._gallery.references.rows[match.photo].frame
        shares = match.query_points / features.frame, match.reference_points / frame
        return np.hstack(shares).round(4)
