"""Asking for a model of the catalogue as it is now."""

from typing import NamedTuple

from viewcone.coordinator.actions.jobs import submitting
from viewcone.shared.catalogue.storage import at_one_revision, read_catalogue
from viewcone.shared.config import DEFAULT_WEIGHTS, Method, TrainingOptions
from viewcone.shared.errors import BadInputError, NoWeightsError
from viewcone.shared.jobs.records import Job
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.models.retraining import require_photos, spec_for
from viewcone.shared.models.snapshots import save_spec
from viewcone.shared.names import counted
from viewcone.shared.pipelines.train import TrainRequest
from viewcone.shared.store.store import Store

WITHOUT_NETWORK = "This training goes without learned features, and will name fewer photos"
REMEDY = (
    "Train again where huggingface.co can be reached, or copy its model.safetensors to a folder "
    "and run `viewcone train --deep --weights FOLDER`."
)


class ChosenOptions(NamedTuple):
    """The options, and how they came to have no learned features."""

    training_options: TrainingOptions
    no_deep: bool = False
    warning: str | None = None


def choose_training_options(
    store: Store,
    method: Method = Method.DEFAULT,
    seed: int = 0,
    deep: bool | None = None,
    source: str | None = None,
    needs_photos: bool = True,
) -> ChosenOptions:
    """If `deep` is None, learned features are used unless an earlier training declined them."""
    from viewcone.shared.models.networks import require_stored, stored_weights  # loads OpenCV

    plain = TrainingOptions(method=method, seed=seed)
    if method is not Method.DEFAULT:
        if deep:
            raise BadInputError("learned features go with the default method")
        return ChosenOptions(plain)
    earlier = [
        it for it in REGISTRY.read(store).earlier_models() if it.training_options.method is method
    ]
    newest = max(earlier, key=lambda it: it.trained_at, default=None)
    was_declined = (
        newest and not earlier[0].training_options.deep and (earlier[0].no_deep or newest.no_deep)
    )
    if deep is False or (deep is None and was_declined):
        return ChosenOptions(plain, no_deep=True)
    if needs_photos:
        require_photos(read_catalogue(store))  # a download is not worth it otherwise
    store.upgrade()
    store.go_live()
    precedents = (it.training_options for it in (earlier if deep else earlier[:1]))
    used = [options.deep for options in precedents if options.deep]
    kept = used[0] if used and not source else None
    try:
        weights = (
            require_stored(store, kept)
            if kept
            else stored_weights(store, source or DEFAULT_WEIGHTS)
        )
    except NoWeightsError as error:
        if deep or kept:
            raise
        return ChosenOptions(plain, warning=f"{WITHOUT_NETWORK}, as it {error}. {REMEDY}")
    return ChosenOptions(TrainingOptions(method=method, seed=seed, deep=weights))


def submit_training(
    store: Store,
    choice: TrainingOptions | ChosenOptions,
    full: bool = False,
    publish: bool = True,
) -> Job:
    options, no_deep, warning = (
        choice if isinstance(choice, ChosenOptions) else ChosenOptions(choice)
    )
    catalogue, spec = at_one_revision(store, lambda it: (it, spec_for(store, it, options, full)))
    checks, published = sorted(read_catalogue(store).checks), REGISTRY.read(store).published
    extent = "in full" if spec.frozen == spec.current else "changes only"
    summary = f"{counted(len(spec.current.landmarks), 'landmark')}, {options.label}, {extent}"
    with submitting(store) as submit:
        request = TrainRequest(
            spec=save_spec(store, spec),
            revision=catalogue.revision,
            publish=publish,
            no_deep=no_deep,
            warning=warning,
            checks=checks,
            baseline=published if checks else None,
            published_before=published,
        )
        return submit(request, summary)
