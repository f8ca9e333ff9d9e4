"""From an unsorted pile to a table that `ingest` takes."""

import csv
import shutil
from collections import defaultdict

import pytest
from PIL import ExifTags, Image

from tests.curation.curator import contents, finish, id_of, known, table
from tests.product import Viewcone
from viewcone.coordinator.actions.labelling import submit_labelling
from viewcone.coordinator.demo.town import plan_town
from viewcone.shared.jobs import runner
from viewcone.shared.photos.folders import find_photos
from viewcone.shared.store import keys

TOWN = plan_town(4)


@pytest.fixture
def pile(town, tmp_path):
    """Each file's true landmark. One photo of each has no tags."""
    (tmp_path / "pile").mkdir()
    truths = {}
    for path in known(town / "train"):
        copy = tmp_path / "pile" / f"{id_of(path)[:8]}.jpg"
        Image.open(path).save(copy, quality=90) if path.stem == "02" else shutil.copy(path, copy)
        truths[str(copy)] = path.parent.name
    return truths


def listed(viewcone, tmp_path, buildings):
    rows = [(each.name, each.latitude, each.longitude) for each in buildings]
    viewcone.run("landmarks", "import", table(tmp_path / "list.csv", ("name", "lat", "lon"), *rows))


def test_a_corrected_table_is_ingested_with_no_features_made_again(viewcone, pile, tmp_path):
    listed(viewcone, tmp_path, TOWN[:1])
    (tmp_path / "pile/broken.jpg").write_bytes(b"no photo")
    done = viewcone.run("label", "pile", "--no-deep", cwd=tmp_path, status=1)
    assert "3 groups of those may be new landmarks" in done.stdout
    assert "broken.jpg" in done.stderr
    assert viewcone.json("photos") == []
    sheet, path = (tmp_path / "labels/labels.html").read_text(), tmp_path / "labels/labels.csv"
    assert (sheet.count("<img"), sheet.count("a possible new landmark")) == (20, 3)
    assert not any(each.stat().st_mode & 0o077 for each in path.parent.iterdir())
    assert "corrections" in viewcone.run("label", "pile", cwd=tmp_path, status=1).stderr

    rows, groups = list(csv.DictReader(path.read_text("utf-8-sig").splitlines())), defaultdict(set)
    for row in rows:
        groups[row["group"]].add(pile[row["path"]])
        assert row["landmark"] == (TOWN[0].name if pile[row["path"]] == TOWN[0].name else "")
        # A spreadsheet would take an id such as 123456789e12 for a number.
        assert row["own_id"].startswith("landmark:") == bool(row["landmark"])
        if pile[row["path"]] == TOWN[1].name:
            row["landmark"] = "New Hall"
    assert sorted(map(len, groups.values())) == [1] * 4
    viewcone.run("store", "reclaim")
    features = viewcone.store().entries(keys.PER_PHOTO)
    viewcone.run("ingest", table(path, rows[0], *(row.values() for row in rows)))
    counts = {each["name"]: each["photos"] for each in viewcone.json("landmarks")}
    assert counts == {TOWN[0].name: 5, "New Hall": 5}
    assert not any(each["own_id"] for each in viewcone.json("landmarks"))
    assert viewcone.store().entries(keys.PER_PHOTO) == features

    Viewcone(viewcone.variables | {"VIEWCONE_JOB_DAYS": "1e-9"}).run("ingest", path)
    for prefix in (keys.ORIGINALS, keys.PER_PHOTO):
        assert len(viewcone.store().keys_under(prefix)) == 10
    assert not viewcone.store().keys_under(keys.SEGMENTS)


def test_the_table_has_own_ids_and_finds_a_file_of_any_name(viewcone, pile, tmp_path):
    rows = ("name", "id", "lat", "lon"), (TOWN[0].name, "Q7", *TOWN[0].position)
    viewcone.run("landmarks", "import", table(tmp_path / "list.csv", *rows))
    first, *others = (path for path, name in pile.items() if name == TOWN[0].name)
    odd = shutil.move(first, tmp_path / "caf\udce9\t.jpg")
    viewcone.run("label", odd, *others, "--no-deep", cwd=tmp_path)
    path = tmp_path / "labels/labels.csv"
    assert {it["own_id"] for it in csv.DictReader(path.read_text("utf-8-sig").splitlines())} == {
        "Q7"
    }
    viewcone.run("ingest", path)
    assert [(it["own_id"], it["photos"]) for it in viewcone.json("landmarks")] == [("Q7", 5)]


