"""What people do. Each runs the real action, and tells the plain model what it may have done.

To add an operation, write a function here and list it in `OPERATIONS`.
"""

import os
import shutil
from datetime import UTC, datetime

from tests.simulation.facts import ANYTHING
from tests.simulation.photos import SYNCED, SYNCED_FOLDERS, VIEWS
from viewcone.coordinator.actions import photos
from viewcone.coordinator.actions.erasure import Selection, erase_photos
from viewcone.coordinator.actions.inbox import review_photos
from viewcone.coordinator.actions.ingest import find_delivery, find_sync, idle_sync, submit_ingest
from viewcone.coordinator.actions.labelling import submit_labelling
from viewcone.coordinator.actions.recognition import QueryOptions, submit_recognition
from viewcone.coordinator.actions.training import submit_training
from viewcone.coordinator.actions.undo import undo_ingest
from viewcone.shared.catalogue import landmark_edits, photo_edits
from viewcone.shared.catalogue.changes import recorded
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.records import Change
from viewcone.shared.catalogue.undo import undo as take_back
from viewcone.shared.config import TrainingOptions
from viewcone.shared.errors import Failure
from viewcone.shared.feedback.answer_ids import Asked
from viewcone.shared.feedback.counts import AnswerCounter
from viewcone.shared.feedback.inbox import read_inbox
from viewcone.shared.feedback.verdicts import Feedback, take_feedback
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import new_job_id
from viewcone.shared.models import registry
from viewcone.shared.photos.folders import find_photos
from viewcone.shared.photos.sources import Source
from viewcone.shared.settings import Settings
from viewcone.shared.upkeep.export import export_store
from viewcone.shared.upkeep.reclaim import reclaim as reclaim_space

CLUSTER = Settings(broker="redis://unused")


def ingest(world, store, span, landmark=None, restore=False):
    landmark = landmark or world.random.choice(list(VIEWS))
    offered = [photo for photo in world.photos if photo.landmark == landmark]
    world.facts.maybe(span, ("live", landmark), True)
    for photo in offered:
        world.facts.maybe(span, ("present", photo), True)
        world.facts.maybe(span, ("label", photo), landmark)
    delivery = find_delivery([photo.path for photo in offered], landmark)
    job = submit_ingest(store, delivery, restore=restore or world.random.random() < 0.7)
    world.ingests[job.id] = offered
    # An open job that was asked the same is joined, and may have done its work before this began.
    is_own = job.created_at.timestamp() >= span.start - 1e-6
    world.start(job)
    report = world.ended(job, span).result
    if is_own and report and report.added + report.updated + report.already_in == len(offered):
        for photo in offered:
            world.facts.surely(span, ("present", photo), True)


def sync(world, store, span):
    """Files come, go, move and are saved again, and then the catalogue follows them."""
    _may_sync(world, span)
    folder = world.photos[0].path.parent / SYNCED
    if not world.syncs_reading:
        _rearrange(world, folder)
    held, job = set(world.files.values()), None
    world.syncs_reading += 1
    try:
        delivery = find_sync([folder], None, force=True)
        if not idle_sync(store, delivery):
            job = submit_ingest(store, delivery)
    finally:
        world.syncs_reading -= 1
    added = set()
    if job:
        world.ingests[job.id] = [photo for photo in world.photos if photo.is_synced]
        world.start(job)
        report = world.ended(job, span).result
        if not report or job.created_at.timestamp() < span.start - 1e-6:
            return
        added = set() if report.respected or report.failures else set(job.request.new_photos)
    for photo in world.photos:
        if photo.is_synced and (photo not in held or photo.id in added):
            world.facts.surely(span, ("present", photo), photo in held)


