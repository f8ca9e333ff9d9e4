"""Finds the photos in folders and zips as people keep them."""

import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from viewcone.shared.errors import BadInputError
from viewcone.shared.names import UNKNOWN_FOLDER, counted, printable, some_of
from viewcone.shared.photos.files import (
    ZIP_ENCODING,
    cause_of,
    is_zip,
    name_in_zip,
    names_in,
    read_start,
    status_of,
)
from viewcone.shared.photos.formats import SIGNATURE_BYTES
from viewcone.shared.photos.layout import (
    from_album,
    has_photo_suffix,
    has_video_suffix,
    is_junk,
    is_photo,
    is_video_file,
    landmark_named,
    landmark_of,
    live_videos,
    without_stub,
)
from viewcone.shared.photos.sidecars import SidecarFinder, read_sidecars
from viewcone.shared.photos.tags import NO_TAGS, Tags
from viewcone.shared.photos.video_header import is_brief

_A_FOLDER = "a folder, not a photo"


@dataclass(frozen=True, slots=True)
class PhotoFile:
    """A photo on disk, and what its folder or its row in a table says about it."""

    path: Path
    landmark: str | None = None
    landmark_own_id: str | None = None
    own_id: str | None = None
    tags: Tags = NO_TAGS  # given by a person, so they beat the photo's own
    author: str | None = None
    licence: str | None = None
    source_page: str | None = None
    showable: bool | None = None
    sidecars: tuple[Path, ...] = ()

    def given_tags(self) -> Tags:
        """The tags of its row, with their gaps filled from its sidecars, which this reads."""
        return self.tags.over(read_sidecars(self.path, self.sidecars).tags)


