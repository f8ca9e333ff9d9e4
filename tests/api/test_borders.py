"""Where one scope's undo, erasure or pile meets another's, and undos that follow one another."""

from io import BytesIO
from itertools import count

import pytest
from PIL import Image

from tests.api.fixtures import server_fixture
from tests.api.test_scopes import keys_of
from tests.web.driving import speck
from viewcone.shared import hashes
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.feedback import inbox, senders
from viewcone.shared.feedback.answer_ids import Asked

numbers = count()


served = server_fixture("trained_once")


@pytest.fixture
def curators(admin):
    made = []
    for city in (f"North{next(numbers)}", f"South{next(numbers)}"):
        made.append(keys_of(admin, f"city={city}")[1])
        made[-1].city = city
    return made


def picture():
    data = BytesIO()
    Image.effect_noise((64 + next(numbers), 64), 60).save(data, "JPEG")
    return data.getvalue()


def retagged(data):
    return data[:2] + b"\xff\xfe\x00\x06note" + data[2:]


def add(client, landmark, data=None, **fields):
    """Gives the photo's id, its landmark's, and its change's."""
    data = data or picture()
    files = {"photos": ("photo.jpg", data)}
    job = client.run("/v1/photos", files=files, data={"landmark": landmark, **fields})
    found = client.send("GET", f"/v1/photos/{hashes.photo_id(data)}").json()
    return hashes.photo_id(data), found.get("landmark_id"), job["id"]


def pile(client, data):
    client.call("POST", "/v1/pile", files={"photos": ("piled.jpg", data)})
    return hashes.photo_id(data)


def change(client, path, **body):
    reply = client.send("POST", f"/v1/{path}", json=body)
    assert reply.status_code == 200, reply.text
    return reply.headers.get("Change-Id")


def undo(client, id_, status=200):
    return client.call("POST", f"/v1/changes/{id_}/undo", status)


def test_a_curator_cannot_erase_or_bar_what_waits_in_anothers_pile(curators):
    north, south = curators
    photo = pile(south, data := picture())
    add(north, "Copy", data)
    north.refusal("POST", "/v1/photos:erase", 404, json={"photos": [photo]})
    change(north, "photos:erase", photos=[add(north, "Copy", retagged(data))[0]])
    change(south, "pile:file", photos=[photo], landmark=add(south, "Mill")[1])
    assert south.send("GET", f"/v1/photos/{photo}/thumbnail").status_code == 200


def test_an_erasure_reaches_the_pile_that_its_photo_was_filed_from(served, admin, curators):
    north, _ = curators
    photo = pile(admin, picture())
    change(admin, "pile:file", photos=[photo], landmark=add(north, "Mill")[1])
    change(north, "photos:erase", photos=[photo])
    assert photo not in read_catalogue(served.viewcone.store()).pile


def test_a_curator_erases_a_photo_whose_upload_was_undone(served, curators):
    north, south = curators
    photo, _, upload = add(north, "Mill")
    undo(north, upload)
    south.refusal("POST", "/v1/photos:erase", 404, json={"photos": [photo]})
    change(north, "photos:erase", photos=[photo])
    assert photo in read_catalogue(served.viewcone.store()).erased_photos


def test_what_has_left_the_scope_is_for_the_administrator_to_undo(admin, curators):
    north, south = curators
    photo, landmark, _ = add(north, name := f"Mill {next(numbers)}")
    removal = change(north, "photos:remove", photos=[photo])
    table = {"table": ("list.csv", f"name,City\n{name},{south.city}\n")}
    admin.call("POST", "/v1/landmarks:import", files=table)
    north.refusal("GET", f"/v1/landmarks/{landmark}", 404)
    undo(north, removal, 403)
    undo(admin, removal)
    assert south.call("GET", f"/v1/landmarks/{landmark}")["photos"] == 1


def test_a_merge_into_what_has_left_the_scope_stays(admin, curators):
    north, south = curators
    (_, old, _), (_, new, _) = add(north, "Old"), add(north, "New")
    change(north, f"landmarks/{old}/merge", into=new)
    admin.call("PATCH", f"/v1/landmarks/{new}", json={"fields": {"city": south.city}})
    add(north, "Old", restore=True)
    assert admin.call("GET", f"/v1/landmarks/{old}")["id"] == new


def test_grouping_everyones_piles_leaves_each_its_own(admin, curators):
    piled = [{pile(curator, picture()) for _ in range(2)} for curator in curators]
    admin.run("/v1/pile:group")
    shown = (curator.call("GET", "/v1/pile")["first"]["photos"] for curator in curators)
    assert [{it["id"] for it in photos} for photos in shown] == piled


def test_an_administrator_undoes_a_removal_though_another_scope_has_the_name(admin, curators):
    landmarks = [add(curator, "Church")[1] for curator in curators]
    removal = curators[0].send("DELETE", f"/v1/landmarks/{landmarks[0]}").headers["Change-Id"]
    undo(admin, removal)
    assert curators[0].call("GET", f"/v1/landmarks/{landmarks[0]}")["photos"] == 1


def test_a_curators_undo_keeps_an_administrators_marks(admin, curators):
    north, _ = curators
    photo, first, _ = add(north, "First")
    move = change(admin, "photos:move", photos=[photo], to=add(north, "Second")[1])
    undo(north, change(north, "photos:remove", photos=[photo]))
    undo(admin, move)
    assert admin.call("GET", f"/v1/photos/{photo}")["landmark_id"] == first


def test_a_removal_is_undone_after_the_photo_came_and_went_again(admin):
    photo, landmark, _ = add(admin, "Barn", data := picture(), author="Archive")
    removal = change(admin, "photos:remove", photos=[photo])
    undo(admin, add(admin, "Shed", data, restore=True)[2])
    undo(admin, removal)
    back = admin.call("GET", f"/v1/photos/{photo}")
    assert (back["landmark_id"], back["author"]) == (landmark, "Archive")


def test_a_removal_is_undone_after_its_landmark_went_with_an_upload(admin):
    (photo, _, _), (_, landmark, upload) = add(admin, "Kiln"), add(admin, "Oast")
    change(admin, "photos:move", photos=[photo], to=landmark)
    removal = change(admin, "photos:remove", photos=[photo])
    undo(admin, upload)
    undo(admin, removal)
    assert admin.call("GET", f"/v1/photos/{photo}")["landmark"] == "Oast"


def test_a_list_cannot_bring_a_name_without_its_language(admin):
    table = {"table": ("list.csv", b"name,name:\nWell,Puits\n")}
    assert "language" in admin.refusal("POST", "/v1/landmarks:import", 400, files=table)


def test_one_scopes_visitors_do_not_crowd_out_anothers(served):
    store, settings = served.viewcone.store(), served.viewcone.settings
    settings = settings.model_copy(update={"inbox_mb": 3.5 * len(speck()) / 1e6})
    for city, per_mille in [("Quiet", 100), *[("Busy", 900)] * 5]:
        link = senders.SentPhoto(*[hashes.photo_id(data := speck())] * 3)
        asked = Asked("", 0, "", "model", "", per_mille, 0)
        inbox.add_photo(store.within((f"city={city}",)), settings, data, link, asked, "")
    assert len(inbox.read_inbox(store.within(("city=Quiet",)))) == 1
    assert 0 < len(inbox.read_inbox(store.within(("city=Busy",)))) < 5
