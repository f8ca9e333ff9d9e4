from coordinator.cli import COMMANDS
from tests.product import Viewcone


def test_the_demo_runs_away_from_the_users_store_and_broker(tmp_path):
    viewcone = Viewcone.embedded(tmp_path / "mine", VIEWCONE_BROKER="not even an address")
    assert "Named 12 of 12 new views rightly" in viewcone.run("demo").stdout
    assert not (tmp_path / "mine").exists()


def test_every_command_has_help(viewcone):
    overview = viewcone.run("--help").stdout
    for name in COMMANDS:
        assert f"  {name} " in overview
        assert f"Usage: viewcone {name} [OPTIONS]" in viewcone.run(name, "--help").stdout
