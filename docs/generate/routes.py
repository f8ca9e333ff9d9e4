"""The page of routes, from the OpenAPI schema."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from docs.generate.markdown import bounds, either, link, table
from tests.compatibility.interface import api_schema

Node = dict[str, Any]

INTRODUCTION = """\
Send the key as the header `Authorization: Bearer KEY`. An administrator's key may call every route
that an app's key may. A key with a scope, made by `viewcone keys add --only`, sees only its own
landmarks, and is refused by the routes that concern everyone.

This page lists what each route takes, and ends with the fields of an [answer](#answer).
`GET /openapi.json` has the fields of every other reply."""
# By an operation's `x-role` and `x-for-scopes`.
CALLERS = {
    (None, None): "It needs no key.",
    ("app", True): "Any key may call it.",
    ("admin", True): "It needs an administrator's key, which may have a scope.",
    ("admin", False): "It needs an administrator's key with no scope.",
}
BODIES = {"application/json": "JSON", "multipart/form-data": "form"}


def paragraphs() -> Iterator[str]:
    schema = api_schema()
    shapes, subjects = Shapes(schema["components"]["schemas"]), defaultdict(list)
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            subjects[operation["tags"][0]].append((f"{method.upper()} {path}", operation))
    yield "# Routes"
    yield INTRODUCTION
    yield f"Subjects: {', '.join(map(link, subjects))}."
    for subject, routes in subjects.items():
        yield f"## {subject}"
        for route, operation in routes:
            yield f"### {route}"
            # Many descriptions only add to the summary, which is the name of the route's function.
            yield f"**{operation['summary'].capitalize()}.** {operation['description']}"
            caller = CALLERS[operation.get("x-role"), operation.get("x-for-scopes")]
            yield f"{caller} It replies {either(_replies(operation, shapes))}."
            yield table(["Name", "In", "Type", "Default", "Meaning"], _inputs(operation, shapes))
    for name in shapes.of_an_answer:
        yield f"## {name}" if name == "Answer" else f"### {name}"
        yield shapes.by_name[name].get("description", "")
        fields = shapes.by_name[name]["properties"].items()
        rows = [(f"`{key}`", shapes.type_of(it), it.get("description", "")) for key, it in fields]
        yield table(["Field", "Type", "Meaning"], rows)


class Shapes:
    """The schema's named types."""

    def __init__(self, by_name: dict[str, Node]) -> None:
        self.by_name, self.of_an_answer = by_name, ["Answer"]
        for name in self.of_an_answer:  # the list grows as it is read
            for field in by_name[name]["properties"].values():
                self.of_an_answer += [
                    it for it in self.objects_in(field) if it not in self.of_an_answer
                ]

    def objects_in(self, node: Node) -> list[str]:
        """The names of the objects that a value may be, or may be a list of."""
        if name := _name_of(node):
            return [name] if "properties" in self.by_name[name] else []
        inner = [*node.get("anyOf", []), *filter(None, [node.get("items")])]
        return [name for each in inner for name in self.objects_in(each)]

    def type_of(self, node: Node) -> str:
        if name := _name_of(node):
            if "properties" not in (shape := self.by_name[name]):
                return self.type_of(shape)
            if name.startswith("Page_"):
                return f"page of `{name.split('_')[1]}`"
            return link(name) if name in self.of_an_answer else f"`{name}`"
        if "anyOf" in node:
            return " or ".join(dict.fromkeys(map(self.type_of, node["anyOf"])))
        if "enum" in node:
            return either(f"`{value}`" for value in node["enum"])
        if "prefixItems" in node:
            return f"[{', '.join(map(self.type_of, node['prefixItems']))}]"
        if "items" in node:
            return f"list of {self.type_of(node['items'])}"
        if "contentMediaType" in node or node.get("format") == "binary":
            return "file"
        limits = bounds(node.get("minimum"), node.get("maximum"))
        return node.get("type", "any") + (f" ({limits})" if limits else "")

    def fields_of(self, node: Node, path: str = "") -> Iterator[tuple[str, Node, bool]]:
        """Each field with its dotted path and whether it is required, nested ones included."""
        for shape in (self.by_name[name] for name in self.objects_in(node)):
            for name, field in shape["properties"].items():
                yield path + name, field, name in shape.get("required", [])
                yield from self.fields_of(field, f"{path}{name}.")


def _name_of(node: Node) -> str:
    return node.get("$ref", "").rpartition("/")[2]


def _inputs(operation: Node, shapes: Shapes) -> Iterator[tuple[str, ...]]:
    def row(name: str, field: Node, is_required: bool, place: str) -> tuple[str, ...]:
        default = field.get("default")
        shown = "" if default in (None, "", [], {}) else f"`{json.dumps(default)}`"
        kind, meaning = shapes.type_of(field), field.get("description", "")
        # Only JSON can hold a null. Elsewhere, the value is left out.
        kind = kind if place == "JSON" else kind.removesuffix(" or null")
        return f"`{name}`", place, kind, "required" if is_required else shown, meaning

    for it in operation.get("parameters", []):
        yield row(it["name"], it["schema"], it["required"], it["in"])
    for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
        yield from (row(*it, BODIES[media_type]) for it in shapes.fields_of(body["schema"]))


def _replies(operation: Node, shapes: Shapes) -> Iterator[str]:
    for status, reply in operation["responses"].items():
        if status != "default":
            kinds = [
                shapes.type_of(body["schema"]) if body.get("schema") else f"`{media_type}`"
                for media_type, body in reply.get("content", {}).items()
            ]
            yield f"{status} ({' or '.join(kinds)})" if kinds else status
