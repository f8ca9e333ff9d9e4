"""Pairing answers with what their photos are known to show."""

from collections.abc import Sequence
from dataclasses import dataclass

from viewcone.coordinator.evaluation.scores import HoldoutScores, Trial, score
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.curation.outcomes import Outcome
from viewcone.shared.errors import Failure
from viewcone.shared.photos.folders import PhotoFile
from viewcone.shared.pipelines.holdout import HoldoutResult
from viewcone.shared.recognizer.answers import Answer, Candidate

HOLDOUT_MODEL = "holdout"


@dataclass(frozen=True)
class Trials:
    trials: list[Trial]
    # Folder names that no landmark has. Their photos count as strangers.
    unheard_of: list[str]


def trials_of(
    catalogue: Catalogue, files: Sequence[PhotoFile], answers: Sequence[Answer | Failure]
) -> Trials:
    """`answers` start with one for each file, in order."""
    directory = LandmarkDirectory(catalogue)
    named = {name: directory.labelled(name, None) for name in {file.landmark for file in files}}
    truths = {name: found and catalogue.successor(found.id) for name, found in named.items()}
    return Trials(
        [
            Trial(answer, truths[file.landmark])
            for file, answer in zip(files, answers, strict=False)
            if isinstance(answer, Answer)
        ],
        sorted(name for name, truth in truths.items() if name and not truth),
    )


def holdout_trials(catalogue: Catalogue, result: HoldoutResult) -> list[Trial]:
    return [
        Trial(_answer(catalogue, outcome), catalogue.successor(outcome.truth))
        for outcome in result.outcomes
        if outcome.photo in catalogue.photos
    ]


def holdout_scores(catalogue: Catalogue, result: HoldoutResult) -> HoldoutScores:
    return HoldoutScores(
        **dict(score(holdout_trials(catalogue, result), HOLDOUT_MODEL, result.usual_odds)),
        trainings=result.trainings,
        not_scored=sorted(catalogue.landmarks[id_].name for id_ in result.inseparable),
    )


def _answer(catalogue: Catalogue, outcome: Outcome) -> Answer:
    best = catalogue.successor(outcome.best)
    named = best if outcome.named else None
    return Answer(
        photo=catalogue.photos[outcome.photo].source,
        landmark=named.name if named else None,
        confidence=outcome.confidence,
        candidates=[
            Candidate(landmark=each.name, score=outcome.confidence, landmark_id=each.id)
            for each in filter(None, [best])
        ],
        model=HOLDOUT_MODEL,
        landmark_id=named.id if named else None,
        own_id=named.own_id if named else None,
        context="not used",
    )
