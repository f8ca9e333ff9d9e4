"""Each query goes to every size's model in turn, so that their times can be compared."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from benchmarks.city.building import City
from benchmarks.retagging import Retagging, as_recorded, moved, untagged
from benchmarks.timing import photos_in
from viewcone.shared.photos.header import read_header
from viewcone.shared.pipelines.steps.loader import loaded_model
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.method import Query
from viewcone.shared.recognizer.model import Model

TAGGED, UNTAGGED = "Synthetic, tagged", "Synthetic, untagged"

Loaded = tuple[Model, CurrentLandmarks]


@dataclass(frozen=True)
class Outcome:
    seconds: float
    right: bool
    named: bool
    shortlisted: bool  # whether the right landmark was among the candidates


@dataclass(frozen=True)
class Group:
    """Photos of one kind."""

    strangers: bool
    by_model: list[tuple[Outcome, ...]]

    @property
    def milliseconds(self) -> list[float]:
        return [1000 * np.median([each.seconds for each in own]) for own in self.by_model]


@dataclass(frozen=True)
class Asked:
    groups: dict[str, Group]
    load_seconds: list[float]
    model_mb: list[float]  # what each model added to the process


def ask_all(city: City, models: Sequence[str]) -> Asked:
    store, process = city.viewcone.store(), psutil.Process()
    first_photo = photos_in(city.folder / "test")[0]
    loaded, asked = [], Asked({}, [], [])
    for model in models:
        started, before = time.perf_counter(), process.memory_info().rss
        loaded.append(loaded_model(store, model))
        list(_outcomes(loaded[-1:], first_photo, untagged))
        asked.load_seconds.append(time.perf_counter() - started)
        asked.model_mb.append((process.memory_info().rss - before) / 1e6)
    for title, folder, strangers, retag in _kinds(city):
        by_photo = [_outcomes(loaded, photo, retag) for photo in photos_in(folder, strangers)]
        if by_photo:
            asked.groups[title] = Group(strangers, list(zip(*map(list, by_photo), strict=True)))
    return asked


def _kinds(city: City) -> Iterator[tuple[str, Path, bool, Retagging]]:
    test = city.folder / "test"
    yield TAGGED, test, False, as_recorded
    yield UNTAGGED, test, False, untagged
    yield "Synthetic, tags 5 km off", test, False, moved(5000)
    yield "Synthetic strangers, tagged", test, True, as_recorded
    for real in city.real_sets:
        yield real.name, real / "test", False, untagged
        yield f"{real.name} strangers", real / "test", True, untagged


def _outcomes(models: Sequence[Loaded], photo: Path, retag: Retagging) -> Iterator[Outcome]:
    data = photo.read_bytes()
    tags = retag(read_header(data).tags)
    for model, current in models:
        started = time.perf_counter()
        answer = model.answer(Query(data, tags, use_context=tags.position is not None), current)
        seconds = time.perf_counter() - started
        names = [candidate.landmark for candidate in answer.candidates]
        truth = photo.parent.name
        yield Outcome(seconds, names[0] == truth, answer.landmark is not None, truth in names)
