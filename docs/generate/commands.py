"""The page of commands, from their parsers and examples."""

import re
from collections.abc import Iterator
from inspect import cleandoc
from typing import Any

from docs.generate.markdown import bounds, either, link, shell, table
from tests.compatibility.interface import commands
from viewcone.coordinator.cli.app import COMMANDS
from viewcone.coordinator.cli.examples import examples_of

INTRODUCTION = """\
`viewcone COMMAND --help` shows the same texts and examples, and `viewcone --version` shows the
version. The commands read their [settings](settings.md) from the environment. In the examples,
`JOB`, `MODEL`, `OTHER`, `REGION` and `ID` stand for ids that the lists show."""
# Options, settings, and paths such as <landmark>/<photos>, which Markdown would take for HTML.
CODE = re.compile(r"`[^`]*`|(--[\w-]+|VIEWCONE_\w+|\b_unknown|[\w/-]*<\S*>|s3://\S*\])")


def paragraphs() -> Iterator[str]:
    yield "# Commands"
    yield INTRODUCTION
    rows = [(link(f"viewcone {name}", f"`{name}`"), does) for name, does in COMMANDS.items()]
    yield table(["Command", "Purpose"], rows)
    parsers = commands()
    for name in sorted(parsers, key=lambda name: list(COMMANDS).index(name.split()[0])):
        yield from _section(name, parsers[name])


def _section(name: str, command: Any) -> Iterator[str]:
    yield f"## viewcone {name}"
    yield _with_code(cleandoc(command.help))
    if subcommands := getattr(command, "commands", None):
        links = (link(f"viewcone {name} {word}", f"`{word}`") for word in subcommands)
        yield f"Subcommands: {', '.join(links)}."
    rows = [(_usage(it), _meaning(it), _default(it)) for it in command.params if not it.hidden]
    yield table(["Argument or option", "Meaning", "Default"], rows)
    if examples := examples_of(name):
        yield shell(examples)


def _usage(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return f"`{parameter.metavar}`"
    if parameter.is_flag:
        return ", ".join(f"`{name}`" for name in [*parameter.opts, *parameter.secondary_opts])
    value = parameter.metavar or ("CHOICE" if parameter.type_descriptor.choices else "N")
    return f"`{parameter.opts[0]} {value}`"


def _meaning(parameter: Any) -> str:
    meaning = _with_code(parameter.help)
    if choices := parameter.type_descriptor.choices:
        return f"{meaning} `CHOICE` is {either(f'`{choice}`' for choice in choices)}."
    if limits := bounds(parameter.min, parameter.max):
        return f"{meaning} `N` is {limits}."
    return meaning


def _default(parameter: Any) -> str:
    if parameter.required:
        return "required"
    if isinstance(parameter.show_default, str):
        return _with_code(parameter.show_default)
    is_unset = parameter.default is False or parameter.default in (None, "")
    return "" if is_unset else f"`{parameter.default}`"


def _with_code(text: str) -> str:
    return CODE.sub(lambda found: f"`{found[1]}`" if found[1] else found[0], text)
