"""Finding what is wrong, and fixing it through the spreadsheet."""

import csv
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest

from benchmarks.accuracy import things
from benchmarks.accuracy.alterations import opened
from tests.curation.curator import finish, id_of, ingest, known, label_of, table
from viewcone.coordinator.actions import photos
from viewcone.coordinator.actions.audit import audit_view, submit_audit
from viewcone.coordinator.actions.fixes import Action, Fix, apply_fixes
from viewcone.coordinator.evaluation.contact_sheet import contact_sheet
from viewcone.coordinator.evaluation.fix_table import fixes_as_csv, read_fixes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.landmark_edits import rename_landmark
from viewcone.shared.catalogue.records import Details, Landmark, Photo
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.curation.audit import find_pairs, find_suspects, relative_to_chance
from viewcone.shared.curation.suspects import CrossCheck, Link, PairReason, Reason
from viewcone.shared.errors import BadInputError, NotFoundError
from viewcone.shared.models.registry import REGISTRY


def audited(store):
    result = finish(store, submit_audit(store)).result
    return audit_view(read_catalogue(store), result)


def test_suspects_are_found_fixed_by_spreadsheet_and_stay_dismissed(trained, town, tmp_path):
    store, references = trained.store(), known(town / "train")
    misfiled, far, home = references[0], references[5], references[-1].parent.name
    [stranger] = (town / "test" / "_unknown").iterdir()
    rows = [(misfiled, home, "", ""), (far, far.parent.name, 10, 10), (stranger, home, "", "")]
    ingest(store, table(tmp_path / "mess.csv", ("path", "landmark", "lat", "lon"), *rows))
    models = REGISTRY.read(store)
    audited(store)

    lines = trained.json("audit", "show", "--out", tmp_path / "audit")
    found = [(each["photo"], each["landmark"], each["reason"], each["suggested"]) for each in lines]
    assert found[:2] == [
        (str(misfiled), home, "matches another landmark", misfiled.parent.name),
        (str(far), far.parent.name, "taken far away", None),
    ]
    assert (str(stranger), home, "matches nothing", None) in found
    assert REGISTRY.read(store) == models
    sheet = (tmp_path / "audit" / "contact-sheet.html").read_text()
    assert sheet.count("<img") == sum(1 + len(line["evidence"]) for line in lines)

    fixes = tmp_path / "audit" / "fixes.csv"
    header, *rows = csv.reader(fixes.read_text("utf-8-sig").splitlines())
    for row in rows[1:]:
        row[1] = "Remove" if str(stranger) in row else "dismiss"
    table(fixes, header, *rows)
    [report] = trained.json("audit", "apply", fixes)
    assert (report["moved"], report["removed"], report["dismissed"]) == (1, 1, len(rows) - 2)
    assert label_of(store, misfiled) == misfiled.parent.name
    assert apply_fixes(store, read_fixes(fixes.read_bytes())).already_done == len(rows)
    assert audited(store).suspects == []


def test_a_sign_that_stands_at_several_landmarks_is_one_finding(store, town, tmp_path):
    random = np.random.default_rng(0)
    sign = things.sign([], random)
    for path in known(town / "train"):
        picture, has_sign = opened(path), path.stem in ("00", "01")
        (tmp_path / "train" / path.parent.name).mkdir(parents=True, exist_ok=True)
        picture = things.pasted(picture, sign, random, 1 / 8) if has_sign else picture
        picture.save(tmp_path / "train" / path.parent.name / path.name)
    ingest(store, tmp_path / "train")
    [finding] = audited(store).suspects
    assert finding.reason == Reason.THING and not finding.suggested
    assert {Path(each.photo).stem for each in [finding, *finding.evidence]} <= {"00", "01"}
    assert len({each.landmark for each in [finding, *finding.evidence]}) > 2


def test_a_name_stays_text_in_the_sheet_and_the_table(town_store, town):
    first, *_, last = known(town / "train")
    name = '=1+1 <script>"é"</script>'
    edit_catalogue(town_store, lambda draft: rename_landmark(draft, first.parent.name, name))
    photos.move_photos(town_store, [id_of(first)], last.parent.name)
    view = audited(town_store)
    assert "<script>" not in contact_sheet(town_store, view)
    fixes = fixes_as_csv(read_catalogue(town_store), view)
    assert b"'=1+1" in fixes
    assert read_fixes(fixes) == [Fix(id_of(first), Action.MOVE, name)]


