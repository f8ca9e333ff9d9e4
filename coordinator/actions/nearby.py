"""Landmarks in a visitor's language: one by one, or around a position."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.metadata import CatalogueMetadata
from viewcone.shared.catalogue.publishing import plain_language, published_fields
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.context.geodesy import Position, distances_and_bearings
from viewcone.shared.feedback.replies import Description, Illustrated, Nearby
from viewcone.shared.recognizer.answers import Reference
from viewcone.shared.recognizer.languages import translated

_FIRST_RADIUS_M = 250.0


def describe(catalogue: Catalogue, landmark: Landmark, languages: Sequence[str]) -> Description:
    language = plain_language(catalogue, catalogue.landmarks[landmark.id])  # even if it is private
    name, fields = translated(landmark.name, landmark.fields, languages, language)
    place = landmark.place
    return Description(
        id=landmark.id,
        name=name,
        own_id=landmark.own_id,
        photos=len(catalogue.photo_ids_of(landmark.id)),
        latitude=place.latitude if place else None,
        longitude=place.longitude if place else None,
        fields=fields,
    )


def illustrated(catalogue: Catalogue, landmark: Landmark, languages: Sequence[str]) -> Illustrated:
    """A landmark as any app may see it."""
    public = replace(landmark, fields=published_fields(catalogue, landmark))
    showable = (it.id for it in catalogue.photos_of(landmark.id) if it.details.showable)
    picture = CatalogueMetadata(catalogue).reference(next(showable, ""))
    described = describe(catalogue, public, languages)
    return Illustrated(**dict(described), picture=picture and shown_to_apps(picture))


def shown_to_apps(reference: Reference) -> Reference | None:
    return reference.model_copy(update={"source": ""}) if reference.showable else None


def nearest(
    catalogue: Catalogue,
    position: Position,
    radius_m: float,
    limit: int,
    described: Callable[[Landmark], Description],
) -> list[Nearby]:
    """Nearest first. The circle grows only until it holds enough, as a city has very many."""
    reached_m, found = 0.0, list[tuple[float, float, Landmark]]()
    while reached_m < radius_m and len(found) < limit:
        reached_m = min(max(2 * reached_m, _FIRST_RADIUS_M), radius_m)
        around = catalogue.landmarks_around(position, reached_m)
        places = [each.place.position for each in around if each.place]
        sightlines = zip(*distances_and_bearings(position, places), around, strict=True)
        found = sorted((it for it in sightlines if it[0] <= reached_m), key=lambda it: it[0])
    return [
        Nearby(
            **dict(described(landmark)),
            distance_m=round(distance, 1),
            bearing=round(bearing, 1) % 360,
        )
        for distance, bearing, landmark in found[:limit]
    ]
