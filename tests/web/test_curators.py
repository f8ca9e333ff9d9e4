"""A curator's jobs, by keyboard, on the trained town. Each screen's tests are in `curator_screens`.

They are collected here because one file goes to one worker, which furnishes one server for all.
The first three screens expect the town as it was furnished, so their order matters.
"""

# ruff: noqa: F403, I001

import pytest

from tests.api.serving import serving_a_copy
from tests.web.tour import furnish

from tests.web.curator_screens.audit import *
from tests.web.curator_screens.models import *
from tests.web.curator_screens.inbox import *
from tests.web.curator_screens.photos import *
from tests.web.curator_screens.landmarks import *
from tests.web.curator_screens.pile import *
from tests.web.curator_screens.messages import *
from tests.web.curator_screens.keys import *


@pytest.fixture(scope="module")
def admin(trained_once, town, tmp_path_factory):
    with serving_a_copy(trained_once, tmp_path_factory.mktemp("page")) as server:
        furnish(server.admin, town)
        yield server.admin
