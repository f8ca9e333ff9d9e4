"""A photo's regions, in its own pixels. Only a process that may decode photos runs these."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from pydantic import BaseModel, Field

from viewcone.shared.catalogue.directory import find_photo
from viewcone.shared.catalogue.records import Photo
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import BadInputError, ConflictError
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.regions import Kind, Polygon, Region
from viewcone.shared.store.store import Store

Corners = Sequence[tuple[float, float]]
Size = tuple[int, int]

MOST_CORNERS = 64
_OVERHANG = 0.02  # a hand that draws to the edge goes a little beyond it


class RegionView(BaseModel):
    id: str | None = Field(description="Null for a proposal, or a part that the model found here.")
    kind: Kind
    name: str
    fields: dict[str, str]
    outline: list[tuple[float, float]] = Field(
        description="[x, y] corners in the upright photo's pixels. Empty if the part is not here."
    )

    @classmethod
    def of(cls, region: Region, size: Size) -> "RegionView":
        outline = (np.reshape(region.outline, (-1, 2)) * size).round(1).tolist()
        names = {"kind": region.kind, "name": region.name, "fields": region.fields}
        return cls.model_validate({"id": region.id or None, "outline": outline, **names})


class Regions(BaseModel):
    width: int
    height: int
    items: list[RegionView] = Field(
        description="The regions drawn here, and then the parts that the model found."
    )
    parts: list[str] = Field(description="The names of all its landmark's parts.")
    is_learnt: bool = Field(
        description="Whether the published model has this photo. Until then, its parts are unused."
    )


def size_of(store: Store, photo: str) -> Size:
    header = read_header(store.original(photo))
    return header.width, header.height


def box_corners(left: float, top: float, width: float, height: float) -> Corners:
    return [(left, top), (left + width, top), (left + width, top + height), (left, top + height)]


def in_shares(corners: Corners, size: Size) -> Polygon:
    if not corners:
        return ()
    if not 3 <= len(corners) <= MOST_CORNERS:
        raise BadInputError(f"a region has from 3 to {MOST_CORNERS} corners")
    shares = np.divide(corners, size)
    if not (np.abs(shares - 0.5) <= 0.5 + _OVERHANG).all():
        raise BadInputError(f"the region must lie in the photo, of {size[0]} × {size[1]} px")
    shares = shares.clip(0, 1).round(5)
    if (np.linalg.svd((shares - shares.mean(axis=0)) * size, compute_uv=False) < 1).any():
        raise BadInputError("the region has no area: give it in pixels")
    return tuple(map(tuple, shares.tolist()))


def regions_of(store: Store, reference: str) -> Regions:
    catalogue = read_catalogue(store)
    photo = find_photo(catalogue, reference)
    size, (carried, is_learnt) = size_of(store, photo.id), _carried_to(store, photo)
    parts = {region.name: region for _, region in catalogue.parts_of(photo.landmark)}
    drawn = {region.name for region in photo.details.regions}
    others = (
        Region("", "part", outline, name, parts[name].fields)
        for name, outline in sorted(carried.items())
        if name in parts.keys() - drawn
    )
    return Regions(
        width=size[0],
        height=size[1],
        items=[RegionView.of(it, size) for it in (*photo.details.regions, *others)],
        parts=sorted(parts),
        is_learnt=is_learnt,
    )


def proposed_blurs(store: Store, reference: str) -> list[RegionView]:
    """Boxes round what looks like people and vehicles, and is not blurred yet."""
    from viewcone.shared.features.weights import PINNED
    from viewcone.shared.models.networks import network_of
    from viewcone.shared.photos.pixels import decode_colour
    from viewcone.shared.scoring.movers import LONGEST_SIDE, boxes_of_movers

    photo = find_photo(read_catalogue(store), reference)
    used = (entry.training_options for entry in REGISTRY.read(store).models.values())
    if not any(it.deep and it.deep.digest == PINNED.digest for it in used):
        raise ConflictError("people and vehicles are found by the network: train a model with it")
    colour = decode_colour(store.original(photo.id), LONGEST_SIDE)
    boxes = boxes_of_movers(colour, network_of(store, PINNED), photo.details.outlines("blur"))
    size = size_of(store, photo.id)
    return [RegionView.of(Region("", "blur", it), size) for it in boxes]


def _carried_to(store: Store, photo: Photo) -> tuple[dict[str, Polygon], bool]:
    """The parts that the published model finds in a photo, and whether it has learnt the photo."""
    from viewcone.shared.pipelines.steps.loader import open_model
    from viewcone.shared.recognizer.current import CurrentLandmarks
    from viewcone.shared.recognizer.model import Model

    def look(model: Model, current: CurrentLandmarks) -> tuple[dict[str, Polygon], bool]:
        landmark = photo.landmark or ""
        for number in current.numbering.photos_of(current.metadata.learnt_as(landmark)).tolist():
            if model.part_finder and current.numbering.photo_id(number) == photo.id:
                found = model.part_finder.in_references(landmark, current).get(number, {})
                return {name: tuple(it.clip(0, 1).tolist()) for name, it in found.items()}, True
        return {}, False

    with suppress(ConflictError):  # no model is published
        return open_model(store, REGISTRY.read(store).find(None).id).use(look, store.scope)
    return {}, False
