"""What the docs mention exists: pages, headings, commands, options, targets and benchmarks."""

import re
import runpy
import shlex
import subprocess
from argparse import ArgumentParser

import pytest

from tests.compatibility.interface import commands, options_of
from tests.manual.pages import PAGES, shell_commands, shown, spans, text_of
from tests.product import REPOSITORY
from tests.servers import require

MANUAL = "\n".join(text_of(page) for page in sorted(PAGES) if page != "CHANGELOG")


@pytest.mark.parametrize("page", sorted(PAGES))
def test_every_link_leads_to_a_file_and_its_heading(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = PAGES[page].parent / (name or PAGES[page].name)
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{name}#{anchor}"


def test_a_command_in_a_sentence_has_the_options_that_it_is_shown_with():
    known, checked = commands(), 0
    for span in spans(MANUAL):
        words = span.removeprefix("viewcone ").split()
        if command := known.get(" ".join(words[:2])) or known.get(words[0]):
            assert set(re.findall(r"--[\w-]+", span)) <= options_of(command), span
            checked += 1
        else:
            assert not span.startswith("viewcone ") or words[0] == "COMMAND", span
    assert checked > 50


def test_make_has_every_target():
    targets = {it for words in shown("make", MANUAL) for it in words}
    subprocess.run(["make", "--dry-run", *targets], cwd=REPOSITORY, capture_output=True, check=True)


def test_compose_accepts_every_command():
    """With no engine at hand, it can only parse them."""
    for compose, *words in shown("docker", MANUAL):
        assert compose == "compose"
        action = next(it for it in words if it in {"up", "exec", "run"})
        before, after = words[: words.index(action) + 1], words[words.index(action) + 1 :]
        command = [require("docker-compose"), *before, "--help", *after]
        subprocess.run(command, cwd=REPOSITORY, capture_output=True, check=True)
        assert all((REPOSITORY / it).exists() for it in before if it.endswith(".yml"))


class ParsedError(Exception):
    pass


def modules_run():
    typed = [shlex.split(it) for it in spans(MANUAL) if it.startswith("python -m")]
    runs = [words[2:] for words in [*shell_commands(MANUAL), *typed] if words[0] == "python"]
    return [words for words in runs if words[0].startswith(("benchmarks.", "deploy."))]


@pytest.mark.parametrize("words", modules_run(), ids=lambda words: words[0])
def test_a_benchmark_starts_and_accepts_its_arguments(words, monkeypatch):
    parse = ArgumentParser.parse_args

    def parse_and_stop(parser):
        raise ParsedError(parse(parser, words[1:]))

    monkeypatch.setattr(ArgumentParser, "parse_args", parse_and_stop)
    with pytest.raises(ParsedError):
        runpy.run_module(words[0], run_name="__main__")
