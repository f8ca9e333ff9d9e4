"""Putting one reference photo to the recogniser, with all the others as its references."""

from typing import NamedTuple

import numpy as np

from viewcone.shared.features.local import Features
from viewcone.shared.index.regions import may_be_a_thing, most_cover
from viewcone.shared.index.verification import Match
from viewcone.shared.photos.tags import NO_TAGS
from viewcone.shared.photos.views import WHOLE
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.decide import Decision, decide
from viewcone.shared.recognizer.describe import ViewFeatures
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.retrieve import Retrieved, retrieve
from viewcone.shared.recognizer.verify import best_first, gather_evidence, verify_photos
from viewcone.shared.recognizer.weigh import Look, weigh
from viewcone.shared.scoring.scorer import thing_odds

_NONE = np.empty(0, int)


class CrossMatch(NamedTuple):
    """Phrases are not used, because they were learnt from this very photo."""

    seen: ViewFeatures
    found: Retrieved
    matches: list[Match]  # with photos of the same place, best first
    things: list[Match]  # with photos that only have the same thing in them


def retrieve_others(
    photo: int, features: Features, gallery: Gallery, current: CurrentLandmarks
) -> tuple[ViewFeatures, Retrieved]:
    embedding = gallery.embedding(photo)
    seen = ViewFeatures(WHOLE, features, embedding if embedding.vector.size else None)
    others = np.delete(np.arange(len(gallery.numbering.photos)), photo)
    return seen, retrieve(seen, gallery, current, others, _NONE)


def cross_match(
    photo: int, features: Features, gallery: Gallery, current: CurrentLandmarks
) -> CrossMatch:
    seen, found = retrieve_others(photo, features, gallery, current)
    best = np.argsort(-found.kernel, kind="stable")[: gallery.config.candidates.verified]
    matches: list[Match] = []
    things: list[Match] = []
    for at, match in verify_photos(best.tolist(), found, gallery).items():
        is_thing = _is_thing(seen, found.only(at), match, gallery)
        (things if is_thing else matches).append(match)
    return CrossMatch(seen, found, best_first(matches), best_first(things))


def decisions_for(
    seen: ViewFeatures, found: Retrieved, gallery: Gallery, current: CurrentLandmarks
) -> list[Decision]:
    if not len(found.photos):
        return []
    looks, config = [look_at(seen, found, gallery)], gallery.config
    return decide(looks, NO_TAGS, current, config, config.decision.threshold(bool(seen.embedding)))


def _is_thing(seen: ViewFeatures, one: Retrieved, match: Match, gallery: Gallery) -> bool:
    config = gallery.config
    if not may_be_a_thing(match.support, most_cover(match, config.regions), config.regions):
        return False
    return thing_odds(look_at(seen, one, gallery).signals, config)[0] > 1


def look_at(seen: ViewFeatures, found: Retrieved, gallery: Gallery) -> Look:
    return weigh(seen, found, gather_evidence(seen, found, gallery, None, _NONE), gallery)
