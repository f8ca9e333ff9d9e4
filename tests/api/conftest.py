import pytest

from tests.api.serving import new_view, serving_a_copy


@pytest.fixture(scope="session")
def served(trained_once, tmp_path_factory):
    """One server on a copy of the trained town. Tests leave its four landmarks as they were."""
    with serving_a_copy(trained_once, tmp_path_factory.mktemp("served")) as server:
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
    return new_view(town)


@pytest.fixture(scope="session")
def stranger(town):
    return town / "test" / "_unknown" / "00.jpg"
