import subprocess
import sys
import zipfile

import pytest

from deploy.services import REPOSITORY

PACKAGES = ("coordinator", "workers", "shared")


def test_the_wheel_holds_every_tracked_file_of_the_packages_and_nothing_from_elsewhere(tmp_path):
    if not (REPOSITORY / ".git").exists():
        pytest.skip("this is not a git checkout")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run(build, cwd=REPOSITORY, check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}

    listing = subprocess.check_output(["git", "ls-files", "-z", *PACKAGES], cwd=REPOSITORY)
    tracked = {f"viewcone/{name}" for name in listing.decode().split("\0")[:-1]}
    assert tracked - held == set()
    assert {name.partition("/")[0] for name in held} == {"viewcone"}
