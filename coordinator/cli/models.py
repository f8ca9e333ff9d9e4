from pathlib import Path
from typing import Annotated

import typer

from viewcone.coordinator.actions.listings import ModelView, compare_models, model_views
from viewcone.coordinator.cli.options import AsJson
from viewcone.coordinator.cli.output import note, print_json, print_table, say
from viewcone.coordinator.service import Service
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.models import registry
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.names import counted
from viewcone.shared.recognizer.languages import given_languages
from viewcone.shared.store.scope import scope_of

command = typer.Typer(
    help="List, compare, publish, roll back and export models. Without a subcommand, it lists them."
)

Model = Annotated[
    str, typer.Argument(metavar="MODEL", help="Choose the model by its id, or the start of its id.")
]
OtherModel = Annotated[
    str | None,
    typer.Argument(
        metavar="[OTHER]", help="Compare MODEL with this model, instead of the published one."
    ),
]


@command.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_models(as_json)


@command.command("list")
def list_models(as_json: AsJson = False) -> None:
    """List the models that the store keeps, newest first."""
    views = model_views(REGISTRY.read(Service().store))
    if as_json:
        print_json(*views)
    elif views:
        print_table(["Model", "Method", ">Landmarks", ">Photos", "Trained", ""], map(_row, views))
    else:
        note("There are no models yet: run `viewcone train`.")


@command.command()
def compare(model: Model, other: OtherModel = None, as_json: AsJson = False) -> None:
    """Show what changes from the published model to MODEL, or from MODEL to OTHER.

    It compares methods and photos. `evaluate --model` compares accuracy.
    """
    store = Service().store
    references = (model, other) if other else (None, model)
    before, after = (REGISTRY.read(store).find(reference).id for reference in references)
    comparison = compare_models(store, read_catalogue(store), before, after)
    if as_json:
        print_json(comparison)
        return
    for model_id, options in zip((before, after), comparison.training_options_used, strict=True):
        say(f"{model_id}: {options.label}, seed {options.seed}")
    verdict = "are the same" if comparison.same_frozen_parts else "differ"
    say(f"Their frozen parts, such as the visual words, {verdict}.")
    rows = [(each.landmark, each.photos_before, each.photos_after) for each in comparison.changes]
    if rows:
        print_table(["Landmark whose photos differ", f">{before}", f">{after}"], rows)
    else:
        say("Their landmarks have the same photos.")


@command.command()
def publish(model: Model) -> None:
    """Let a model answer from now on, even one that is older or was held back."""
    before = REGISTRY.read(store := Service().store).published
    id_ = registry.publish(store, model).id
    say(f"Model {id_} was already published." if id_ == before else f"Published model {id_}.")


@command.command()
def rollback() -> None:
    """Go back to the model that was published before this one."""
    say(f"Rolled back to model {registry.roll_back(Service().store).id}.")


@command.command()
def export(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR",
            help="Write the pack into this folder, which is new or holds an earlier pack.",
        ),
    ],
    only: Annotated[
        str | None,
        typer.Option(
            metavar="FIELD=VALUE", help="Pack only the landmarks whose field has this value."
        ),
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(
            metavar="TAG",
            help="Give names and fields in this language, such as fr, where they are translated.",
        ),
    ] = None,
) -> None:
    """Write an offline pack of the published model, which any ONNX Runtime can run."""
    from viewcone.coordinator.actions import packs

    service, languages = Service(), given_languages(language)
    store = service.store.within(scope_of(only))
    packs.require_pack_folder(folder)
    pack = packs.build_pack(store, REGISTRY.read(store).find(None).id)
    index = pack.index(read_catalogue(store), service.settings.strictness, languages)
    packs.write_pack(pack, index, folder)
    size = sum(file.bytes for file in pack.files) / 1e6
    say(f"Wrote a pack of {counted(len(pack.scored), 'landmark')} to {folder}: {size:.1f} MB.")
    if unlearnt := len(index.unlearnt):
        note(f"It lists, but cannot name, {counted(unlearnt, 'landmark')} that the model lacks.")


def _row(view: ModelView) -> tuple[object, ...]:
    trained = f"{view.trained_at.astimezone():%Y-%m-%d %H:%M}"
    status = "published" if view.published else "held back" if view.held_back else None
    return view.id, view.training_options.label, view.landmarks, view.photos, trained, status
