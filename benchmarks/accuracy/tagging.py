"""Made-up tags for the fit's examples: right, wrong, or from another part of the world."""

import numpy as np

from benchmarks.accuracy.examples import Example
from viewcone.shared.config import DEFAULT
from viewcone.shared.context.fit import Fits, fits_of
from viewcone.shared.context.geodesy import destination
from viewcone.shared.context.place import Place
from viewcone.shared.photos.tags import Tags

DISTANT_SHARE = 0.2
# Of known photos that are tagged far from their landmark, this share is still of it: a souvenir, or
# a list with a wrong position.
LEAST_KNOWN = 0.08
WRONG_FIXES, WILD_HEADINGS, NO_HEADINGS = 0.1, 0.25, 0.3
# The landmark that looks most like the photo, other than its own, is often the house next door.
NEXT_DOOR = 0.2


def made_up_fits(example: Example, random: np.random.Generator) -> tuple[Fits, float]:
    """For each row, and a factor on the example's weight."""
    labels, rows = np.unique(example.labels, return_inverse=True)
    heading = None if random.random() < NO_HEADINGS else 0
    tags = Tags(latitude=0, longitude=0, heading=heading, accuracy_m=random.lognormal(2.7, 1))
    town_m, factor = np.exp(random.uniform(np.log(150), np.log(3000))), 1.0
    metres, bearings = (
        town_m * np.sqrt(random.random(len(labels))),
        random.uniform(0, 360, len(labels)),
    )

    def put_in_view(at: int, spread: float) -> None:
        metres[at] = random.lognormal(np.log(50), 0.8)
        if random.random() > WILD_HEADINGS:
            bearings[at] = random.normal(0, spread)

    if random.random() > WRONG_FIXES:
        if random.random() < NEXT_DOOR:
            likeness = example.signals[:, np.isin(example.names, ("support", "patches"))].sum(
                axis=1
            )
            put_in_view(rows[np.argmax(likeness * ~example.is_true)], 50)
        for at in rows[example.is_true][:1]:
            put_in_view(at, 20)
    if random.random() < DISTANT_SHARE:  # all the landmarks, or some in a catalogue of many towns
        is_far = random.random(len(labels)) < random.choice([0.7, 1])
        metres[is_far] += (far_m := np.exp(random.uniform(np.log(2e4), np.log(1.5e7))))
        factor = max(2e4 / far_m, LEAST_KNOWN) if is_far[rows[example.is_true]].any() else 1
    positions = (destination((0, 0), *each) for each in zip(bearings, metres, strict=True))
    fits = fits_of(
        [Place(latitude=it[0], longitude=it[1]) for it in positions], tags, DEFAULT.context
    )
    return Fits(fits.nearness[rows], fits.facing[rows], fits.remoteness[rows]), factor
