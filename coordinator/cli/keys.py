from typing import Annotated

import typer

from viewcone.coordinator.actions import keys
from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.cli.options import AsJson
from viewcone.coordinator.cli.output import note, print_json, print_table, say
from viewcone.coordinator.service import Service

command = typer.Typer(help="List, add and revoke the keys of the HTTP API. Alone, it lists them.")


@command.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_keys(as_json)


@command.command("list")
def list_keys(as_json: AsJson = False) -> None:
    """List the keys in the store. VIEWCONE_API_KEY is not among them."""
    found = keys.list_keys(Service().store)
    if as_json:
        print_json(*found)
    elif found:
        rows = [(key.name, key.id, key.role, key.per_minute) for key in found]
        print_table(["Key", "Id", "Role", ">Requests a minute"], rows)
    else:
        note("There are no keys yet: run `viewcone keys add NAME`.")


@command.command()
def add(
    name: Annotated[str, typer.Argument(help="Who or what it is for.")],
    admin: Annotated[bool, typer.Option("--admin", help="Let it change things, too.")] = False,
    per_minute: Annotated[
        int, typer.Option(min=1, help="The requests a minute that an app's key may make.")
    ] = keys.REQUESTS_PER_MINUTE,
    as_json: AsJson = False,
) -> None:
    """Make a key and print it. An app's key can recognise, read landmarks and send feedback."""
    key = keys.add_key(
        Service(create=True).store, name, Role.ADMIN if admin else Role.APP, per_minute
    )
    if as_json:
        print_json(key)
    else:
        say(key.secret)
        note("Keep it now: the store holds only its hash.")


@command.command()
def revoke(key: Annotated[str, typer.Argument(metavar="KEY", help="Its name or id.")]) -> None:
    """Revoke a key. Running servers refuse it at once."""
    say(f"Revoked the key '{keys.revoke_key(Service().store, key).name}'.")
