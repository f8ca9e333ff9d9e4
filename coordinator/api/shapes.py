"""What requests and replies have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, ConfigDict, Field

from viewcone.shared.photos.declination import declination
from viewcone.shared.photos.tags import Tags, given_tags

T = TypeVar("T")
V = TypeVar("V")


Only = Annotated[
    str | None,
    Query(description="FIELD=VALUE. Only the key's landmarks that have this value are considered."),
]
Languages = Annotated[
    str,
    Query(description="The languages that are wanted, best first, such as `fr` or `pt-BR, es`."),
]
Strictness = Annotated[float, Field(ge=0, le=100)]


class Body(BaseModel):
    # A misspelt field is an error. The limit on length also makes pydantic refuse invalid Unicode.
    model_config = ConfigDict(extra="forbid", str_max_length=100_000, use_attribute_docstrings=True)


class TagFields(Body):
    latitude: float | None = None
    """In degrees, WGS 84. A position or heading given here overrides the photo's own tags."""
    longitude: float | None = None
    """In degrees, WGS 84."""
    accuracy: float | None = None
    """The position's reported error, in metres."""
    heading: float | None = None
    """The camera's direction, in degrees clockwise from true north. -1 means unknown, as on iOS."""
    magnetic: bool = False
    """Whether `heading` is from magnetic north, as a browser's is.

    The server then turns it to true north, if a position is given too.
    """

    def tags(self) -> Tags:
        tags = given_tags(self.latitude, self.longitude, self.accuracy, self.heading)
        if self.magnetic and tags.position and tags.heading is not None:
            return Tags(heading=tags.heading + declination(*tags.position, None)).over(tags)
        return tags


class Page(BaseModel, Generic[V]):
    items: list[V] = Field(description="The items on this page.")
    total: int = Field(description="The number of items on all pages.")
    next_offset: int | None = Field(
        description="The `offset` of the next page. It is null on the last page."
    )


@dataclass(frozen=True)
class Window:
    offset: int
    limit: int

    def of(self, everything: Sequence[T], view: Callable[[Sequence[T]], list[V]]) -> Page[V]:
        """One page of a list. Only that page is given to `view`."""
        end = self.offset + self.limit
        return Page(
            items=view(everything[self.offset : end]),
            total=len(everything),
            next_offset=end if end < len(everything) else None,
        )


async def _window(
    offset: Annotated[int, Query(ge=0, description="The previous page's `next_offset`.")] = 0,
    limit: Annotated[int, Query(ge=1, le=1000, description="The most items on a page.")] = 100,
) -> Window:
    return Window(offset, limit)


Paging = Annotated[Window, Depends(_window)]
