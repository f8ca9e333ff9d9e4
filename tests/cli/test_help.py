import pytest

from viewcone.coordinator.cli import COMMANDS, main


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
