"""What must hold once a schedule has run, and the jobs that it left open have been finished."""

from tests.curation.curator import readable
from tests.simulation.backends import Bucket
from tests.simulation.photos import SYNCED_FOLDERS, VIEWS
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import State
from viewcone.shared.models.manifest import load_manifest, manifest_key
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.pipelines.steps.loader import open_model
from viewcone.shared.store import keys
from viewcone.shared.store.store import Store
from viewcone.shared.upkeep.check import check_store
from viewcone.shared.upkeep.export import copy_store, export_store
from viewcone.shared.upkeep.transfer import records_of

# A job may rightly end with these.
FAIR_ERRORS = ("no landmark has a usable photo", "some files did not go in", "kept crashing")


def check_world(world):
    store = Store(world.bucket)
    _check_whole(store, "the store")
    _check_facts(world, store)
    for job in ledger.read_jobs(store, world.jobs):
        is_fair = job.state is State.DONE or any(it in (job.error or "") for it in FAIR_ERRORS)
        is_cancelled = job.state is State.CANCELLED and job.id in world.cancelled
        assert is_fair or is_cancelled, f"job {job.id} is {job.state}: {job.error}"
        lost = (
            [it for it in job.result.failed_photos() if "missing" in it.error] if job.result else []
        )
        assert world.has_begun_erasing or not lost, f"job {job.id} has lost an original"
    assert set(world.jobs) <= set(ledger.job_ids(store)), "an accepted job is gone"
    if world.erased and world.weather.has_struck:
        check_store(store)  # the documented way to finish what was cut short
    _check_erased(world.bucket, world.erased, "the store")
    if world.backup.objects:
        _check_backup(world, store)


def _check_backup(world, store):
    """As the schedule left it, then restored, then after one more export."""
    if not world.weather.has_struck:
        _check_erased(world.backup, world.erased_from_backup, "the export")
    if world.backup.version(keys.CATALOGUE):
        restored = Bucket()
        assert not copy_store(world.backup, restored).damaged, "the export is torn"
        _check_whole(Store(restored), "the restored export")
        _check_erased(restored, world.erased_from_backup, "the restored export")
    assert not export_store(world.bucket, world.backup).damaged, "the last export missed something"
    assert records_of(Store(world.backup)) == records_of(store), "the export is out of date"
    _check_erased(world.backup, world.erased, "the last export")


def _check_whole(store, which):
    for photo in read_catalogue(store).photos:
        assert store.has(keys.original(photo)), f"{which} has lost an original"
    registry = REGISTRY.read(store)
    for model in registry.models:
        needed = [manifest_key(model)]
        if store.has(needed[0]):
            manifest = load_manifest(store, model)
            needed += [*manifest.part_keys(), *manifest.spec.snapshot_keys()]
        lost = set(needed) - store.existing(needed)
        assert not lost, f"{which} has lost part of a model: {lost}"
    if registry.published:
        open_model(store, registry.published)


def _check_facts(world, store):
    catalogue, facts = read_catalogue(store), world.facts
    assert facts.allows(REGISTRY.read(store).published, "published"), "another model is published"
    live = {landmark.id: landmark.name for landmark in catalogue.live_landmarks()}
    for name in VIEWS:
        assert facts.allows(name in live.values(), "live", name), f"{name} is wrongly there or gone"
    for photo in world.photos:
        entry = catalogue.photos.get(photo.id)
        if not entry:
            assert facts.allows(False, "present", photo), f"{photo} was acknowledged, and is gone"
            continue
        may_be_in = facts.allows(True, "present", photo) and photo not in world.erased
        assert may_be_in, f"{photo} was taken back, and is there"
        assert entry.landmark in live, f"{photo} is under a landmark that is gone"
        labels = {live[entry.landmark]}
        if (
            live[entry.landmark] in SYNCED_FOLDERS
        ):  # "Arch" may have followed its folder to this name
            labels.add("Arch")
        for _ in world.merges:
            labels |= {joining for joining, staying in world.merges if staying in labels}
        assert any(facts.allows(it, "label", photo) for it in labels), f"{photo} is misfiled"


def _check_erased(bucket, erased, which):
    for photo, paths in erased.items():
        traces = [photo.data, f'"{photo.id}/'.encode(), *(path.encode() for path in paths)]
        for key, (stored, _) in bucket.objects.items():
            data = readable(stored.data)
            if key.startswith(keys.SEGMENTS):
                assert bytes.fromhex(photo.id) not in data, f"{which} keeps erased {photo} in {key}"
            is_a_new_query = ledger.QUERY_PHOTOS in key and key.startswith(keys.JOB_WORK)
            found = photo.id in key or any(trace in data for trace in traces)
            assert is_a_new_query or not found, f"{which} keeps erased {photo} in {key}"
