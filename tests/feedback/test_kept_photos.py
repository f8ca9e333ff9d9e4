"""What is kept of a visitor's photo, and how they have it erased."""

import time
from contextlib import suppress
from io import BytesIO

import pillow_heif
import pytest
from PIL import Image, ImageFilter
from PIL.ExifTags import Base

from tests.api.serving import Served, new_view, serving_a_copy
from tests.product import Viewcone
from viewcone import Client
from viewcone.coordinator.actions import inbox as reviewing
from viewcone.coordinator.actions.feedback import erase_accepted, withdraw_answer
from viewcone.shared import hashes
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import ConflictError, NotFoundError, UnreadablePhotoError
from viewcone.shared.feedback import inbox, senders
from viewcone.shared.feedback.answer_ids import DAY_S, Asked, Signer
from viewcone.shared.feedback.copies import kept_copy
from viewcone.shared.feedback.counts import AnswerCounter
from viewcone.shared.feedback.expiry import expire_feedback
from viewcone.shared.feedback.verdicts import Feedback, Origin, take_feedback
from viewcone.shared.jobs.records import new_job_id
from viewcone.shared.photos.header import Header, read_header
from viewcone.shared.photos.tags import Tags
from viewcone.shared.pipelines.steps import file_metadata
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys

SECRET = "Anna Andersson"


