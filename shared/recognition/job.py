"""The recognition job: one model answers each of its photos."""

from collections.abc import Sequence
from functools import partial

from viewcone.shared.errors import Failure, UnreadablePhotoError
from viewcone.shared.groups import runs_of
from viewcone.shared.jobs.attempts import CrashesError
from viewcone.shared.jobs.requests import Answers, Query, RecognizeRequest
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.jobs.steps import Plan, Step
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.tags import NO_TAGS
from viewcone.shared.recognition.answering import worded
from viewcone.shared.recognition.loading import loaded_model
from viewcone.shared.recognition.verdict import Asked
from viewcone.shared.recognizer.answers import Answer
from viewcone.shared.store import keys
from viewcone.shared.store.store import is_sound

# Another job's query waits behind at most this many.
BATCH = 4


def plan_recognition(job_id: str, request: RecognizeRequest) -> Plan:
    queries = request.queries
    if len(queries) <= BATCH:
        # A phone is waiting: answer in the job's first task, with no step in between.
        return Plan([], partial(_answer_all, request, queries))
    batches = [
        Step(
            stage="recognize",
            key=keys.job_work(job_id, f"answers/{number}"),
            build=partial(_answer_all, request, batch),
            kind=Answers,
            decodes_photos=True,
        )
        for number, batch in enumerate(runs_of(BATCH, queries))
    ]
    return Plan(batches, partial(_gather, batches))


def _gather(batches: Sequence[Step[Answers]], context: StepContext) -> Answers:
    return Answers(answers=[answer for step in batches for answer in context.read(step).answers])


def _answer_all(
    request: RecognizeRequest, queries: Sequence[Query], context: StepContext
) -> Answers:
    return Answers(answers=[_answer(request, query, context) for query in queries])


def _answer(request: RecognizeRequest, query: Query, context: StepContext) -> Answer | Failure:
    if query.key is None:
        return Failure(query.name, query.error or "it was not uploaded")
    stored = context.store.backend.get(query.key)
    if not stored or not is_sound(query.key, stored.data):
        return Failure(query.name, "its stored copy is missing or damaged: send it again")
    with context.attempt(f"loading for {query.key}"):
        model, standing = loaded_model(context, request.model)
    try:
        with context.attempt(query.key):
            header = read_header(stored.data)
            tags = query.tags.over(header.tags) if request.use_context else NO_TAGS
            asked = Asked(request.strictness, request.explain)
            verdict = model.recogniser.judge(stored.data, tags, standing, asked)
    except (UnreadablePhotoError, CrashesError) as error:
        return Failure(query.name, str(error))
    return worded(verdict, query.name, model.id, (header.width, header.height), standing.catalogue)
