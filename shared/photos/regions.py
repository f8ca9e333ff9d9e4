"""What a curator draws on a reference photo."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["part", "ignore", "blur"]
# Corners, as shares of the upright photo's width and height.
Polygon = tuple[tuple[float, float], ...]


@dataclass(frozen=True, slots=True)
class Region:
    """A landmark's regions that have the same name are one part, seen in several photos."""

    id: str
    kind: Kind
    outline: Polygon  # a part with no corners is not to be seen in this photo
    name: str = ""
    fields: dict[str, str] = field(default_factory=dict)
