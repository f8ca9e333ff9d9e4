"""The services of docker-compose.yml, as they run on the bare machine."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from dotenv import dotenv_values

from viewcone.shared.errors import BadInputError

REPOSITORY = Path(__file__).resolve().parents[1]
COMPOSE_FILE = REPOSITORY / "docker-compose.yml"
LOOPBACK = "127.0.0.1"

# The forms that the file uses: $$, ${NAME}, ${NAME:-default} and ${NAME:?complaint}.
PLACEHOLDER = re.compile(r"\$\$|\$\{(?P<name>\w+)(?::-(?P<default>[^}]*)|:\?[^}]*)?\}")


@dataclass(frozen=True)
class Service:
    name: str
    command: list[str]
    health_check: list[str]
    environment: dict[str, str]
    port: int | None
    has_dependencies: bool


def read_services(env_file: Path) -> dict[str, Service]:
    # Some editors start a file with a byte order mark.
    values = dotenv_values(env_file, encoding="utf-8-sig")
    variables = {name: value for name, value in values.items() if value is not None}
    definitions = yaml.safe_load(COMPOSE_FILE.read_text(encoding="utf-8"))["services"]
    return {name: _service(name, definition, variables) for name, definition in definitions.items()}


def _service(name: str, definition: dict[str, Any], variables: dict[str, str]) -> Service:
    def fill(text: str) -> str:
        return _interpolated(text, variables | {"BARE_ADDRESS": LOOPBACK})

    inherited = variables if definition.get("env_file") else {}
    own = {variable: fill(value) for variable, value in definition["environment"].items()}
    published = definition.get("ports")
    return Service(
        name=name,
        command=[fill(word) for word in definition["command"]],
        health_check=[fill(word) for word in definition["healthcheck"]["test"][1:]],
        environment=inherited | own,
        port=_port(name, fill(published[0]).rpartition(":")[2]) if published else None,
        has_dependencies="depends_on" in definition,
    )


def port_variable(service_name: str) -> str:
    return f"{service_name.upper()}_PORT"


def _port(service_name: str, text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise BadInputError(f"{port_variable(service_name)} in .env is not a port: {text}")
    return int(text)


def _interpolated(text: str, variables: dict[str, str]) -> str:
    def value(placeholder: re.Match[str]) -> str:
        if placeholder["name"] is None:
            return "$"
        found = variables.get(placeholder["name"]) or placeholder["default"]
        if found is None:
            raise BadInputError(f"{placeholder['name']} is not set in .env")
        return found

    return PLACEHOLDER.sub(value, text)
