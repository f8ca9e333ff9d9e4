"""Two landmarks keep one poor photo each. Does the field report put them first?"""

import random
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path

from benchmarks.accuracy.sets import Labelled, labelled
from benchmarks.feedback.deployment import Deployment
from benchmarks.timing import Row
from viewcone.shared.features.extractors import DEFAULT_EXTRACTOR
from viewcone.shared.feedback.report import field_report
from viewcone.shared.photos.pixels import decode_grey

VISITORS = 5  # of each landmark
HEADINGS = ["", "Cut, and named in", "Their places", "Advice for them", "… and for others"]


def rows(
    name: str, pairs: int, feedback: bool, deploy: Callable[[Labelled], Deployment], seed: int
) -> Iterator[Row]:
    """Without feedback, the visitors' positions are all that the report has."""
    every, test = labelled(f"{name}/train"), labelled(f"{name}/test")
    names = sorted({landmark for _, landmark in every})
    for cut in random.Random(seed).sample(list(combinations(names, 2)), pairs):
        kept = [(_poorest([path for path, it in every if it == each]), each) for each in cut]
        deployment = deploy([photo for photo in every if photo[1] not in cut] + kept)
        named = dict.fromkeys(cut, 0)
        for landmark in names:
            for path in [path for path, it in test if it == landmark][:VISITORS]:
                answer = deployment.ask(path, use_context=True)
                if feedback:
                    deployment.tell(answer, landmark)
                if answer.landmark == landmark and landmark in cut:
                    named[landmark] += 1
        deployment.tally.save()
        report = {row.landmark: row for row in field_report(deployment.store).items}
        yield (
            f"{name}, {'with' if feedback else 'no'} feedback",
            ", ".join(f"{each} {count} of {VISITORS}" for each, count in named.items()),
            ", ".join(str([*report, each].index(each) + 1) for each in cut),
            sum(bool(row.advice) for each, row in report.items() if each in cut),
            sum(bool(row.advice) for each, row in report.items() if each not in cut),
        )


def _poorest(photos: list[Path]) -> Path:
    """The one in which the least can be found."""

    def features(path: Path) -> int:
        grey = decode_grey(path.read_bytes(), DEFAULT_EXTRACTOR.longest_side)
        return len(DEFAULT_EXTRACTOR.extract(grey).points)

    return min(photos, key=features)
