"""Reference photos' features: extracted once by each extractor, and kept in the store."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from viewcone.shared.config import DEFAULT, FeatureConfig
from viewcone.shared.errors import UnusablePhotoError
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import Features, describe
from viewcone.shared.graph import Step, stage
from viewcone.shared.groups import runs_of
from viewcone.shared.photos.regions import Polygon
from viewcone.shared.recognizer.training.workspace import Workspace

BATCH = 32


class Stored(BaseModel):
    """Proof that something has been derived from each photo of a batch."""


class Described(NamedTuple):
    """Photos, with the steps that store their features."""

    photos: list[str]
    config: FeatureConfig
    extracted: list[Step[Stored]]
    masks: dict[str, list[Polygon]] = {}

    def features(self, context: Workspace, photo: str) -> Features:
        """Fails for an erased photo: a part learnt without it would not be what its key says."""
        if not context.unerased([photo]):
            raise UnusablePhotoError(photo, "it was erased")
        return self.outside_masks(context, photo)

    def outside_masks(self, context: Workspace, photo: str) -> Features:
        features = features_of(context, photo, self.config)
        return features.outside(self.masks[photo]) if photo in self.masks else features


def described(
    photos: Sequence[str], config: FeatureConfig, masks: Mapping[str, list[Polygon]] = {}
) -> Described:
    """An ingest has stored the default extractor's features, and any that is lost is made again."""
    batches = [] if config == DEFAULT.features else runs_of(BATCH, photos)
    own = {photo: masks[photo] for photo in photos if photo in masks}
    return Described(list(photos), config, [extracted(batch, config) for batch in batches], own)


def features_of(context: Workspace, photo: str, config: FeatureConfig) -> Features:
    extractor = local_extractor(config)
    return context.derived(photo, extractor.name, Features, lambda data: describe(data, extractor))


@stage("features", version=2, decodes_photos=True)
def extracted(context: Workspace, photos: list[str], config: FeatureConfig) -> Stored:
    for photo in context.unerased(photos):
        features_of(context, photo, config)
    return Stored()
