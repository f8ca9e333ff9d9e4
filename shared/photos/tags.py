"""What a phone knew when it took a photo."""

import math
from dataclasses import dataclass, field
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from viewcone.shared.errors import BadInputError

USUAL_GPS_ERROR_M = 15.0  # a smaller reported error is not believed

Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Heading = Annotated[float, AfterValidator(lambda degrees: degrees % 360)]


class Tags(BaseModel):
    """Position in WGS 84 degrees, its reported error, and heading clockwise from true north."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    latitude: Latitude | None = None
    longitude: Longitude | None = None
    accuracy_m: Annotated[float, Field(ge=0)] | None = None
    heading: Heading | None = None

    @model_validator(mode="after")
    def _position_is_whole(self) -> Self:
        if self.latitude is not None and self.longitude is None:
            raise ValueError(f"latitude {self.latitude} has no longitude")
        if self.longitude is not None and self.latitude is None:
            raise ValueError(f"longitude {self.longitude} has no latitude")
        return self

    @property
    def position(self) -> tuple[float, float] | None:
        if self.latitude is None or self.longitude is None:
            return None
        return self.latitude, self.longitude

    def over(self, recorded: "Tags") -> "Tags":
        """These tags, with their gaps filled from `recorded`."""
        if self is NO_TAGS:
            return recorded
        located = self if self.position else recorded
        return Tags(
            latitude=located.latitude,
            longitude=located.longitude,
            accuracy_m=located.accuracy_m if self.accuracy_m is None else self.accuracy_m,
            heading=recorded.heading if self.heading is None else self.heading,
        )


NO_TAGS = Tags()


@dataclass(frozen=True, slots=True)
class Sidecar:
    """What the files beside a photo say."""

    tags: Tags = NO_TAGS  # these beat the photo's own
    author: str | None = None
    licence: str | None = None
    # One of them is there, but cannot be read. A photo's version is a hash of the repr.
    is_unread: bool = field(default=False, repr=False)


NO_SIDECAR = Sidecar()


def given_tags(
    latitude: float | None = None,
    longitude: float | None = None,
    accuracy_m: float | None = None,
    heading: float | None = None,
) -> Tags:
    """Tags that a person gave, or a BadInputError that names the one at fault."""
    # iOS gives -1 for a heading or an accuracy that it does not know.
    accuracy_m, heading = (None if it == -1 else it for it in (accuracy_m, heading))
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
