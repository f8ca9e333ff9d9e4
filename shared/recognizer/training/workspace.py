"""Where a training's steps find photos and each other's results: a job's store, or memory."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from viewcone.shared.config import Weights
from viewcone.shared.features.embedding import GlobalExtractor
from viewcone.shared.graph import Step

T = TypeVar("T")


class Workspace(Protocol):
    def read(self, step: Step[T]) -> T: ...
    def recall(self, step: Step[T]) -> T: ...
    def unerased(self, photos: Iterable[str]) -> list[str]: ...
    @property
    def original(self) -> Callable[[str], bytes]: ...
    def derived(
        self, photo: str, name: str, kind: type[T], derive: Callable[[bytes], T], /
    ) -> T: ...
    def network(self, weights: Weights, /) -> GlobalExtractor: ...


@dataclass
class Memory:
    """Builds each step when it is first read."""

    original: Callable[[str], bytes]
    network: Callable[[Weights], GlobalExtractor]
    built: dict[str, Any] = field(default_factory=dict)

    def read(self, step: Step[T]) -> T:
        if step.key not in self.built:
            self.built[step.key] = step.build(self)
        return self.built[step.key]

    recall = read

    def unerased(self, photos: Iterable[str]) -> list[str]:
        return list(photos)

    def derived(self, photo: str, name: str, kind: type[T], derive: Callable[[bytes], T]) -> T:
        return self.read(
            Step(name, f"{name}/{photo}", lambda _: derive(self.original(photo)), kind)
        )
