"""Uploaded files as an ingest's delivery, by the rules for folders and tables on disk."""

import shutil
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath

from fastapi import UploadFile

from viewcone.coordinator.actions.deliveries import Delivery
from viewcone.coordinator.api.decoder_pool import DecoderPool
from viewcone.coordinator.api.shapes import TagFields
from viewcone.coordinator.inputs.limits import check_table_size
from viewcone.coordinator.inputs.notes import TableOptions, errors_at
from viewcone.coordinator.inputs.photo_table import parse_photo_table
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import clean_name, printable
from viewcone.shared.photos.folders import FoundPhotos, PhotoFile
from viewcone.shared.photos.formats import SIGNATURE_BYTES
from viewcone.shared.photos.layout import (
    from_album,
    has_video_suffix,
    is_junk,
    is_photo,
    is_video_file,
    landmark_named,
    live_videos,
)
from viewcone.shared.photos.sidecars import SidecarNames, is_sidecar
from viewcone.shared.photos.video_header import is_brief

LONGEST_PATH = 1000


class DeliveryForm(TagFields):
    photos: list[UploadFile]
    """Photos, videos and their sidecars.

    Each file's name is its path, `<landmark>/<photo>`, unless `landmark` or `table` names the
    landmark. In a Google Takeout, each album names a landmark.
    """
    landmark: str | None = None
    """The name of the landmark to file every photo under, or `_unknown`."""
    landmark_id: str | None = None
    """That landmark's id or own id. It overrides `landmark`, as names can be shared or changed."""
    table: UploadFile | None = None
    """A table of the uploaded photos, as `viewcone ingest` reads it."""
    column: list[str] = []
    """COLUMN=HEADING, such as `path=Datei`, for a heading of `table` that is not recognised."""
    crs: str | None = None
    """The coordinate system of the positions in `table`, such as `EPSG:3006`."""
    encoding: str | None = None
    """The text encoding of `table`, such as `cp1252`."""
    author: str | None = None
    """The author of each photo for which `table` names none."""
    licence: str | None = None
    """The licence of each photo for which `table` names none."""
    showable: bool | None = None
    """Whether apps may see these photos."""


class _Spool:
    """Uploads on disk under numbers, so that no name from outside ever becomes a path."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.names: dict[Path, str] = {}
        self._by_file_name: dict[str, list[tuple[PurePosixPath, Path]]] = defaultdict(list)

    def add(self, relative: PurePosixPath, upload: UploadFile) -> Path:
        is_told_by_suffix = is_sidecar(relative.name) or has_video_suffix(relative)
        path = self._reserve(str(relative), relative.suffix if is_told_by_suffix else "")
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        self._by_file_name[relative.name].append((relative, path))
        return path

    def locate(self, written: str) -> Path:
        """The upload whose path ends as a row's does, or the other way round."""
        wanted = _relative(written)
        namesakes = self._by_file_name[wanted.name]
        found = [path for relative, path in namesakes if relative == wanted] or [
            path for relative, path in namesakes if _end_alike(relative, wanted)
        ]
        if len(found) > 1:
            raise BadInputError(f"'{written}' fits {len(found)} uploads: name each with its folder")
        return found[0] if found else self._reserve(written)

    def _reserve(self, name: str, suffix: str = "") -> Path:
        path = Path(self._folder, f"{len(self.names)}{suffix}")
        self.names[path] = printable(name)
        return path


@contextmanager
def delivery_of(
    form: DeliveryForm, decoders: DecoderPool, videos: bool = True
) -> Iterator[Delivery]:
    with tempfile.TemporaryDirectory(prefix="viewcone-upload-") as folder:
        spool, loose, listed = _Spool(folder), FoundPhotos(), FoundPhotos()
        files = _spooled_photos(form, spool, decoders, videos)
        loose.passed_over = len(form.photos) - len(files)
        sidecars = _sidecars(form, files, spool)
        if form.table:
            options = TableOptions.typed(form.column, form.crs, form.encoding)
            with errors_at(printable(form.table.filename or "the table")):
                table = table_in(form.table)
                listed, spool.names = decoders.parse(_listed, table, spool, form.landmark, options)
            unlisted = files.keys() - {file.path for file in listed.photos}
            loose.problems = [(path, "the table has no row for it") for path in sorted(unlisted)]
        else:
            loose.extend(_labelled(files, form))
        if not files:
            raise BadInputError("none of the files is a photo")
        for found in (loose, listed):
            found.photos = [
                _with_fields(replace(file, sidecars=sidecars.get(file.path, ())), form)
                for file in found.photos
            ]
        yield Delivery(loose, listed, spool.names)


