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
    seed: Annotated[int, Field(ge=0, lt=2**31)] = DEFAULTS.seed
    deep: bool | None = None
    """With or without learned features. Left out: with, unless they were turned down before."""
    full: bool = False
    """Learn the frozen parts again, too."""
    publish: bool = True


@for_admins.post("/v1/models", status_code=202)
def train_model(server: TheServer, started: Starter, training: Training | None = None) -> JobDetail:
    """Build a model of the catalogue as it is now. Queries go on meanwhile."""
    asked = training or Training()
    choice = choose_training_options(server.store, asked.method, asked.seed, asked.deep)
    job = submit_training(server.store, choice, asked.full, asked.publish)
    return started(job)


@for_admins.get("/v1/models")
def list_models(server: TheServer, window: Paging) -> Page[ModelView]:
    """Newest first."""
    return window.of(model_views(REGISTRY.read(server.store)), list)


@for_admins.get("/v1/models/{model}/comparison")
def compare_model(
    model: str,
    server: TheServer,
    other: str | None = None,
    limit: Annotated[int | None, Query(ge=1)] = None,
) -> ModelReview:
    """How it (`after`) differs from another model (`before`): by default the published one."""
    return review_model(server.store, model, other, limit)


@for_admins.post("/v1/models/{model}/publish")
def publish_model(model: str, server: TheServer, seen: IfMatch) -> ModelView:
    """Let a model answer from now on. The version for `If-Match` is the published model's id."""
    entry = registry.publish(server.store, model, partial(seen.require, what=PUBLISHED))
    return ModelView(**dict(entry), published=True)


@for_admins.post("/v1/models:rollback")
def roll_back(server: TheServer, seen: IfMatch) -> ModelView:
    """Go back to the model that was published before this one, whose id `If-Match` may give."""
    entry = registry.roll_back(server.store, partial(seen.require, what=PUBLISHED))
    return ModelView(**dict(entry), published=True)