def _rearrange(world, folder):
    loose, again, other = (photo for photo in world.photos if photo.is_synced)
    choice = world.random.choice
    together = choice(SYNCED_FOLDERS)
    chosen = filter(None, [choice([None, loose, loose, again]), choice([None, other, other])])
    files = {it.path_in(choice([together, together, "Arch"])): it for it in chosen}
    if not world.files:
        shutil.rmtree(folder, ignore_errors=True)  # an earlier schedule's
    elif world.random.random() < 0.2:
        return
    folder.mkdir(exist_ok=True)
    for path in world.files.keys() - files.keys():
        path.unlink()
    for path, photo in files.items() - world.files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(photo.data)
        os.utime(path, (world.scheduler.now,) * 2)  # so that its stamp follows the made-up clock
    world.files = files


def _may_sync(world, span):
    for landmark in VIEWS:  # one that is left with no photos goes, or follows a folder's name
        world.facts.maybe(span, ("live", landmark), ANYTHING)
    for photo in world.photos:
        if photo.is_synced:
            world.facts.maybe(span, ("present", photo), ANYTHING)
            world.facts.maybe(span, ("label", photo), ANYTHING)


def restore_all(world, store, span):
    """Back to photos that an earlier model had, which a training then takes up again."""
    for landmark in VIEWS:
        ingest(world, store, world.span(), landmark, restore=True)


def cancel_and_retry(world, store, span):
    for job_id in ledger.open_job_ids(store)[:1]:
        job = ledger.read_job(store, job_id)
        again = world.span()
        _may_run_again(world, job, again)
        ledger.cancel_job(store, job_id)
        world.start(job := ledger.reopen_job(store, job_id))
        world.ended(job, again)


def _may_run_again(world, job, span):
    world.cancelled.add(job.id)
    if job.kind == "train":
        world.facts.maybe(span, ("published",), ANYTHING)
    if job.kind == "ingest" and job.request and job.request.sync:
        _may_sync(world, span)
        return
    for photo in world.photos:
        if job.kind == "ingest" and job.request and photo.id in job.request.needed_photos(None):
            world.facts.maybe(span, ("present", photo), True)
            world.facts.maybe(span, ("label", photo), photo.landmark)
            world.facts.maybe(span, ("live", photo.landmark), True)


def undo(world, store, span):
    job = world.random.choice(list(world.ingests)[-3:])
    offered = world.ingests[job]
    if offered[0].is_synced:
        _may_sync(world, span)
    for landmark in VIEWS:
        world.facts.maybe(span, ("live", landmark), False)
    for photo in offered:
        world.facts.maybe(span, ("present", photo), False)
        world.facts.maybe(span, ("label", photo), ANYTHING)
    if undo_ingest(store, job).withdrawn == len(offered):
        for photo in offered:
            world.facts.surely(span, ("present", photo), False)


def move(world, store, span):
    photo, landmark = world.random.choice(world.photos), world.random.choice(list(VIEWS))
    world.facts.maybe(span, ("label", photo), landmark)
    photos.move_photos(store, [photo.id], landmark)
    world.facts.surely(span, ("label", photo), landmark)


def merge(world, store, span):
    joining, staying = world.random.sample(list(VIEWS), 2)
    world.facts.maybe(span, ("live", joining), False)
    world.merges.add((joining, staying))
    edit_catalogue(store, lambda draft: landmark_edits.merge_landmarks(draft, joining, staying))
    world.facts.surely(span, ("live", joining), False)


def remove_photo(world, store, span):
    photo = world.random.choice(world.photos)
    world.facts.maybe(span, ("present", photo), False)
    photos.remove_photos(store, [photo.id])
    world.facts.surely(span, ("present", photo), False)


def remove_landmark(world, store, span):
    landmark = world.random.choice(list(VIEWS))
    world.facts.maybe(span, ("live", landmark), False)
    for photo in world.photos:
        world.facts.maybe(span, ("present", photo), False)
    edit_catalogue(store, lambda draft: landmark_edits.remove_landmark(draft, landmark))
    world.facts.surely(span, ("live", landmark), False)


def remove_and_undo(world, store, span):
    photo, change = (
        world.random.choice(world.photos),
        Change(new_job_id(), datetime.fromtimestamp(span.start, UTC)),
    )
    world.facts.maybe(span, ("present", photo), False)

    def remove(draft):
        photo_edits.remove_photos(draft, photos.photo_ids(draft, [photo.id]))

    edit_catalogue(store, lambda draft: recorded(draft, change, remove))
    world.facts.maybe(span, ("present", photo), True)
    world.facts.maybe(span, ("label", photo), ANYTHING)
    if edit_catalogue(store, lambda draft: take_back(draft, change.id)).restored:
        world.facts.surely(span, ("present", photo), True)


