"""What keeps a process level, and the endurance check's gate on that."""

import gc
import subprocess
import sys
import weakref

import pytest

from benchmarks.chaos.memory import MemoryWatch
from tests.product import until
from viewcone.workers.memory import release_memory

HOARDER = """
import sys
kept = []
for mib in sys.stdin:
    kept.append(b"x" * (int(mib) << 20))
    print(flush=True)
"""


@pytest.mark.parametrize(("mib_a_round", "is_level"), [(0, True), (2, False)])
def test_the_gate_allows_for_a_start_and_fails_for_a_leak(mib_a_round, is_level):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOARDER], **pipes) as process:
        watch = MemoryWatch(process.pid)
        for round_, mib in enumerate([0, 100, *[mib_a_round] * 6]):
            print(mib, file=process.stdin, flush=True)
            process.stdout.readline()
            with watch.during(round_):
                until(lambda round_=round_: watch._samples[round_])
    assert watch.is_level() == is_level


def test_what_an_old_traceback_holds_is_released():
    class Photo:
        pass

    def fail():
        photo = Photo()
        try:
            raise OSError
        except OSError as error:
            kept = error  # noqa: F841  (the frame now holds its own traceback)
        gc.collect()  # which moves it to the oldest generation
        return weakref.ref(photo)

    photo = fail()
    gc.collect(1)
    assert photo()
    release_memory()
    assert not photo()