@pytest.fixture(scope="module")
def served(trained_once, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    variables = {"VIEWCONE_KEEP_QUERIES": str(folder / "queries")}
    with serving_a_copy(trained_once, folder, **variables) as server:
        yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture
def kept(served):
    store = served.viewcone.store()
    yield store
    store.backend.delete_under(keys.INBOX)


@pytest.fixture
def view(town):
    return new_view(town)


def new_app(served):
    return Client(served.address, served.admin.new_app().key)


def saved(picture, kind="JPEG", **options):
    picture.save(data := BytesIO(), kind, **options)
    return data.getvalue()


def mentions(store, *texts):
    objects = (it.key.encode() + store.backend.get(it.key).data for it in store.backend.entries(""))
    return any(text.encode() in data for data in objects for text in texts)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_a_kept_copy_is_upright_and_has_no_metadata(view, kind):
    pillow_heif.register_heif_opener()
    exif = (picture := Image.open(view)).getexif()
    exif.update({Base.Artist: SECRET, Base.Orientation: 6})
    tagged = {"exif": exif.tobytes(), "xmp": SECRET.encode(), "comment": SECRET}
    photo = saved(picture.transpose(Image.Transpose.ROTATE_90), kind, **tagged) + SECRET.encode()
    assert read_header(photo).tags.position
    copy = kept_copy(photo)
    assert read_header(copy) == Header(width=400, height=300) and SECRET.encode() not in copy
    assert [name for name, _ in Image.open(BytesIO(copy)).applist] == ["APP0"]


@pytest.mark.parametrize("tags", [(-33.856784, -70.999999, 8, 359), (90, 180, 0.5, 0)])
def test_a_given_position_is_kept(view, tags):
    given = Tags(**dict(zip(Tags.model_fields, tags, strict=True)))
    assert dict(read_header(kept_copy(view.read_bytes(), given)).tags) == pytest.approx(dict(given))


def test_only_the_feedback_gives_a_position(served, kept, view, another_file):
    app, curator = new_app(served), Client(served.address, served.admin.key)
    for given in ({}, {"latitude": 47.5, "longitude": -14.25}):
        answer = app.recognize(photo := another_file(view), latitude=47, longitude=-14)
        assert read_header(photo).tags.position
        assert app.feedback(answer.id, right=True, photo=photo, **given).photo_kept
        [item] = curator.inbox()
        curator.review(item.id, "reference")
        accepted = read_catalogue(kept).photos[item.id]
        assert accepted.tags == read_header(kept.original(item.id)).tags == Tags(**given)
        assert not (accepted.camera or accepted.taken_at)


def test_agreement_is_judged_by_the_photo_that_was_sent(served, kept, view, town):
    app, curator = new_app(served), Client(served.address, served.admin.key)
    picture, other = Image.open(view), max(town.glob("test/[!_]*/*.jpg"))
    picture.paste(picture.crop((0, 200, 90, 300)).filter(ImageFilter.GaussianBlur(9)), (0, 200))
    before = curator.field_report().answers
    for photo, shows in [(saved(picture.resize((360, 270))), view), (other.read_bytes(), other)]:
        assert app.feedback(app.recognize(view).id, right=True, photo=photo).photo_kept
        [item] = curator.inbox()
        assert (item.model.landmark, item.agrees) == (shows.parent.name, shows == view)
        curator.review(item.id, "reject")
    named = [
        sum(it["named"] for it in at.values()) for at in (before, curator.field_report().answers)
    ]
    assert named[1] == named[0] + 2
    with pytest.raises(UnreadablePhotoError):
        app.feedback(app.recognize(view).id, right=True, photo=b"words")


@pytest.mark.parametrize("decision", [None, "reference"])
def test_an_answers_id_erases_all_that_was_kept(served, kept, view, another_file, decision):
    raw, other, photo = served.admin.new_app(), new_app(served), another_file(view)
    job = raw.call("POST", "/v1/recognize", 202, files={"photo": photo}, data={"wait": 0})
    app, answer_id = Client(raw.address, raw.key), raw.ended(job)["result"]["answers"][0]["id"]
    app.feedback(answer_id, right=True, photo=photo)
    [item] = inbox.read_inbox(kept)
    if decision:
        Client(served.address, served.admin.key).review(item.id, decision)
    for stranger, id_ in [(other, answer_id), (app, answer_id[:-1]), (app, "é")]:
        with pytest.raises(NotFoundError, match="no answer with that id"):
            stranger.erase_answer(id_)
    other.erase_answer(other.recognize(photo).id)
    assert item.id in inbox.waiting_photos(kept) | set(read_catalogue(kept).photos)
    queries = served.viewcone.settings.keep_queries
    assert list(queries.glob(f"{job['id']}.*"))

    for _ in "12":
        app.erase_answer(answer_id)
    raw.refusal("GET", f"/v1/jobs/{job['id']}", 404)
    assert not [it for it in kept.backend.entries("") if item.id in it.key]
    assert item.id not in read_catalogue(kept).photos and not list(queries.glob(f"{job['id']}.*"))
    assert not mentions(kept, hashes.photo_id(photo))
    with pytest.raises(ConflictError, match="was erased"):
        app.feedback(answer_id, right=True, photo=photo)


def test_it_still_does_after_a_year_in_a_restored_store(
    served, kept, view, another_file, tmp_path, monkeypatch
):
    raw, photo = served.admin.new_app(), another_file(view)
    app = Client(raw.address, raw.key)
    app.feedback(answer_id := app.recognize(photo).id, right=True, photo=photo)
    [item] = inbox.read_inbox(kept)
    served.viewcone.run("inbox", "accept", item.id)
    served.viewcone.run("store", "export", tmp_path / "export")
    (restored := Viewcone.embedded(tmp_path / "store")).run("store", "import", tmp_path / "export")
    later = time.time() + 365 * DAY_S
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        expire_feedback(store := restored.store())
    assert {it.photo for it in senders.every_link(store)} <= set(read_catalogue(store).photos)
    with Served(restored, tmp_path, VIEWCONE_PROCESSES="1") as server:
        Client(server.address, raw.key).erase_answer(answer_id)
    assert item.id in read_catalogue(store).erased_photos and not store.has(keys.original(item.id))


def test_the_visitors_own_file_erases_its_copy(served, kept, view, another_file, tmp_path):
    (path := tmp_path / "mine.jpg").write_bytes(another_file(view))
    app = new_app(served)
    app.feedback(app.recognize(path).id, right=True, photo=path)
    [item] = inbox.read_inbox(kept)
    served.viewcone.run("photos", "erase", path)
    assert not [it for it in kept.backend.entries("") if item.id in it.key]


def left_by_0_2_0(store, asked, photo):
    now = int(time.time())
    note = f"{now}.{now + DAY_S}.{asked.model}.{asked.candidate}.990.1.{asked.candidate}"
    store.backend.put(keys.inbox(hashes.photo_id(photo)) + note, photo)
    return hashes.photo_id(photo)


@pytest.mark.parametrize("step", ["none", "expiry", "save", "accept", "accepted before"])
def test_what_an_earlier_release_kept_is_stripped_and_erasable(
    served, kept, view, another_file, step, tmp_path, monkeypatch
):
    app, photo = Client(served.address, served.admin.key), another_file(view)
    asked = Signer(kept).read(answer_id := app.recognize(photo).id, "environment")
    old = new = left_by_0_2_0(kept, asked, photo)
    [before] = inbox.read_inbox(kept)
    if step == "expiry":
        expire_feedback(kept)
        [after] = inbox.find_items(kept, [old])
        assert after.model_copy(update={"id": old, "bytes": before.bytes}) == before
        assert not read_header(inbox.photo_bytes(kept, new := after.id)).tags.position
    elif step == "save":
        served.viewcone.run("inbox", "save", tmp_path)
        [copy] = tmp_path.iterdir()
        assert not read_header(copy.read_bytes()).tags.position
        [new] = inbox.waiting_photos(kept)
    elif step != "none":
        if step == "accepted before":
            monkeypatch.setattr(reviewing, "stripped", lambda store, items: items)
        [new] = reviewing.review_photos(kept, [old], "reference").reviewed
        assert bool(read_catalogue(kept).photos[new].tags.position) == (step != "accept")
    later = asked._replace(job=new_job_id(), at=asked.at + 60)
    assert withdraw_answer(kept, "0" * 32, later) == []
    app.erase_answer(answer_id)
    assert not [it for it in kept.backend.entries("") if old in it.key or new in it.key]


@pytest.mark.parametrize("moment", ["add_link", "_put", "metadata_of", "make_change"])
def test_an_erasure_wins_against_a_feedback_or_a_review_under_way(
    trained, view, moment, monkeypatch
):
    store, copy, sender = trained.store(), kept_copy(view.read_bytes()), "1" * 32
    asked = Asked(new_job_id(), int(time.time()), "", "model", "", 0, 0)
    module = {"add_link": senders, "_put": inbox, "metadata_of": file_metadata}.get(
        moment, reviewing
    )
    original = getattr(module, moment)

    def interrupted(*arguments):
        erase_accepted(store, withdraw_answer(store, sender, asked))
        return original(*arguments)

    monkeypatch.setattr(module, moment, interrupted)
    feedback = Feedback(False, view.parent.name, copy, Origin(sender, "2" * 32, asked))
    with suppress(ConflictError, NotFoundError):
        take_feedback(store, Settings(), AnswerCounter(store), asked, feedback)
        reviewing.review_photos(store, [hashes.photo_id(copy)], "reference")
    assert not inbox.waiting_photos(store)
    assert hashes.photo_id(copy) not in read_catalogue(store).photos
