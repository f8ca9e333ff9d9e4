"""A photo on its way in: what its folder or table says of it, and what its own file says."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from viewcone.shared.catalogue.records import Details
from viewcone.shared.names import UNKNOWN_FOLDER
from viewcone.shared.photos.tags import NO_SIDECAR, NO_TAGS, Sidecar, Tags

ERASED_PATH = "(an erased photo)"
UNGROUPED = "-"


@dataclass(frozen=True, slots=True)
class IncomingPhoto:
    """One file of an ingest, with what its folder or row says. None leaves a detail as it is."""

    photo: str
    source: str
    landmark: str | None = None  # with no own id either, the photo is a negative
    landmark_own_id: str | None = None
    tags: Tags = NO_TAGS
    own_id: str | None = None
    author: str | None = None
    licence: str | None = None
    source_page: str | None = None
    showable: bool | None = None
    # A table's row corrects a photo's label. A second folder only contradicts it.
    from_table: bool = False
    sidecar: Sidecar = NO_SIDECAR
    # Of a file on disk: see `FileRecord`.
    file_key: str | None = None
    file_stamp: str | None = None
    picture: str | None = None  # see `picture_id`

    @property
    def is_blank(self) -> bool:
        """Whether it was erased, and so reduced to its hashes."""
        return self.source == ERASED_PATH

    @property
    def label(self) -> str:
        return self.landmark or self.landmark_own_id or UNKNOWN_FOLDER


@dataclass(frozen=True, slots=True)
class FileMetadata:
    """What a photo's file says, or why it cannot be read."""

    recorded: Tags = NO_TAGS
    taken_at: datetime | None = None
    camera: str | None = None
    fingerprint: str | None = None
    error: str | None = None
    author: str | None = None
    licence: str | None = None


@dataclass(frozen=True, slots=True)
class Piled:
    """A photo of the pile: it is stored and read, and waits to be given a landmark."""

    incoming: IncomingPhoto
    file_metadata: FileMetadata
    scope: str = ""  # the id of the scope that it was added within
    group: str = UNGROUPED  # groups are shown in the order of these ids
    is_one_place: bool = False  # False for photos that match no other
    # The landmark that is proposed.
    landmark: str | None = None
    confidence: float = 0
    basis: Literal["model", "position"] | None = None
    is_ticked: bool = False
    decided_by: str | None = None  # the change that added it or left it out


def with_incoming(details: Details, incoming: IncomingPhoto) -> Details:
    if incoming.sidecar != NO_SIDECAR:
        details = with_file(details, incoming.sidecar)
    return replace(
        details,
        tags=details.tags if incoming.tags == NO_TAGS else incoming.tags.over(details.tags),
        own_id=incoming.own_id or details.own_id,
        author=incoming.author or details.author,
        licence=incoming.licence or details.licence,
        source_page=incoming.source_page or details.source_page,
        showable=details.showable if incoming.showable is None else incoming.showable,
    )


def with_file(
    details: Details, sidecar: Sidecar, file_metadata: FileMetadata | None = None
) -> Details:
    """A file's credit fills a gap, and replaces only what the file said before."""
    before, own = details.from_file, file_metadata or details.from_file
    now = Sidecar(sidecar.tags, sidecar.author or own.author, sidecar.licence or own.licence)
    if sidecar.is_unread:  # it may well say what it said before
        tags = before.tags.over(now.tags)
        now = Sidecar(tags, before.author or now.author, before.licence or now.licence)
    return replace(
        details,
        from_file=now,
        author=now.author if details.author == before.author else details.author,
        licence=now.licence if details.licence == before.licence else details.licence,
    )
