"""What must not earn a name. The shipped fit saw these buildings, but not these things."""

import numpy as np
import pytest

from benchmarks.accuracy import things
from benchmarks.accuracy.alterations import jpeg, opened
from benchmarks.accuracy.sets import DATA, STRANGERS_TO_TEST, labelled
from viewcone import Recognizer

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"the real photos are not in {DATA}")


def test_a_thing_that_stood_before_one_landmark_names_no_other_place():
    random, train, test = (
        np.random.default_rng(0),
        labelled("stockholm/train"),
        labelled("stockholm/test"),
    )
    makers = things.car, things.person, things.sign, things.scaffolding
    hosts = {f"building0{at}": make(STRANGERS_TO_TEST, random) for at, make in enumerate(makers, 1)}

    def with_thing(path, thing):
        return jpeg(things.pasted(opened(path), thing, random)) if thing else path

    recognizer = Recognizer.fit(
        [(with_thing(path, hosts.get(name)), name) for path, name in train if name <= "building08"]
    )
    for thing in hosts.values():
        for path, name in test[4:7] + test[20:23]:
            visible = recognizer.recognize(with_thing(path, thing)).visible
            assert [each.landmark for each in visible] == [name] * (name <= "building08")
