"""Remembering the recogniser's arithmetic between schedules, as it would take most of the time.

Only the library's functions are remembered, by their arguments. They know nothing of stores, so
every call to a store is still made, and a seed gives the same run with or without this.
"""

import hashlib
import pickle
import sys
from contextlib import suppress
from functools import wraps
from inspect import isfunction, isgenerator, isgeneratorfunction

LIBRARY = tuple(
    f"viewcone.shared.{package}."
    for package in ("photos", "features", "index", "phrases", "scoring", "recognizer", "labelling")
)
# These reach a store, so only what they call is remembered.
SERVICE = tuple(
    f"viewcone.shared.{package}." for package in ("pipelines", "curation", "recognizer.training")
)


def remember_arithmetic():
    for module in [each for name, each in sys.modules.items() if name.startswith(SERVICE)]:
        for name, member in list(vars(module).items()):
            is_plain = isfunction(member) and not isgeneratorfunction(member)
            home = member.__module__ if is_plain else ""
            if home.startswith(LIBRARY) and not home.startswith(SERVICE):
                setattr(module, name, _remembered(member))


def _remembered(function):
    results = {}

    @wraps(function)
    def recall(*arguments, **named):
        # A generator of photos reads the store as it goes, and those calls must be made.
        arguments = [list(each) if isgenerator(each) else each for each in arguments]
        key = None
        with suppress(TypeError, AttributeError, pickle.PicklingError):  # it was given a callback
            key = hashlib.sha1(pickle.dumps((arguments, named))).digest()
        if key is None:
            return function(*arguments, **named)
        if key not in results:
            results[key] = function(*arguments, **named)
        return results[key]

    return recall
