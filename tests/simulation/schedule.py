"""One schedule: a store with some history, then a few people at once, in bad weather."""

from contextlib import suppress
from copy import deepcopy
from functools import partial

from tests.simulation import operations, photo_folder
from tests.simulation.backends import Bucket, Weather
from tests.simulation.invariants import check_world
from tests.simulation.operations import OPERATIONS
from tests.simulation.photos import VIEWS
from tests.simulation.scheduler import Scheduler, Seams
from tests.simulation.world import World
from viewcone.shared.errors import BadInputError, ConflictError, NotFoundError, UnavailableError
from viewcone.shared.jobs import ledger, runner
from viewcone.shared.store import tree
from viewcone.shared.store.store import Store
from viewcone.shared.upkeep.export import export_store

# Schedules share this many histories, each made once.
HISTORIES = 60
# These leave things behind for others to trip over.
HISTORIC = [operations.ingest, operations.undo, operations.remove_photo, operations.train]
# Each of these takes up again what the other lets go.
COMPANIES = [
    [operations.ingest, operations.undo],
    [operations.ingest, operations.undo, operations.reclaim],
    [operations.train, operations.reclaim],
    [operations.train, operations.remove_photo, operations.erase],
    [operations.undo, operations.feedback, operations.review, operations.erase],
]
# In every seventh schedule an earlier export is updated, while photos and models come and go.
BACKUPS = [operations.export] * 2 + [operations.erase, operations.train, operations.reclaim]
# And in another, a folder is synced.
SYNC_COMPANY = [*[operations.sync] * 3, operations.undo, operations.reclaim, operations.erase]


class Simulation:
    def __init__(self, photos, among=()):
        """`among` names the only operations that people do, after a history of any."""
        self._among = [
            getattr(operations, name, None) or getattr(photo_folder, name) for name in among
        ]
        self._photos, self._histories = photos, {}
        self._unsynced = [photo for photo in photos if not photo.is_synced]
        self.world = None

    def run(self, seed):
        """Raises if anything is wrong. `world.trace` then tells how it came about."""
        # Five photos then make a catalogue of one record, or one of several levels of pages.
        tree.LEAF_BYTES, tree.BRANCH_BYTES = (900, 100) if seed % 3 == 0 else (9000, 2500)
        past = self._history(seed % HISTORIES)
        syncs = seed % 7 == 5 and not self._among
        world = self._enter(
            World(
                Scheduler(seed, past.scheduler.now),
                Bucket(past.bucket.objects),
                self._photos if syncs else self._unsynced,
                facts=deepcopy(past.facts, {id(photo): photo for photo in self._photos}),
                ingests=dict(past.ingests),
            )
        )
        choice = world.random.choice
        world.weather = Weather(
            choice([0, 0.003, 0.01, 0.03, 0.06]), choice([0, 0, 0.002]), choice([0, 0, 0.001])
        )
        # Few kinds of operation at a time meet each other more often than many would.
        kinds = world.random.sample(OPERATIONS, choice([0, 0, 1, 2, 4]))
        kinds += SYNC_COMPANY if syncs else choice(COMPANIES)
        if self._among:
            kinds, world.weather = self._among, Weather(choice([0.03, 0.06]))
        elif seed % 7 == 6:
            kinds = BACKUPS
            export_store(world.bucket, world.backup)
        elif seed % 7 == 4:
            kinds = photo_folder.COMPANY
        if keeps_album := not set(kinds).isdisjoint(photo_folder.OPERATIONS):
            photo_folder.begin(world, self._photos[0].path.parent / "album")
        for person in range(choice([2, 3])):
            world.scheduler.spawn(self._person, f"person {person}", [choice(kinds) for _ in "1234"])
        world.scheduler.run()

        world.weather.pause = world.weather.failure = world.weather.death = 0
        for job_id in ledger.open_job_ids(Store(world.bucket)):
            world.work(job_id, after_crash=True)
        if keeps_album:
            photo_folder.check(world)
        check_world(world)

    def _history(self, number):
        if number not in self._histories:
            world = self._enter(World(Scheduler(f"history {number}"), Bucket(), self._unsynced))
            world.facts.surely(world.span(), ("published",), None)
            for landmark in VIEWS:
                world.facts.surely(world.span(), ("live", landmark), False)
            for photo in self._photos:
                world.facts.surely(world.span(), ("present", photo), False)
            for made in world.facts.assignments.values():
                made[0][0].end = world.scheduler.now
            world.scheduler.sleep(1)
            first = [partial(operations.ingest, landmark=landmark) for landmark in VIEWS]
            later = world.random.choices(HISTORIC, [3, 1, 2, 3], k=world.random.randrange(8))
            later += [operations.train, operations.restore_all] * world.random.choice([0, 1])
            world.scheduler.spawn(self._person, "founder", [*first, operations.train, *later])
            world.scheduler.run()
            self._histories[number] = world
        return self._histories[number]

    def _enter(self, world):
        self.world, Seams.current = world, world.scheduler
        runner._remembered.clear()
        return world

    def _person(self, name, plans):
        world = self.world
        for operation in plans:
            world.scheduler.sleep(
                world.random.choice([0.001, 0.01, 0.1, 3]) * world.random.random()
            )
            world.scheduler.spawn(self._command, name, operation, done := [])
            while not done:
                world.scheduler.sleep(0.25)

    def _command(self, name, operation, done):
        world, span = self.world, self.world.span()
        world.note(name, "STARTS", getattr(operation, "__name__", "ingest"))
        try:
            # After an outage nobody knows whether, or when, it took effect: its span stays open.
            with suppress(UnavailableError):
                with suppress(BadInputError, ConflictError, NotFoundError):
                    operation(world, Store(world.link(name)), span)
                span.end = min(span.end, world.scheduler.now)
        finally:
            world.note(name, "ENDS")
            done.append(True)
