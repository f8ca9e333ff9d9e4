"""Landmarks, photos, models and jobs as lists show them."""

from collections.abc import Iterable
from datetime import datetime
from functools import cache

from pydantic import BaseModel, Field

from viewcone.coordinator.actions.jobs import with_progress
from viewcone.shared import hashes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.landmark_import import LandmarkRow, exported_row
from viewcone.shared.catalogue.publishing import private_among
from viewcone.shared.catalogue.records import Landmark, Photo
from viewcone.shared.config import TrainingOptions
from viewcone.shared.errors import Failure
from viewcone.shared.feedback.replies import Description
from viewcone.shared.jobs.records import Job, StageProgress, State
from viewcone.shared.models.manifest import load_manifest
from viewcone.shared.models.registry import ModelEntry, Registry
from viewcone.shared.models.snapshots import load_spec
from viewcone.shared.store.store import Store
from viewcone.shared.stored_names import WithStoredNames


class LandmarkView(Description):
    """A landmark, as a curator sees it."""

    placed_by: str | None  # "catalogue" or "photos"
    cover: str | None  # the id of a photo to show it by
    private_fields: list[str]  # those of `fields` that apps do not see
    version: str  # changes with all that a person can set


class PhotoView(BaseModel):
    id: str
    photo: str  # the path it was ingested from
    landmark: str | None  # None: a negative
    landmark_id: str | None
    own_id: str | None
    latitude: float | None
    longitude: float | None
    heading: float | None
    author: str | None
    licence: str | None
    source_page: str | None
    showable: bool
    ingest: str
    version: str


class ModelView(ModelEntry):
    published: bool


class JobView(BaseModel):
    id: str = Field(description="It can be followed at `/v1/jobs/{id}`.")
    kind: str = Field(description="Such as `recognize`, `ingest` or `train`.")
    state: State = Field(description="It ends as `done`, `failed` or `cancelled`.")
    summary: str = Field(description="What it was asked, in English words.")
    created_at: datetime = Field(description="When it was accepted.")
    ended_at: datetime | None = Field(description="Null until it has ended.")
    stages: dict[str, StageProgress] = Field(description="How many steps of each kind are done.")
    error: str | None = Field(description="Why it failed, if it did.")
    failures: list[Failure] = Field(description="The photos that it went on without.")


class LandmarkChange(BaseModel):
    landmark: str
    photos_before: int
    photos_after: int


class ModelComparison(WithStoredNames):
    before: str
    after: str
    training_options_used: tuple[TrainingOptions, TrainingOptions]
    same_frozen_parts: bool
    changes: list[LandmarkChange]


def landmark_view(catalogue: Catalogue, landmark: Landmark) -> LandmarkView:
    photos = catalogue.photo_ids_of(landmark.id)
    place = landmark.place
    return LandmarkView(
        id=landmark.id,
        name=landmark.name,
        own_id=landmark.own_id,
        photos=len(photos),
        latitude=place.latitude if place else None,
        longitude=place.longitude if place else None,
        placed_by="catalogue" if landmark.position else "photos" if place else None,
        fields=landmark.fields,
        private_fields=private_among(catalogue, landmark.fields),
        cover=next(iter(photos), None),
        version=landmark_version(landmark),
    )


def landmark_version(landmark: Landmark) -> str:
    return hashes.digest(
        landmark.id, landmark.name, landmark.own_id, landmark.position, landmark.fields
    )[:12]


def photo_version(photo: Photo) -> str:
    return hashes.digest(repr(photo.details))[:12]


def landmark_rows(catalogue: Catalogue) -> list[LandmarkRow]:
    return list(map(exported_row, catalogue.live_landmarks()))


def photo_views(catalogue: Catalogue, photos: Iterable[Photo]) -> list[PhotoView]:
    name_of = cache(catalogue.label_of)
    return [_photo_view(photo, photo.landmark and name_of(photo.landmark)) for photo in photos]


def _photo_view(photo: Photo, landmark: str | None) -> PhotoView:
    tags, details = photo.tags, photo.details
    return PhotoView(
        id=photo.id,
        photo=photo.source,
        landmark=landmark,
        landmark_id=photo.landmark,
        own_id=details.own_id,
        latitude=tags.latitude,
        longitude=tags.longitude,
        heading=tags.heading,
        author=details.author,
        licence=details.licence,
        source_page=details.source_page,
        showable=details.showable,
        ingest=photo.added_by,
        version=photo_version(photo),
    )


def model_views(registry: Registry) -> list[ModelView]:
    return [
        ModelView(**dict(entry), published=entry.id == registry.published)
        for entry in registry.newest_first()
    ]


def job_view(store: Store, job: Job) -> JobView:
    return JobView(
        **job.model_dump(include=set(JobView.model_fields)),
        stages=with_progress(store, job).progress.stages,
        failures=job.result.failed_photos() if job.result else [],
    )


def compare_models(store: Store, catalogue: Catalogue, before: str, after: str) -> ModelComparison:
    old, new = (load_spec(store, load_manifest(store, model).spec) for model in (before, after))
    changes = []
    for landmark in old.current.landmarks | new.current.landmarks:
        then, now = (spec.current.landmarks.get(landmark, []) for spec in (old, new))
        if then != now:
            name = catalogue.landmarks[landmark].name
            changes.append(
                LandmarkChange(landmark=name, photos_before=len(then), photos_after=len(now))
            )
    return ModelComparison(
        before=before,
        after=after,
        training_options_used=(old.training_options, new.training_options),
        same_frozen_parts=(old.training_options, old.frozen) == (new.training_options, new.frozen),
        changes=sorted(changes, key=lambda change: change.landmark),
    )
