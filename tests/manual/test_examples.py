"""Each page's examples, run in its order, in a folder that holds the files that they name."""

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

RUN_HERE = ("curating", "http", "method", "offline", "operations", "recognition", "regions")
CHECKED_ELSEWHERE = {"make", "docker", "python", ".ci/run", "api", "api()", "curl"}
NOT_RUN = {".", "git", "caddy", "mkcert"}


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
    """What each `viewcone` command printed. `ID` is the newest model's."""
    printed = []
    for settings, (program, *words) in map(settings_and_words, shell_commands(text)):
        if program == "viewcone":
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


def test_curating(trained, folder):
    first, second, third = known(folder / "photos")[:3]
    shutil.copy(third, "IMG_0412.jpg")
    rows = [(first, first.parent.name, "p-1041"), (second, second.parent.name, "p-1042")]
    trained.run("ingest", table(folder / "ids.csv", ("path", "landmark", "id"), *rows))
    new = known(folder / "checks")[0]  # so that there is a model to roll back from
    new.rename(folder / "photos" / new.parent.name / "new.jpg")
    run_all(trained, text_of("curating"))
    photos = trained.json("photos")
    assert len(photos) == len(known(folder / "photos")) - 2
    assert [photo["own_id"] for photo in photos if photo["showable"]] == ["p-1042"]


def test_operations(trained, viewcone, folder, town, redis_server):
    def section(heading):
        return text_of("operations", heading)

    run_all(trained, section("Deploy"))
    assert new_view(town).parent.name in run_all(trained, section("Back up"))[-1]
    restored = Viewcone.embedded(folder / "restored")
    run_all(restored, section("Restore") + section("Check and reclaim") + section("Upgrade"))
    assert restored.json("photos") == trained.json("photos")

    [(worker, *options)] = shown("viewcone", section("Scale"))
    assert worker == "worker"
    on_a_broker = Viewcone(trained.variables | {"VIEWCONE_BROKER": redis_server.url})
    with Worker(on_a_broker, folder, *options, "--concurrency", 1) as worker:
        worker.wait_until_ready()

    tried = ("Deploy", "Scale", "Back up", "Restore", "Check and reclaim", "Upgrade")
    assert blocks("".join(map(section, tried))) == blocks(text_of("operations"))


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


def test_http_and_python(trained, folder, town):
    name = new_view(town).parent.name
    run_all(trained, text_of("http", "Keys"))
    plain, over_tls = (it[1:] for it in shown("viewcone", text_of("http")) if it[0] == "serve")
    with Served(trained, folder, *plain) as served:

        def aimed(code):
            return code.replace("http://127.0.0.1:8000", served.address)

        given = {"viewcone": library, "key": served.admin.key, "KEY": served.admin.key}
        for code in blocks(text_of("python"), "python"):
            exec(aimed(code), given)
            assert given["answer"].landmark == name
        [google] = blocks(text_of("http", "Google Cloud Vision's protocol"), "python")
        exec(aimed(google), given | {"photo_bytes": Path("photo.jpg").read_bytes()})

        [curls] = blocks(text_of("http", "Routes"))
        environment = trained.environment | {"KEY": served.admin.key, "no_proxy": "*"}
        subprocess.run(["bash", "-ec", aimed(curls)], env=environment, check=True)
        jobs = served.admin.call("GET", "/v1/jobs")["items"][:2]
        assert [served.admin.ended(job)["state"] for job in jobs] == ["done", "done"]
        assert [job["kind"] for job in jobs] == ["train", "ingest"]

    # The certificate stands in for mkcert's, and the server stays on loopback.
    certify = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost"
    subprocess.run([require("openssl"), *certify.split()], check=True, capture_output=True)
    with Served(trained, folder, *over_tls, "--host", "127.0.0.1", "--port", port := free_port()):
        check = ["curl", "-fsS", "--noproxy", "*", "--cacert", "cert.pem"]
        subprocess.run([*check, f"https://localhost:{port}/healthz"], check=True)
