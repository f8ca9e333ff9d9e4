"""Prints every name that a program can use: commands, options, settings, routes and their fields.

At a release, record it: python -m tests.compatibility.interface > tests/compatibility/names-X.txt
"""

import tempfile
from collections import defaultdict
from urllib.parse import quote

from typer.main import get_command

from viewcone.coordinator.api.app import create_app
from viewcone.coordinator.cli.app import COMMANDS, app_for
from viewcone.coordinator.service import Service
from viewcone.shared.settings import Settings


def api_schema():
    with tempfile.TemporaryDirectory() as folder:
        return create_app(Service(Settings(store=folder, broker=None), create=True)).openapi()


def commands():
    """Each command as it is typed, with its parser."""
    found = {name: get_command(app_for(name)).commands[name] for name in COMMANDS}
    for name, group in list(found.items()):
        found |= {f"{name} {word}": it for word, it in getattr(group, "commands", {}).items()}
    return found


def options_of(command):
    names = (name for it in command.params for name in [*it.opts, *it.secondary_opts])
    return {name for name in names if name.startswith("-")}


def settings():
    aliases = [field.validation_alias for field in Settings.model_fields.values()]
    return {name for alias in aliases for name in getattr(alias, "choices", [alias])}


def fields_of(node, shapes, path="", within=()):
    """The dotted paths of all that a JSON schema can hold, and the values of its enumerations."""
    if isinstance(node, list):
        for each in node:
            yield from fields_of(each, shapes, path, within)
    elif isinstance(node, dict):
        if (shape := node.get("$ref")) and shape not in within:
            yield from fields_of(shapes[shape.rpartition("/")[2]], shapes, path, (*within, shape))
        for name, field in node.get("properties", {}).items():
            yield f"{path}.{name}"
            yield from fields_of(field, shapes, f"{path}.{name}", within)
        yield from (f"{path}={quote(str(value))}" for value in node.get("enum", []))
        for part in ("anyOf", "oneOf", "allOf", "items", "additionalProperties", "schema"):
            yield from fields_of(node.get(part), shapes, path, within)
        yield from fields_of(list(node.get("content", {}).values()), shapes, path, within)


def interface():
    """The names under each command and route."""
    names = defaultdict(set, {"settings": settings()})
    names |= {f"viewcone {name}": options_of(it) for name, it in commands().items()}
    schema = api_schema()
    shapes = schema["components"]["schemas"]
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            route = names[f"{method.upper()} {path}"]
            route.update(f"?{it['name']}" for it in operation.get("parameters", []))
            route.update(fields_of(operation.get("requestBody"), shapes, "body"))
            for status, reply in operation["responses"].items():
                if status.startswith("2"):
                    route.update(fields_of(reply, shapes, status))
    return names


if __name__ == "__main__":
    for subject, names in sorted(interface().items()):
        print(f"{subject}\t{' '.join(sorted(names))}")
