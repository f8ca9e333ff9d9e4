import pytest

import viewcone


@pytest.fixture(scope="session")
def recognizer(town):
    return viewcone.Recognizer.fit(town / "train", deep=False)
