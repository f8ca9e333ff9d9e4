"""What a signal is measured from, and what a source of signals declares."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from viewcone.shared.config import Config
from viewcone.shared.features.embedding import Embedding
from viewcone.shared.index.patches import PatchMatch
from viewcone.shared.index.verification import Match

Signals = dict[str, np.ndarray]  # each is (candidates,)
# What a model has: local features, a network's embeddings as well, or its patches too.
Tier = Literal["local", "embeddings", "patches"]


@dataclass(frozen=True)
class Evidence:
    """What one view has in common with the photos of one class."""

    label: int
    kernel: np.ndarray  # (photos,)
    matches: list[Match]  # of local features, best first
    phrases: float | None
    share: float  # of its photos in the mixture that explains the view's embedding
    cosines: np.ndarray  # of its nearest photos, best first, if there is a network
    patch_matches: list[PatchMatch]  # best first


@dataclass(frozen=True)
class ViewEvidence:
    """One view beside all its candidates."""

    candidates: Sequence[Evidence]
    rivals: np.ndarray  # (candidates, candidates) mask
    embedding: Embedding | None
    config: Config


@dataclass(frozen=True)
class SignalSource:
    needs: Tier
    measure: Callable[[ViewEvidence], Signals]
    signs: dict[str, int]  # the signals that the fit is to weigh, from `signs`
    compared: tuple[str, ...] = ()  # those that are also weighed against the rivals' values


def signs(rising: str = "", falling: str = "", either: str = "") -> dict[str, int]:
    """Each argument lists names with commas between them.

    A rising signal can only speak for a candidate, and a falling one only against it.
    """
    listed = {1: rising, -1: falling, 0: either}
    return {name: sign for sign, names in listed.items() for name in names.split(", ") if name}


def columns(rows: Iterable[dict[str, float]]) -> Signals:
    listed = list(rows)
    return {name: np.array([row[name] for row in listed]) for name in listed[0]}
