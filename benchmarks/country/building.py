"""A store in which the real sets' landmarks stand among distractors, in made-up towns.

The product trains it. But most distractors have no stored features: their segments are built here,
by the product's own function, and their classifiers are copies of twenty that are really trained.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.accuracy.catalogues import Catalogue
from benchmarks.accuracy.sets import pooled
from benchmarks.country.fabricating import Fabricator
from benchmarks.timing import Cost, measured
from tests.product import Viewcone
from viewcone.coordinator.actions.training import choose_training_options
from viewcone.shared import hashes
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.incoming import FileMetadata, IncomingPhoto
from viewcone.shared.catalogue.ingestion import Ingestion
from viewcone.shared.catalogue.landmark_import import LandmarkRow, import_landmarks
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.config import DEFAULT
from viewcone.shared.context.geodesy import Position, destination
from viewcone.shared.features.embedding import embed_photo
from viewcone.shared.features.extractors import DEFAULT_EXTRACTOR, embedding_name
from viewcone.shared.index.rows import index_rows
from viewcone.shared.index.segment import IndexedPhoto, build_segment
from viewcone.shared.models.retraining import spec_for
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.plans.steps import missing_steps
from viewcone.shared.recognizer.parts import pack_of
from viewcone.shared.recognizer.spec import ModelSpec
from viewcone.shared.recognizer.training.model import steps_by_role
from viewcone.shared.store import keys
from viewcone.shared.store.arrays import save_arrays

PHOTOS_A_LANDMARK = 10
# A town is a square of landmarks, of which a camera is near about a dozen.
TOWN_SIDE, SPACING_M = 10, 120
FIRST_TOWNS = 9  # which hold the real landmarks at every size
REALLY_TRAINED = [f"distractor {number}" for number in range(20)]


def position_of(plot: int) -> Position:
    town, within = divmod(plot, TOWN_SIDE**2)
    north, east = divmod(within, TOWN_SIDE)
    corner = 45 + town // 10 / 5, 5 + town % 10 / 5
    return destination(destination(corner, 0, north * SPACING_M), 90, east * SPACING_M)


def real_plots() -> dict[str, int]:
    names = sorted({name for _, name in pooled("train")})
    plots = np.random.default_rng(0).permutation(FIRST_TOWNS * TOWN_SIDE**2).tolist()
    return dict(zip(names, plots, strict=False))


def build_country(viewcone: Viewcone, size: int, work: Path) -> Cost:
    """Returns what the product's own share of the training took."""
    store, real = viewcone.store(), Catalogue(work, pooled("train"))
    fabricator, context = Fabricator(real.network), StepContext(store, "country")
    paths = {hashes.photo_id(path.read_bytes()): path for path, _ in pooled("train")}
    trained = _fill_catalogue(viewcone, size, real)
    training_options = choose_training_options(store, deep=True).training_options
    spec = spec_for(store, read_catalogue(store), training_options, full=True)
    first_segment = set(spec.segments()[0])
    described = {*spec.phrase_sample(), *spec.vocabulary_sample(), *trained, *first_segment}
    embeddings = {id_: embed_photo(path.read_bytes(), real.network) for id_, path in paths.items()}
    for photo in described | paths.keys():
        features = real.features[photo] if photo in paths else fabricator.features(photo)
        save_arrays(store, keys.per_photo(DEFAULT_EXTRACTOR.name, photo), features, compress=True)
        embedding = embeddings.get(photo) or fabricator.embedding(photo)
        save_arrays(
            store,
            keys.per_photo(embedding_name(training_options.deep.digest), photo),
            embedding,
            True,
        )

    steps = steps_by_role(spec)
    packs = steps["classifiers"]
    ordered = sorted(spec.current.landmarks, key=lambda id_: pack_of(id_, len(packs)))
    classifiers = dict(zip(ordered, (step for pack in packs for step in pack.needs), strict=True))
    originals = [classifiers[hashes.landmark_id(name)] for name in REALLY_TRAINED]
    spawning = multiprocessing.get_context("spawn")
    with measured() as frozen, ProcessPoolExecutor(1, spawning) as worker:
        wanted = {step.key for step in [*steps["vocabulary"], *originals]}
        worker.submit(_run_steps, viewcone, spec, wanted).result()

    copies = [store.intact_bytes(step.key) for step in originals]
    for landmark, step in classifiers.items():
        if spec.current.landmarks[landmark][0] not in paths and not store.has(step.key):
            store.backend.put(step.key, copies[int(landmark, 16) % len(copies)])
    fabricator.use(vocabulary := context.read(steps["vocabulary"][0]))
    for step, photos in list(zip(steps["segments"], spec.segments(), strict=True))[1:]:
        indexed = {
            photo: IndexedPhoto(
                index_rows(real.features[photo], vocabulary, DEFAULT_EXTRACTOR, DEFAULT.vocabulary),
                embeddings[photo],
            )
            if photo in paths
            else fabricator.indexed(photo)
            for photo in photos
        }
        sizes = len(vocabulary.words), DEFAULT.retrieval.listed_features
        save_arrays(store, step.key, build_segment(photos, indexed, *sizes))
    with measured() as rest:
        viewcone.run("train", "--full", timeout=None)
    return Cost(frozen.seconds + rest.seconds, max(frozen.peak_mb, rest.peak_mb))


def _fill_catalogue(viewcone: Viewcone, size: int, real: Catalogue) -> list[str]:
    """Returns the photos of the distractors that are really trained."""
    plots = real_plots()
    incoming_photos = [
        IncomingPhoto(id_, id_, name)
        for name, photos in real.photos_by_landmark.items()
        for id_ in photos
    ]
    free = iter(sorted(set(range(size)) - set(plots.values())))
    for number in range(size - len(incoming_photos)):
        name = f"distractor {number // PHOTOS_A_LANDMARK}"
        if name not in plots:
            plots[name] = next(free)
        incoming_photos.append(IncomingPhoto(hashes.digest(number), f"/{name}/{number}.jpg", name))

    def edit(draft) -> None:
        import_landmarks(draft, [LandmarkRow(it, None, position_of(plots[it])) for it in plots])
        Ingestion(draft, "country", False).admit(
            incoming_photos, {it.photo: FileMetadata() for it in incoming_photos}
        )

    edit_catalogue(viewcone.store(), edit)
    return [incoming.photo for incoming in incoming_photos if incoming.landmark in REALLY_TRAINED]


def _run_steps(viewcone: Viewcone, spec: ModelSpec, wanted: set[str]) -> None:
    store, steps = viewcone.store(), steps_by_role(spec)
    every = [*steps["vocabulary"], *(step for pack in steps["classifiers"] for step in pack.needs)]
    for step in missing_steps(store, [step for step in every if step.key in wanted]):
        step.run(StepContext(store, "country"))