def erase(world, store, span):
    photo = world.random.choice(world.photos)
    paths = {str(photo.path), *(path for asked, path in world.asked if asked == photo)}
    if photo.path.stem == "other":  # no other photo has its paths
        paths |= {str(photo.path_in(folder)) for folder in SYNCED_FOLDERS}
    world.facts.maybe(span, ("present", photo), False)
    world.has_begun_erasing = True
    erase_photos(store, Selection(files=[photo.data]))
    world.erased.setdefault(photo, set()).update(paths)


def train(world, store, span):
    world.facts.maybe(span, ("published",), ANYTHING)
    job = submit_training(store, TrainingOptions(), full=world.random.random() < 0.7)
    is_own = job.created_at.timestamp() >= span.start - 1e-6
    world.start(job)
    report = world.ended(job, span).result
    if is_own and report and report.published:
        world.facts.surely(span, ("published",), report.model)


def publish(world, store, span):
    for model in world.random.sample(
        models := [*registry.REGISTRY.read(store).models], len(models)
    ):
        world.facts.maybe(span, ("published",), model)
        world.facts.surely(span, ("published",), registry.publish(store, model).id)
        break


def roll_back(world, store, span):
    world.facts.maybe(span, ("published",), ANYTHING)
    world.facts.surely(span, ("published",), registry.roll_back(store).id)


def reclaim(world, store, span):
    reclaim_space(store, CLUSTER, keep_models=world.random.choice([0, 0, 1]))


def export(world, store, span):
    """Always to one place, so that exports update, overtake and clear up after each other."""
    erased = {photo: set(paths) for photo, paths in world.erased.items()}
    report = export_store(store.backend, world.link("export", world.backup))
    assert not report.damaged, f"an export missed {report.damaged}"
    world.erased_from_backup |= erased


def query(world, store, span):
    photo, path = world.random.choice(world.photos), f"asked/{world.random.getrandbits(32):08x}"
    gone = {each.id for each in world.erased}
    job = submit_recognition(store, [Source(path, lambda: photo.data)], QueryOptions())
    world.asked.append((photo, path))
    world.start(job)
    if result := world.ended(job, span).result:
        [answer] = result.answers
        if not isinstance(answer, Failure):
            shown = {each.reference.id for each in answer.candidates if each.reference}
            assert not shown & gone, "an answer shows an erased photo"


def feedback(world, store, span):
    """Of every photo, as the inbox takes only those that are out of the catalogue."""
    for photo in (each for each in world.photos if not each.is_synced):
        asked = Asked(new_job_id(), int(span.start), photo.id[:16], "model", "", 0, 0)
        sent = Feedback(False, photo=photo.data)
        receipts = [take_feedback(store, CLUSTER, AnswerCounter(store), asked, sent) for _ in "12"]
        assert [it.counted for it in receipts] == [True, False], "feedback did not count once"


def review(world, store, span):
    for item in read_inbox(store)[:1]:
        [photo] = [each for each in world.photos if each.id == item.id]
        world.facts.maybe(span, ("present", photo), True)
        world.facts.maybe(span, ("label", photo), photo.landmark)
        if review_photos(store, [photo.id], "reference", photo.landmark).reviewed:
            world.facts.surely(span, ("present", photo), True)


def label(world, store, span):
    pile = find_photos(photo.path for photo in world.random.sample(world.photos, 3))
    world.start(job := submit_labelling(store, pile, str, deep=False))
    world.ended(job, span)


OPERATIONS = [
    label,
    ingest,
    undo,
    move,
    merge,
    remove_photo,
    remove_landmark,
    remove_and_undo,
    erase,
    train,
    publish,
    roll_back,
    reclaim,
    export,
    query,
    feedback,
    review,
    cancel_and_retry,
]
