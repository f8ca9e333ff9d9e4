"""A query's tags: as recorded, left out, or wrong."""

from collections.abc import Callable

from viewcone.shared.context.geodesy import destination
from viewcone.shared.photos.tags import NO_TAGS, Tags

Retagging = Callable[[Tags], Tags]


def as_recorded(tags: Tags) -> Tags:
    return tags


def untagged(_: Tags) -> Tags:
    return NO_TAGS


def moved(metres: float) -> Retagging:
    def move(tags: Tags) -> Tags:
        if tags.position is None:
            return tags
        latitude, longitude = destination(tags.position, 45, metres)
        return tags.model_copy(update={"latitude": latitude, "longitude": longitude})

    return move


def turned_round(tags: Tags) -> Tags:
    heading = None if tags.heading is None else (tags.heading + 180) % 360
    return tags.model_copy(update={"heading": heading})


CONTEXTS: dict[str, Retagging] = {
    "real tags": as_recorded,
    "headings turned by 180°": turned_round,
    "moved by 500 m": moved(500),
    "moved by 5 km": moved(5000),
}
