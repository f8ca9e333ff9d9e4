"""What an edit, a page of a list and a query's look-ups cost, among fabricated records.

Each is timed on a store that has just been opened, so that no page is remembered.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.country.building import PHOTOS_A_LANDMARK, position_of
from benchmarks.timing import Row, print_table
from viewcone.coordinator.actions import photos
from viewcone.coordinator.actions.listings import landmark_view, photo_views
from viewcone.shared import hashes
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.incoming import FileMetadata, IncomingPhoto
from viewcone.shared.catalogue.ingestion import Ingestion
from viewcone.shared.catalogue.landmark_edits import rename_landmark
from viewcone.shared.catalogue.landmark_import import LandmarkRow, import_landmarks
from viewcone.shared.catalogue.metadata import CatalogueMetadata
from viewcone.shared.catalogue.photo_edits import Credit, credit_photos
from viewcone.shared.catalogue.search import search_photos
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.photos.tags import Tags
from viewcone.shared.store.folder import FolderBackend
from viewcone.shared.store.store import Store

REPEATS, PAGE, AT_ONCE = 21, 100, 16
SHORTLISTED_LANDMARKS, SHORTLISTED_PHOTOS = 150, 250


class Metered(FolderBackend):
    written = 0

    def put(self, key: str, data: bytes) -> None:
        self.written += len(data)
        super().put(key, data)

    def put_if(self, key: str, data: bytes, version: str | None) -> bool:
        self.written += len(data)
        return super().put_if(key, data, version)


def name_of(photo: int) -> str:
    return f"Monument {photo // PHOTOS_A_LANDMARK}"


def fill(store: Store, size: int) -> None:
    def edit(draft) -> None:
        for first in range(0, size, PHOTOS_A_LANDMARK):
            name, position = name_of(first), position_of(first // PHOTOS_A_LANDMARK)
            import_landmarks(draft, [LandmarkRow(name, None, position)])
            numbers = range(first, first + PHOTOS_A_LANDMARK)
            incoming_photos = [
                IncomingPhoto(hashes.digest(it), f"/photos/{name}/IMG_{it}.jpg", name)
                for it in numbers
            ]
            tags = Tags(latitude=position[0], longitude=position[1], heading=first % 360)
            file_metadata = FileMetadata(
                tags, camera="A phone", fingerprint=hashes.digest(name) + "0000"
            )
            job = f"260101-000000-{first:012x}"
            Ingestion(draft, job, False).admit(
                incoming_photos, {it.photo: file_metadata for it in incoming_photos}
            )

    edit_catalogue(store, edit)


def page_of_photos(store: Store, size: int, photo: int) -> None:
    catalogue = read_catalogue(store)
    every = photos.photos_of(catalogue, None)
    first = min(photo, len(every) - PAGE)
    photo_views(catalogue, every[first : first + PAGE])


def page_of_landmarks(store: Store, size: int, photo: int) -> None:
    catalogue = read_catalogue(store)
    first = min(photo // PHOTOS_A_LANDMARK, len(catalogue.live_landmarks()) - PAGE)
    for landmark in catalogue.live_landmarks()[first : first + PAGE]:
        landmark_view(catalogue, landmark)


def look_ups(store: Store, size: int, photo: int) -> None:
    """As many as a tagged query makes that goes on to the first stage."""
    metadata, rng = CatalogueMetadata(read_catalogue(store)), random.Random(photo)
    others = [rng.randrange(size) for _ in range(SHORTLISTED_PHOTOS)]
    nearby = [*metadata.around(position_of(photo // PHOTOS_A_LANDMARK), 30), *metadata.unplaced()]
    for landmark in [
        *nearby,
        *(hashes.landmark_id(name_of(it)) for it in others[:SHORTLISTED_LANDMARKS]),
    ]:
        metadata.landmark(landmark)
    present = list(filter(metadata.has_photo, map(hashes.digest, others)))
    for id_ in present[:5]:
        metadata.reference(id_)


OPERATIONS: dict[str, Callable[[Store, int, int], object]] = {
    "Crediting a photo": lambda store, _, photo: photos.credit_photos(
        store, [hashes.digest(photo)], Credit(author="Town Archive")
    ),
    "Moving a photo": lambda store, size, photo: photos.move_photos(
        store, [hashes.digest(photo)], name_of(size - 1 - photo)
    ),
    "Removing a photo": lambda store, _, photo: photos.remove_photos(store, [hashes.digest(photo)]),
    "Renaming a landmark": lambda store, _, photo: edit_catalogue(
        store, lambda draft: rename_landmark(draft, name_of(photo), f"Old Hall {photo}")
    ),
    "A page of 100 photos": page_of_photos,
    "A page of 100 landmarks": page_of_landmarks,
    "A search for a photo": lambda store, _, photo: list(
        search_photos(read_catalogue(store), f"img {photo}")
    ),
    "A query's look-ups": look_ups,
}


def attempts_of_edits_at_once(folder: Path, size: int) -> int:
    every = read_catalogue(Store(FolderBackend(folder))).photos.values()
    attempts, ids = [], [every[at * size // (AT_ONCE + 1)].id for at in range(AT_ONCE)]

    def credit(photo: str) -> None:
        def edit(draft) -> None:
            attempts.append(photo)
            credit_photos(draft, [photo], Credit(licence=photo))

        edit_catalogue(Store(FolderBackend(folder)), edit)

    with ThreadPoolExecutor(AT_ONCE) as threads:
        list(threads.map(credit, ids))
    landed = read_catalogue(Store(FolderBackend(folder))).photos
    assert all(landed[photo].details.licence == photo for photo in ids)
    return len(attempts)


def rows(folders: dict[int, Path]) -> Iterator[Row]:
    def cost(operation: Callable, size: int, share: float) -> tuple[float, float]:
        store, started = Store(Metered(folders[size])), time.perf_counter()
        operation(store, size, int(share * size))
        return 1000 * (time.perf_counter() - started), store.backend.written / 1000

    shares = iter(np.random.default_rng(0).permutation(1000) / 1000)
    for title, operation in OPERATIONS.items():
        some = [next(shares) for _ in range(REPEATS)]
        costs = np.array([[cost(operation, size, share) for size in folders] for share in some])
        times, written = np.median(costs[..., 0], axis=0), costs[..., 1].max()
        cells = [f"{each:.1f}" for each in times]
        yield title, *cells, f"{times[-1] / times[0]:.2f}", f"{written:.0f}" if written else ""
    attempts = [attempts_of_edits_at_once(folder, size) for size, folder in folders.items()]
    yield f"Attempts of {AT_ONCE} edits at once", *attempts, "", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 1_000_000])
    with tempfile.TemporaryDirectory() as scratch:
        folders = {size: Path(scratch, str(size)) for size in parser.parse_args().sizes}
        for size, folder in folders.items():
            with ProcessPoolExecutor(1) as worker:  # which takes its gigabytes with it
                worker.submit(fill, Store(FolderBackend(folder)), size).result()
        headings = [f"{size:,} photos, ms" for size in folders]
        print_table(["Median", *headings, "Ratio", "Most kB written"], rows(folders))


if __name__ == "__main__":
    main()
