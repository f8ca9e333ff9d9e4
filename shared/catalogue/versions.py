"""Telling which earlier photo a new file is another version of."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from viewcone.shared.catalogue.incoming import FileMetadata, IncomingPhoto
from viewcone.shared.catalogue.records import Tombstone

_MOST_NAMESAKES = 20  # of files that are gone, compared with one that is new
_PATH, _PICTURE, _NAME, _FINGERPRINT = range(4)


def new_versions(
    earlier: Mapping[str, Tombstone],
    new: Sequence[IncomingPhoto],
    metadata_by_photo: Mapping[str, FileMetadata],
    strictly: bool = False,
) -> dict[str, IncomingPhoto]:
    """By earlier photo: the same picture, in a file of the same path, pixels, name or fingerprint.

    `strictly` is for photos that went long ago, whose names say less.
    """
    alike: dict[str | None, list[str]] = defaultdict(list)
    for id_, tombstone in earlier.items():
        for mark in filter(
            None, _marks(tombstone.source or "", tombstone.picture, tombstone.fingerprint)
        ):
            alike[mark].append(id_)
    versions: dict[str, IncomingPhoto] = {}
    paired: set[str] = set()
    for kind in (_PATH, _PICTURE, _NAME, _FINGERPRINT):
        for incoming in new:
            file_metadata = metadata_by_photo[incoming.photo]
            marks = _marks(incoming.source, incoming.picture, file_metadata.fingerprint)
            for id_ in alike[marks[kind]][:_MOST_NAMESAKES]:
                is_free = id_ not in versions and incoming.photo not in paired
                closely = strictly and kind != _PATH
                if is_free and is_same_picture(earlier[id_].fingerprint, file_metadata, closely):
                    versions[id_] = incoming
                    paired.add(incoming.photo)
    return versions


def is_same_picture(
    fingerprint: str | None, file_metadata: FileMetadata, closely: bool = False
) -> bool:
    from viewcone.shared.features import copies  # it loads OpenCV

    if not (fingerprint and file_metadata.fingerprint):
        return False
    bits = next(copies.differences([fingerprint], [file_metadata.fingerprint]))[0]
    return bool(bits <= (copies.SAME_PICTURE if closely else copies.SAME_SCENE))


def _marks(source: str, picture: str | None, fingerprint: str | None) -> tuple[str | None, ...]:
    return source, picture, PurePosixPath(source).stem, fingerprint
