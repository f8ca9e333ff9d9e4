"""A bucket in memory, and one process's unreliable link to it."""

import time
from dataclasses import dataclass

from greenlet import GreenletExit

from viewcone.shared.errors import UnavailableError
from viewcone.shared.store.backend import LEASE_S, Entry, Versioned

WRITES = {"put", "put_if", "delete", "delete_leased"}


class Bucket:
    """As in S3, a version is a hash of the content, so an old one can come back."""

    location = "memory"

    def __init__(self, objects=()):
        self.objects = dict(objects)

    def names(self, prefix):
        inside = (key.removeprefix(prefix) for key in self.objects if key.startswith(prefix))
        return sorted({key.partition("/")[0] for key in inside})

    def prepare(self):
        pass

    def get(self, key):
        return self.objects[key][0] if key in self.objects else None

    def get_range(self, key, start, size):
        return self.objects[key][0].data[start : start + size] if key in self.objects else b""

    def version(self, key):
        return self.objects[key][0].version if key in self.objects else None

    def put(self, key, data):
        self.objects[key] = Versioned(data, str(hash(data))), time.time()

    def put_if(self, key, data, version):
        if is_met := self.version(key) == version:
            self.put(key, data)
        return is_met

    def delete(self, key):
        self.objects.pop(key, None)

    def delete_leased(self, key, lease):
        if holds := time.time() <= lease.modified + LEASE_S:
            self.delete(key)
        return holds

    def delete_under(self, prefix):
        for entry in self.entries(prefix):
            self.delete(entry.key)

    def entries(self, prefix):
        found = sorted(key for key in self.objects if key.startswith(prefix))
        return [Entry(key, len(self.objects[key][0].data), self.objects[key][1]) for key in found]


@dataclass
class Weather:
    """The chances of each mishap at a call. They are four times as high at a write."""

    pause: float = 0
    failure: float = 0
    death: float = 0
    # Whether a process was cut off, and so may have left something that it would have taken back.
    has_struck: bool = False


class Link:
    location = Bucket.location
    delete_under = Bucket.delete_under  # a listing, and a call for each object

    def __init__(self, bucket, scheduler, weather, name, note):
        self._bucket, self._scheduler, self._weather = bucket, scheduler, weather
        self._name, self._note, self._is_dead = name, note, False
        self._latency_s = scheduler.random.choice([0.001, 0.003, 0.02, 0.15])

    def __getattr__(self, call):
        def unreliably(*arguments):
            scheduler, weather, draw = self._scheduler, self._weather, self._scheduler.random.random
            if self._is_dead:
                raise GreenletExit  # not even a `finally` reaches the store
            luck, mishap = draw() / (4 if call in WRITES else 1), ""
            if (luck := luck - weather.pause) < 0:
                mishap = "paused"
                scheduler.sleep(200 ** draw() * 0.5)
            elif (luck := luck - weather.failure) < 0:
                mishap = "failed" if draw() < 0.5 else "reply lost"
            elif luck < weather.death:
                mishap = "paused for good"
            scheduler.sleep(self._latency_s * 2 * draw())
            self._note(self._name, call, *arguments[:1], mishap)
            if mishap in ("", "paused"):
                return getattr(self._bucket, call)(*arguments)
            weather.has_struck = True
            if mishap == "reply lost":
                getattr(self._bucket, call)(*arguments)
            self._is_dead = mishap == "paused for good"
            raise GreenletExit if self._is_dead else UnavailableError("no answer")

        setattr(self, call, unreliably)
        return unreliably