@pytest.mark.parametrize("sizes", [(5,), (2, 2), (5, 5, 5, 5)])
def test_buildings_that_share_their_windows_each_get_one_group(viewcone, town, tmp_path, sizes):
    truths = {}
    for building, size in zip(TOWN, sizes, strict=False):
        for path in sorted((town / "train" / building.name).iterdir())[:size]:
            Image.open(path).save(bare := tmp_path / f"{len(truths)}.png")
            truths[str(bare)] = building.name
    lines = viewcone.json("label", *truths, "--no-deep")
    found = {(line["group"], truths[line["photo"]]) for line in lines}
    assert sorted(group for group, _ in found) == list(range(1, len(sizes) + 1))


def test_a_badly_tagged_photo_is_outvoted(viewcone, pile, tmp_path):
    listed(viewcone, tmp_path, TOWN)
    stray = next(path for path, name in pile.items() if name == TOWN[0].name)
    rows = [(path, *(TOWN[3].position if path == stray else ("", ""))) for path in pile]
    lines = viewcone.json(
        "label", table(tmp_path / "pile.csv", ("path", "lat", "lon"), *rows), "--no-deep"
    )
    assert {line["photo"]: line["landmark"] for line in lines} == pile


def test_the_published_model_names_what_has_no_tags(trained, town, tmp_path):
    for number, path in enumerate(paths := sorted(town.glob("test/*/*"))):
        Image.open(path).save(tmp_path / f"{number}.png")
    lines = trained.json("label", *sorted(tmp_path.glob("*.png")))
    assert [line["landmark"] or "_unknown" for line in lines] == [it.parent.name for it in paths]
    assert {line["basis"] for line in lines} == {"model", None}


def test_a_model_that_names_every_photo_is_not_asked(viewcone, town):
    photos = known(town / "train")
    viewcone.run("ingest", photos[0], "--landmark", "Hall")
    viewcone.run("train", "--method", "paper")
    lines = viewcone.json("label", *photos[-2:], "--no-deep")
    assert "model" not in [line["basis"] for line in lines]


def test_the_pile_of_a_command_that_was_killed_expires(viewcone, pile, tmp_path):
    store = viewcone.store()
    submit_labelling(store, find_photos([tmp_path / "pile"]), str, deep=False)
    Viewcone(viewcone.variables | {"VIEWCONE_JOB_DAYS": "1e-9"}).run("keys", "add", "an edit")
    assert not store.keys_under(keys.ORIGINALS)


@pytest.mark.parametrize("is_gone", [False, True])
def test_an_erasure_reaches_a_broken_photo_of_a_pile(viewcone, town, tmp_path, is_gone):
    (path := tmp_path / "private.jpg").write_bytes(known(town / "train")[0].read_bytes()[:3000])
    viewcone.run("label", path, "--no-deep", "--json", status=1)
    if is_gone:
        path.unlink()
    viewcone.run("photos", "erase", path.name, cwd=tmp_path)
    assert not viewcone.store().keys_under(keys.ORIGINALS)
    assert not any(b"private" in data for data in contents(viewcone.store()).values())


def test_an_erasure_by_author_reaches_a_pile(viewcone, town, tmp_path):
    (tmp_path / "pile").mkdir()
    for author, photo in zip(("Archive", "Other"), known(town / "train"), strict=False):
        (exif := Image.Exif())[ExifTags.Base.Artist] = author
        Image.open(photo).save(tmp_path / "pile" / f"{author}.jpg", exif=exif)
    viewcone.run("label", tmp_path / "pile", "--no-deep", "--json")
    viewcone.run("photos", "erase", "--author", "archive")
    left = viewcone.store().keys_under(keys.ORIGINALS)
    assert left == [keys.original(id_of(tmp_path / "pile" / "Other.jpg"))]


@pytest.mark.parametrize("waves", [0, 4, 99])
def test_an_erasure_reaches_a_pile_at_any_stage(viewcone, pile, tmp_path, waves):
    store, path = viewcone.store(), sorted(pile)[3]
    job = submit_labelling(store, find_photos([tmp_path / "pile"]), str, deep=False)
    for _ in range(waves):
        for key in runner.advance(store, job.id):
            runner.run_step(store, job.id, key)
    photo = id_of(tmp_path / path)
    (tmp_path / path).unlink()
    viewcone.run("photos", "erase", path)
    result = finish(store, job).result
    assert (len(result.proposals), result.failures) == (19, [])
    for key, data in contents(store).items():
        assert photo not in key and path.encode() not in data and bytes.fromhex(photo) not in data
