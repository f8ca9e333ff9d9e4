"""The whole loop, on real Redis and MinIO, with two servers."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from PIL import Image

from tests.api.serving import Client as RawClient
from tests.api.serving import Served, new_view
from tests.curation.curator import readable
from tests.feedback.conftest import ORIGIN
from tests.product import REPOSITORY, until
from viewcone import Client
from viewcone.shared import hashes
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import BadInputError, ConflictError, NotFoundError, UnavailableError
from viewcone.shared.feedback import inbox
from viewcone.shared.feedback.answer_ids import DAY_S, Signer
from viewcone.shared.feedback.copies import kept_copy
from viewcone.shared.feedback.expiry import expire_feedback
from viewcone.shared.feedback.inbox import waiting_photos
from viewcone.shared.feedback.replies import Counts
from viewcone.shared.photos.header import read_header
from viewcone.shared.store import keys

QUERIES = int(os.environ.get("FIELD_QUERIES", 30))


@pytest.fixture
def view(town):
    return new_view(town)


@pytest.fixture
def stranger(town):
    return town / "test" / "_unknown" / "00.jpg"


@pytest.fixture
def other(town, view):
    return max(
        folder.name for folder in (town / "train").iterdir() if folder.name != view.parent.name
    )


@pytest.fixture(autouse=True)
def store(deployment):
    store = deployment.viewcone.store()
    yield store
    store.backend.delete_under(keys.INBOX)


def sent(app, photo, **feedback):
    """Ask about a photo, and send it with feedback. Returns its id."""
    assert app.feedback(app.recognize(photo).id, photo=photo, **feedback).photo_kept
    return hashes.photo_id(kept_copy(photo))


def counts_of(deployment, name):
    deployment.tight.admin.call("GET", "/v1/field")  # so that it saves now
    rows = [row for row in deployment.curator.field_report().items if row.landmark == name]
    return rows[0] if rows else Counts()


def test_names_follow_the_visitors_language(deployment, view):
    name, (app, _) = view.parent.name, deployment.apps()
    fields = {"name:pt": "Torre", "description": "Old", "description:pt_BR": "Velha"}
    deployment.roomy.admin.call("PATCH", f"/v1/landmarks/{name}", json={"fields": fields})
    answer = app.recognize(view, language="pt-BR")
    assert answer.landmark == answer.candidates[0].landmark == answer.visible[0].landmark == "Torre"
    assert answer.fields["description"] == "Velha"
    for plain in (app.recognize(view), app.recognize(view, language="de")):
        assert (plain.landmark, plain.fields) == (name, fields)
    assert app.landmark(name, language="pt").name == "Torre"
    assert app.landmark(answer.landmark_id).name == name
    assert deployment.viewcone.json("recognize", view, "--language", "PT")[0]["landmark"] == "Torre"
    with pytest.raises(BadInputError, match="'French' is not a tag"):
        app.recognize(view, language="French")

    request = {
        "image": {"content": b64encode(view.read_bytes()).decode()},
        "features": [{"type": "LANDMARK_DETECTION"}],
        "imageContext": {"languageHints": ["no such tag", "sv", "pt-PT"]},
    }
    reply = deployment.roomy.admin.call("POST", "/v1/images:annotate", json={"requests": [request]})
    assert reply["responses"][0]["landmarkAnnotations"][0]["description"] == "Torre"


def test_a_landmark_with_no_photos_is_nearby_suggested_and_reported(deployment, stranger):
    table = b"name,latitude,longitude,name:fr\nWell,10.0005,20,Puits\nMill,10,20.02,\n"
    deployment.roomy.admin.call("POST", "/v1/landmarks:import", files={"table": ("t.csv", table)})
    first, second = deployment.apps()
    well, mill = first.nearby(10, 20, language="fr")
    assert (well.name, well.photos, well.bearing, round(well.distance_m)) == ("Puits", 0, 0, 55)
    assert (mill.name, mill.bearing) == ("Mill", 90)
    assert len(first.nearby(10, 20, radius=100)) == len(first.nearby(10, 20, limit=1)) == 1
    with pytest.raises(BadInputError, match="latitude 91"):
        first.nearby(91, 20)

    for app in (first, second):
        answer = app.recognize(stranger, latitude=10, longitude=20, language="fr")
        assert answer.reason == "no match"
        assert [each.landmark for each in answer.suggestions if each.nearby] == ["Puits"]
    assert first.recognize(stranger, latitude=-10, longitude=20).reason == "nothing nearby"
    counts = counts_of(deployment, "Well")
    assert (counts.nearby, counts.advice) == (2, "add photos")
    assert deployment.viewcone.json("field")[0]["landmark"] == "Well"
    assert "add photos" in deployment.viewcone.run("field").stdout
    metrics = deployment.tight.admin.send("GET", "/metrics").text
    assert f'landmark_id="{well.id}",outcome="nearby",week="{max(counts.weeks)}"}} 2.0' in metrics
    assert f'viewcone_model_age_seconds{{model="{answer.model}"}}' in metrics


def test_only_the_listed_origins_may_call(deployment):
    def allowed(server, origin):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        asking["Access-Control-Request-Headers"] = "authorization"
        reply = RawClient(server.address, None).send("OPTIONS", "/v1/recognize", headers=asking)
        return reply.ok and reply.headers["Access-Control-Allow-Origin"] == origin

    assert allowed(deployment.roomy, ORIGIN)
    assert not allowed(deployment.roomy, ORIGIN + ".example.net")
    assert not allowed(deployment.tight, ORIGIN)
    refusal = RawClient(deployment.roomy.address, None).send(
        "GET", "/v1/me", headers={"Origin": ORIGIN}
    )
    assert refusal.status_code == 401 and refusal.headers["Access-Control-Allow-Origin"] == ORIGIN


def test_feedback_is_the_askers_and_counts_once(deployment, view, other, another_file):
    (first, second), photo = deployment.apps(), another_file(view)
    before = counts_of(deployment, view.parent.name), counts_of(deployment, other)
    answer = first.recognize(photo)
    for app, id_ in [
        (deployment.apps()[0], answer.id),
        (deployment.curator, answer.id),
        (first, answer.id.replace(answer.landmark_id, "0" * 12)),
        (first, "é"),
    ]:
        with pytest.raises(NotFoundError, match="no answer with that id"):
            app.feedback(id_, right=True)
    with pytest.raises(BadInputError, match="not what the answer named"):
        first.feedback(answer.id, right=True, landmark=other)

    with ThreadPoolExecutor(4) as threads:
        receipts = threads.map(
            lambda app: app.feedback(answer.id, right=False, landmark=other), [first, second] * 2
        )
        assert sorted(receipt.counted for receipt in receipts) == [False, False, False, True]
    with pytest.raises(ConflictError, match="other feedback"):
        second.feedback(answer.id, right=True)
    assert not deployment.curator.inbox()

    # The photo may follow, but not come back once it is rejected.
    for waits in (True, False):
        assert not first.feedback(answer.id, right=False, landmark=other, photo=photo).counted
        items = deployment.curator.inbox()
        assert len(items) == waits
        for item in items:
            assert (item.model.landmark, item.visitor.landmark) == (view.parent.name, other)
            assert not item.agrees
            deployment.viewcone.run("inbox", "reject", item.id[:8])
    assert counts_of(deployment, view.parent.name).corrected == before[0].corrected + 1
    assert counts_of(deployment, other).missed == before[1].missed + 1


def test_a_polled_answer_has_one_id_at_both_servers(deployment, view):
    app = deployment.roomy.admin.new_app()
    job = app.recognize(view, 202, wait=0)
    ids = {
        RawClient(server.address, app.key).ended(job)["result"]["answers"][0]["id"]
        for server in (deployment.roomy, deployment.tight)
    }
    assert len(ids) == 1
    assert Client(app.address, app.key).feedback(ids.pop(), right=True, photo=view).photo_kept


def test_feedback_is_rate_limited(deployment, view):
    raw = deployment.tight.admin.new_app()
    app, answer_id = Client(raw.address, raw.key, timeout=4), raw.recognize(view)["id"]
    with pytest.raises(UnavailableError, match="6 feedback requests a minute"):
        for _ in range(20):
            app.feedback(answer_id, right=True)
    assert app.nearby(0, 0) == []


def test_only_a_review_lets_a_photo_in(
    deployment, store, town, view, stranger, other, another_file
):
    app, curator, name = deployment.apps()[0], deployment.curator, view.parent.name
    revision = read_catalogue(store).revision
    agreed = sent(app, another_file(view), right=True)
    negative = sent(app, another_file(stranger), right=True)
    check = sent(app, another_file(next((town / "test" / other).iterdir())), right=False)
    assert read_catalogue(store).revision == revision and not store.has(keys.original(agreed))
    listed = {line["id"]: line for line in deployment.viewcone.json("inbox")}
    assert listed[agreed]["agrees"] and listed[check]["visitor"] is None
    assert name in deployment.viewcone.run("inbox").stdout
    assert not Image.open(BytesIO(curator.inbox_thumbnail(agreed))).getexif()
    with pytest.raises(BadInputError, match="administrator"):
        app.inbox_thumbnail(agreed)

    with pytest.raises(BadInputError, match="named no landmark"):
        curator.review([agreed, check], "reference")
    assert curator.review(check, "check", landmark=other).reviewed == [check]
    [report] = deployment.viewcone.json("inbox", "accept", negative, "--as", "negative")
    accepted = curator.review(agreed, "reference")
    with pytest.raises(NotFoundError, match="may be reviewed"):
        curator.review(agreed, "reject")
    catalogue = read_catalogue(store)
    assert catalogue.label_of(catalogue.photos[agreed].landmark) == name
    assert catalogue.label_of(catalogue.checks[check].landmark) == other
    assert catalogue.photos[negative].landmark is None and not curator.inbox()
    assert waiting_photos(store) == {agreed, check}  # a command deletes its photo at once
    deployment.roomy.admin.new_app().refusal("GET", f"/v1/photos/{agreed}/thumbnail", 404)

    for ingest in (accepted.ingest, report["ingest"]):
        deployment.viewcone.run("ingest", "--undo", ingest)
    assert agreed not in read_catalogue(store).photos
    assert [item.id for item in curator.inbox()] == [agreed]


def test_a_full_inbox_keeps_the_most_useful(deployment, store, view, other, another_file):
    _, app = deployment.apps()
    dull = [sent(app, another_file(view), right=True) for _ in "12"]
    surprising = [sent(app, another_file(view), right=False, landmark=other)]
    *first, last = [item.id for item in deployment.curator.inbox()]
    assert first == surprising and last in dull
    surprising.append(sent(app, another_file(view), right=False, landmark=other))
    photo = another_file(view)
    receipt = app.feedback(app.recognize(photo).id, right=True, photo=photo)
    assert receipt.counted and not receipt.photo_kept
    assert inbox.waiting_photos(store) == set(surprising)


def test_photos_ids_and_marks_expire(deployment, store, view, another_file, monkeypatch):
    lasting, brief = (sent(app, another_file(view), right=True) for app in deployment.apps())
    answer, now = deployment.curator.recognize(view), time.time()

    def after(days):
        # Only these clocks move: S3's signatures need the true time.
        for module in ("inbox", "answer_ids", "expiry"):
            clock = type("Clock", (), {"time": lambda: now + days * DAY_S})
            monkeypatch.setattr(f"viewcone.shared.feedback.{module}.time", clock)

    after(3)
    assert [item.id for item in inbox.read_inbox(store)] == [lasting]
    with pytest.raises(NotFoundError):
        inbox.photo_bytes(store, brief)
    expire_feedback(store)
    assert inbox.waiting_photos(store) == {lasting} and store.keys_under(keys.FEEDBACK)
    assert Signer(store).read(answer.id, "environment").candidate == answer.landmark_id
    after(31)
    with pytest.raises(NotFoundError, match="expired"):
        Signer(store).read(answer.id, "environment")
    deployment.viewcone.run("store", "reclaim")
    assert not store.keys_under(keys.INBOX) + store.keys_under(keys.FEEDBACK)


def test_erasure_reaches_the_inbox_and_no_export_has_it(
    deployment, store, view, another_file, tmp_path
):
    app, photo = deployment.apps()[0], another_file(view)
    erased, kept = sent(app, photo, right=True), sent(app, another_file(view), right=True)
    later = app.recognize(photo)
    deployment.roomy.admin.call("POST", "/v1/photos:erase", json={"photos": [erased]})
    assert not app.feedback(later.id, right=True, photo=photo).photo_kept
    assert inbox.waiting_photos(store) == {kept}
    assert not [entry for entry in store.backend.entries("") if erased in entry.key]
    deployment.viewcone.run("inbox", "save", tmp_path / "saved")
    assert [hashes.photo_id(it.read_bytes()) for it in (tmp_path / "saved").iterdir()] == [kept]

    deployment.curator.field_report()
    deployment.viewcone.run("store", "check")
    deployment.viewcone.run("store", "export", tmp_path / "copy")
    copied = {path.name for path in (tmp_path / "copy").iterdir()}
    assert "counts" in copied and not copied & {"inbox", "feedback", "secrets"}


@pytest.mark.parametrize("language", ["sh", "js", "python"])
def test_the_docs_walk_through_the_loop(
    deployment, store, view, stranger, another_file, tmp_path, language
):
    page = (REPOSITORY / "docs" / "app.md").read_text(encoding="utf-8")
    code = re.search(rf"## An app's loop.*?```{language}\n(.*?)```", page, re.DOTALL)[1]
    photo = another_file(stranger if language == "js" else view)
    (tmp_path / "photo.jpg").write_bytes(photo)
    url, key = deployment.roomy.address, deployment.roomy.admin.new_app().key
    given = f"url='{url}'; key='{key}'; admin_key='{deployment.roomy.admin.key}';"
    browser = f"""let url, key, admin_key; {given} const navigator = {{ language: "fr" }};
        const photo = new Blob([(await import("fs")).readFileSync("photo.jpg")]);
        const didYouMean = () => ({{ landmark_id: "{view.parent.name}" }});"""
    *command, start = {
        "sh": ("bash", "-ec", f"URL={url} KEY={key}"),
        "js": ("node", "--input-type=module", "-e", browser),
        "python": (sys.executable, "-c", f"import viewcone; {given}"),
    }[language]
    if not all(map(shutil.which, ["curl", "jq"] if language == "sh" else command[:1])):
        pytest.skip(f"this machine cannot run the {language} example")
    environment = deployment.viewcone.environment | {"no_proxy": "*"}
    subprocess.run([*command, f"{start}\n{code}"], cwd=tmp_path, env=environment, check=True)
    taken = read_catalogue(store).photos if language == "python" else inbox.waiting_photos(store)
    assert hashes.photo_id(kept_copy(photo)) in taken


def test_a_kept_query_has_its_answer(deployment, view):
    answer = deployment.apps()[1].recognize(view)
    note = json.loads(
        max(deployment.tight.viewcone.settings.keep_queries.glob("*.json")).read_text()
    )
    assert (note["answer"]["id"], note["answer"]["landmark"]) == (answer.id, answer.landmark)


def test_counts_survive_a_restart(deployment, view, tmp_path):
    before = counts_of(deployment, view.parent.name).named
    with Served(deployment.viewcone, tmp_path) as third:
        third.admin.new_app().recognize(view)
        third.admin.recognize(view)  # a curator's own is not counted
        third.process.send_signal(signal.SIGTERM)
        third.process.wait(60)
    assert counts_of(deployment, view.parent.name).named == before + 1


def test_queries_without_feedback_leave_only_counts(deployment, store, view, another_file):
    def contents():
        until(lambda: not store.keys_under(keys.JOB_WORK) + store.keys_under(keys.OPEN_JOBS))
        return set(store.backend.entries(""))

    def ask(number):
        return apps[number % 2].recognize(photos[number], **position).landmark

    apps, photos = deployment.apps(), [another_file(view) for _ in range(QUERIES)]
    header = read_header(photos[0])
    position = {"latitude": header.latitude + 1.23e-5, "longitude": header.longitude}
    named, before = counts_of(deployment, view.parent.name).named, contents()
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(ask, range(QUERIES))) == {view.parent.name}
    assert counts_of(deployment, view.parent.name).named == named + QUERIES
    written = [entry.key for entry in contents() - before]
    assert len(written) <= 4 and all(key.startswith(keys.COUNTS) for key in written)
    for key in written:
        record = json.loads(readable(store.backend.get(key).data))["record"]
        assert record.keys() == {"counts"}
        assert {type(it) for each in record["counts"].values() for it in each.values()} == {int}
