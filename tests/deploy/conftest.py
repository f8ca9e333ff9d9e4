import pytest

from tests.deploy.home import Home


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)
