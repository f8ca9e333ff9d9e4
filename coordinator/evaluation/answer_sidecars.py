"""Answers as XMP sidecars. A photo is never written to, and a sidecar keeps what it holds."""

from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePath
from xml.parsers.expat import ExpatError

from viewcone.coordinator.evaluation.sidecar_files import save_sidecar
from viewcone.coordinator.evaluation.xmp_packet import NAMED, Packet, unknown_to
from viewcone.shared.errors import BadInputError, UnreadablePhotoError
from viewcone.shared.names import printable
from viewcone.shared.photos.files import cause_of, names_in, read_photo_file, read_start
from viewcone.shared.photos.folders import PhotoFile, file_problem
from viewcone.shared.photos.keywords import Keywords, read_keywords
from viewcone.shared.photos.layout import has_photo_suffix, without_stub
from viewcone.shared.photos.limits import MAX_SIDECAR_BYTES
from viewcone.shared.photos.xmp import read_properties
from viewcone.shared.recognizer.answers import Answer


class AnswerSidecars:
    """Lists each folder once. No two photos' answers go into one sidecar."""

    def __init__(self, short_names: bool = False) -> None:
        self._short_names, self._claims = short_names, cache(_claims_in)

    def is_done(self, file: PhotoFile, model: str) -> bool:
        """Whether its own sidecar names a landmark, or says that this model found none."""
        with suppress(OSError):
            return _outcome(_contents(self._target(file))) in (NAMED, unknown_to(model))
        return False

    def write(self, file: PhotoFile, answer: Answer, mark_unknown: bool) -> bool:
        """Returns whether it wrote. An unknown photo gets a sidecar only with `mark_unknown`."""
        path = source = _present(file) or _long_name(file)
        try:
            path = self._target(file)
            # A sidecar of its own hides the one that it shared, so it starts as a copy of that.
            source = path if path.exists() else _present(file) or path
            before = _contents(source)
            if not (answer.landmark or mark_unknown or _outcome(before)):
                return False
            if source in file.sidecars and (problem := file_problem(source)):
                raise BadInputError(f"{printable(source)} was not written: {problem}")
            own = read_keywords(read_photo_file(file.path)) if answer.landmark else Keywords()
            (packet := Packet(before)).record(answer, own)
            if (after := packet.document.toxml("utf-8")) != before or source != path:
                save_sidecar(path.resolve(), after, file.path)
        except (OSError, UnreadablePhotoError) as error:
            cause = cause_of(error) if isinstance(error, OSError) else error
            raise BadInputError(f"{printable(path)} was not written: {cause}") from error
        except (ExpatError, ValueError, LookupError, RecursionError) as error:
            raise BadInputError(
                f"{printable(source)} is not XMP, so it was left as it is"
            ) from error
        return True

    def _target(self, file: PhotoFile) -> Path:
        short = file.path.with_name(f"{file.path.stem}.xmp") if self._short_names else None
        path = _present(file) or short or _long_name(file)
        is_shared = self._claims(path.parent)[path.stem.lower()] - {file.path.name}
        return _long_name(file) if is_shared else path


def _claims_in(folder: Path) -> dict[str, set[str]]:
    """By a sidecar's stem in lower case, the photos that it would be read for."""
    claims = defaultdict(set)
    for photo in filter(has_photo_suffix, map(PurePath, map(without_stub, names_in(folder)))):
        claims[photo.stem.lower()].add(photo.name)
        claims[photo.name.lower()].add(photo.name)
    return claims


def _present(file: PhotoFile) -> Path | None:
    return next((path for path in file.sidecars if path.suffix.lower() == ".xmp"), None)


def _long_name(file: PhotoFile) -> Path:
    return file.path.with_name(f"{file.path.name}.xmp")


def _contents(path: Path) -> bytes:
    return b"" if file_problem(path) else read_start(path, MAX_SIDECAR_BYTES)


def _outcome(packet: bytes) -> str | None:
    return read_properties(packet).get("recognition")
