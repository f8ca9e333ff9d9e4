"""The examples of --help: they show every option, and they work."""

import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from tests.compatibility.interface import commands
from tests.curation.curator import id_of, known
from tests.product import Viewcone
from viewcone.coordinator.actions.training import submit_training
from viewcone.coordinator.cli import job_progress
from viewcone.coordinator.cli.examples import EXAMPLES, examples_of
from viewcone.shared.config import DEFAULT_WEIGHTS, TrainingOptions
from viewcone.shared.curation import folds
from viewcone.shared.features.weights import PINNED_REVISION
from viewcone.shared.feedback import inbox
from viewcone.shared.feedback.answer_ids import Asked
from viewcone.shared.feedback.senders import SentPhoto

SHOWN_ONCE = {"--json", "--limit", "--offset", "--search", "--detach"}
# These serve for ever, download, or take long. Tests of their own run them.
ONLY_PARSED = {"serve", "worker", "commons", "demo"}
# A command whose examples need what another's have made.
AFTER = {"models export": "train", "jobs retry": "jobs cancel", "store import": "store export"}
RUNS = [
    [*filter(None, [AFTER.get(name)]), name]
    for name in EXAMPLES
    if name not in {*ONLY_PARSED, *AFTER.values()}
]


def typed(name):
    """The variables and the arguments of each of a command's examples."""
    for line in "\n".join(examples_of(name)).replace("\\\n", "").splitlines():
        if words := shlex.split(line, comments=True):
            at = words.index("viewcone")
            yield dict(word.split("=") for word in words[:at]), words[at + 1 :]


def parameters(command):
    return [parameter for parameter in command.params if not parameter.hidden]


def test_every_option_and_argument_has_a_sentence():
    for name, command in commands().items():
        for parameter in parameters(command):
            assert re.fullmatch(r"[A-Z]\S*( \S+){2,}\.", parameter.help or ""), (name, parameter)


def test_every_option_and_argument_is_in_an_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("cert.pem", "key.pem"):
        Path(name).touch()
    parsers, wanted, shown = commands(), set(), set()
    assert parsers.keys() - EXAMPLES.keys() == {"regions", "store"}  # they need a subcommand
    for name in EXAMPLES:
        subjects = {
            it.name: it.opts[0] if it.opts[0] in SHOWN_ONCE else f"{name} {it.opts[0]}"
            for it in parameters(parsers[name])
        }
        wanted.update(subjects.values())
        for _, words in typed(name):
            assert words[: len(name.split())] == name.split()
            source = (
                parsers[name].make_context(name, words[len(name.split()) :]).get_parameter_source
            )
            shown.update(subjects[it] for it in subjects if source(it).name == "COMMANDLINE")
    assert shown == wanted


@pytest.mark.parametrize("name", ["commons", "photos", "photos move"])
def test_help_ends_with_the_examples(viewcone, name):
    printed = viewcone.run(*name.split(), "--help").stdout.split("Examples:\n")[1]
    assert printed.splitlines() == [f"  {line}" for line in examples_of(name)]


def in_folder(folder):
    return Viewcone.embedded(folder / "store", VIEWCONE_PROCESSES="1")


def lay_out_files(town):
    shutil.copytree(town / "train", "photos")
    shutil.copytree(town / "test", "test-photos")
    Path("unsorted").mkdir()
    names = ["front.jpg", "side.jpg", "query.jpg", "check.jpg", "unsorted/1.jpg", "unsorted/2.jpg"]
    for name, photo in zip(names, known(town / "train")[:2] + known(town / "test"), strict=True):
        shutil.copy(photo, name)
    survey = "path;Nummer;Byggnad;X;Y\nunsorted/1.jpg;7;Rådhuset;673800;6580500\n"
    Path("survey.csv").write_text(survey, encoding="cp1252")
    Path("register.csv").write_text("Titel;X;Y\nRådhuset;673800;6580500\n", encoding="cp1252")
    weights = hf_hub_download(DEFAULT_WEIGHTS, "model.safetensors", revision=PINNED_REVISION)
    Path("dinov2").symlink_to(Path(weights).parent)


@pytest.fixture(scope="module")
def prepared(trained_once, town, tmp_path_factory):
    """A folder with the store and the files that the examples name, and the ids that they need."""
    folder = tmp_path_factory.mktemp("examples")
    shutil.copytree(trained_once.settings.store, folder / "store")
    viewcone = in_folder(folder)
    with chdir(folder):
        lay_out_files(town)
        hall, tower, *_ = sorted(Path("photos").iterdir())
        viewcone.run("landmarks", "rename", hall.name, "Town Hall")
        viewcone.run("landmarks", "rename", tower.name, "Clock Tower")
        viewcone.run("landmarks", "describe", "Town Hall", "city=Stockholm")
        viewcone.run("landmarks", "export", "landmarks.geojson")
        viewcone.run("photos", "credit", "side.jpg", "--author", "City Museum")
        viewcone.run("photos", "remove", known(Path("photos"))[-1])
        viewcone.run("train")  # so that there is a model to roll back to
        viewcone.run("audit", "--out", "audit")
        viewcone.run("checks", "add", "check.jpg", "--landmark", "Clock Tower")
        viewcone.run("keys", "add", "Guide app")
        [part] = viewcone.json(
            "regions", "add", "front.jpg", "--box", "9,9,90,90", "--part", "Door"
        )
        newer, older = (model["id"] for model in viewcone.json("models"))
        photo = id_of(sent := Path("unsorted/2.jpg"))
        link, asked = SentPhoto("visitor", photo, photo), Asked("job", 0, photo, newer, "", 0, 0)
        inbox.add_photo(viewcone.store(), viewcone.settings, sent.read_bytes(), link, asked, "")
    return folder, {"MODEL": older, "OTHER": newer, "REGION": part["id"], "ID": photo[:8]}


@pytest.mark.parametrize("names", RUNS, ids=", ".join)
def test_the_examples_work(names, prepared, tmp_path, monkeypatch):
    original, ids = prepared
    folder = shutil.copytree(original, tmp_path / "copy", symlinks=True)
    viewcone, detached = in_folder(folder), []
    # What --detach leaves to another process is run here, so that none outlives the test.
    monkeypatch.setattr(job_progress, "in_background", lambda *words: detached.append(words))
    monkeypatch.setattr(folds, "ENOUGH_PHOTOS", 1)  # a holdout of one training, rather than five
    examples = [example for name in names for example in typed(name)]
    if any("JOB" in words for _, words in examples):
        ids = ids | {"JOB": submit_training(viewcone.store(), TrainingOptions()).id}
    for variables, words in examples:
        arguments = [ids.get(word, word) for word in words]
        done = Viewcone(viewcone.variables | variables).run(*arguments, cwd=folder)
        assert done.stdout or done.stderr or "--json" in words, words
        while detached:
            viewcone.run(*detached.pop())
