"""Queuing photos for recognition."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from viewcone.coordinator.actions.jobs import accept
from viewcone.shared import hashes
from viewcone.shared.errors import UnavailableError, UnreadablePhotoError
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import Job, new_job_id
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.names import counted, printable
from viewcone.shared.photos.folders import FoundPhotos
from viewcone.shared.photos.sources import OnProgress, Source, file_source
from viewcone.shared.photos.tags import NO_TAGS, Tags
from viewcone.shared.pipelines.recognize import QueuedPhoto, RecognizeRequest
from viewcone.shared.settings import read_settings
from viewcone.shared.store import keys
from viewcone.shared.store.scope import Scope
from viewcone.shared.store.store import Store
from viewcone.shared.threads import in_threads


@dataclass(frozen=True)
class QueryOptions:
    tags: Tags = NO_TAGS  # these beat each photo's own
    use_context: bool = True
    model: str | None = None  # None: the published one
    strictness: float = field(default_factory=lambda: read_settings().strictness)
    explain: bool = False
    languages: Sequence[str] = ()
    scope: Scope = ()  # within the store's


def sources_of(found: FoundPhotos) -> list[Source]:
    """The photos found, then a source that fails for each path that could not be searched."""
    failing = [Source(printable(path), partial(_refuse, cause)) for path, cause in found.problems]
    return [file_source(file.path, file.given_tags()) for file in found.photos] + failing


def submit_recognition(
    store: Store,
    sources: Sequence[Source],
    options: QueryOptions,
    on_photo: OnProgress = lambda: None,
    owner: str | None = None,
) -> Job:
    """Store the photos under the job's own id, then accept it."""
    model = REGISTRY.read(store).find(options.model).id
    job_id = new_job_id()

    def upload(source: Source) -> QueuedPhoto:
        try:
            data = source.read()
        except UnreadablePhotoError as error:
            return QueuedPhoto(source.name, None, error=str(error))
        key = keys.job_work(job_id, ledger.QUERY_PHOTOS + hashes.photo_id(data))
        store.backend.put(key, data)
        return QueuedPhoto(
            source.name, key, options.tags.over(source.tags) if options.use_context else NO_TAGS
        )

    try:
        queries, paths = [], defaultdict(list)
        for query in in_threads(upload, sources):
            queries.append(query)
            if query.key:
                paths[keys.last_name(query.key)].append(query.name)
            on_photo()
        request = RecognizeRequest(
            model=model,
            queries=queries,
            use_context=options.use_context,
            strictness=options.strictness,
            explain=options.explain,
            languages=list(options.languages),
            scope=store.within(options.scope).scope,
        )
        summary = counted(len(queries), "photo")
        job = accept(store, request, summary, job_id, owner, paths)
        # From here on, reclaim spares the job's model. Until here, it may have dropped it.
        while request.model not in (registry := REGISTRY.read(store)).models:
            request = request.model_copy(update={"model": registry.find(options.model).id})
            job = ledger.change_open_job(store, job_id, partial(Job.revised, request=request))
        return job
    except BaseException:
        with suppress(UnavailableError):
            ledger.forget_job(store, job_id)
        raise


def _refuse(cause: str) -> bytes:
    raise UnreadablePhotoError(cause)
