"""The README's commands, as it spells them."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.api.serving import Served, new_view
from tests.curation.curator import id_of, table
from tests.manual.pages import shown, text_of
from tests.product import REPOSITORY, Viewcone
from viewcone.coordinator.demo.town import plan_town


def test_make_demo_runs_away_from_the_users_store_and_broker(tmp_path):
    # `make test` is what runs this test, in the environment that the demo is given here.
    assert shown("make", text_of("README")) == [["demo"], ["test"]]
    viewcone = Viewcone.embedded(tmp_path / "mine", VIEWCONE_BROKER="not even an address")
    done = subprocess.run(
        ["make", "demo", f"BIN={Path(sys.executable).parent}", "--old-file=.venv/installed"],
        cwd=REPOSITORY,
        env=viewcone.environment,
        capture_output=True,
        encoding="utf-8",
    )
    assert "Named 12 of 12 new views rightly" in done.stdout, done.stderr
    assert not (tmp_path / "mine").exists()


def test_the_commands_lead_from_a_folder_to_an_answer(viewcone, town, tmp_path):
    query = new_view(town)
    shutil.copytree(town / "train", tmp_path / "photos")
    shutil.copy(query, tmp_path / "query.jpg")
    *commands, (serve, *options) = shown("viewcone", text_of("README", "Your own photos"))

    printed = [
        viewcone.run(*command, cwd=tmp_path, own_process=True).stdout for command in commands
    ]

    assert query.parent.name in printed[-1]
    assert serve == "serve"
    with Served(viewcone, tmp_path, *options) as served:
        assert served.admin.recognize(query)["landmark"] == query.parent.name


def test_five_commands_lead_from_a_list_and_a_pile_to_an_answer(viewcone, town, tmp_path):
    query = new_view(town)
    shutil.copy(query, tmp_path / "query.jpg")
    rows = [(building.name, *building.position) for building in plan_town(4)]
    table(tmp_path / "landmarks.csv", ("name", "latitude", "longitude"), *rows)
    (tmp_path / "pile").mkdir()
    for photo in town.glob("train/*/*"):
        shutil.copy(photo, tmp_path / "pile" / f"{id_of(photo)}.jpg")
    commands = shown("viewcone", text_of("README", "From a list and a pile"))

    printed = [viewcone.run(*command, cwd=tmp_path).stdout for command in commands]

    assert len(commands) == 5
    assert [landmark["photos"] for landmark in viewcone.json("landmarks")] == [5] * 4
    assert query.parent.name in printed[-1]
