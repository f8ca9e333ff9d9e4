"""Write a small synthetic store and `Recognizer` in today's format.

At a release, run: python -m tests.compatibility.record
"""

import json
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

from tests.product import Viewcone
from viewcone import Recognizer
from viewcone.coordinator.demo.town import plan_town, write_town
from viewcone.shared.store.checksum import FORMAT

LISTS = ("landmarks", "photos", "models", "checks", "keys", "jobs")


def fill(viewcone, folder):
    buildings = plan_town(4)
    write_town(folder, buildings, train=2, test=2, strangers=1, size=(200, 150))
    renamed, staying, joining, removed = (building.name for building in buildings)
    first_photo = folder / "train" / renamed / "00.jpg"
    for command in [
        ("ingest", folder / "train", folder / "test" / "_unknown"),
        ("train", "--method", "paper"),
        ("train", "--no-deep"),
        ("checks", "add", folder / "test" / staying / "01.jpg", "--landmark", staying),
        ("landmarks", "rename", renamed, "Café 東京"),
        ("landmarks", "describe", staying, "built=1900"),
        ("landmarks", "place", staying, "--lat", 47, "--lon", -14),
        ("landmarks", "merge", joining, staying),
        ("landmarks", "remove", removed),
        ("photos", "credit", first_photo, "--author", "Town Archive", "--show"),
        ("audit", "--json"),
        ("keys", "add", "app"),
    ]:
        viewcone.run(*command)


def answers(viewcone, folder, model):
    queries = sorted(path.relative_to(folder) for path in folder.glob("test/[!_]*/00.jpg"))
    found = viewcone.json("recognize", *queries, "--model", model, cwd=folder)
    return [[answer[name] for name in ("landmark", "landmark_id", "fields")] for answer in found]


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        viewcone = Viewcone.embedded(folder / "store")
        fill(viewcone, folder)
        models = [model["id"] for model in viewcone.json("models")]
        expected = {"answers": {model: answers(viewcone, folder, model) for model in models}}
        expected["lists"] = {name: viewcone.json(name) for name in LISTS}
        (folder / "expected.json").write_text(json.dumps(expected))
        # "x": the store of a released format is never written again.
        with tarfile.open(Path(__file__).with_name(f"format-{FORMAT}.tar.xz"), "x:xz") as archive:
            for name in ("store", "test", "expected.json"):
                archive.add(folder / name, name, filter=without_owner)
        with chdir(folder):  # it records its photos' paths
            Recognizer.fit("train", deep=False).save("saved")
        with tarfile.open(
            Path(__file__).with_name(f"recognizer-{FORMAT}.tar.xz"), "x:xz"
        ) as archive:
            archive.add(folder / "saved", "saved", filter=without_owner)


if __name__ == "__main__":
    main()
