"""What a query's position and heading say of each landmark, and saying truly what they did."""

from collections.abc import Iterable
from itertools import compress

import numpy as np

from viewcone.shared.config import ContextConfig
from viewcone.shared.context.fit import fits_of
from viewcone.shared.photos.tags import NO_TAGS, Tags
from viewcone.shared.recognizer.answers import ContextReport, Effect
from viewcone.shared.recognizer.metadata import LandmarkInfo

_LEAST_PRECISION = 0.5
_LEAST_FACING = 0.25
_WITHOUT_EFFECT = {
    "not used": "not used",
    "too rough": "the position was too rough to use",
    "nothing nearby": "no landmark was nearby, so content alone decided",
}


class QueryContext:
    """Of these landmarks, which must include all that the camera may be near."""

    def __init__(
        self, landmarks: Iterable[LandmarkInfo], tags: Tags, config: ContextConfig
    ) -> None:
        places = {landmark.id: landmark.place for landmark in landmarks}
        self._numbers = {id_: number for number, id_ in enumerate(places)}
        fits = fits_of(list(places.values()), tags, config)
        self._is_too_rough = 0 < np.nan_to_num(fits.precision).max(initial=0) < _LEAST_PRECISION
        if self._is_too_rough:
            fits = fits_of(list(places.values()), NO_TAGS, config)
        self._fits, fit, self._is_unplaced = fits, fits.fit(config), np.isnan(fits.nearness)
        self.nearby = set(compress(places, fits.nearness * fits.precision >= config.plausible))
        # Being nowhere rules out neither the negatives, under None, nor a landmark with no place.
        fit = np.where(self._is_unplaced, config.unplaced * (best := fit.max(initial=0)), fit)
        self.fit: dict[str | None, float] = {
            None: best,
            **dict(zip(places, fit.tolist(), strict=True)),
        }

    def report(self, landmark: str, displaced: LandmarkInfo | None) -> ContextReport:
        fits, first = self._fits, self._numbers[landmark]
        if self._is_unplaced.all():
            return ContextReport(effect="too rough" if self._is_too_rough else "not used")
        near = None if self._is_unplaced[first] else landmark in self.nearby
        facing = None if np.isnan(fits.facing[first]) else bool(fits.facing[first] > _LEAST_FACING)
        effect: Effect = "weighed" if self.nearby else "nothing nearby"
        return ContextReport(
            effect=effect, near=near, facing=facing, chosen_over=displaced and displaced.id
        )


def in_words(report: ContextReport, is_named: bool, displaced: LandmarkInfo | None) -> str:
    if report.effect != "weighed":
        return _WITHOUT_EFFECT[report.effect]
    if not is_named:
        return "no nearby landmark matched"
    if displaced:
        return f"chose it over {displaced.name}"
    if report.near is None:
        return "it has no position to compare"
    if not report.near:
        return "overruled by a clear match"
    if report.facing is None:
        return "it was nearby, and there was no heading"
    return "agreed" if report.facing else "it was nearby, but the camera faced away"
