"""Each page's examples, run in its order, in a folder that holds the files that they name."""

import os
import re
import shutil
import subprocess
from itertools import takewhile
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

import viewcone as library
from tests.api.serving import Served, new_view
from tests.curation.curator import known, table
from tests.manual.pages import PAGES, blocks, shell_commands, shown, text_of
from tests.product import Viewcone, Worker
from tests.servers import free_port, require
from viewcone.shared.config import DEFAULT_WEIGHTS
from viewcone.shared.features.weights import PINNED_REVISION

RUN_HERE = {
    *("tutorial", "start", "improve", "curating", "regions", "app", "offline", "cities"),
    *("production", "upgrade", "recognition", "method"),
}
CHECKED_ELSEWHERE = {"make", "docker", "python", ".ci/run", "api", "api()", "curl"}
NOT_RUN = {".", "export", "git", "caddy", "mkcert"}


@pytest.fixture
def folder(town, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(town / "train", "photos")
    shutil.copytree(town / "test", "checks")
    Path("SET").symlink_to(town)
    for name in ("query.jpg", "photo.jpg"):
        shutil.copy(new_view(town), name)
    for name, photo in zip(("1.jpg", "2.jpg"), known(town / "test")[1:], strict=False):
        shutil.copy(photo, name)
    return tmp_path


def settings_and_words(command):
    settings = dict(it.split("=") for it in takewhile(re.compile("[A-Z_]+=").match, command))
    return settings, command[len(settings) :]


def run_all(viewcone, text, **placeholders):
    """What each `viewcone` command printed. `ID` is the newest model's. Callers run the rest."""
    printed = []
    for settings, (program, *words) in map(settings_and_words, shell_commands(text)):
        if program == "viewcone" and words[0] not in ("serve", "worker", "demo", "commons"):
            if "ID" in words:
                placeholders["ID"] = viewcone.json("models")[0]["id"]
            typed = [placeholders.get(word, word) for word in words]
            printed.append(Viewcone(viewcone.variables | settings).run(*typed).stdout)
    assert printed
    return printed


def test_no_example_is_left_out():
    for page in PAGES.keys() - {"README"}:
        for _, (program, *_) in map(settings_and_words, shell_commands(text_of(page))):
            is_run = program == "viewcone" and page in RUN_HERE
            assert is_run or program in CHECKED_ELSEWHERE | NOT_RUN | {"recognize"}, program


def served_as_shown(viewcone, folder, text):
    """On loopback and a free port, whatever the example says."""
    for command, *options in shown("viewcone", text):
        if command == "serve":
            on_loopback = "--host", "127.0.0.1", "--port", free_port()
            with Served(viewcone, folder, *options, *on_loopback * bool(options)) as served:
                yield served


def run_curl(served, text, key):
    [curls] = (it for it in blocks(text) if it.startswith("curl"))
    aimed = curls.replace("http://127.0.0.1:8000", served.address)
    environment = os.environ | {"KEY": key, "no_proxy": "*"}
    return subprocess.check_output(["bash", "-ec", aimed], env=environment, text=True)


def test_tutorial(viewcone, folder, town):
    """The demo, which would draw its town, is run with the README's commands."""
    Path("town").symlink_to(town)
    *_, answers, _, key = run_all(viewcone, text := text_of("tutorial"))
    assert re.search(r"00.jpg +Copper Wharf Library .* agreed.*\n.* unknown", answers)
    replies = [run_curl(it, text, key.strip()) for it in served_as_shown(viewcone, folder, text)]
    assert ['"landmark":"Copper Wharf Library"' in it for it in replies] == [True, True]


def test_start(trained, folder, town):
    """Its section on Commons is run in tests/commons, against a wiki."""
    name, text = new_view(town).parent.name, text_of("start")
    [listed] = blocks(text, "csv")
    Path("landmarks.csv").write_text(listed)
    shutil.copytree(town / "test" / name, "pile")
    known(folder / "checks")[-1].rename(folder / "photos" / name / "undone.jpg")
    printed = run_all(trained, text.replace(text_of("start", "From Wikimedia Commons"), ""))
    assert name in printed[-1]
    counts = {it["name"]: it["photos"] for it in trained.json("landmarks")}
    assert (counts["Town Hall"], counts[name]) == (0, 6)


def test_improve(trained, folder):
    before = trained.json("models")[0]["id"]
    new = known(folder / "checks")[-1]  # so that there is a new model to roll back from
    new.rename(folder / "photos" / new.parent.name / "new.jpg")
    run_all(trained, text_of("improve"))
    assert [(it["id"] == before, it["published"]) for it in trained.json("models")] == [
        (False, False),
        (True, True),
    ]
    assert Path("survey.gpx").exists() and any(Path("why").iterdir())


def test_curating(trained, folder):
    first, second, third = known(folder / "photos")[:3]
    shutil.copy(third, "IMG_0412.jpg")
    rows = [(first, first.parent.name, "p-1041"), (second, second.parent.name, "p-1042")]
    trained.run("ingest", table(folder / "ids.csv", ("path", "landmark", "id"), *rows))
    run_all(trained, text_of("curating"))
    photos = trained.json("photos")
    assert len(photos) == len(known(folder / "photos")) - 2
    assert [photo["own_id"] for photo in photos if photo["showable"]] == ["p-1042"]


def test_cities(trained):
    run_all(trained, text_of("cities"))
    assert [key["only"] for key in trained.json("keys")] == ["city=Stockholm"] * 2


def test_production_and_upgrade(trained, viewcone, folder, town, redis_server):
    def section(heading):
        return text_of("production", heading)

    run_all(trained, section("Deploy"))
    assert new_view(town).parent.name in run_all(trained, section("Back up"))[-1]
    restored = Viewcone.embedded(folder / "restored")
    run_all(restored, section("Restore") + section("Check and reclaim") + text_of("upgrade"))
    assert restored.json("photos") == trained.json("photos")

    [(worker, *options)] = shown("viewcone", section("Scale"))
    assert worker == "worker"
    on_a_broker = Viewcone(trained.variables | {"VIEWCONE_BROKER": redis_server.url})
    with Worker(on_a_broker, folder, *options, "--concurrency", 1) as worker:
        worker.wait_until_ready()

    # The certificate stands in for mkcert's.
    certify = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost"
    subprocess.run([require("openssl"), *certify.split()], check=True, capture_output=True)
    [(_, *over_tls)] = shown("viewcone", section("HTTPS for phones"))
    with Served(trained, folder, *over_tls, "--host", "127.0.0.1", "--port", port := free_port()):
        check = ["curl", "-fsS", "--noproxy", "*", "--cacert", "cert.pem"]
        subprocess.run([*check, f"https://localhost:{port}/healthz"], check=True)

    tried = ("Deploy", "HTTPS for phones", "Scale", "Back up", "Restore", "Check and reclaim")
    assert blocks("".join(map(section, tried))) == blocks(text_of("production"))


def test_offline(learnt_once, folder):
    shutil.copytree(learnt_once.settings.store, "store")
    run_all(viewcone := Viewcone.embedded(folder / "store"), text_of("offline"))
    assert [key["offline"] for key in viewcone.json("keys")] == [True, True]
    assert Path("pack/model.onnx").exists()


def test_regions(trained, folder):
    shutil.copy(known(folder / "photos")[0], "marked.jpg")
    assert "West portal" in run_all(trained, text_of("regions"))[-1]


def test_method(viewcone, folder):
    assert "100" in run_all(viewcone, text_of("method"))[-1]


def test_recognition(viewcone, folder):
    viewcone.run("ingest", "1.jpg", "--landmark", "Hall")
    weights = Path(hf_hub_download(DEFAULT_WEIGHTS, "model.safetensors", revision=PINNED_REVISION))
    run_all(viewcone, text_of("recognition"), FOLDER=weights.parent)
    assert viewcone.json("models")[0]["recipe"]["deep"]["source"] == str(weights.parent.resolve())


def test_app_http_and_python(trained, folder, town):
    """The app's loop is run in tests/feedback."""
    name = new_view(town).parent.name
    run_all(trained, text_of("app"))
    assert shown("viewcone", text_of("app")).count(["serve"]) == 1
    with Served(trained, folder) as served:

        def aimed(code):
            return code.replace("http://127.0.0.1:8000", served.address)

        given = {"viewcone": library, "key": served.admin.key, "KEY": served.admin.key}
        for code in blocks(text_of("python"), "python"):
            exec(aimed(code), given)
            assert given["answer"].landmark == name
        [google] = blocks(text_of("http", "Google Cloud Vision's protocol"), "python")
        exec(aimed(google), given | {"photo_bytes": Path("photo.jpg").read_bytes()})

        run_curl(served, text_of("http"), served.admin.key)
        jobs = served.admin.call("GET", "/v1/jobs")["items"][:2]
        assert [served.admin.ended(job)["state"] for job in jobs] == ["done", "done"]
        assert [job["kind"] for job in jobs] == ["train", "ingest"]
