"""The audit job: every reference photo is matched against the others, in batches."""

from datetime import datetime
from typing import Literal

from viewcone.shared.catalogue.records import CATALOGUE
from viewcone.shared.curation.suspects import Suspect, SuspectPair
from viewcone.shared.jobs.kinds import Plan, Report
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.pipelines.train import ModelRequest


class AuditResult(Report):
    kind: Literal["audit"] = "audit"
    photos: int
    suspects: list[Suspect]
    pairs: list[SuspectPair]


class AuditRequest(ModelRequest):
    kind: Literal["audit"] = "audit"

    def plan(self, job_id: str, asked_at: datetime) -> Plan:
        from viewcone.shared.curation.audit import find_pairs, find_suspects, relative_to_chance
        from viewcone.shared.pipelines.steps.neighbours import neighbour_steps

        batches = neighbour_steps(self.design)

        def conclude(context: StepContext) -> AuditResult:
            catalogue = CATALOGUE.read(context.store)
            found = {
                photo: [link for link in row.links() if link.photo in catalogue.photos]
                for batch in batches
                for photo, row in context.read(batch).items()
                if photo in catalogue.photos
            }
            links = relative_to_chance(catalogue, found)
            suspects = find_suspects(catalogue, links)
            pairs = find_pairs(catalogue, links, suspects)
            return AuditResult(
                photos=len(links), suspects=suspects, pairs=pairs, failures=self.failures
            )

        return Plan(batches, conclude)
