"""Training, comparing and publishing models."""

from functools import partial
from typing import Annotated

from fastapi import Query
from pydantic import Field

from viewcone.coordinator.actions.candidates import ModelReview, review_model
from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.listings import (
    ModelView,
    model_views,
)
from viewcone.coordinator.actions.training import choose_training_options, submit_training
from viewcone.coordinator.api.access import TheServer, guarded_router
from viewcone.coordinator.api.editing import IfMatch
from viewcone.coordinator.api.routes.jobs import JobDetail, Starter
from viewcone.coordinator.api.shapes import Body, Page, Paging
from viewcone.shared.config import Method, TrainingOptions
from viewcone.shared.models import registry
from viewcone.shared.models.registry import REGISTRY

for_admins = guarded_router("Models", Role.ADMIN)
ROUTERS = (for_admins,)

DEFAULTS = TrainingOptions()
PUBLISHED = "which model is published"


class Training(Body):
    method: Method = DEFAULTS.method
    """The default method, or one of the papers' methods."""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = DEFAULTS.seed
    """The seed of the training's random choices."""
    deep: bool | None = None
    """Whether to use learned features.

    If this is left out, they are used unless an earlier training turned them down.
    """
    full: bool = False
    """Also learn the codebook, topics and vocabulary again, which a retraining usually keeps."""
    publish: bool = True
    """Publish the model unless it does worse on the check set. False keeps it as a candidate."""


@for_admins.post("/v1/models", status_code=202)
def train_model(server: TheServer, started: Starter, training: Training | None = None) -> JobDetail:
    """Start a job that trains a model on the catalogue as it is now.

    The published model goes on answering meanwhile.
    """
    asked = training or Training()
    choice = choose_training_options(server.store, asked.method, asked.seed, asked.deep)
    job = submit_training(server.store, choice, asked.full, asked.publish)
    return started(job)


@for_admins.get("/v1/models")
def list_models(server: TheServer, window: Paging) -> Page[ModelView]:
    """List the models, newest first."""
    return window.of(model_views(REGISTRY.read(server.store)), list)


@for_admins.get("/v1/models/{model}/comparison")
def compare_model(
    model: str,
    server: TheServer,
    other: Annotated[
        str | None, Query(description="The other model's id. The default is the published one.")
    ] = None,
    limit: Annotated[
        int | None, Query(ge=1, description="The most entries in each list of differences.")
    ] = None,
) -> ModelReview:
    """Compare this model (`after`) with another (`before`), by their photos and the check set."""
    return review_model(server.store, model, other, limit)


@for_admins.post("/v1/models/{model}/publish")
def publish_model(model: str, server: TheServer, seen: IfMatch) -> ModelView:
    """Publish a model, so that it answers from now on.

    `If-Match` may give the id of the model that you expect to be replacing.
    """
    entry = registry.publish(server.store, model, partial(seen.require, what=PUBLISHED))
    return ModelView(**dict(entry), published=True)


@for_admins.post("/v1/models:rollback")
def roll_back(server: TheServer, seen: IfMatch) -> ModelView:
    """Go back to the model that was published before the current one.

    `If-Match` may give the id of the model that you expect to be replacing.
    """
    entry = registry.roll_back(server.store, partial(seen.require, what=PUBLISHED))
    return ModelView(**dict(entry), published=True)
