"""The recognition job: one model answers each of its photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Literal, Self

from viewcone.shared.catalogue.erasures import ERASED_PATH, Erased
from viewcone.shared.errors import Failure, UnreadablePhotoError
from viewcone.shared.graph import Step
from viewcone.shared.groups import runs_of
from viewcone.shared.photos.tags import NO_TAGS, Tags
from viewcone.shared.plans.attempts import CrashesError
from viewcone.shared.plans.requests import Plan, Request, Result
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.recognizer.answers import Answer
from viewcone.shared.store import keys
from viewcone.shared.store.store import Store, is_sound

# Another job's query waits behind at most this many.
BATCH = 4


@dataclass(frozen=True, slots=True)
class QueuedPhoto:
    name: str
    key: str | None  # where its bytes are, or None if the client could not read them
    tags: Tags = NO_TAGS  # these beat the file's own
    error: str | None = None


class Answers(Result):
    kind: Literal["recognize"] = "recognize"
    answers: list[Answer | Failure]

    def failed_photos(self) -> list[Failure]:
        return [answer for answer in self.answers if isinstance(answer, Failure)]

    def cleared(self, erased: Erased) -> Self:
        return type(self)(answers=[_cleared(answer, erased) for answer in self.answers])


class RecognizeRequest(Request):
    queue = "recognize"
    kind: Literal["recognize"] = "recognize"
    # Fixed at the start, so that no job mixes two models.
    model: str
    queries: list[QueuedPhoto]
    use_context: bool = True
    strictness: float = 1.0
    explain: bool = False
    languages: list[str] = []  # in the order in which they are tried

    def plan(self, store: Store, job_id: str, asked_at: datetime) -> Plan:
        if len(self.queries) <= BATCH:
            # A phone is waiting: answer in the job's first task, with no step in between.
            return Plan([], partial(self._answer_all, self.queries))
        batches = [
            Step(
                stage="recognize",
                key=keys.job_work(job_id, f"answers/{number}"),
                build=partial(self._answer_all, batch),
                kind=Answers,
                decodes_photos=True,
            )
            for number, batch in enumerate(runs_of(BATCH, self.queries))
        ]
        return Plan(batches, partial(_gather, batches))

    def needed_models(self) -> list[str]:
        return [self.model]

    def cleared(self, erased: Erased) -> Self:
        gone = QueuedPhoto(ERASED_PATH, None, error="it was erased")
        queries = [
            gone if keys.last_name(query.key or "") in erased.photos else query
            for query in self.queries
        ]
        return self.model_copy(update={"queries": queries})

    def _answer_all(self, queries: Sequence[QueuedPhoto], context: StepContext) -> Answers:
        return Answers(answers=[self._answer(query, context) for query in queries])

    def _answer(self, query: QueuedPhoto, context: StepContext) -> Answer | Failure:
        from viewcone.shared.pipelines.steps.loader import open_model
        from viewcone.shared.recognizer.method import Query

        if query.key is None:
            return Failure(query.name, query.error or "it was not uploaded")
        stored = context.store.backend.get(query.key)
        if not stored or not is_sound(query.key, stored.data):
            return Failure(query.name, "its stored copy is missing or damaged: send it again")
        with context.attempt(f"loading for {query.key}"):
            opened = open_model(context.store, self.model)
        asked = Query(stored.data, query.tags, self.use_context, self.strictness, self.explain)
        try:
            with context.attempt(query.key):
                return opened.use(
                    lambda model, current: model.answer(asked, current, query.name, self.languages),
                    self.scope,
                )
        except (UnreadablePhotoError, CrashesError) as error:
            return Failure(query.name, str(error))


def _gather(batches: Sequence[Step[Answers]], context: StepContext) -> Answers:
    return Answers(answers=[answer for step in batches for answer in context.read(step).answers])


def _cleared(answer: Answer | Failure, erased: Erased) -> Answer | Failure:
    if isinstance(answer, Failure):
        return erased.failure(answer)
    answer = answer.screened(lambda it: None if it.id in erased.photos else it)
    return answer.model_copy(update={"photo": erased.path(answer.photo)})
