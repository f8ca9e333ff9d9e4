import math

import pytest

from viewcone.shared.errors import BadInputError
from viewcone.shared.photos.tags import Tags, given_tags


def test_good_values_become_tags():
    assert given_tags(51.5, 0, 5, -90) == Tags(
        latitude=51.5, longitude=0, accuracy_m=5, heading=270
    )
    assert given_tags(None, None, None, None) == Tags()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ((90.0000001, 0), "latitude 90.0000001 is not between -90 and 90"),
        ((0, -181), "longitude -181 is not between"),
        ((math.nan, 0), "latitude nan"),
        ((51.5, None), "latitude 51.5 was given without a longitude"),
        ((None, 0), "longitude 0 was given without a latitude"),
        ((1, 1, -3), "accuracy -3"),
        ((1, 1, 3, math.inf), "heading inf"),
    ],
)
def test_a_bad_value_is_named(values, message):
    with pytest.raises(BadInputError, match=message):
        given_tags(*values)
