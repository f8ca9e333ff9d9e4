"""A synced folder that moves, empties and returns, and whose files are saved again or evicted.

Whatever happened meanwhile, the catalogue must end up as the folder is, with all that people said.
"""

import os
import shutil
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tests.curation.curator import finish, readable
from tests.simulation.operations import CLUSTER
from tests.simulation.photos import album_picture
from viewcone.coordinator.actions import photos
from viewcone.coordinator.actions.erasure import Selection, erase_photos
from viewcone.coordinator.actions.ingest import find_sync, idle_sync, submit_ingest
from viewcone.shared import hashes
from viewcone.shared.catalogue import landmark_edits
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.photo_edits import Credit
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.catalogue.undo import release_taken_out
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import new_job_id
from viewcone.shared.store.store import Store
from viewcone.shared.upkeep.check import check_store
from viewcone.shared.upkeep.reclaim import reclaim

FOLDERS = "Gate", "Gate", "Mill", "Mill"  # each file's
THERE, EVICTED, AWAY = "there", "evicted", "away"
_picture = cache(album_picture)


@dataclass(eq=False)
class File:
    number: int
    version: int = 0
    state: str = THERE
    was_away: bool = False
    may_be_erased: bool = False
    is_erased: bool = False

    def __repr__(self):
        return f"leaf-{self.number}.png"

    @property
    def data(self):
        return _picture(self.number, self.version)

    def photos_in(self, catalogue):
        versions = (_picture(self.number, it) for it in range(self.version + 1))
        return [it for data in versions if (it := catalogue.photos.get(hashes.photo_id(data)))]


@dataclass
class PhotoFolder:
    home: Path
    moves: int = 0
    files: list = field(default_factory=lambda: list(map(File, range(len(FOLDERS)))))
    readers: int = 0
    overtaken: set = field(default_factory=set)  # syncs that were open when it moved

    @property
    def root(self):
        return self.home / f"place-{self.moves}"

    def path_of(self, file):
        return self.root / FOLDERS[file.number] / repr(file)

    def put(self, file, state, now):
        path = self.path_of(file)
        stub = path.with_name(f".{path.name}.icloud")
        path.parent.mkdir(parents=True, exist_ok=True)
        for each in (path, stub):
            each.unlink(missing_ok=True)
        if state != AWAY:
            (written := path if state == THERE else stub).write_bytes(file.data)
            os.utime(written, (now, now))  # so that its stamp follows the made-up clock
        file.state, file.was_away = state, file.was_away or state == AWAY


def begin(world, home):
    shutil.rmtree(home, ignore_errors=True)  # an earlier schedule's
    photo_folder = world.photo_folder = PhotoFolder(home)
    for file in photo_folder.files:
        photo_folder.put(file, THERE, world.scheduler.now)
    _sync_undisturbed(world)
    span, store = world.span(), Store(world.bucket)
    for file in photo_folder.files:
        photos.credit_photos(store, [hashes.photo_id(file.data)], Credit("Founder", None, True))
        world.facts.surely(span, ("author", file), "Founder")
    for folder in FOLDERS:
        world.facts.surely(span, ("name", folder), folder)
    span.end = world.scheduler.now
    world.scheduler.sleep(1)


def tend(world, store, span):
    """Something happens to the folder, and it is synced."""
    photo_folder = world.photo_folder
    if not photo_folder.readers:
        _change(world, photo_folder)
    photo_folder.readers += 1
    try:
        delivery = find_sync([photo_folder.root], None, force=True)
        job = None if idle_sync(store, delivery) else submit_ingest(store, delivery)
    finally:
        photo_folder.readers -= 1
    if job:
        world.start(job)
        world.ended(job, span)


