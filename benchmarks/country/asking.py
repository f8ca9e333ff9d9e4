"""The real sets' test photos and strangers, put to a country. Each function has a new process."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import psutil

from benchmarks.accuracy.catalogues import Catalogue, remembering_extractors
from benchmarks.accuracy.fitting import fit_without
from benchmarks.accuracy.sets import DISTINCT, STRANGERS_TO_TEST, Labelled, pooled
from benchmarks.accuracy.trials import Outcomes, outcome, outcomes
from benchmarks.country.building import position_of, real_plots
from tests.product import Viewcone
from viewcone.shared import hashes
from viewcone.shared.context.geodesy import destination
from viewcone.shared.models import networks
from viewcone.shared.models.manifest import load_manifest, save_manifest
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.photos.tags import NO_TAGS, Tags
from viewcone.shared.pipelines.steps.loader import OpenModel, open_model
from viewcone.shared.recognizer.method import Query

TIMED_PHOTOS, TIMED_STRANGERS = 48, 24


def in_front_of(plot: int) -> Tags:
    latitude, longitude = destination(position_of(plot), 180, 40)
    return Tags(latitude=latitude, longitude=longitude, heading=0)


def timed_queries() -> dict[str, list[tuple[Path, Tags]]]:
    plots, known = real_plots(), [each for each in pooled("test") if each[1]]
    known = [known[at] for at in np.linspace(0, len(known) - 1, TIMED_PHOTOS, dtype=int)]
    return {
        "tagged": [(path, in_front_of(plots[name])) for path, name in known],
        "untagged": [(path, NO_TAGS) for path, _ in known],
        "tagged in another town": [
            (it, in_front_of((plots[name] + 300) % 900)) for it, name in known
        ],
        "a tagged stranger": [(it, in_front_of(55)) for it in STRANGERS_TO_TEST[:TIMED_STRANGERS]],
    }


def published(viewcone: Viewcone) -> OpenModel:
    return open_model(store := viewcone.store(), REGISTRY.read(store).published)


def seconds_for(opened: OpenModel, photo: Path, tags: Tags) -> float:
    started, query = time.perf_counter(), Query(photo.read_bytes(), tags, tags != NO_TAGS)
    opened.use(lambda model, current: model.answer(query, current))
    return time.perf_counter() - started


def query_times(countries: Sequence[Viewcone]) -> dict[str, np.ndarray]:
    """Median milliseconds. Each photo goes to every country in turn."""
    models, kinds = list(map(published, countries)), timed_queries()
    for opened in models:
        seconds_for(opened, *kinds["a tagged stranger"][-1])
    return {
        kind: 1000 * np.median([[seconds_for(it, *query) for it in models] for query in queries], 0)
        for kind, queries in kinds.items()
    }


def first_answer(country: Viewcone) -> float:
    """Seconds, from opening the store to the answer for an untagged photo."""
    query, started = timed_queries()["untagged"][0], time.perf_counter()
    seconds_for(published(country), *query)
    return time.perf_counter() - started


def serve(country: Viewcone, asked, measured) -> None:
    opened = published(country)
    for queries in timed_queries().values():
        for query in queries[::8]:
            seconds_for(opened, *query)
    asked.wait()
    measured.wait()


def memory_mb(pid: int) -> tuple[float, float]:
    """A process's own memory, and its share of the parts that it maps."""
    regions = psutil.Process(pid).memory_maps()
    parts = sum(region.pss for region in regions if "/parts/" in region.path)
    return sum(region.anonymous for region in regions) / 1e6, parts / 1e6


def accuracy(work: Path, country: Viewcone, name: str) -> Outcomes:
    """With the scorers that were fitted without this set, and its share of the strangers."""
    scorers, store, plots = fit_without(work, [], name), country.store(), real_plots()
    manifest = load_manifest(store, REGISTRY.read(store).published)
    config = manifest.spec.config
    manifest.id = hashes.digest(manifest.id, scorers.model_dump())[:12]
    manifest.spec.config = config.model_copy(update={"fitted": scorers})
    save_manifest(store, manifest)
    networks._loaded[manifest.spec.training_options.deep.digest] = remembering_extractors(
        work / "cache"
    )

    known = [each for each in pooled("test", [name]) if each[1]]
    strangers: Labelled = [
        (it, None) for it in STRANGERS_TO_TEST[DISTINCT.index(name) :: len(DISTINCT)]
    ]
    own = Catalogue(work, pooled("train", [name]))

    def ask(model, current) -> Outcomes:
        return {
            "its own catalogue": outcomes(own.model(scorers), own.current(), known + strangers),
            "the country": outcomes(model, current, known + strangers),
            "the country, tagged": [
                outcome(
                    model, current, path.read_bytes(), it, lambda _, it=it: in_front_of(plots[it])
                )
                for path, it in known
            ],
        }

    return open_model(store, manifest.id).use(ask)
