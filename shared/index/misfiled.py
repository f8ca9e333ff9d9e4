"""Reference photos that are filed under the wrong landmark: the others outvote them.

An audit looks for all of them. A query checks the one that its answer would rest on.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from viewcone.shared.index.labels import Labels
from viewcone.shared.index.links import Link
from viewcone.shared.index.rows import rows_as_query
from viewcone.shared.index.search import Index, SearchResult, search

# Between these, a match's vote grows from none to whole. Chance seldom favours one landmark twice.
FAINT, FIRM = 3.0, 7.0
LEAST_VOTES = 1.5  # so that one photo's word is never enough
OUTVOTED = 3.0  # how many times its own landmark's votes another needs
ROUNDS = 2  # a photo found misfiled in one round casts no vote in the next


class Misfiled(NamedTuple):
    photo: str
    rival: str  # the landmark whose photos claim it
    margin: float  # in votes
    links: list[Link]  # with those photos


def misfiled_photos(
    labels: Mapping[str, str | None], links: Mapping[str, Sequence[Link]]
) -> list[Misfiled]:
    """The surest first, given each photo's landmark and its matches, best first."""
    found: dict[str, Misfiled] = {}
    for _ in range(ROUNDS):
        voters = {photo: label for photo, label in labels.items() if label and photo not in found}
        counts = (_outvoted(photo, labels[photo], links[photo], voters) for photo in links)
        found = {each.photo: each for each in counts if each}
    return sorted(found.values(), key=lambda each: (-each.margin, each.photo))


def relabelled(index: Index, found: SearchResult) -> SearchResult:
    """With other labels, if the leading class rests on one photo and that photo is misfiled.

    It is where the part that the query matched clearly shows another class, and hardly its own.
    """
    for _ in range(index.config.misfiled.rounds):
        if (labels := _corrected(index, found)) is None:
            break
        found = replace(found, labels=labels)
    return found


def _outvoted(
    photo: str, own: str | None, links: Sequence[Link], voters: Mapping[str, str]
) -> Misfiled | None:
    votes: dict[str, float] = defaultdict(float)
    for link in links:
        if link.photo in voters:
            votes[voters[link.photo]] += min(max(link.support - FAINT, 0) / (FIRM - FAINT), 1)
    if not votes:
        return None
    rival = max(votes, key=lambda landmark: votes[landmark])
    against = sum(votes.values()) - votes[rival]
    if rival == own or votes[rival] < max(LEAST_VOTES, OUTVOTED * votes[own or ""], against):
        return None
    # A small landmark cannot muster as many votes as a large neighbour in view.
    if own and [voters.get(link.photo) for link in links[:2]] == [own, own]:
        return None
    claims = [link for link in links if voters.get(link.photo) == rival]
    return Misfiled(photo, rival, votes[rival] - against, claims)


def _corrected(index: Index, found: SearchResult) -> Labels | None:
    labels, leader, config = found.labels, int(found.geometry().argmax()), index.config.misfiled
    matches = found.matches_of(leader)
    first, second, *_ = [match.support for match in matches] + [0, 0]
    is_alone = first >= config.least_support and second < config.second_support
    if not is_alone or labels.photo_counts()[leader] <= config.least_peers:
        return None
    photo, matched = matches[0].photo, matches[0].reference_points
    whole = rows_as_query(index.rows(photo))
    points, margin = whole.keypoints[:, :2], config.margin * whole.frame.max()
    inside = (points >= matched.min(axis=0) - margin) & (points <= matched.max(axis=0) + margin)
    geometry = search(index, whole.only(inside.all(axis=1)), labels.changed(photo)).geometry()
    if geometry.max() < max(config.clear_geometry, config.outvoted * geometry[leader]):
        return None
    return labels.changed(photo, int(geometry.argmax()))