def test_fixes_apply_whole_or_not_at_all(town_store, town):
    first, second = map(id_of, known(town / "train")[:2])
    before = read_catalogue(town_store)
    with pytest.raises(NotFoundError, match="no landmark 'Nowhere'"):
        apply_fixes(town_store, [Fix(first, Action.REMOVE), Fix(second, Action.MOVE, "Nowhere")])
    assert read_catalogue(town_store).revision == before.revision

    joining, staying = before.live_landmarks()[:2]
    merge = [Fix(f"pair:{joining.id}+{staying.id}", Action.MERGE, staying.name)]
    assert apply_fixes(town_store, merge).merged == apply_fixes(town_store, merge).already_done == 1
    assert read_catalogue(town_store).successor(joining.id).id == staying.id


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("delete,,photo:ab", "row 2: 'delete' is not one of move, remove"),
        ("move,,photo:ab", "row 2: a move needs a landmark"),
        ("remove,,photo:ab\ndismiss,,photo:ab", "row 3: an earlier row"),
    ],
)
def test_a_bad_row_is_named(rows, cause):
    with pytest.raises(BadInputError, match=cause):
        read_fixes(f"action,to,id\n{rows}".encode())


def graph(sizes, extra=()):
    """Landmarks whose photos all match each other, with some more matches between them."""
    members = {name: [f"{name}{number}" for number in range(size)] for name, size in sizes.items()}
    catalogue = Catalogue()
    for name, ids in members.items():
        catalogue.landmarks[name] = Landmark(name, name)
        catalogue.photos.update({id_: Photo(id_, id_, Details(name), "") for id_ in ids})
    links = {photo: [] for photo in catalogue.photos}
    inside = [pair for ids in members.values() for pair in permutations(ids, 2)]
    for photo, other in [*inside, *extra, *(pair[::-1] for pair in extra)]:
        links[photo].append(Link(other, 30))
    return catalogue, links


def checked(links, **shown):
    """The recogniser sees a photo's own landmark in it, unless others are given."""
    return {
        photo: CrossCheck(own, [], dict.fromkeys(shown.get(photo, photo[0]), 0.9))
        for photo, own in links.items()
    }


def test_neighbours_in_view_overlap_and_are_not_misfiled():
    catalogue, links = graph({"a": 6, "b": 9}, list(product(["a0", "a1"], ["b0", "b1", "b2"])))
    assert find_suspects(catalogue, checked(links, a0="ba", a1="ab")) == []
    [pair] = find_pairs(catalogue, links, [])
    assert (pair.landmark, pair.other, pair.reason) == ("a", "b", PairReason.OVERLAP)


@pytest.mark.parametrize("smaller", [2, 4, 9])
def test_one_landmark_under_two_names_is_a_pair_of_duplicates(smaller):
    across = [(f"a{first}", f"b{second}") for first in range(smaller) for second in range(9)]
    catalogue, links = graph({"a": smaller, "b": 9, "c": 3}, across)
    checks = checked(links, **{f"a{number}": "b" for number in range(smaller)})
    [pair] = find_pairs(catalogue, links, find_suspects(catalogue, checks))
    assert (pair.landmark, pair.other, pair.reason) == ("a", "b", PairReason.DUPLICATES)


def test_one_match_is_not_enough_to_move_a_photo():
    catalogue, links = graph({"a": 3, "b": 3})
    links["a0"] = [Link("b0", 200)]
    suspects = find_suspects(catalogue, checked(links, a0="b"))
    assert Reason.MISFILED not in [each.reason for each in suspects]


@pytest.mark.parametrize("stray", [5, 10, 15])
def test_a_lucky_stranger_among_similar_buildings_is_not_moved(stray):
    catalogue, links = graph({"a": 5, "b": 5, "c": 5})
    for photo, own in links.items():
        unrelated = Link("a1" if photo[0] == "c" else "c1", stray)
        links[photo] = [*(Link(link.photo, 150) for link in own if link.photo != "a0"), unrelated]
    links["a0"] = [Link(f"b{number}", 2 * stray) for number in range(5)]
    suspects = find_suspects(catalogue, relative_to_chance(catalogue, checked(links, a0="b")))
    assert [(each.photo, each.reason) for each in suspects] == [("a0", Reason.ISOLATED)]
