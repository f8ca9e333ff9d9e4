"""Run real operations side by side, over a store that delays, fails and pauses their calls.

python -m tests.simulation --schedules 10000
python -m tests.simulation --first 4711 --schedules 1 --trace
"""

import argparse
import gc
import logging
import os
import pkgutil
import sys
import tempfile
import time
import traceback
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

import viewcone.shared
from tests.simulation.memo import remember_arithmetic
from tests.simulation.photos import write_photos
from tests.simulation.sabotage import SABOTAGES
from tests.simulation.schedule import Simulation
from tests.simulation.scheduler import EPOCH, Seams
from viewcone.shared.catalogue import indexes
from viewcone.workers.process import use_one_thread


def _hide(name):
    """The folder's random name would reach the catalogue's keys, and a seed would not replay."""
    hashed = indexes._hashed
    indexes._hashed = lambda text: hashed(text.replace(name, ""))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--schedules", type=int, default=1000)
    parser.add_argument("--failures", type=int, default=1, help="stop after this many")
    parser.add_argument("--without", choices=SABOTAGES, help="take this fix out")
    parser.add_argument("--among", nargs="+", default=[], help="only these operations")
    parser.add_argument("--find", default="", help="count only failures that say this")
    parser.add_argument("--trace", action="store_true", help="print the last schedule's calls")
    arguments = parser.parse_args()
    if os.environ.get("PYTHONHASHSEED") != "0":  # or sets would give their members in any order
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONHASHSEED": "0"})

    use_one_thread()
    logging.disable(logging.WARNING)
    for module in pkgutil.walk_packages(viewcone.shared.__path__, "viewcone.shared."):
        import_module(module.name)
    remember_arithmetic()
    gc.freeze()
    sabotage = SABOTAGES.get(arguments.without, nullcontext)
    failures = passes = 0
    with tempfile.TemporaryDirectory() as folder, Seams.installed(), sabotage():
        _hide(Path(folder).name)
        # Small, as every schedule has a store of its own and leaves its parts there.
        os.environ |= {"VIEWCONE_CACHE": str(Path(folder, "cache")), "VIEWCONE_CACHE_GB": "0.005"}
        simulation = Simulation(write_photos(Path(folder)), arguments.among)
        for seed in range(arguments.first, arguments.first + arguments.schedules):
            try:
                simulation.run(seed)
                passes += 1
            except Exception as error:
                print(f"seed {seed}: {type(error).__name__}: {error}", flush=True)
                if arguments.trace:
                    traceback.print_exc()
                if (failures := failures + (arguments.find in str(error))) == arguments.failures:
                    break
    for moment, *what in simulation.world.trace if arguments.trace else []:
        print(f"{moment - EPOCH:9.3f}", *what)
    print(f"{passes} schedules passed and {failures} failed, in {time.process_time():.0f} s of CPU")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
