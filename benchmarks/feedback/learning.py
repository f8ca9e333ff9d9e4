"""From two photos a landmark, through five rounds of queries, feedback, review and training."""

import math
import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

from benchmarks.accuracy.sets import Labelled, labelled
from benchmarks.feedback.deployment import Deployment
from benchmarks.timing import Row
from viewcone.coordinator.actions.inbox import review_photos
from viewcone.shared.feedback.inbox import read_inbox
from viewcone.shared.recognizer.answers import Answer

FIRST_PHOTOS, ROUNDS = 2, 5
MOST_VISITORS = 3  # of a landmark in a round
MOST_TESTED = 160  # evenly spread over a set's test photos
FALSE_SHARE = 0.2
HEADINGS = ["", "References", "Misfiled", "Named rightly %", "Way closed", "Misnamed", "Strangers"]


class Score(NamedTuple):
    right: float
    wrong: str
    strangers: str


def rows(name: str, deploy: Callable[[Labelled], Deployment], seed: int) -> Iterator[Row]:
    every, test = labelled(f"{name}/train"), labelled(f"{name}/test")
    test = test[:: math.ceil(len(test) / MOST_TESTED)]
    first, rounds = _split(every, random.Random(seed))
    start, full = (_score(deploy(photos), test) for photos in (first, every))

    def row(title: str, references: Labelled, score: Score) -> Row:
        closed = (score.right - start.right) / (full.right - start.right)
        misfiled = len(set(references) - set(every))
        figures = f"{100 * score.right:.1f}", f"{closed:.0%}", score.wrong, score.strangers
        return f"{name}: {title}", len(references), misfiled, *figures

    yield row("at the start", first, start)
    for title, false_share in [("true, all accepted", 0), ("a fifth false, agreeing", FALSE_SHARE)]:
        deployment = deploy(first)
        _play(deployment, rounds, false_share, random.Random(seed))
        yield row(title, deployment.references(), _score(deployment, test))
    yield row("fully trained", every, full)


def _split(photos: Labelled, chance: random.Random) -> tuple[Labelled, list[Labelled]]:
    first, rounds = [], [[] for _ in range(ROUNDS)]
    for landmark in sorted({name for _, name in photos}):
        own = [photo for photo in photos if photo[1] == landmark]
        chance.shuffle(own)
        first += own[:FIRST_PHOTOS]
        for number, photo in enumerate(own[FIRST_PHOTOS:][: ROUNDS * MOST_VISITORS]):
            rounds[number % ROUNDS].append(photo)
    return first, rounds


def _play(
    deployment: Deployment, rounds: list[Labelled], false_share: float, chance: random.Random
) -> None:
    names = sorted({name for _, name in deployment.references()})
    for visitors in rounds:
        liars = chance.sample(visitors, round(false_share * len(visitors)))
        for path, truth in visitors:
            answer = deployment.ask(path)
            said = _falsehood(answer, truth, names, chance) if (path, truth) in liars else truth
            deployment.tell(answer, said, path)
        items = read_inbox(deployment.store)
        accepted = [item.id for item in items if item.agrees or not false_share]
        review_photos(deployment.store, accepted, "reference")
        review_photos(deployment.store, [it.id for it in read_inbox(deployment.store)], "reject")
        deployment.train()


def _falsehood(answer: Answer, truth: str, names: list[str], chance: random.Random) -> str:
    """The worst kind: a wrong answer or suggestion is confirmed, wherever there is one."""
    offered = [each.landmark for each in answer.visible[:1] or answer.suggestions]
    wrong = [each for each in offered if each != truth]
    return wrong[0] if wrong else chance.choice([each for each in names if each != truth])


def _score(deployment: Deployment, test: Labelled) -> Score:
    answers = [(deployment.answer(path).landmark, truth) for path, truth in test]
    known = [(named, truth) for named, truth in answers if truth]
    strangers = [named for named, truth in answers if not truth]
    return Score(
        sum(named == truth for named, truth in known) / len(known),
        f"{sum(named not in (None, truth) for named, truth in known)} of {len(known)}",
        f"{sum(map(bool, strangers))} of {len(strangers)}" if strangers else "",
    )
