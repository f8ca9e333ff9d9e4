"""Which landmark a group shows: by a model's answers, or else by where its photos were taken."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from viewcone.shared.context.place import place_densities
from viewcone.shared.photos.tags import Tags
from viewcone.shared.phrases.examples import at_most
from viewcone.shared.recognizer.metadata import LandmarkInfo

# People also photograph what is on no list: about one such place in this many square metres.
_AREA_OF_AN_UNLISTED_PLACE = 400**2
_ASKED_OF_A_GROUP = 5
_LEAST_NAMED_SHARE = 1 / 3


class Naming(NamedTuple):
    landmark: str | None = None  # its id
    confidence: float = 0


def by_answers(group: list[str], answer: Callable[[str], Naming]) -> list[tuple[list[str], Naming]]:
    """A model names the group from a few of its photos, or splits it if those disagree."""
    answers = {photo: answer(photo) for photo in at_most(_ASKED_OF_A_GROUP, group)}
    named = [each for each in answers.values() if each.landmark]
    if len({each.landmark for each in named}) <= 1:
        # A model knows a landmark from some sides only, so "unknown" is a weak vote against.
        return [(group, _pooled(named if len(named) >= _LEAST_NAMED_SHARE * len(answers) else []))]
    answers |= {photo: answer(photo) for photo in group if photo not in answers}
    parts = defaultdict(list)
    for photo in group:
        parts[answers[photo].landmark].append(photo)
    return [(part, _pooled([answers[photo] for photo in part])) for part in parts.values()]


def _pooled(alike: Sequence[Naming]) -> Naming:
    return (
        Naming(alike[0].landmark, fmean(each.confidence for each in alike)) if alike else Naming()
    )


def by_tags(tags: Sequence[Tags], landmarks: Sequence[LandmarkInfo]) -> Naming:
    """The likeliest of these, if it is likelier than all the others and an unlisted place."""
    placed = {landmark.id: landmark.place for landmark in landmarks if landmark.place}
    if not placed:
        return Naming()
    odds = place_densities(tags, list(placed.values())) * _AREA_OF_AN_UNLISTED_PLACE
    chance = float(odds.max() / (1 + odds.sum()))
    return Naming(list(placed)[int(np.argmax(odds))], chance) if chance > 0.5 else Naming()