def _change(world, photo_folder):
    choice, now = world.random.choice, world.scheduler.now
    file = choice(photo_folder.files)
    some = choice([[file], photo_folder.files[:2], photo_folder.files])
    kind = choice(["move", "empty", "return", "return", "save", "save", "evict"])
    world.note("album", kind, file, some)
    # Nothing would tell where a folder has gone if its files were unreadable, or mostly deleted.
    telling = [each for each in photo_folder.files[1:] if each.state == THERE and not each.was_away]
    has_moved = _is_on_the_move(world, photo_folder)
    if kind == "move" and telling and all(each.state != AWAY for each in photo_folder.files):
        before, photo_folder.moves = photo_folder.root, photo_folder.moves + 1
        before.rename(photo_folder.root)
        photo_folder.overtaken |= set(ledger.open_job_ids(Store(world.bucket)))
    elif kind == "return" or (kind == "empty" and not has_moved):
        for each in some:
            photo_folder.put(each, AWAY if kind == "empty" else THERE, now)
    elif kind == "save":
        file.version += 1
        photo_folder.put(file, file.state, now)
    elif kind == "evict" and file.state == THERE and not has_moved:
        photo_folder.put(file, EVICTED, now)


def _is_on_the_move(world, photo_folder):
    catalogue = read_catalogue(store := Store(world.bucket))
    sources = (Path(it.source) for file in photo_folder.files for it in file.photos_in(catalogue))
    is_followed = all(source.is_relative_to(photo_folder.root) for source in sources)
    return not is_followed or not photo_folder.overtaken.isdisjoint(ledger.open_job_ids(store))


def credit(world, store, span):
    file, author = world.random.choice(world.photo_folder.files), f"Author {span.start}"
    for photo in file.photos_in(read_catalogue(store))[:1]:
        world.facts.maybe(span, ("author", file), author)
        photos.credit_photos(store, [photo.id], Credit(author))
        world.facts.surely(span, ("author", file), author)


def rename(world, store, span):
    folder, name = world.random.choice(FOLDERS), f"Name {span.start}"
    world.facts.maybe(span, ("name", folder), name)
    edit_catalogue(store, lambda draft: landmark_edits.rename_landmark(draft, folder, name))
    world.facts.surely(span, ("name", folder), name)


def erase_file(world, store, span):
    file = world.photo_folder.files[0]
    file.may_be_erased = world.has_begun_erasing = True
    erase_photos(store, Selection(files=[file.data]))
    file.is_erased = True


def expire(world, store, span):
    """As though the time to undo a sync had passed."""
    edit_catalogue(store, lambda draft: release_taken_out(draft, new_job_id()))
    reclaim(store, CLUSTER, keep_models=1)


def check(world):
    photo_folder, store = world.photo_folder, Store(world.bucket)
    if world.weather.has_struck:
        check_store(store)  # the documented way to finish an erasure that was cut short
    for _ in ("as it is", "with every file back"):
        _sync_undisturbed(world)
        catalogue = read_catalogue(store)
        for file in photo_folder.files:
            _check_file(world, catalogue, file)
            photo_folder.put(file, THERE, world.scheduler.now)
    for file in (each for each in photo_folder.files if each.is_erased):
        for key, (stored, _) in world.bucket.objects.items():
            assert repr(file).encode() not in readable(stored.data), f"{key} names erased {file}"


def _check_file(world, catalogue, file):
    found, facts = file.photos_in(catalogue), world.facts
    assert not (found and file.is_erased), f"{file} was erased, and is back"
    assert len(found) < 2, f"{file} is in twice"
    if not found:
        may_be_out = file.may_be_erased or (file.was_away and file.state != THERE)
        assert may_be_out, f"{file} went though its file is there"
        return
    [photo] = found
    is_followed = photo.source == str(world.photo_folder.path_of(file)) and file.state != AWAY
    is_latest = photo.id == hashes.photo_id(file.data)
    assert file.state == EVICTED or (is_followed and is_latest), f"{file} is not followed"
    has_credit = photo.details.showable and facts.allows(photo.details.author, "author", file)
    assert has_credit, f"{file} has lost its credit"
    landmark = catalogue.landmarks[photo.landmark]
    is_named = facts.allows(landmark.name, "name", FOLDERS[file.number])
    assert landmark.is_live and is_named, f"{file} has lost its landmark's name"


def _sync_undisturbed(world):
    store, delivery = Store(world.bucket), find_sync([world.photo_folder.root], None, force=True)
    world.scheduler.sleep(0.01)
    if not idle_sync(store, delivery):
        assert finish(store, submit_ingest(store, delivery)).went_well, "a sync failed"


OPERATIONS = [tend, credit, rename, erase_file, expire]
COMPANY = [*OPERATIONS, *[tend] * 5]
