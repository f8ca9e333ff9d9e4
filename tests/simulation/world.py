"""One schedule's store, processes and jobs, and what is known to have happened."""

from dataclasses import dataclass, field

from tests.simulation.backends import Bucket, Link, Weather
from tests.simulation.facts import Facts, Span
from tests.simulation.scheduler import Scheduler
from viewcone.shared.errors import UnavailableError
from viewcone.shared.jobs import ledger, runner
from viewcone.shared.store.store import Store

STALL_S = 30


@dataclass
class World:
    scheduler: Scheduler
    bucket: Bucket
    photos: list
    weather: Weather = field(default_factory=Weather)
    facts: Facts = field(default_factory=Facts)
    ingests: dict = field(default_factory=dict)  # each one's photos, by job
    jobs: list = field(default_factory=list)  # that were acknowledged
    erased: dict = field(default_factory=dict)  # by photo, every path that must be gone
    asked: list = field(default_factory=list)  # queries: the photo, and the path that it went by
    backup: Bucket = field(default_factory=Bucket)
    erased_from_backup: dict = field(default_factory=dict)  # before an export that ended well
    merges: set = field(default_factory=set)  # that may have been made
    cancelled: set = field(default_factory=set)
    has_begun_erasing: bool = False
    files: dict = field(default_factory=dict)  # the synced folder's photos, by path
    syncs_reading: int = 0
    photo_folder: object = None  # see `photo_folder.py`
    trace: list = field(default_factory=list)
    _ends: dict = field(default_factory=dict)

    @property
    def random(self):
        return self.scheduler.random

    def note(self, *what):
        self.trace.append((self.scheduler.now, *what))

    def span(self):
        return Span(self.scheduler.now)

    def link(self, name, bucket=None):
        return Link(bucket or self.bucket, self.scheduler, self.weather, name, self.note)

    def start(self, job):
        """Like a cluster: a worker takes the job, now and then two, and another if it stalls."""
        self.jobs.append(job.id)
        self._ends.pop(job.id, None)
        self.scheduler.spawn(self._reconcile, job.id)
        if self.random.random() < 0.25:
            self.scheduler.spawn(self.work, job.id, False)

    def ended(self, job, span):
        """Wait for a job, and close the span of the operation that it is."""
        pause_s = 0.02
        while job.id not in self._ends:
            self.scheduler.sleep(pause_s := min(pause_s * 1.5, 2))
        span.end = self._ends[job.id]
        return ledger.read_job(Store(self.bucket), job.id)

    def work(self, job_id, after_crash):
        link, store = self.link(f"worker {self.random.randrange(1000)}"), None
        while True:
            try:
                store = store or Store(link)
                while wave := runner.advance(store, job_id, after_crash, lambda: self._end(job_id)):
                    for key in self.random.sample(wave, len(wave)):
                        runner.run_step(store, job_id, key, after_crash)
                return self._end(job_id)
            except UnavailableError:
                self.scheduler.sleep(1)

    def _end(self, job_id):
        # A worker may wake up after the job was retried.
        if all(job.has_ended for job in ledger.read_jobs(Store(self.bucket), [job_id])):
            self._ends.setdefault(job_id, self.scheduler.now)

    def _reconcile(self, job_id):
        after_crash = False
        while job_id not in self._ends:
            self.scheduler.spawn(self.work, job_id, after_crash)
            self.scheduler.sleep(STALL_S)
            after_crash = True
