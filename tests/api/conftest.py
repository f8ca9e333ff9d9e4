import pytest

from tests.api.fixtures import server_fixture
from tests.api.serving import new_view

# One server on a copy of the trained town. Tests leave its four landmarks as they were.
served = server_fixture("trained_once", scope="session")


@pytest.fixture
def admin(served):
    return served.admin


@pytest.fixture
def app(admin):
    return admin.new_app()


@pytest.fixture(scope="session")
def view(town):
    return new_view(town)


@pytest.fixture(scope="session")
def stranger(town):
    return town / "test" / "_unknown" / "00.jpg"
