"""The audit job: every reference photo is matched against the others, in batches."""

from datetime import datetime
from functools import partial
from typing import Literal

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.storage import at_one_revision
from viewcone.shared.curation.suspects import CrossCheck, Link, Suspect, SuspectPair
from viewcone.shared.pipelines.train import ModelRequest
from viewcone.shared.plans.requests import Plan, Report
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.store.store import Store


class AuditResult(Report):
    kind: Literal["audit"] = "audit"
    photos: int
    suspects: list[Suspect]
    pairs: list[SuspectPair]
    lone: list[str] = []  # the photos that match no other


class AuditRequest(ModelRequest):
    kind: Literal["audit"] = "audit"

    def plan(self, store: Store, job_id: str, asked_at: datetime) -> Plan:
        from viewcone.shared.curation.audit import (
            find_pairs,
            find_suspects,
            lone_views,
            relative_to_chance,
        )
        from viewcone.shared.pipelines.steps.model import model_step
        from viewcone.shared.pipelines.steps.neighbours import neighbour_steps

        model = model_step(spec := self.loaded(store))
        batches = neighbour_steps(model, spec.current)

        def conclude(context: StepContext) -> AuditResult:
            found = {
                photo: row.check() for it in batches for photo, row in context.read(it).items()
            }
            return at_one_revision(context.store.within(self.scope), partial(judge, found))

        def judge(every: dict[str, CrossCheck], catalogue: Catalogue) -> AuditResult:
            present = catalogue.labels()

            def still(links: list[Link]) -> list[Link]:
                return [link for link in links if link.photo in present]

            found = {
                photo: CrossCheck(still(check.links), still(check.things), check.shown)
                for photo, check in every.items()
                if photo in present
            }
            checks = relative_to_chance(catalogue, found)
            suspects = find_suspects(catalogue, checks)
            links = {photo: check.links for photo, check in checks.items()}
            pairs = find_pairs(catalogue, links, suspects)
            return AuditResult(
                photos=len(links),
                suspects=suspects,
                pairs=pairs,
                lone=lone_views(catalogue, links),
                failures=self.failures,
            )

        return Plan([*model.needs, *batches], conclude)
