"""The ingest job: photos are read and described in batches, then admitted all at once."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Literal, Self

from viewcone.shared.catalogue.admission import Admission, Admitted
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.changes import recorded
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.erasures import Erased
from viewcone.shared.catalogue.offers import ERASED_PATH, Offer, Reading
from viewcone.shared.catalogue.records import Change
from viewcone.shared.catalogue.sync import Sync, Synced, finish_sync, follow_folders
from viewcone.shared.jobs.kinds import Plan, Report, Request
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.store.store import Store


class IngestReport(Admitted, Synced, Report):
    kind: Literal["ingest"] = "ingest"
    passed_over: int = 0
    notes: list[str] = []  # how its tables were read

    @property
    def error(self) -> str | None:
        return "some files did not go in" if self.failures else None


class IngestRequest(Request):
    queue = "ingest"
    kind: Literal["ingest"] = "ingest"
    offers: list[Offer]
    # The offered photos that the catalogue lacked. Only these are read.
    new_photos: list[str]
    restore: bool = False
    passed_over: int = 0  # files that are not photos
    notes: list[str] = []
    sync: Sync | None = None
    unchanged: int = 0  # files that a sync did not read

    def plan(self, store: Store, job_id: str, asked_at: datetime) -> Plan:
        from viewcone.shared.pipelines.steps.readings import reading_steps

        batches = reading_steps(job_id, self.new_photos)

        def conclude(context: StepContext) -> IngestReport:
            found = {id_: it for step in batches for id_, it in context.read(step).photos.items()}
            change = Change(job_id, asked_at, is_ingest=True)
            admit = partial(self.admit, job_id=job_id, readings=found)
            return edit_catalogue(
                context.store.within(self.scope),
                lambda draft: recorded(draft, change, admit),
                context.commit,
            )

        return Plan(batches, conclude, commits=True)

    def admit(self, draft: Catalogue, job_id: str, readings: Mapping[str, Reading]) -> IngestReport:
        draft.last_ingest = max(draft.last_ingest or "", job_id)
        earlier = (
            follow_folders(draft, job_id, self.sync, self.offers, readings) if self.sync else {}
        )
        admitted = Admission(draft, job_id, self.restore, earlier).admit(self.offers, readings)
        synced = finish_sync(draft, job_id) if self.sync else Synced()
        admitted.failures = self.failures + admitted.failures
        admitted.added = max(admitted.added - synced.replaced, 0)
        admitted.already_in += self.unchanged
        synced.unread = self.sync.unread if self.sync else 0
        return IngestReport(
            **dict(admitted), **dict(synced), passed_over=self.passed_over, notes=self.notes
        )

    def needed_photos(self, store: Store) -> set[str]:
        return {offer.photo for offer in self.offers}

    def named_photos(self) -> set[str]:
        return {offer.photo for offer in self.offers}.union(self.sync.vacated if self.sync else ())

    def paths_of(self, photos: Collection[str]) -> set[str]:
        return {offer.source for offer in self.offers if offer.photo in photos}

    def cleared(self, erased: Erased) -> Self:
        offers = [
            Offer(offer.photo, ERASED_PATH, picture=offer.picture)
            if offer.photo in erased.photos
            else offer
            for offer in self.offers
        ]

        def without_erased(sources: dict[str, str]) -> dict[str, str]:
            return {id_: source for id_, source in sources.items() if id_ not in erased.photos}

        if sync := self.sync:
            vacated, carried = map(without_erased, (sync.vacated, sync.carried))
            sync = replace(sync, vacated=vacated, carried=carried)
        return super().cleared(erased).model_copy(update={"offers": offers, "sync": sync})
