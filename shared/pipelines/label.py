"""The labelling job: a pile of photos is grouped by place, and each group is offered a landmark."""

from datetime import datetime
from functools import partial
from typing import Literal, Self

from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.erasures import ERASED_PATH, Erased
from viewcone.shared.catalogue.pile import put_in_groups
from viewcone.shared.config import TrainingOptions
from viewcone.shared.labelling.pile import PilePhoto, Proposal
from viewcone.shared.pipelines.train import LearningRequest
from viewcone.shared.plans.requests import Plan, Report
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.store.store import Store


class LabelResult(Report):
    kind: Literal["label"] = "label"
    proposals: list[Proposal]

    def cleared(self, erased: Erased) -> Self:
        left = [proposal for proposal in self.proposals if proposal.id not in erased.photos]
        return super().cleared(erased).model_copy(update={"proposals": left})


class LabelRequest(LearningRequest):
    kind: Literal["label"] = "label"
    pile: list[PilePhoto]
    training_options: TrainingOptions
    model: str | None = None  # the published one, if it is to be asked
    is_kept: bool = False  # these photos are in the catalogue's pile, which gets the groups

    def plan(self, store: Store, job_id: str, asked_at: datetime) -> Plan:
        from viewcone.shared.pipelines.steps.labelling import Labelling

        labelling = Labelling(
            job_id, self.training_options, self.model, self.pile, self.set_aside, self.scope
        )

        def conclude(context: StepContext) -> LabelResult:
            proposals, failures = labelling.outcome(context)
            if self.is_kept:
                photos = self.needed_photos(store)
                group = partial(put_in_groups, job=job_id, photos=photos, proposals=proposals)
                edit_catalogue(context.store.within(self.scope), group, context.commit)
            return LabelResult(proposals=proposals, failures=self.failures + failures)

        return Plan(labelling.goals, conclude, commits=self.is_kept)

    def needed_photos(self, store: Store) -> set[str]:
        return {photo.id for photo in self.pile}

    def needed_models(self) -> list[str]:
        return [self.model] if self.model else []

    def cleared(self, erased: Erased) -> Self:
        gone = erased.photos.intersection(photo.id for photo in self.pile)
        pile = [PilePhoto(it.id, ERASED_PATH) if it.id in gone else it for it in self.pile]
        changes = {"pile": pile, "set_aside": self.set_aside | gone}
        return super().cleared(erased).model_copy(update=changes)
