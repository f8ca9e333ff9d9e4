"""A trained model in memory: from a photo to its answer."""

from collections.abc import Sequence

import numpy as np

from viewcone.shared.config import Config
from viewcone.shared.features.embedding import GlobalExtractor
from viewcone.shared.recognizer.answers import Answer
from viewcone.shared.recognizer.cascade import Cascade
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.default import DefaultMethod
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.method import CANDIDATES, Query, RecognitionMethod
from viewcone.shared.recognizer.numbering import Numbering
from viewcone.shared.recognizer.paper import PaperMethod
from viewcone.shared.recognizer.part_finder import PartFinder, homography_to_query
from viewcone.shared.recognizer.parts import GalleryParts, PhraseParts
from viewcone.shared.recognizer.phrase_reader import PhraseReader
from viewcone.shared.recognizer.surroundings import nearby_landmarks
from viewcone.shared.recognizer.unknown import reason_for, suggestions_of

# An answer repeats these of the candidate that it names.
_OF_THE_NAMED = ("landmark", "landmark_id", "own_id", "reference", "matches", "outline")


class Model:
    def __init__(
        self,
        id_: str,
        config: Config,
        numbering: Numbering,
        phrases: PhraseParts,
        gallery: GalleryParts | None,
        network: GlobalExtractor | None,
    ) -> None:
        self.id, self.config, self.numbering = id_, config, numbering
        reader = PhraseReader(phrases, numbering, config)
        self.cascade = (
            Cascade(Gallery(gallery, numbering, config), reader, network) if gallery else None
        )
        self.part_finder = PartFinder(self.cascade.gallery) if self.cascade else None
        self.method: RecognitionMethod = (
            DefaultMethod(self.cascade) if self.cascade else PaperMethod(reader, config)
        )

    def answer(
        self, query: Query, current: CurrentLandmarks, name: str = "", languages: Sequence[str] = ()
    ) -> Answer:
        tags, found = query.known_tags, self.method.find(query, current)
        candidates = found.candidates[: max(CANDIDATES, found.visible)]
        for candidate in candidates:
            if candidate.outline:
                pixels = np.multiply(candidate.outline, query.picture.size)
                candidate.outline = list(map(tuple, pixels.round(1).tolist()))
        answer = Answer(
            photo=name,
            landmark=None,
            confidence=candidates[0].score if candidates else 0,
            candidates=candidates[:CANDIDATES],
            visible=candidates[: found.visible],
            model=self.id,
            context=found.context,
            context_report=found.context_report,
            explanation=found.explanation,
        )
        if not answer.visible:
            nearby = list(nearby_landmarks(current.metadata, tags, self.config.context).values())
            answer.reason = reason_for(query.picture, found.context_report, nearby)
            answer.suggestions = suggestions_of(answer.candidates, nearby)
        for each in answer.every_candidate() if languages else ():
            if landmark := current.metadata.landmark(each.landmark_id):
                each.landmark, _ = landmark.in_language(languages)
        if not answer.visible:
            return answer
        if self.part_finder:
            size, find = query.picture.size, self.part_finder.in_query
            answer.parts = [
                it for each in found.sightings for it in find(each, current, size, languages)
            ]
            answer.homography = homography_to_query(found.sightings[0], size)
        named = {field: getattr(candidates[0], field) for field in _OF_THE_NAMED}
        leader = current.metadata.landmark(candidates[0].landmark_id)
        fields = leader.in_language(languages)[1] if leader else {}
        return answer.model_copy(update={**named, "fields": fields})
