"""The folder that `viewcone commons` fills. A run that was stopped goes on from what is there.

A photo is <page id>.jpg, and a landmark is done once .done/ has its list of photos.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from viewcone.coordinator.commons.client import WikiClient
from viewcone.coordinator.commons.files import Commons, CommonsFile
from viewcone.coordinator.commons.sources import CommonsSource
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.errors import Failure, NotFoundError, UnreadablePhotoError
from viewcone.shared.labelling.selection import Selector
from viewcone.shared.photos.pixels import decode_grey

DOWNLOADS_PER_PHOTO = 2  # to choose from


class Downloads(BaseModel):
    """One landmark's record in .done/."""

    files: list[CommonsFile]


@dataclass(frozen=True)
class Folder:
    path: Path

    def photo(self, file: CommonsFile) -> Path:
        return self.path / f"{file.id}.jpg"

    def downloads(self, landmark: Landmark) -> list[CommonsFile] | None:
        """None if the landmark is not done, or if its record is damaged."""
        with suppress(FileNotFoundError, ValidationError):
            return Downloads.model_validate_json(self._record(landmark).read_bytes()).files
        return None

    def finish(self, landmark: Landmark, files: list[CommonsFile]) -> None:
        write_whole(self._record(landmark), Downloads(files=files).model_dump_json().encode())

    def _record(self, landmark: Landmark) -> Path:
        return self.path / ".done" / f"{landmark.id}.json"


def write_whole(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    (staged := path.with_name(f".{path.name}.part")).write_bytes(data)
    staged.replace(path)


def fill(
    folder: Folder,
    client: WikiClient,
    commons: Commons,
    sources: Sequence[CommonsSource],
    selector: Selector,
    on_landmark: Callable[[], None],
) -> Iterator[Failure]:
    """One landmark's photos are compared while the next one's are downloaded."""

    def select(landmark: Landmark, files: list[CommonsFile]) -> None:
        licensed = [it for it in files if it.licence]
        photos = [folder.photo(it).read_bytes() for it in licensed]
        reasons = selector.reasons(photos, [it.is_lead for it in licensed])
        for file in files:
            file.left_out = reasons.pop(0) if file.licence else "it states no licence"
        folder.finish(landmark, files)

    with ThreadPoolExecutor(1) as thread:
        selecting: Future[None] = thread.submit(lambda: None)
        for source in sources:
            try:
                files = commons.candidates(source.titles, DOWNLOADS_PER_PHOTO * selector.most)
            except NotFoundError as error:
                yield Failure(source.landmark.name, str(error))
                files = []
            for file in list(files):
                try:
                    _download(client, file, folder.photo(file))
                except (NotFoundError, UnreadablePhotoError) as error:
                    yield Failure(f"{source.landmark.name}: {file.title}", str(error))
                    files.remove(file)
            selecting.result()
            if files:
                selecting = thread.submit(select, source.landmark, files)
            on_landmark()
        selecting.result()


def _download(client: WikiClient, file: CommonsFile, path: Path) -> None:
    """Unless a whole photo is there already. A power cut can leave an empty file."""
    try:
        decode_grey(path.read_bytes(), 64)
    except (FileNotFoundError, UnreadablePhotoError):
        decode_grey(data := client.download(file.url), 64)
        write_whole(path, data)
