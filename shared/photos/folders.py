"""Finds the photos in folders as people keep them."""

import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from viewcone.shared.errors import BadInputError
from viewcone.shared.names import UNKNOWN_FOLDER, printable
from viewcone.shared.photos.formats import SIGNATURE_BYTES
from viewcone.shared.photos.layout import is_junk, is_photo, landmark_named, landmark_of
from viewcone.shared.photos.tags import NO_TAGS, Tags


@dataclass(frozen=True, slots=True)
class PhotoFile:
    """A photo on disk, and what its folder or its row in a table says about it."""

    path: Path
    landmark: str | None = None
    negative: bool = False  # shows no landmark
    landmark_own_id: str | None = None
    own_id: str | None = None
    tags: Tags = NO_TAGS  # given by a person, so they beat the photo's own
    author: str | None = None
    licence: str | None = None
    showable: bool | None = None


@dataclass(slots=True)
class FoundPhotos:
    photos: list[PhotoFile] = field(default_factory=list)
    passed_over: int = 0  # a junk folder counts once, whatever it holds
    problems: list[tuple[Path, str]] = field(default_factory=list)


def find_photos(paths: Iterable[Path]) -> FoundPhotos:
    """The files named, and the photos at any depth in the folders named, each in sorted order."""
    found = FoundPhotos()
    for root in paths:
        found.photos.extend(PhotoFile(path) for path, _ in _photos_at(root, found))
    found.photos = list(dict.fromkeys(found.photos))
    return found


def find_labelled(paths: Iterable[Path], landmark: str | None = None) -> FoundPhotos:
    """The photos of folders laid out as `<landmark>/…/<photos>`, or all as one `landmark`.

    A folder called `_unknown` holds negatives, also when it is given by itself.
    """
    found = FoundPhotos()
    for root in paths:
        label = root.name if landmark is None and root.name.lower() == UNKNOWN_FOLDER else landmark
        for path, relative in _photos_at(root, found):
            name = landmark_of(relative) if label is None else landmark_named(label)
            found.photos.append(PhotoFile(path, name, negative=name is None))
    found.photos = list(dict.fromkeys(found.photos))
    return found


def no_photos_in(paths: Iterable[Path]) -> BadInputError:
    return BadInputError(f"there are no photos in {', '.join(map(printable, paths))}")


def file_problem(path: Path) -> str | None:
    """Why `path` cannot be read as a file, or None if it can."""
    try:
        mode = path.stat().st_mode
    except OSError as error:
        return _cause(path, error)
    except ValueError:
        return "not a valid path"
    if stat.S_ISDIR(mode):
        return "a folder, not a photo"
    return None if stat.S_ISREG(mode) else "not an ordinary file"


def _cause(path: Path, error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "broken link" if path.is_symlink() else "no such file or folder"
    return (error.strerror or "cannot be read").lower()


def _photos_at(root: Path, found: FoundPhotos) -> Iterator[tuple[Path, PurePath]]:
    """Each photo's path, and that path from `root`. All else is noted in `found`."""
    if os.path.isdir(root):  # noqa: PTH112 (Path.is_dir raises on an over-long or forbidden path)
        yield from _walk(root, found)
    elif problem := file_problem(root):
        found.problems.append((root, problem))
    else:
        yield root, PurePath(root.name)


def _walk(root: Path, found: FoundPhotos) -> Iterator[tuple[Path, PurePath]]:
    # A folder is entered once for each top folder that leads to it: that ends every link loop,
    # and still shows up photos that are linked under two landmarks.
    entered: set[tuple[str, Path]] = set()
    real_root = root.resolve()
    pending = [PurePath()]
    while pending:
        relative = pending.pop()
        path = root / relative
        try:
            mode = 0 if is_junk(PurePath(relative.name)) else path.stat().st_mode
            if stat.S_ISDIR(mode):
                visit = ("".join(relative.parts[:1]), path.resolve())
                if visit not in entered and not (relative.parts and _leads_up(path, real_root)):
                    entered.add(visit)
                    names = sorted((child.name for child in path.iterdir()), reverse=True)
                    pending.extend(relative / name for name in names)
            elif stat.S_ISREG(mode) and is_photo(relative, _start(path)):
                yield path, relative
            else:
                found.passed_over += 1
        except OSError as error:
            found.problems.append((path, _cause(path, error)))


def _leads_up(folder: Path, real_root: Path) -> bool:
    """Whether a link points back above itself, where it would take in other landmarks' photos."""
    target = folder.resolve()
    return real_root.is_relative_to(target) or folder.parent.resolve().is_relative_to(target)


def _start(path: Path) -> bytes:
    with path.open("rb", buffering=0) as file:
        return file.read(SIGNATURE_BYTES)
