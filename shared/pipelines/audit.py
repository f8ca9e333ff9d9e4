"""The audit job: every reference photo is matched against the others, in batches."""

from datetime import datetime
from functools import partial
from typing import Literal

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.storage import at_one_revision
from viewcone.shared.curation.suspects import Suspect, SuspectPair
from viewcone.shared.index.links import Link
from viewcone.shared.jobs.kinds import Plan, Report
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.pipelines.train import ModelRequest
from viewcone.shared.store.store import Store


class AuditResult(Report):
    kind: Literal["audit"] = "audit"
    photos: int
    suspects: list[Suspect]
    pairs: list[SuspectPair]


class AuditRequest(ModelRequest):
    kind: Literal["audit"] = "audit"

    def plan(self, store: Store, job_id: str, asked_at: datetime) -> Plan:
        from viewcone.shared.curation.audit import find_pairs, find_suspects, relative_to_chance
        from viewcone.shared.pipelines.steps.model import model_step
        from viewcone.shared.pipelines.steps.neighbours import neighbour_steps

        model = model_step(design := self.loaded(store))
        batches = neighbour_steps(model, design.current)

        def conclude(context: StepContext) -> AuditResult:
            found = {
                photo: row.links() for it in batches for photo, row in context.read(it).items()
            }
            return at_one_revision(context.store, partial(judge, found))

        def judge(every: dict[str, list[Link]], catalogue: Catalogue) -> AuditResult:
            present = catalogue.labels()
            found = {
                photo: [link for link in links if link.photo in present]
                for photo, links in every.items()
                if photo in present
            }
            links = relative_to_chance(catalogue, found)
            suspects = find_suspects(catalogue, links)
            pairs = find_pairs(catalogue, links, suspects)
            return AuditResult(
                photos=len(links), suspects=suspects, pairs=pairs, failures=self.failures
            )

        return Plan([*model.needs, *batches], conclude)
