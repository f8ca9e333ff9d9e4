import pytest


@pytest.fixture
def town_store(trained):
    """A store of one's own, with the town ingested and trained."""
    return trained.store()
