"""What the catalogue records of each landmark and each reference photo."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from viewcone.shared.context.place import Place
from viewcone.shared.photos.regions import Kind, Polygon, Region
from viewcone.shared.photos.tags import NO_SIDECAR, NO_TAGS, Sidecar, Tags


@dataclass(frozen=True, slots=True)
class LandmarkCorrection:
    """An ingest's change to a landmark, kept so that it can be undone."""

    job: str
    own_id_before: str | None
    own_id_after: str | None
    was_removed: bool = False
    # A sync followed its folder to another name, or found the folder gone.
    name_before: str | None = None
    folder: str | None = None
    emptied: bool = False
    revived: bool = False  # its files came back


@dataclass(frozen=True, slots=True)
class Landmark:
    id: str
    name: str
    own_id: str | None = None
    # Folders by these names still belong here, after a rename.
    former_names: tuple[str, ...] = ()
    # As a person gave it. It wins over what the photos' tags suggest.
    position: tuple[float, float] | None = None
    place: Place | None = None
    fields: dict[str, str] = field(default_factory=dict)
    added_by: str | None = None  # the ingest job
    # A removed or merged landmark stays on record, for old models and repeated ingests.
    removed: bool = False
    merged_into: str | None = None
    # Gone with its ingest or its folder. Only old models know of it: its name is free again.
    undone: bool = False
    corrections: tuple[LandmarkCorrection, ...] = ()

    @property
    def is_live(self) -> bool:
        return not self.removed and self.merged_into is None


@dataclass(frozen=True, slots=True)
class Details:
    """What people say about a photo, as opposed to what the file says."""

    landmark: str | None = None  # None: a negative, which shows no landmark
    tags: Tags = NO_TAGS
    own_id: str | None = None
    author: str | None = None
    licence: str | None = None
    showable: bool = False
    # Its sidecars' tags, and the credit that came with the file.
    from_file: Sidecar = NO_SIDECAR
    # A photo's version is a hash of this `repr`, which leaves these two out.
    regions: tuple[Region, ...] = field(default=(), repr=False)
    source_page: str | None = field(default=None, repr=False)  # the address that credit links to

    def outlines(self, *kinds: Kind) -> list[Polygon]:
        return [region.outline for region in self.regions if region.kind in kinds]

    @property
    def mask(self) -> list[Polygon]:
        """What a training leaves out."""
        return self.outlines("ignore", "blur")


@dataclass(frozen=True, slots=True)
class Correction:
    """A change to a photo that was already in, kept so that it can be undone."""

    job: str  # the change's id, which for an ingest is its job's
    before: Details | None  # None: the photo had been removed
    after: Details
    filed_under: str | None = None  # as it was before
    source: str | None = None  # as it was before, if the file has moved
    by_hand: bool = False  # not by an ingest, so the mark expires along with its change
    # If an ingest restored a photo whose removal could still be undone, the tombstone that it had.
    removal: "Tombstone | None" = None


@dataclass(frozen=True, slots=True)
class Photo:
    id: str
    source: str  # the path it was ingested from
    details: Details
    added_by: str  # the ingest job
    # The label that it came with. If `details` has another, a person moved it.
    filed_under: str | None = None
    recorded: Tags = NO_TAGS
    taken_at: datetime | None = None
    camera: str | None = None
    fingerprint: str | None = None  # near-copies have nearly the same
    corrections: tuple[Correction, ...] = ()
    picture: str | None = None  # the same whatever its file's metadata
    has_returned: bool = False  # it came with what it had before its file went

    @property
    def landmark(self) -> str | None:
        return self.details.landmark

    @property
    def tags(self) -> Tags:
        return self.details.tags.over(self.details.from_file.tags.over(self.recorded))


@dataclass(frozen=True, slots=True)
class Tombstone:
    """What the catalogue keeps of a photo that is out. It has two jobs.

    It holds the names by which an erasure or a sync finds the photo. `Tombstone.of` gives those
    of a live photo too, so that one search covers both: only one in `Catalogue.tombstones` means
    that its photo is out. And it holds what an undo, or the file's return, needs to restore it.
    """

    source: str | None = None
    own_id: str | None = None
    author: str | None = None
    fingerprint: str | None = None
    replaced_by: str | None = None  # the photo that its file was saved again as
    # The sync or change that took it out. Its record and its original stay a while, for an undo.
    taken_by: str | None = None
    photo: Photo | None = None
    picture: str | None = None
    # Once that record has gone, what the photo gets back if its file returns.
    details: Details | None = None
    filed_under: str | None = None
    landmark: str | None = None  # the last that it was under, which says which scope may erase it

    @classmethod
    def of(cls, photo: Photo) -> Self:
        names = photo.source, photo.details.own_id, photo.details.author, photo.fingerprint
        return cls(*names, picture=photo.picture, landmark=photo.landmark)

    def awaiting_return(self, photo: Photo) -> Self:
        """No undo can restore the photo any more, but its file's return brings its details back."""
        return replace(self, photo=None, details=photo.details, filed_under=photo.filed_under)


@dataclass(frozen=True, slots=True)
class FileRecord:
    """The photos that a file held when it had this stamp, so that a sync need not read it."""

    stamp: str
    photos: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Change:
    """An ingest or a curator's decision, as the list of changes has it."""

    id: str
    made_at: datetime
    is_ingest: bool = False
    scope: tuple[str, ...] = ()  # the scope that it was made within
    summary: str = ""
    shown: tuple[str, ...] = ()  # a few of its photos
    landmarks: tuple[tuple[Landmark, Landmark], ...] = ()  # each before and after
    # Landmarks that already shared a name or own id with one that it removed or merged, as those
    # of different scopes may. They do not stand in the way of its undo.
    namesakes: tuple[str, ...] = ()
    dismissed: tuple[str, ...] = ()
    photos: int = 0  # how many references and checks it touched
    of_checks: bool = False  # the photos that it took out were checks
    undone: bool = False
    left_out: int = 0  # photos that its undo did not reach
