"""Checks tags that a person gave, in an option, a form or a table."""

import math

from viewcone.shared.context.tags import Tags
from viewcone.shared.errors import BadInputError


def given_tags(
    latitude: float | None = None,
    longitude: float | None = None,
    accuracy_m: float | None = None,
    heading: float | None = None,
) -> Tags:
    """The values as Tags, or a BadInputError that names the one at fault."""
    for name, value, lowest, highest, allowed in (
        ("latitude", latitude, -90, 90, "between -90 and 90"),
        ("longitude", longitude, -180, 180, "between -180 and 180"),
        ("accuracy", accuracy_m, 0, math.inf, "a distance of 0 metres or more"),
        ("heading", heading, -math.inf, math.inf, "a number of degrees"),
    ):
        if value is not None and not (math.isfinite(value) and lowest <= value <= highest):
            raise BadInputError(f"{name} {value:.15g} is not {allowed}")
    if latitude is not None and longitude is None:
        raise BadInputError(f"latitude {latitude:.15g} was given without a longitude")
    if longitude is not None and latitude is None:
        raise BadInputError(f"longitude {longitude:.15g} was given without a latitude")
    return Tags(latitude=latitude, longitude=longitude, accuracy_m=accuracy_m, heading=heading)
