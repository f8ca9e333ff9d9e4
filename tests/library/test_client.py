import pytest

from tests.api.serving import new_view, serving_a_copy
from tests.servers import HOST, free_port
from viewcone import Client
from viewcone.shared.errors import BadInputError, UnavailableError, UnreadablePhotoError


@pytest.fixture(scope="module")
def served(trained_once, tmp_path_factory):
    with serving_a_copy(trained_once, tmp_path_factory.mktemp("served")) as server:
        yield server


@pytest.mark.parametrize("wait_s", [30, 0], ids=["at once", "by polling"])
def test_it_gives_the_commands_answer(served, town_answers, monkeypatch, wait_s):
    monkeypatch.setattr("viewcone.coordinator.client._LONGEST_WAIT_S", wait_s)
    client = Client(served.address + "/", served.admin.key)
    answer = client.recognize(town_answers[0]["photo"])
    assert answer.id and answer.model_dump(mode="json") | {"id": None} == town_answers[0]
    assert client.recognize(town_answers[0]["photo"], context=False).context == "not used"
    with pytest.raises(UnreadablePhotoError, match=r"test_client\.py: not a JPEG"):
        client.recognize(__file__)


def test_an_app_sees_no_reference_that_is_not_showable(served, town):
    answer = Client(served.address, served.admin.new_app().key).recognize(new_view(town))
    assert answer.visible and "train" not in answer.model_dump_json()


def test_a_failure_names_its_cause(served, town):
    with pytest.raises(BadInputError, match="key is not valid"):
        Client(served.address, "mistyped").recognize(new_view(town))
    with pytest.raises(BadInputError, match="characters"):
        Client(served.address, "“quoted”")
    with pytest.raises(UnavailableError, match="cannot be reached"):
        Client(f"http://{HOST}:{free_port()}", "key").recognize(new_view(town))
