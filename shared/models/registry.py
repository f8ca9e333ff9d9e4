"""The models that a store keeps, and which one is published."""

from collections.abc import Callable
from datetime import datetime

from pydantic import BaseModel

from viewcone.shared.config import TrainingOptions
from viewcone.shared.errors import ConflictError, NotFoundError
from viewcone.shared.store import checksum, keys
from viewcone.shared.store.mutable_record import Commit, MutableRecord
from viewcone.shared.store.store import Store
from viewcone.shared.stored_names import WithStoredNames


class ModelEntry(WithStoredNames):
    id: str
    training_options: TrainingOptions
    landmarks: int
    photos: int
    # The catalogue's revision and the time at which its training was asked for.
    revision: int
    trained_at: datetime
    # It did clearly worse on the check set, so only a person can publish it.
    held_back: bool = False
    overruled: bool = False  # it was held back, and a person published it
    # Learned features were turned down, so later trainings go without them too.
    no_deep: bool = False
    # The store's format when it was first trained. Formats 1 and 2 did not record this.
    format: int = 2


class Registry(BaseModel):
    models: dict[str, ModelEntry] = {}
    # Oldest first. The last one answers, and a rollback drops it.
    publications: list[str] = []

    @property
    def published(self) -> str | None:
        return self.publications[-1] if self.publications else None

    def newest_first(self) -> list[ModelEntry]:
        return sorted(self.models.values(), key=lambda entry: entry.trained_at, reverse=True)

    def earlier_models(self) -> list[ModelEntry]:
        """What a training goes on from: the last published first, then the newest trained."""
        published = [self.models[model] for model in reversed(self.publications)]
        return [entry for entry in [*published, *self.newest_first()] if not entry.held_back]

    def find(self, reference: str | None) -> ModelEntry:
        """The model whose id starts like this, or with None the published one."""
        if reference is None:
            if self.published is None:
                raise ConflictError("no model is published yet: run `viewcone train`")
            return self.models[self.published]
        found = [entry for entry in self.models.values() if entry.id.startswith(reference)]
        if len(found) != 1:
            raise NotFoundError(f"'{reference}' is not one model's id: see `viewcone models`")
        return found[0]

    def publishing(self, model: str) -> "Registry":
        earlier = [published for published in self.publications if published != model]
        entry = self.models[model]
        overruled = entry.overruled or entry.held_back
        released = entry.model_copy(update={"held_back": False, "overruled": overruled})
        return Registry(models=self.models | {model: released}, publications=[*earlier, model])


Guard = Callable[[str | None], None]  # raises unless this may still be the published model

REGISTRY = MutableRecord(keys.REGISTRY, Registry)


def register(store: Store, entry: ModelEntry, publish: bool, commit: Commit | None = None) -> bool:
    """Keep a trained model, and say whether it is the published one now.

    Of two trainings at once the one asked for later wins, whichever ends first.
    """

    def edit(registry: Registry) -> tuple[Registry, None]:
        fresh = entry.model_copy(update={"format": checksum.FORMAT})
        known = registry.models.get(entry.id, fresh)
        latest = max(known, entry, key=_age).model_copy(update={"format": known.format})
        if entry.id == registry.published:
            latest = latest.model_copy(update={"held_back": False, "overruled": known.overruled})
        after = registry.model_copy(update={"models": registry.models | {entry.id: latest}})
        if publish and (not after.published or _age(entry) >= _age(after.find(None))):
            after = after.publishing(entry.id)
        return after, None

    # A job that has had to set a photo aside since its last try brings another model.
    REGISTRY.change(store, edit, commit and commit._replace(receipt=f"{commit.receipt}/{entry.id}"))
    return REGISTRY.read(store).published == entry.id


def publish(store: Store, reference: str, require: Guard = lambda published: None) -> ModelEntry:
    def edit(registry: Registry) -> tuple[Registry, ModelEntry]:
        require(registry.published)
        entry = registry.find(reference)
        after = registry.publishing(entry.id)
        return after, after.find(None)

    return REGISTRY.change(store, edit)


def roll_back(store: Store, require: Guard = lambda published: None) -> ModelEntry:
    def edit(registry: Registry) -> tuple[Registry, ModelEntry]:
        require(registry.published)
        if len(registry.publications) < 2:
            raise ConflictError("no model was published before this one")
        left = registry.find(None)
        models = registry.models | {left.id: left.model_copy(update={"held_back": left.overruled})}
        after = Registry(models=models, publications=registry.publications[:-1])
        return after, after.find(None)

    return REGISTRY.change(store, edit)


def _age(entry: ModelEntry) -> tuple[int, datetime]:
    return entry.revision, entry.trained_at
