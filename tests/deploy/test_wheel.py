import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from deploy.services import REPOSITORY
from tests.api.serving import new_view

PACKAGES = ("coordinator", "workers", "shared")


def git(*arguments, cwd=REPOSITORY):
    return subprocess.check_output(["git", *arguments], cwd=cwd, text=True)


def built(source, folder, *options):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, *options]
    subprocess.run(build, cwd=source, check=True)
    return next(folder.glob("*.whl"))


def files_of(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {
            it.filename: it.CRC for it in archive.infolist() if ".dist-info/" not in it.filename
        }


@pytest.fixture(scope="module")
def tracked():
    if not (REPOSITORY / ".git").exists():
        pytest.skip("this is not a git checkout")
    return git("ls-files", "-z").split("\0")[:-1]


@pytest.fixture(scope="module")
def clone(tracked, tmp_path_factory):
    """The working tree, cloned as Git does on Windows: each link is a file with its target."""
    origin, clone = tmp_path_factory.mktemp("origin"), tmp_path_factory.mktemp("clone")
    git("init", "--quiet", "--bare", origin)
    snapshot = ["--git-dir", origin, "--work-tree", REPOSITORY]
    git(*snapshot, "add", "--all")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    git(*snapshot, *author, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message=All")
    git("clone", "--quiet", "-c", "core.symlinks=false", "-c", "core.autocrlf=true", origin, clone)
    assert (clone / "viewcone" / "shared").is_file()
    return clone


@pytest.fixture(scope="module")
def wheel(tracked, tmp_path_factory):
    """By way of the sdist, as plain `python -m build` goes."""
    return built(REPOSITORY, tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    shutil.unpack_archive(wheel, folder := tmp_path_factory.mktemp("installed"), "zip")
    return folder


def test_the_wheel_holds_every_tracked_file_of_the_packages_and_nothing_from_elsewhere(
    wheel, tracked
):
    wanted = {f"viewcone/{name}" for name in tracked if name.partition("/")[0] in PACKAGES}
    wanted |= {name for name in tracked if name.startswith("viewcone/")}
    assert wanted - files_of(wheel).keys() == {f"viewcone/{link}" for link in PACKAGES}
    assert {name.partition("/")[0] for name in files_of(wheel)} == {"viewcone"}


def test_a_checkout_gives_the_same_wheel_with_links_or_without(wheel, clone, tmp_path):
    for number, source in enumerate([REPOSITORY, clone]):
        assert files_of(built(source, tmp_path / str(number), "--wheel")) == files_of(wheel)


def test_so_does_what_the_image_is_built_from(wheel, clone, tmp_path):
    (context := tmp_path / "context").mkdir()
    let_in = re.findall(r"^!(.+)$", (clone / ".dockerignore").read_text(), re.M)
    subprocess.run(["cp", "-R", *let_in, context], cwd=clone, check=True)
    assert files_of(built(context, tmp_path / "wheel", "--wheel")) == files_of(wheel)


def test_a_checkout_without_links_runs_in_place(clone, viewcone, tmp_path):
    """As `make demo` and `make test` install it: a path, and no copy of any file."""
    editable = f"from hatchling.build import build_editable; build_editable({str(tmp_path)!r})"
    subprocess.run([sys.executable, "-c", editable], cwd=clone, check=True)
    [path] = files_of(wheel := next(tmp_path.glob("*.whl")))
    environment = viewcone.environment | {"PYTHONPATH": zipfile.Path(wheel, path).read_text()}
    where = "import viewcone.coordinator.cli as cli; print(cli.__file__)"
    printed = subprocess.check_output(
        [sys.executable, "-c", where], cwd=tmp_path, env=environment, text=True
    )
    assert printed.startswith(str(clone / "coordinator"))
    assert b"\r" not in (clone / "deploy" / "install-servers.sh").read_bytes()


def test_the_demo_runs_from_it_outside_the_checkout(installed, viewcone, tmp_path):
    """And so from the clone's, which holds the same files."""
    demo = "from viewcone.coordinator import cli; print(cli.__file__); cli.main()"
    printed = subprocess.check_output(
        [sys.executable, "-c", demo, "demo"],
        cwd=tmp_path,
        env=viewcone.environment | {"PYTHONPATH": str(installed)},
        text=True,
    )
    assert printed.startswith(str(installed)) and "Named 12 of 12 new views rightly" in printed


def test_the_readmes_example_runs_from_it_beside_a_users_own_shared(
    installed, viewcone, town, tmp_path
):
    query = new_view(town)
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
