"""Keeping an erased picture out when it comes in a file with other metadata."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from viewcone.shared import hashes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.incoming import IncomingPhoto
from viewcone.shared.catalogue.records import Tombstone
from viewcone.shared.catalogue.returns import is_erased
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.search import unfinished_job_ids
from viewcone.shared.photos.files import read_photo_file
from viewcone.shared.photos.folders import file_problem
from viewcone.shared.photos.layout import BACKUP_ENDING
from viewcone.shared.photos.pictures import picture_id
from viewcone.shared.pipelines.ingest import IngestRequest
from viewcone.shared.store.store import Store


def is_edit_of_erased(catalogue: Catalogue, incoming: IncomingPhoto, path: Path) -> bool:
    """Whether exiftool's backup beside this file is an erased file with the same picture.

    Earlier releases recorded only the hash of an erased file, and not that of its picture.
    """
    backup = path.with_name(path.name + BACKUP_ENDING)
    if not file_problem(backup) and incoming.photo not in catalogue.photos:
        with suppress(UnreadablePhotoError):
            data = read_photo_file(backup)
            was_erased = hashes.photo_id(data) in catalogue.erased_photos
            return was_erased and picture_id(data) == incoming.picture
    return False


def arriving_photos(store: Store) -> list[IncomingPhoto]:
    requests = (job.request for job in ledger.read_jobs(store, unfinished_job_ids(store)))
    ingests = (it for it in requests if isinstance(it, IngestRequest))
    return [incoming for it in ingests for incoming in it.incoming_photos]


def erase_arriving(store: Store, incoming_photos: Iterable[IncomingPhoto]) -> None:
    """Erase the files that were on their way in when their picture was erased."""
    catalogue = read_catalogue(store)
    pictures = set(catalogue.erased_pictures)
    late = [it for it in incoming_photos if it.picture in pictures and not it.is_blank]

    def mark(draft: Catalogue) -> None:
        unmarked = (incoming for incoming in late if incoming.photo not in draft.erased_photos)
        mark_erased(
            draft, {it.photo: Tombstone(it.source) for it in unmarked if is_erased(draft, it)}
        )

    if any(is_erased(catalogue, incoming) for incoming in late):
        from viewcone.shared.upkeep.erasure import finish_erasures, mark_erased  # slow to import

        edit_catalogue(store, mark)
        finish_erasures(store)
