"""Pairing answers with what their folders say that they show."""

from collections.abc import Sequence
from dataclasses import dataclass

from coordinator.evaluation.scores import Trial
from coordinator.inputs.folders import PhotoFile
from shared.catalogue.admission import Failure
from shared.catalogue.directory import LandmarkDirectory
from shared.catalogue.records import Catalogue
from shared.recognition.answers import Answer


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
