from typing import Annotated

import typer

from viewcone.coordinator.actions import keys
from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.cli.options import AsJson
from viewcone.coordinator.cli.output import note, print_json, print_table, say
from viewcone.coordinator.service import Service
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.names import counted

command = typer.Typer(
    help="List, add and revoke the keys of the HTTP API. Without a subcommand, it lists them."
)

KeyName = Annotated[str, typer.Argument(metavar="KEY", help="Choose the key by its name or id.")]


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
        rows = [
            (it.name, it.id, _role(it), it.per_minute, it.per_address, it.only, it.strictness)
            for it in found
        ]
        limits = [">Requests a minute", ">From one address"]
        print_table(["Key", "Id", "Role", *limits, "Only", ">Strictness"], rows)
    else:
        note("There are no keys yet: run `viewcone keys add NAME`.")


@command.command()
def add(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME", help="Name the key after the person or app that will use it."
        ),
    ],
    admin: Annotated[
        bool,
        typer.Option("--admin", help="Make an administrator's key, which can also change things."),
    ] = False,
    per_minute: Annotated[
        int, typer.Option(min=1, help="Let an app's key make this many requests a minute.")
    ] = keys.REQUESTS_PER_MINUTE,
    per_address: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Let one client address make this many of those requests. The default is a "
            "sixth of them, but at least 300.",
        ),
    ] = None,
    only: Annotated[
        str | None,
        typer.Option(
            metavar="FIELD=VALUE", help="Limit the key to the landmarks whose field has this value."
        ),
    ] = None,
    strictness: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=100,
            help="Answer this key's queries with this strictness, instead of VIEWCONE_STRICTNESS.",
        ),
    ] = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="Let the key download an offline pack to a phone.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make a key and print it. An app's key can recognise, read landmarks and send feedback."""
    store, role = Service(create=True).store, Role.ADMIN if admin else Role.APP
    key = keys.add_key(store, name, role, per_minute, per_address, only, strictness, offline)
    if key.only:
        covered = len(read_catalogue(store.within(key.scope)).live_landmarks())
        note(f"It covers {counted(covered, 'landmark')} now.", "dim" if covered else "yellow")
    if as_json:
        print_json(key)
    else:
        say(key.secret)
        note("Keep it now: the store holds only its hash.")


@command.command()
def offline(
    key: KeyName,
    off: Annotated[bool, typer.Option("--off", help="Take the permission away again.")] = False,
) -> None:
    """Let a key download an offline pack to a phone.

    A pack also holds what was learnt from private photos.
    """
    name = keys.allow_offline(Service().store, key, not off).name
    say(f"The key '{name}' may {'not ' if off else ''}take a pack.")


@command.command()
def revoke(key: KeyName) -> None:
    """Revoke a key. Running servers refuse it at once."""
    say(f"Revoked the key '{keys.revoke_key(Service().store, key).name}'.")


def _role(key: keys.Key) -> str:
    return f"{key.role}, offline" if key.offline else key.role
