"""The list of subcommands. Each is a module beside this one, with a `command`."""

from importlib import import_module

import typer

from viewcone.coordinator.cli.help_pages import CommandWithExamples, GroupWithExamples

COMMANDS = {
    "demo": "Draw a small synthetic town, learn it, and recognise new views.",
    "label": "Propose a landmark for each photo of an unsorted pile.",
    "commons": "Download free photos of your landmarks from Wikimedia Commons.",
    "ingest": "Add reference photos from folders or a CSV table.",
    "train": "Build a model of the catalogue and publish it.",
    "recognize": "Name the landmark in each photo.",
    "evaluate": "Score a model on labelled photos.",
    "audit": "Find reference photos that look misfiled.",
    "checks": "Keep photos that each new model must do well on.",
    "inbox": "Review the photos that visitors sent.",
    "field": "Show which landmarks fail visitors.",
    "coverage": "List what to photograph next.",
    "inspect": "Show what is read from each photo.",
    "landmarks": "List and change landmarks.",
    "photos": "List and change reference photos.",
    "regions": "Mark a landmark's parts, and what to ignore or blur.",
    "models": "List, compare, publish and roll back models.",
    "jobs": "List, follow, cancel and retry jobs.",
    "store": "Check, clean up, export and import the store.",
    "serve": "Run the HTTP API and the web page.",
    "keys": "List, add and revoke the keys of the HTTP API.",
    "worker": "Run a Celery worker.",
}


def app_for(wanted: str | None) -> typer.Typer:
    """Only the wanted subcommand is imported, so that none waits for another's libraries."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    for name, summary in COMMANDS.items():
        command = import_module(f"{__package__}.{name}").command if name == wanted else lambda: None
        if isinstance(command, typer.Typer):
            for subcommand in command.registered_commands:
                subcommand.cls = CommandWithExamples
            app.add_typer(command, name=name, short_help=summary, cls=GroupWithExamples)
        else:
            app.command(name, short_help=summary, cls=CommandWithExamples)(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"viewcone {version('viewcone')}")
        raise typer.Exit


def _root(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version and exit."
    ),
) -> None:
    """Recognise landmarks in phone photos. Start with `viewcone demo`.

    VIEWCONE_STORE names the store: a folder, or s3://bucket. With VIEWCONE_BROKER set to a
    redis:// address, jobs run on workers; without it, they run here.
    """
