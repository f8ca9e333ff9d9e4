"""What an app does besides recognising: looking around, and passing on its visitors' feedback."""

from typing import Annotated

from fastapi import Form, UploadFile
from pydantic import BaseModel, Field

from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.nearby import describe, nearest
from viewcone.coordinator.api.access import Caller, TheServer, guarded_router
from viewcone.coordinator.api.limits import MIB
from viewcone.coordinator.api.privacy import Screen
from viewcone.coordinator.api.server import Server
from viewcone.coordinator.api.shapes import Body
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.field.feedback import Feedback, take_feedback
from viewcone.shared.field.replies import Description, Nearby, Receipt
from viewcone.shared.photos.tags import given_tags
from viewcone.shared.recognizer.languages import given_languages

for_apps = guarded_router("Visitors", Role.APP)
for_feedback = guarded_router("Visitors", Role.APP, 32 * MIB, gate=Server.allow_feedback)
ROUTERS = for_apps, for_feedback


class Surroundings(Body):
    latitude: float
    longitude: float
    radius: Annotated[float, Field(gt=0, le=50_000)] = 5000
    """In metres."""
    limit: Annotated[int, Field(ge=1, le=100)] = 20
    language: str | None = None


class NearbyList(BaseModel):
    items: list[Nearby]


class FeedbackForm(Body):
    right: bool
    landmark: str | None = None
    """What the photo really shows: a landmark's id, own id or name, or `_unknown`."""
    photo: UploadFile | None = None
    """The file that was asked about. A curator will see it, so ask the visitor first."""


@for_apps.post("/v1/landmarks:nearby")
def list_nearby(asked: Surroundings, server: TheServer, screen: Screen) -> NearbyList:
    """Nearest first, with or without photos. It is a POST so that no proxy logs the position."""
    position = asked.latitude, asked.longitude
    given_tags(*position)
    languages, catalogue = given_languages(asked.language), read_catalogue(server.store)

    def described(landmark: Landmark) -> Description:
        return describe(catalogue, screen.landmark(catalogue, landmark), languages)

    return NearbyList(items=nearest(catalogue, position, asked.radius, asked.limit, described))


@for_feedback.post("/v1/answers/{answer_id}/feedback")
def give_feedback(
    answer_id: str,
    form: Annotated[FeedbackForm, Form(media_type="multipart/form-data")],
    server: TheServer,
    caller: Caller,
) -> Receipt:
    """Say whether an answer was right. Only the key that asked may, and it counts once."""
    asked = server.signer.read(answer_id, caller.id)
    photo = form.photo.file.read() if form.photo and form.photo.size else None
    feedback = Feedback(form.right, form.landmark, photo)
    return take_feedback(server.store, server.service.settings, server.tally, asked, feedback)
