"""What to photograph next, in order of worth."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from pydantic import BaseModel, Field

from viewcone.coordinator.actions.audit import latest_audit
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.curation.coverage import SIDES, Gap, Lack, gaps_of
from viewcone.shared.feedback.replies import Counts
from viewcone.shared.feedback.report import field_report
from viewcone.shared.names import printable, sort_key
from viewcone.shared.pipelines.audit import AuditResult
from viewcone.shared.store.store import Store

WEEKS = 13
FAILURES_BY_NIGHT = 2  # one may be anything
_ADVICE: dict[Lack, str] = {
    "no photos": "It has no photos",
    "few photos": "It has few photos",
    "missing side": "No photo is from the {}",
    "thin side": "Few photos are from the {}",
    "lone views": "Some photos match no other: take views between them",
    "night": "Visitors fail by night, and no photo is by night",
}


class Errand(BaseModel):
    landmark: str
    landmark_id: str
    lack: Lack
    advice: str = Field(description="What is missing, in English.")
    sides: list[str] = Field(description="The directions, from the landmark, that lack photos.")
    bearing: float | None = Field(
        description="The bearing from the landmark to the middle of `sides`."
    )
    latitude: float | None = Field(description="Where to stand, or else where the landmark is.")
    longitude: float | None
    worth: float = Field(
        description="The share of the landmark's views that is missing, times 1 + its failures."
    )


def errands_of(store: Store, landmark: str | None = None) -> list[Errand]:
    """The gaps of one landmark, or of all. This reads the record of each of their photos."""
    catalogue, audit, errands = read_catalogue(store), latest_audit(store), []
    lone = set(audit.result.lone) if audit and isinstance(audit.result, AuditResult) else set()
    fared = {report.landmark_id: report for report in field_report(store, WEEKS).items}
    every = (
        [LandmarkDirectory(catalogue).find(landmark)] if landmark else catalogue.live_landmarks()
    )
    for each in every:
        counts = fared.get(each.id) or Counts()
        photos, need = list(catalogue.photos_of(each.id)), 1 + counts.missed + counts.nearby
        gaps = gaps_of(each, photos, lone, counts.by_night >= FAILURES_BY_NIGHT)
        errands += [_errand(each.name, each.id, gap, need) for gap in gaps]
    return sorted(errands, key=lambda it: (-it.worth, sort_key(it.landmark)))


def as_gpx(errands: Sequence[Errand]) -> bytes:
    """A waypoint for each errand that has a position, numbered in the order given."""
    gpx = Element(
        "gpx", xmlns="http://www.topografix.com/GPX/1/1", version="1.1", creator="Viewcone"
    )
    for number, it in enumerate((it for it in errands if it.latitude is not None), start=1):
        point = SubElement(gpx, "wpt", lat=f"{it.latitude:.5f}", lon=f"{it.longitude:.5f}")
        SubElement(point, "name").text = f"{number}. {printable(it.landmark)}"
        SubElement(point, "desc").text = it.advice
    return tostring(gpx, "utf-8", xml_declaration=True)


def _errand(name: str, id_: str, gap: Gap, need: float) -> Errand:
    sides, (latitude, longitude) = [SIDES[it] for it in gap.sides], gap.standpoint or (None, None)
    return Errand(
        landmark=name,
        landmark_id=id_,
        lack=gap.lack,
        advice=_ADVICE[gap.lack].format(" or ".join(sides)),
        sides=sides,
        bearing=gap.bearing,
        latitude=latitude,
        longitude=longitude,
        worth=round(gap.share * need, 3),
    )
