"""The messages of Google Cloud Vision's `images:annotate`, as its REST interface spells them."""

import base64
import math
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from viewcone.shared.context.geodesy import distances_and_bearings
from viewcone.shared.errors import BadInputError
from viewcone.shared.photos.tags import Tags, given_tags
from viewcone.shared.recognizer.answers import Answer, Candidate
from viewcone.shared.recognizer.languages import tags_among

LANDMARK_DETECTION = ("LANDMARK_DETECTION", 2)  # Google's clients send the number
MOST_IMAGES = 16
# From google.rpc.Code.
INVALID_ARGUMENT, DEADLINE_EXCEEDED, UNIMPLEMENTED, INTERNAL = 3, 4, 12, 13


class Message(BaseModel):
    """Fields that Viewcone has no use for are accepted, and ignored."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_the_default(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if value is not None}
        return given


class LatLng(Message):
    # Protocol buffers leave out a value of zero.
    latitude: float = 0
    longitude: float = 0


class LatLongRect(Message):
    min_lat_lng: LatLng = LatLng()
    max_lat_lng: LatLng = LatLng()

    def tags(self) -> Tags:
        """Its middle, with an error that reaches its farthest corner. It may span the date line."""
        low, high = self.min_lat_lng, self.max_lat_lng
        corners = [(corner.latitude, corner.longitude) for corner in (low, high)]
        for corner in corners:
            given_tags(*corner)
        if low.latitude > high.latitude:
            raise BadInputError("latLongRect: minLatLng lies north of maxLatLng")
        width = high.longitude - low.longitude + 360 * (high.longitude < low.longitude)
        middle = (low.latitude + high.latitude) / 2, math.remainder(low.longitude + width / 2, 360)
        return given_tags(*middle, float(distances_and_bearings(middle, corners)[0].max()))


class ImageContext(Message):
    lat_long_rect: LatLongRect | None = None
    language_hints: list[str] = []


class Image(Message):
    content: str | None = None
    source: dict[str, Any] | None = None

    def data(self) -> bytes:
        if not self.content:
            why = "this server fetches nothing from a URL" if self.source else "there is no image"
            raise BadInputError(f"{why}: send the photo's bytes as image.content")
        try:
            # This takes both alphabets and any padding, as protocol buffers' JSON does.
            return base64.urlsafe_b64decode(self.content + "==")
        except ValueError:
            raise BadInputError("image.content is not base64") from None


class Feature(Message):
    type: str | int = 0
    max_results: Annotated[int, Field(ge=0)] = 0


class AnnotateImageRequest(Message):
    image: Image = Image()
    features: list[Feature] = []
    image_context: ImageContext | None = None

    @property
    def landmark_feature(self) -> Feature | None:
        return next((each for each in self.features if each.type in LANDMARK_DETECTION), None)

    def tags(self) -> Tags:
        area = self.image_context.lat_long_rect if self.image_context else None
        return area.tags() if area and area != LatLongRect() else Tags()

    def languages(self) -> list[str]:
        return tags_among(self.image_context.language_hints if self.image_context else [])


class BatchAnnotateImagesRequest(Message):
    requests: Annotated[list[AnnotateImageRequest], Field(min_length=1, max_length=MOST_IMAGES)]


class Vertex(Message):
    x: int
    y: int


class BoundingPoly(Message):
    vertices: list[Vertex]


class LocationInfo(Message):
    lat_lng: LatLng


class EntityAnnotation(Message):
    mid: str = Field(description="The landmark's own id, or else its id.")
    description: str = Field(description="Its name.")
    score: float = Field(description="The chance, from 0 to 1, that the photo shows it.")
    bounding_poly: BoundingPoly | None = Field(default=None, description="Around what matched.")
    locations: list[LocationInfo] = Field(default=[], description="Where it stands, if known.")


class Status(Message):
    code: int
    message: str


class AnnotateImageResponse(Message):
    landmark_annotations: list[EntityAnnotation] = []
    error: Status | None = None


class BatchAnnotateImagesResponse(Message):
    responses: list[AnnotateImageResponse]


def annotations_of(answer: Answer, feature: Feature) -> list[EntityAnnotation]:
    return [_annotation(each) for each in answer.visible[: feature.max_results or None]]


def _annotation(candidate: Candidate) -> EntityAnnotation:
    annotation = EntityAnnotation(
        mid=candidate.own_id or candidate.landmark_id,
        description=candidate.landmark,
        score=candidate.score,
    )
    if candidate.outline:
        annotation.bounding_poly = _box_around(candidate.outline)
    if candidate.latitude is not None and candidate.longitude is not None:
        place = LatLng(latitude=candidate.latitude, longitude=candidate.longitude)
        annotation.locations = [LocationInfo(lat_lng=place)]
    return annotation


def _box_around(outline: list[tuple[float, float]]) -> BoundingPoly:
    """Four corners, clockwise from the top left, which is what apps expect of Google."""
    across, down = ([round(value) for value in axis] for axis in zip(*outline, strict=True))
    left, top, right, bottom = min(across), min(down), max(across), max(down)
    corners = (left, top), (right, top), (right, bottom), (left, bottom)
    return BoundingPoly(vertices=[Vertex(x=x, y=y) for x, y in corners])
