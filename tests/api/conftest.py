import shutil

import pytest

from tests.api.serving import Served
from tests.product import Viewcone


@pytest.fixture(scope="session")
def served(trained_once, tmp_path_factory):
    """One server on a copy of the trained town. Tests leave its four landmarks as they were."""
    folder = tmp_path_factory.mktemp("served")
    shutil.copytree(trained_once.settings.store, folder / "store")
    viewcone = Viewcone.embedded(folder / "store", VIEWCONE_PROCESSES="1")
    with Served(viewcone, folder) as server:
        yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture
def admin(served):
    return served.admin


@pytest.fixture
def app(admin):
    return admin.new_app()


@pytest.fixture(scope="session")
def view(town):
    """A new view of one of the town's buildings. Its folder has the building's name."""
    return min(path for path in town.glob("test/*/*.jpg") if path.parent.name != "_unknown")


@pytest.fixture(scope="session")
def stranger(town):
    return town / "test" / "_unknown" / "00.jpg"
