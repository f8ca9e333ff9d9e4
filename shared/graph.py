"""A build graph: steps that are named by their inputs. A job runs one, and so can one process."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast, get_type_hints

from pydantic_core import to_jsonable_python

from viewcone.shared import hashes

C = TypeVar("C")  # the context that a step is built in
P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Step(Generic[T]):
    stage: str
    key: str
    build: Callable[[Any], T]
    kind: type[T]
    needs: tuple["Step[Any]", ...] = ()
    # It counts crashes photo by photo, so a crash is not held against the step as a whole.
    decodes_photos: bool = False

    def run(self, context: Any) -> None:
        context.write(self.key, self.build)


def stage(
    name: str, version: int, decodes_photos: bool = False
) -> Callable[[Callable[Concatenate[C, P], T]], Callable[P, Step[T]]]:
    """Make a function that builds a part into one that returns the step which would.

    The key is a hash of the arguments, so a part can depend on nothing else. Arguments that are
    steps, alone or in lists and dicts, are built first. Raise `version` when the same arguments
    would now give another result.
    """

    def decorate(build: Callable[Concatenate[C, P], T]) -> Callable[P, Step[T]]:
        kind = get_type_hints(build)["return"]

        @wraps(build)
        def plan(*args: P.args, **kwargs: P.kwargs) -> Step[T]:
            needs: list[Step[Any]] = []
            inputs = _described([args, kwargs], needs)
            return Step(
                stage=name,
                key=f"parts/{name}/{hashes.digest(build.__name__, version, inputs)}",
                build=lambda context: build(context, *args, **kwargs),
                kind=kind,
                needs=tuple(needs),
                decodes_photos=decodes_photos,
            )

        return plan

    return decorate


def _described(value: object, needs: list[Step[Any]]) -> object:
    """`value` as JSON, with each step replaced by its key and added to `needs`."""
    if isinstance(value, Step):
        needs.append(value)
        return value.key
    if isinstance(value, dict):
        return [[name, _described(member, needs)] for name, member in value.items()]
    if isinstance(value, list) and value and isinstance(value[0], str):
        return value  # of ids, which may be a million
    if defaults := getattr(value, "_field_defaults", None):  # so that a new field renames nothing
        fields = cast(Any, value)._asdict().items()
        value = [it for name, it in fields if name not in defaults or it != defaults[name]]
    if isinstance(value, list | tuple):
        return [_described(member, needs) for member in value]
    return value if isinstance(value, str) else to_jsonable_python(value)


def in_build_order(steps: Iterable[Step[Any]], seen: set[str] | None = None) -> Iterator[Step[Any]]:
    """Each step once, after all that it needs."""
    seen = set() if seen is None else seen
    for step in steps:
        if step.key not in seen:
            seen.add(step.key)
            yield from in_build_order(step.needs, seen)
            yield step
