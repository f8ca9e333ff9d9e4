"""Writes lists of landmarks that can be edited and imported again."""

import json
from collections.abc import Sequence

from viewcone.coordinator.inputs.columns import heading_key
from viewcone.coordinator.inputs.landmark_table import COLUMNS, FIELD_PREFIX
from viewcone.coordinator.inputs.spreadsheet import ID_PREFIX, csv_bytes
from viewcone.shared.catalogue.landmark_import import LandmarkRow

_TAKEN = {"name", "id"}.union(*(COLUMNS[it] for it in COLUMNS if it not in ("name", "id")))


def landmarks_as_csv(rows: Sequence[LandmarkRow]) -> bytes:
    fields = list(dict.fromkeys(name for row in rows for name in row.fields))
    return csv_bytes(
        [
            "name",
            "id",
            "latitude",
            "longitude",
            *map(_escaped, fields),
            *_viewcone_columns(LandmarkRow()),
        ],
        (
            [
                *(row.name, row.own_id, *(row.position or (None, None))),
                *(*map(row.fields.get, fields), *_viewcone_columns(row).values()),
            ]
            for row in rows
        ),
    )


def landmarks_as_geojson(rows: Sequence[LandmarkRow]) -> bytes:
    return feature_collection(
        [
            (
                row.position,
                {"name": row.name, "id": row.own_id}
                | {_escaped(name): value for name, value in row.fields.items()}
                | _viewcone_columns(row),
            )
            for row in rows
        ]
    )


def feature_collection(points: Sequence[tuple[tuple[float, float] | None, object]]) -> bytes:
    """GeoJSON of positions and their properties."""
    features = [
        {
            "type": "Feature",
            "geometry": position and {"type": "Point", "coordinates": position[::-1]},
            "properties": properties,
        }
        for position, properties in points
    ]
    collection = {"type": "FeatureCollection", "features": features}
    return (json.dumps(collection, ensure_ascii=False, indent=2) + "\n").encode()


def _viewcone_columns(row: LandmarkRow) -> dict[str, str | None]:
    return {
        "viewcone_id": row.landmark_id and ID_PREFIX + row.landmark_id,
        "viewcone_estimate": row.estimate and str(row.estimate),
    }


def _escaped(field: str) -> str:
    """A free field called `name` or `id` is written as `field:name`, to keep it apart."""
    taken = heading_key(field) in _TAKEN or field.startswith(FIELD_PREFIX)
    return FIELD_PREFIX + field if taken else field