def table_in(upload: UploadFile) -> bytes:
    check_table_size(upload.size or 0)
    return upload.file.read()


def _listed(
    table: bytes, spool: _Spool, landmark: str | None, options: TableOptions
) -> tuple[FoundPhotos, dict[Path, str]]:
    """The table's photos, and the spool's names with those of the rows that have no upload."""
    return parse_photo_table(table, spool.locate, landmark, options), spool.names


def _spooled_photos(
    form: DeliveryForm, spool: _Spool, decoders: DecoderPool, videos: bool
) -> dict[Path, PurePosixPath]:
    """Write the photos and videos to disk. Gives the path that each was uploaded under."""
    named = [(_relative(upload.filename or ""), upload) for upload in form.photos]
    files = {}
    for relative, upload in named:
        start = upload.file.read(SIGNATURE_BYTES)
        upload.file.seek(0)
        is_wanted = is_photo(relative, start) or (videos and is_video_file(relative, start))
        if is_wanted and not is_junk(relative):
            files[spool.add(relative, upload)] = relative
    maybe_live = live_videos([relative for relative, _ in named])
    return {
        path: relative
        for path, relative in files.items()
        if not (relative in maybe_live and decoders.run(is_brief, path))
    }


def _sidecars(
    form: DeliveryForm, files: dict[Path, PurePosixPath], spool: _Spool
) -> dict[Path, tuple[Path, ...]]:
    """The sidecars that were uploaded beside each photo."""
    folders: dict[PurePosixPath, dict[str, Path]] = defaultdict(dict)
    for upload in form.photos:
        relative = _relative(upload.filename or "")
        if is_sidecar(relative.name) and not is_junk(relative):
            folders[relative.parent][relative.name] = spool.add(relative, upload)
    names = {it: SidecarNames(folders[it]) for it in {file.parent for file in files.values()}}
    return {
        path: tuple(folders[it.parent][name] for name in names[it.parent].of(it.name))
        for path, it in files.items()
    }


def _relative(name: str) -> PurePosixPath:
    spelled = unicodedata.normalize("NFC", name[-LONGEST_PATH:]).replace("\\", "/")
    # Browsers and curl write a quotation mark in a file's name like this.
    parts = spelled.replace("%22", '"').split("/")
    return PurePosixPath(*(part for part in parts if part != ".."))


def _end_alike(first: PurePosixPath, second: PurePosixPath) -> bool:
    shorter = min(len(first.parts), len(second.parts))
    return first.parts[-shorter:] == second.parts[-shorter:]


def _labelled(files: dict[Path, PurePosixPath], form: DeliveryForm) -> FoundPhotos:
    """Each photo with the landmark that the form names, or else the one that its folder names."""
    name = landmark_named(form.landmark) if form.landmark else None
    if form.landmark or form.landmark_id:
        own_id = clean_name(form.landmark_id) if form.landmark_id else None
        return FoundPhotos([PhotoFile(path, name, landmark_own_id=own_id) for path in files])
    found, non_albums = FoundPhotos(), []
    for path, relative in files.items():
        if len(relative.parts) < 2:
            raise BadInputError(
                f"{relative} has no landmark: give the field `landmark`, "
                f"or name the file like 'Town Hall/{relative}'"
            )
        if in_album := from_album(relative):
            found.photos.append(PhotoFile(path, landmark_named(in_album.parts[0])))
        else:
            non_albums.append(relative.parent.name)
    found.pass_over_non_albums(non_albums)
    return found


def _with_fields(file: PhotoFile, form: DeliveryForm) -> PhotoFile:
    """The form's fields fill whatever a photo's row leaves open."""
    return replace(
        file,
        tags=file.tags.over(form.tags()),
        author=file.author or (clean_name(form.author) if form.author else None),
        licence=file.licence or (clean_name(form.licence) if form.licence else None),
        showable=form.showable if file.showable is None else file.showable,
    )
