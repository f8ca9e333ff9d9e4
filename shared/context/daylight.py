"""Whether it is night. The sun's height is right to a few degrees, which is enough for that."""

import math
from datetime import UTC, datetime, timedelta

_DUSK = math.radians(-6)
_TILT = math.radians(23.44)


def is_night(latitude: float, local_time: datetime) -> bool:
    """A camera's clock is within an hour or two of the sun's."""
    north, day = math.radians(latitude), local_time.timetuple().tm_yday
    declination = -_TILT * math.cos(2 * math.pi * (day + 10) / 365)
    turn = math.radians(15 * (local_time.hour + local_time.minute / 60 - 12))
    height = math.sin(north) * math.sin(declination)
    return height + math.cos(north) * math.cos(declination) * math.cos(turn) < math.sin(_DUSK)


def solar_time(longitude: float, seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC) + timedelta(hours=longitude / 15)
