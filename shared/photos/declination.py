"""The angle between magnetic and true north, from the World Magnetic Model."""

from datetime import datetime
from functools import cache

from pygeomag import GeoMag, decimal_year_from_date

_EPOCHS = (2010, 2015, 2020, 2025)  # the editions that pygeomag ships, each made for five years
_YEARS_EXTRAPOLATED = 10  # the field drifts steadily for about this long


def declination(latitude: float, longitude: float, when: datetime | None) -> float:
    """Degrees to add to a magnetic heading to make it true.

    An undated photo counts as taken at the newest epoch, so it reads the same on any day.
    """
    year = decimal_year_from_date(when) if when else _EPOCHS[-1]
    year = min(max(year, _EPOCHS[0] - _YEARS_EXTRAPOLATED), _EPOCHS[-1] + _YEARS_EXTRAPOLATED)
    epoch = max((epoch for epoch in _EPOCHS if epoch <= year), default=_EPOCHS[0])
    field = _model(epoch).calculate(latitude, longitude, 0, year, allow_date_outside_lifespan=True)
    return field.d


@cache
def _model(epoch: int) -> GeoMag:
    return GeoMag(base_year=epoch)
