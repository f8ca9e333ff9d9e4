"""What a query's position and heading say of each class, and saying truly what they did."""

import numpy as np

from viewcone.shared.config import ContextConfig
from viewcone.shared.context.fit import fits_of
from viewcone.shared.index.neighbourhood import Neighbourhood
from viewcone.shared.photos.tags import NO_TAGS, Tags
from viewcone.shared.recognizer.answers import ContextReport, Effect
from viewcone.shared.recognizer.current import CurrentLandmarks, LandmarkInfo

_LEAST_PRECISION = 0.5
_LEAST_FACING = 0.25
_WITHOUT_EFFECT = {
    "not used": "not used",
    "too rough": "the position was too rough to use",
    "nothing nearby": "no landmark was nearby, so content alone decided",
}


class QueryContext:
    def __init__(self, current: CurrentLandmarks, tags: Tags, config: ContextConfig) -> None:
        fits = fits_of(current.places, tags, config)
        self._is_too_rough = 0 < np.nan_to_num(fits.precision).max(initial=0) < _LEAST_PRECISION
        self._fits = fits = fits_of(current.places, NO_TAGS, config) if self._is_too_rough else fits
        fit, self._is_unplaced = fits.fit(config), np.isnan(fits.nearness)
        self._is_near = fits.nearness * fits.precision >= config.plausible
        # Neither negatives nor a landmark with no place must be ruled out for being nowhere.
        self.fit = np.append(
            np.where(self._is_unplaced, config.unplaced * fit.max(initial=0), fit),
            fit.max(initial=0),
        )
        plausible = np.append(self._is_near | self._is_unplaced, True) & self._is_near.any()
        self.neighbourhood = Neighbourhood(plausible, np.append(self._is_near, False))

    def report(self, first: int, displaced: LandmarkInfo | None) -> ContextReport:
        fits = self._fits
        if self._is_unplaced.all():
            return ContextReport(effect="too rough" if self._is_too_rough else "not used")
        near = None if self._is_unplaced[first] else bool(self._is_near[first])
        facing = None if np.isnan(fits.facing[first]) else bool(fits.facing[first] > _LEAST_FACING)
        effect: Effect = "weighed" if self._is_near.any() else "nothing nearby"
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
