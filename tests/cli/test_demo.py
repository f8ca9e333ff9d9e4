import pytest

from coordinator.cli import COMMANDS, main
from tests.product import Viewcone


def test_the_demo_runs_away_from_the_users_store_and_broker(tmp_path):
    viewcone = Viewcone.embedded(tmp_path / "mine", VIEWCONE_BROKER="not even an address")
    assert "Named 12 of 12 new views rightly" in viewcone.run("demo").stdout
    assert not (tmp_path / "mine").exists()


def test_every_command_has_help(monkeypatch, capsys):
    def help_for(*command):
        monkeypatch.setattr("sys.argv", ["viewcone", *command, "--help"])
        with pytest.raises(SystemExit, match="0"):
            main()
        return capsys.readouterr().out

    overview = help_for()
    for name in COMMANDS:
        assert f"  {name} " in overview
        assert f"Usage: viewcone {name} [OPTIONS]" in help_for(name)
