"""A synthetic city with the real sets' landmarks among its buildings, in one store."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.product import Viewcone
from viewcone.coordinator.actions.jobs import accept, run_to_end
from viewcone.coordinator.demo.town import Building, plan_town, write_town
from viewcone.coordinator.service import Service
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.config import Recipe
from viewcone.shared.models.retraining import photos_to_learn
from viewcone.shared.pipelines.train import TrainRequest
from viewcone.shared.recognizer.design import Design, Snapshot

PHOTOS_A_LANDMARK = 10
# The first buildings are in the city at every size, so only they are asked about.
ASKED_BUILDINGS = 60
LOOK_ALIKE_PAIRS = 10
STRANGERS = 40


@dataclass(frozen=True)
class City:
    folder: Path
    buildings: list[Building]
    real_sets: Sequence[Path]

    @property
    def viewcone(self) -> Viewcone:
        return Viewcone.embedded(self.folder / "store")


def build_city(folder: Path, landmarks: int, real_sets: Sequence[Path]) -> City:
    """Draw and ingest whatever `folder` lacks."""
    city = City(folder, plan_town(landmarks, look_alikes=LOOK_ALIKE_PAIRS), real_sets)
    last_photo = f"{PHOTOS_A_LANDMARK - 1:02}.jpg"
    undrawn = [[b] for b in city.buildings if not (folder / "train" / b.name / last_photo).exists()]
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(write_town, folder, train=PHOTOS_A_LANDMARK, test=0), undrawn))
    write_town(folder, city.buildings[:ASKED_BUILDINGS], train=0, test=1, strangers=STRANGERS)
    city.viewcone.run("ingest", *(each / "train" for each in [folder, *real_sets]), timeout=None)
    return city


def train_on(city: City, buildings: int) -> str:
    """A full training on the real landmarks and the city's first buildings."""
    with Service(city.viewcone.settings, create=True) as service:
        catalogue = read_catalogue(service.store)
        later = {building.name for building in city.buildings[buildings:]}
        landmarks = {
            landmark: photos
            for landmark, photos in photos_to_learn(catalogue).landmarks.items()
            if catalogue.landmarks[landmark].name not in later
        }
        photos = Snapshot(landmarks=landmarks)
        design = Design(recipe=Recipe(), frozen=photos, current=photos)
        request = TrainRequest(design=design, revision=catalogue.revision)
        job = run_to_end(service, accept(service.store, request, "a city"))
    assert job.went_well, job.error
    return job.result.model
