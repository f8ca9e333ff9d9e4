import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from deploy.services import REPOSITORY
from tests.api.serving import new_view

PACKAGES = ("coordinator", "workers", "shared")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("wheel")
    if not (REPOSITORY / ".git").exists():
        pytest.skip("this is not a git checkout")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run(build, cwd=REPOSITORY, check=True)
    return next(tmp_path.glob("*.whl"))


def test_the_wheel_holds_every_tracked_file_of_the_packages_and_nothing_from_elsewhere(wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}

    listing = subprocess.check_output(["git", "ls-files", "-z", *PACKAGES], cwd=REPOSITORY)
    tracked = {f"viewcone/{name}" for name in listing.decode().split("\0")[:-1]}
    assert tracked - held == set()
    assert {name.partition("/")[0] for name in held} == {"viewcone"}


def test_the_readmes_example_runs_from_it_beside_a_users_own_shared(
    wheel, viewcone, town, tmp_path
):
    installed, query = tmp_path / "installed", new_view(town)
    shutil.unpack_archive(wheel, installed, "zip")
    shutil.copytree(town / "train" / query.parent.name, tmp_path / "photos" / "Hall")
    shutil.copy(query, tmp_path / "query.jpg")
    for name in ("shared", "workers"):
        (tmp_path / f"{name}.py").write_text("MINE = True")
    [example] = re.findall(
        r"```python\n(.*?)```", (REPOSITORY / "README.md").read_text("utf-8"), re.S
    )
    (tmp_path / "app.py").write_text(
        f"import shared, workers\n{example}print(shared.MINE, viewcone.__file__)"
    )
    environment = viewcone.environment | {"PYTHONPATH": str(installed)}
    printed = subprocess.check_output(
        [sys.executable, "app.py"], cwd=tmp_path, env=environment, text=True
    )
    assert printed.startswith("Hall ") and f"True {installed}" in printed
