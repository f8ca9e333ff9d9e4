"""What every reader returns."""

import json
from dataclasses import dataclass
from typing import Any

from viewcone.coordinator.inputs.notes import TableNotes


@dataclass(frozen=True, slots=True)
class MapFeature:
    properties: dict[str, str]
    geometry: Any = None  # as in GeoJSON, or just its coordinates
    own_id: str = ""


@dataclass(frozen=True)
class MapFile:
    features: list[MapFeature]
    notes: TableNotes
    crs: str | None = None  # None is WGS 84


def as_texts(members: Any) -> dict[str, str]:
    pairs = members.items() if isinstance(members, dict) else ()
    return {as_text(key): as_text(value) for key, value in pairs}


def as_text(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode().strip()  # JSON can spell a lone surrogate
