"""What a step may touch while it runs."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel

from viewcone.shared.catalogue.cache import cached_until_erasure
from viewcone.shared.catalogue.erasures import erased_photos
from viewcone.shared.config import Weights
from viewcone.shared.errors import UnreadablePhotoError, UnusablePhotoError
from viewcone.shared.graph import Step
from viewcone.shared.plans.attempts import CrashesError, counted_attempt
from viewcone.shared.store import keys
from viewcone.shared.store.arrays import load_arrays, save_arrays
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.mutable_record import Commit
from viewcone.shared.store.parts import drop_photos, load_part, save_part
from viewcone.shared.store.store import Store

if TYPE_CHECKING:
    from viewcone.shared.features.embedding import GlobalExtractor

T = TypeVar("T")

RECALLED_PARTS = 8


@dataclass(frozen=True)
class StepContext:
    store: Store
    job_id: str
    # An earlier try at this work was cut short, perhaps because it crashed its process.
    after_crash: bool = False
    # Only while a job concludes. It ensures that the catalogue or the registry is changed once.
    commit: Commit | None = None

    def attempt(self, subject: str) -> AbstractContextManager[None]:
        """Guard work that may kill its process. Raises `CrashesError` if it keeps doing so."""
        if self.after_crash:
            return counted_attempt(self.store, self.job_id, subject)
        return nullcontext()

    def erased(self) -> frozenset[str]:
        return erased_photos(self.store)

    def unerased(self, photos: Iterable[str]) -> list[str]:
        """These photos without the erased ones, for a part that holds each photo separately."""
        erased = self.erased()
        return [photo for photo in photos if photo not in erased]

    def write(self, key: str, build: Callable[["StepContext"], object]) -> None:
        erased_before = self.erased()
        part = build(self)
        save_part(self.store, key, part)
        # An erasure marks its photos and then sweeps. So either its sweep finds this part, or this
        # check finds its marks.
        if (erased := self.erased()) == erased_before:
            return
        if key.startswith((keys.SAMPLES, keys.JOB_WORK)):
            self.store.backend.delete(key)  # it may hold the photo, and is built again
        elif not isinstance(part, BaseModel):
            drop_photos(self.store, key, erased)

    def read(self, step: Step[T]) -> T:
        return load_part(self.store, step.key, step.kind)

    def recall(self, step: Step[T]) -> T:
        """Like `read`, for a part that many steps share: the process keeps it in memory."""
        return _recalled(self.store, step.key, step.kind)

    def network(self, weights: Weights) -> "GlobalExtractor":
        from viewcone.shared.models.networks import network_of  # it loads OpenCV

        return network_of(self.store, weights)

    def original(self, photo: str) -> bytes:
        try:
            return self.store.original(photo)
        except LostObjectError:
            cause = "its stored copy is missing or damaged: ingest the file again"
            raise UnusablePhotoError(photo, cause) from None

    def derived(
        self,
        photo: str,
        name: str,
        kind: type[T],
        derive: Callable[[bytes], T],
        data: bytes = b"",
    ) -> T:
        """What `derive` makes of a stored photo, made once for all jobs. `data` saves a read."""
        key = keys.per_photo(name, photo)
        with suppress(LostObjectError):
            return load_arrays(self.store, key, kind)
        try:
            with self.attempt(photo):
                value = derive(data or self.original(photo))
        except (UnreadablePhotoError, CrashesError) as error:
            raise UnusablePhotoError(photo, str(error)) from None
        save_arrays(self.store, key, value, compress=True)
        if photo in self.erased():
            self.store.backend.delete(key)
        return value


_recalled = cached_until_erasure(RECALLED_PARTS)(load_part)