@dataclass(slots=True)
class FoundPhotos:
    photos: list[PhotoFile] = field(default_factory=list)
    passed_over: int = 0  # a junk folder counts once, whatever it holds
    problems: list[tuple[Path, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # how their tables and folders were read

    def extend(self, more: "FoundPhotos") -> None:
        self.photos += more.photos
        self.passed_over += more.passed_over
        self.problems += more.problems
        self.notes += more.notes

    def pass_over_non_albums(self, folders: list[str]) -> None:
        """`folders` has the name of each such photo's folder."""
        if folders:
            self.passed_over += len(folders)
            self.notes.append(
                f"Passed over {counted(len(folders), 'photo')} in folders that are no albums: "
                f"{printable(some_of(folders))}."
            )


def find_photos(paths: Iterable[Path]) -> FoundPhotos:
    """The files named, and the photos at any depth in the folders named, each in sorted order."""
    found, sidecars = FoundPhotos(), SidecarFinder()
    for root in paths:
        for path, _ in _photos_at(root, found):
            found.photos.append(PhotoFile(path, sidecars=sidecars.of(path)))
    found.photos = list(dict.fromkeys(found.photos))
    return found


def find_labelled(
    paths: Iterable[Path],
    landmark: str | None = None,
    videos: bool = False,
    encoding: str | None = None,
) -> FoundPhotos:
    """The photos of folders laid out as `<landmark>/…/<photos>`, or all as one `landmark`.

    A folder called `_unknown` holds negatives, also when it is given by itself.
    `encoding` is that of the names in a zip that does not state it.
    """
    found, sidecars = FoundPhotos(), SidecarFinder()
    for root in paths:
        label = root.name if landmark is None and root.name.lower() == UNKNOWN_FOLDER else landmark
        photos = _photos_at(root, found, videos)
        labelled = (
            _by_album(root, photos, encoding, found)
            if label is None
            else ((path, landmark_named(label)) for path, _ in photos)
        )
        for path, name in labelled:
            found.photos.append(PhotoFile(path, name, sidecars=sidecars.of(path)))
    found.photos = list(dict.fromkeys(found.photos))
    return found


def no_photos_in(paths: Iterable[Path], notes: Iterable[str] = ()) -> BadInputError:
    return BadInputError(
        ". ".join([f"there are no photos in {', '.join(map(printable, paths))}", *notes])
    )


def file_problem(path: Path) -> str | None:
    """Why `path` cannot be read as a file, or None if it can."""
    try:
        mode = status_of(path).mode
    except OSError as error:
        return _cause(path, error)
    except ValueError:
        return "not a valid path"
    if stat.S_ISDIR(mode):
        return _A_FOLDER
    return None if stat.S_ISREG(mode) else "not an ordinary file"


def _cause(path: Path, error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "broken link" if path.is_symlink() else "no such file or folder"
    return cause_of(error)


def _by_album(
    root: Path, photos: Iterable[tuple[Path, PurePath]], encoding: str | None, found: FoundPhotos
) -> Iterator[tuple[Path, str | None]]:
    """Each photo with the landmark that its folder names."""
    archive = next(filter(is_zip, (root, *root.parents)), None)
    top = _unwrapped(root) if archive == root else root.resolve()
    guessed, in_no_album = [], []
    for path, relative in photos:
        is_guess = False
        if archive:
            spelt, is_guess = name_in_zip(path, encoding)
            depth = len(path.relative_to(archive).parts) - len(relative.parts)
            relative = PurePath(*spelt.parts[depth:-1], path.name)
        if album := from_album(relative, top.name):
            yield path, (name := landmark_of(album))
            guessed += [name] if is_guess and name and not name.isascii() else []
        else:
            in_no_album.append(path.parent.name)
    if guessed:
        found.notes.append(
            f"{printable(root)} does not state the encoding of its names, so they were read as "
            f"{ZIP_ENCODING}: {some_of(guessed)}. If letters look wrong, undo the ingest and give "
            "--encoding, such as cp850, cp866, gbk or shift_jis."
        )
    found.pass_over_non_albums(in_no_album)


def _photos_at(
    root: Path, found: FoundPhotos, videos: bool = False
) -> Iterator[tuple[Path, PurePath]]:
    """Each photo's path, and that path from `root`. All else is noted in `found`."""
    if is_zip(root):
        yield from _walk(_unwrapped(root), found, videos)
    elif (problem := file_problem(root)) == _A_FOLDER:
        yield from _walk(root, found, videos)
    elif problem:
        found.problems.append((root, problem))
    else:
        yield root, PurePath(root.name)


def _unwrapped(archive: Path) -> Path:
    """A zip that was made of a whole folder holds that folder, and the landmarks' within it."""
    try:
        tops = [archive / name for name in names_in(archive) if not is_junk(PurePath(name))]
    except OSError:  # the walk reports it
        return archive
    if len(tops) != 1 or not (held := list(map(PurePath, names_in(tops[0])))):
        return archive
    is_landmark = any(
        (has_photo_suffix(name) or has_video_suffix(name)) and not is_junk(name) for name in held
    )
    return archive if is_landmark else tops[0]


def _walk(root: Path, found: FoundPhotos, videos: bool) -> Iterator[tuple[Path, PurePath]]:
    # A folder is entered once for each top folder that leads to it: that ends every link loop,
    # and still shows up photos that are linked under two landmarks.
    entered: set[tuple[str, Path]] = set()
    real_root = root.resolve()
    pending, stubs = [PurePath()], 0
    while pending:
        relative = pending.pop()
        path = root / relative
        try:
            above = relative.parent.name or real_root.name
            mode = 0 if is_junk(PurePath(relative.name), above) else status_of(path).mode
            if stat.S_ISDIR(mode) or not relative.parts:
                visit = ("".join(relative.parts[:1]), path.resolve())
                if visit not in entered and not (relative.parts and _leads_up(path, real_root)):
                    entered.add(visit)
                    names = _without_live_videos(path, found)
                    pending.extend(relative / name for name in sorted(names, reverse=True))
            elif stat.S_ISREG(mode) and _is_wanted(path, videos):
                yield path, relative
            else:
                found.passed_over += 1
                stubs += without_stub(path.name) != path.name
        except OSError as error:
            found.problems.append((path, _cause(path, error)))
    if stubs:  # a job keeps its notes past an erasure, so they name no photo
        found.notes.append(f"iCloud has not downloaded {counted(stubs, 'file')}.")


def _without_live_videos(folder: Path, found: FoundPhotos) -> list[str]:
    """Leaves out a Live Photo's video, which adds no view. A longer video of that name stays."""
    names = names_in(folder)
    live = {
        video.name
        for video in live_videos([PurePath(without_stub(name)) for name in names])
        if is_brief(folder / video)
    }.intersection(names)
    found.passed_over += len(live)
    return [name for name in names if name not in live]


def _is_wanted(path: Path, videos: bool) -> bool:
    if has_photo_suffix(path):  # so that a walk opens no photo
        return True
    start = read_start(path, SIGNATURE_BYTES)
    return is_photo(path, start) or (videos and is_video_file(path, start))


def _leads_up(folder: Path, real_root: Path) -> bool:
    """Whether a link points back above itself, where it would take in other landmarks' photos."""
    target = folder.resolve()
    return real_root.is_relative_to(target) or folder.parent.resolve().is_relative_to(target)
