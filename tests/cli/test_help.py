from viewcone.coordinator.cli.app import COMMANDS


def test_every_command_has_help(viewcone):
    def help_for(*command):
        return viewcone.run(*command, "--help").stdout

    overview = help_for()
    for name in COMMANDS:
        assert f"  {name} " in overview
        assert f"Usage: viewcone {name} [OPTIONS]" in help_for(name)
