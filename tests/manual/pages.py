"""The docs, and the code that they show."""

import re
import shlex

from tests.product import REPOSITORY

PAGES = {page.stem: page for page in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")]}


def text_of(page, heading=None):
    text = PAGES[page].read_text(encoding="utf-8")
    return text.split(f"## {heading}\n")[1].split("\n## ")[0] if heading else text


def blocks(text, language="sh"):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def shell_commands(text):
    """Each simple command of the shell blocks, as its words."""
    lines = re.split(r"\n|&&", "".join(blocks(text)).replace("\\\n", ""))
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def shown(program, text):
    """The arguments of each command that runs this program."""
    return [words[1:] for words in shell_commands(text) if words[0] == program]


def spans(text):
    """The code within sentences and tables."""
    return re.findall(r"`([^`\n]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))
