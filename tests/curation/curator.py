"""A curator's actions, with jobs run in this process: starting workers would take longer."""

import csv
import io

from PIL import Image

from viewcone.coordinator.actions.ingest import find_delivery, submit_ingest
from viewcone.coordinator.actions.recognition import QueryOptions, submit_recognition
from viewcone.coordinator.actions.training import submit_training
from viewcone.shared import hashes
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.config import TrainingOptions
from viewcone.shared.jobs import ledger, runner
from viewcone.shared.photos.sources import file_source
from viewcone.shared.store import checksum


def finish(store, job):
    while wave := runner.advance(store, job.id):
        for key in wave:
            runner.run_step(store, job.id, key)
    return ledger.read_job(store, job.id)


def ingest(store, *paths, landmark=None, restore=False):
    return finish(store, submit_ingest(store, find_delivery(paths, landmark), restore))


def train(store, **options):
    return finish(store, submit_training(store, TrainingOptions(), **options))


def ask(store, paths, **options):
    job = submit_recognition(store, [file_source(path) for path in paths], QueryOptions(**options))
    return finish(store, job).result.answers


def id_of(path):
    return hashes.photo_id(path.read_bytes())


def label_of(store, path):
    catalogue = read_catalogue(store)
    return catalogue.landmarks[catalogue.photos[id_of(path)].landmark].name


def known(folder):
    return [path for path in sorted(folder.glob("*/*")) if path.parent.name != "_unknown"]


def table(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def altered(source, target, change):
    """Save a changed copy of a photo, with no tags."""
    jpeg = io.BytesIO()
    change(Image.open(source)).save(jpeg, "JPEG", quality=70)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(jpeg.getvalue())
    return target


def smaller(picture):
    return picture.resize((picture.width * 3 // 4, picture.height * 3 // 4))


def readable(data):
    """Pages and features are compressed, and a search for a trace must see into them."""
    return checksum.expanded(data) if checksum.is_intact("", data) else data


def contents(store):
    every = (entry.key for entry in store.backend.entries(""))
    return {key: readable(store.backend.get(key).data) for key in every}
