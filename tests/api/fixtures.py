import pytest

from tests.api.serving import serving_a_copy


def server_fixture(installation, scope="module"):
    """A fixture that serves a copy of the store of the fixture named, and allows no traceback."""

    @pytest.fixture(scope=scope)
    def served(request, tmp_path_factory):
        trained = request.getfixturevalue(installation)
        with serving_a_copy(trained, tmp_path_factory.mktemp("served")) as server:
            yield server
            assert "Traceback" not in (log := server.log.read_text()), log

    return served
