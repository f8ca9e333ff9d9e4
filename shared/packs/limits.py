"""The numbers of a pack that are needed without building one."""

MOST_LANDMARKS = 2000  # about 270 MB, all of which a phone has to hold in memory
ODDS = 9  # a landmark is named above these odds
# About 10 m. A place that is estimated from one photo is its camera's, which no pack may hold.
POSITION_DECIMALS = 4


def threshold_at(strictness: float) -> float:
    return ODDS * strictness / (1 + ODDS * strictness)
