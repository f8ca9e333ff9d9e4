"""A photo's links in its pile: the recogniser's odds that another photo shows the same place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewcone.shared import hashes
from viewcone.shared.config import DEFAULT, Config, TrainingOptions
from viewcone.shared.context.fit import Fits
from viewcone.shared.features.local import Features
from viewcone.shared.recognizer.cross_matching import look_at, retrieve_others
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.metadata import FixedMetadata, LandmarkInfo
from viewcone.shared.recognizer.numbering import build_numbering
from viewcone.shared.recognizer.parts import GalleryParts
from viewcone.shared.recognizer.spec import ModelSpec, Snapshot
from viewcone.shared.recognizer.training.features import features_of
from viewcone.shared.recognizer.training.gallery import gallery_steps
from viewcone.shared.recognizer.training.workspace import Workspace
from viewcone.shared.scoring.evidence import Signals
from viewcone.shared.scoring.scorer import landmark_odds
from viewcone.shared.scoring.signals import COMPARED, tag_signals

# To the index, the pile is one landmark, whose every photo may be shortlisted.
THE_PILE = hashes.landmark_id("")
CONFIG = DEFAULT.model_copy(
    update={
        "candidates": DEFAULT.candidates.model_copy(update={"per_landmark": 2**16, "leaders": 10})
    }
)
# A photo's best matches may well be of its own place, so one a little lower stands for its rivals.
_RIVAL_QUANTILE = 0.8


class _EveryPhoto(FixedMetadata):
    def landmark(self, id_: str) -> LandmarkInfo:
        return LandmarkInfo(id_, "")

    def has_photo(self, id_: str) -> bool:
        return True


def pair_signals(photo: int, features: Features, gallery: Gallery) -> Signals:
    """With a row for each photo that leads by some evidence, whose number is under "photo"."""
    current = CurrentLandmarks(gallery.numbering, _EveryPhoto(landmarks={}, references={}))
    seen, found = retrieve_others(photo, features, gallery, current)
    if not len(found.photos):
        return {"photo": found.photos}
    look = look_at(seen, replace(found, classes=found.photos), gallery)
    return look.signals | {"photo": np.array([each.label for each in look.candidates])}


def compare_in_memory(
    ids: Sequence[str], training_options: TrainingOptions, memory: Workspace
) -> tuple[list[Signals], np.ndarray]:
    """Each photo's `pair_signals` and its embedding. The ids must be sorted."""
    every = Snapshot.of(dict.fromkeys(ids, THE_PILE))
    spec = ModelSpec(training_options=training_options, frozen=every, current=every)
    parts = {role: list(map(memory.read, steps)) for role, steps in gallery_steps(spec).items()}
    numbering = build_numbering(every, spec.segments())
    gallery = Gallery(GalleryParts(parts["vocabulary"][0], parts["segments"]), numbering, CONFIG)
    signals = [
        pair_signals(number, features_of(memory, id_, CONFIG.features), gallery)
        for number, id_ in enumerate(ids)
    ]
    return signals, gallery.vectors(np.arange(len(ids)))


@dataclass(frozen=True)
class Links:
    """All are (n,), with a row for each photo that this one was compared with."""

    photos: np.ndarray  # their numbers in the pile
    log_odds: np.ndarray
    # Two of the signals behind those odds, as `scoring/` gives them.
    supports: np.ndarray
    shares: np.ndarray


NO_LINKS = Links(np.empty(0, int), *np.empty((3, 0)))


def links_of(signals: Signals, config: Config = CONFIG) -> Links:
    if not (count := len(photos := signals["photo"])):
        return NO_LINKS
    nobody, unknown = np.zeros((count, count), bool), np.full(count, np.nan)
    changes = tag_signals(Fits(unknown, unknown, unknown), nobody)
    changes["no rival"] = signals["no background"]
    for name in signals.keys() & COMPARED:
        rival = np.quantile(signals[name], _RIVAL_QUANTILE) * ~signals["no background"]
        changes |= {f"rival {name}": rival, f"background {name}": rival}
    odds = landmark_odds(signals | changes, nobody, config)
    columns = np.log(odds), signals["support"], signals.get("share", 0 * odds)
    return Links(photos.astype(int), *np.array(columns, np.float32))
