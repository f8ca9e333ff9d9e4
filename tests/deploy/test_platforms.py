import subprocess
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

from deploy.platforms import obstacle
from deploy.services import REPOSITORY
from viewcone.coordinator.cli import main


@pytest.mark.parametrize(
    ("system", "machine", "release", "is_supported"),
    [
        ("Linux", "x86_64", "2.28", True),
        ("Linux", "aarch64", "2.41", True),
        ("Darwin", "arm64", "15.0", True),
        ("Darwin", "arm64", "26.1.2", True),
        ("Linux", "x86_64", "2.9", False),
        ("Linux", "x86_64", "", False),  # musl
        ("Linux", "armv7l", "2.36", False),
        ("Darwin", "arm64", "14.7", False),
        ("Darwin", "x86_64", "15.0", False),
        ("Windows", "AMD64", "", False),
    ],
)
def test_only_systems_with_wheels_pass(system, machine, release, is_supported):
    assert (not obstacle((3, 12), system, machine, release)) == is_supported


def test_make_and_pip_take_the_same_pythons():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]
    for minor in range(8, 18):
        for_pip = f"3.{minor}.1" in SpecifierSet(project["requires-python"])
        assert for_pip == (not obstacle((3, minor), "Linux", "x86_64", "2.36"))


def test_this_machine_passes():
    subprocess.run([sys.executable, REPOSITORY / "deploy" / "platforms.py"], check=True)


def test_the_command_refuses_windows_in_one_line(monkeypatch):
    with pytest.raises(SystemExit, match=r"^[^\n]*Windows[^\n]*$"), monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        main()
