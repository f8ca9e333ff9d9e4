"""What a model is: a recipe, the photos that it learnt from, and the keys of its parts."""

from typing import Self

from pydantic import BaseModel

from viewcone.shared.catalogue.records import Catalogue
from viewcone.shared.config import Recipe
from viewcone.shared.errors import NotFoundError
from viewcone.shared.groups import taking_turns
from viewcone.shared.store import keys
from viewcone.shared.store.changing import read_or_restore
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store, parse_record

VOCABULARY_PHOTOS = 400


class Snapshot(BaseModel):
    """Which photo showed which landmark at one moment. Ids only: no names and no positions."""

    landmarks: dict[str, list[str]]
    negatives: list[str] = []

    @classmethod
    def of(cls, catalogue: Catalogue) -> Self:
        ids = {
            landmark: sorted(photo.id for photo in photos)
            for landmark, photos in catalogue.photos_by_landmark().items()
        }
        negatives = ids.pop(None, [])
        return cls(
            landmarks={key: ids[key] for key in sorted(filter(None, ids))}, negatives=negatives
        )

    def labels(self) -> dict[str, str | None]:
        """Each photo's landmark, or None for a negative."""
        known = {photo: landmark for landmark, ids in self.landmarks.items() for photo in ids}
        return {**known, **dict.fromkeys(self.negatives)}

    def spread(self, seed: int) -> list[str]:
        """Every photo, in a random order in which the landmarks take turns."""
        photos, labels = zip(*sorted(self.labels().items()), strict=True)
        return [photos[index] for index in taking_turns([each or "" for each in labels], seed)]

    def without(self, photos: set[str]) -> "Snapshot":
        kept = {key: sorted(set(ids) - photos) for key, ids in self.landmarks.items()}
        return Snapshot(
            landmarks={key: ids for key, ids in kept.items() if ids},
            negatives=sorted(set(self.negatives) - photos),
        )


class Design(BaseModel):
    """Everything that a model is built from."""

    recipe: Recipe
    # What every landmark depends on is learnt from these photos, until it is rebuilt.
    frozen: Snapshot
    current: Snapshot
    # The vocabulary goes stale long before the phrases do, so it may be of a later moment.
    vocabulary: Snapshot | None = None

    @property
    def photos(self) -> set[str]:
        """Every photo that a part is learnt from."""
        snapshots = self.frozen, self.current, self.vocabulary
        return {photo for each in snapshots if each for photo in each.labels()}

    def without(self, photos: set[str]) -> Self:
        """Whatever was to be learnt from one of these is learnt from the photos that are left."""
        current = self.current.without(photos)
        older = {"frozen": self.frozen, "vocabulary": self.vocabulary}
        spoilt = [name for name, each in older.items() if each and photos & each.labels().keys()]
        return self.model_copy(update=dict.fromkeys(["current", *spoilt], current))


class Manifest(BaseModel):
    design: Design
    # Keys by role. A role that every landmark has is in the order of `design.current.landmarks`.
    parts: dict[str, list[str]]

    @property
    def id(self) -> str:
        return keys.digest(self.parts, self.design.current.model_dump())[:12]

    def part_keys(self) -> list[str]:
        return [key for role in self.parts.values() for key in role]


def manifest_key(model: str) -> str:
    return keys.MANIFESTS + model


def load_manifest(store: Store, model: str) -> Manifest:
    try:
        data = read_or_restore(store, manifest_key(model), keys.spare(manifest_key(model))).data
    except NotFoundError:
        raise LostObjectError(manifest_key(model)) from None
    return parse_record(data, Manifest)


def save_manifest(store: Store, manifest: Manifest) -> None:
    # Parts can be built again from their manifest, but a manifest from nothing.
    for key in (keys.spare(manifest_key(manifest.id)), manifest_key(manifest.id)):
        store.save(key, manifest)
