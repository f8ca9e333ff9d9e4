"""From each photo's matches to the photos and landmarks that a curator should look at."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.records import Photo
from viewcone.shared.context.geodesy import distances_and_bearings
from viewcone.shared.context.place import USUAL_REACH_M
from viewcone.shared.curation.suspects import (
    CrossCheck,
    Link,
    PairReason,
    Reason,
    Suspect,
    SuspectPair,
)

Links = Mapping[str, Sequence[Link]]  # each photo's matches, best first
Checks = Mapping[str, CrossCheck]
Labels = Mapping[str, str | None]

CHANCE = 4.0  # support that unrelated photos can reach
# Where buildings share their windows and bricks, unrelated photos reach this many times as much.
MOST_CHANCE_FACTOR = 8.0
CHANCE_SPREAD = 3.0  # from the lower quartile of photos' best stray matches to the luckiest
FAINT_SUPPORT, CLEAR_SUPPORT = 3.0, 10.0
FAR_REACHES = 3  # of the distance from which its landmark is usually photographed
OVERLAP_SHARE, LEAST_OVERLAP = 0.2, 2
# Of the links that two landmarks would share if their photos were one heap, dealt at random.
DUPLICATE_MIXING = 0.6
NEARLY_ALL = 0.8
ODD_SHARE = 0.25  # of a landmark's photos: if more match nothing, that makes none a suspect
EVIDENCE = 4


def relative_to_chance(catalogue: Catalogue, checks: Checks) -> Checks:
    """Scale supports down until `CHANCE` is what this catalogue's unrelated photos reach."""
    # Labels may be wrong, so a photo counts as showing whatever it matches most.
    shown, labels = {}, catalogue.labels()
    links = {photo: check.links for photo, check in checks.items()}
    for photo, matches in links.items():
        totals: dict[str | None, float] = defaultdict(float)
        for link in matches:
            totals[labels[link.photo]] += link.support
        shown[photo] = max(totals, key=totals.__getitem__, default=None)
    strays = [
        max((link.support for link in matches if shown.get(link.photo) != shown[photo]), default=0)
        for photo, matches in links.items()
    ]
    luckiest = CHANCE_SPREAD * np.quantile(strays or [0], 0.25)
    factor = float(np.clip(luckiest / CHANCE, 1, MOST_CHANCE_FACTOR))

    def scaled(matches: list[Link]) -> list[Link]:
        return [Link(link.photo, link.support / factor) for link in matches]

    return {
        photo: CrossCheck(scaled(it.links), scaled(it.things), it.shown)
        for photo, it in checks.items()
    }


def find_suspects(catalogue: Catalogue, checks: Checks) -> list[Suspect]:
    """Misfiled photos, the surest first; shared things; the farthest; those that match nothing."""
    labels, links = catalogue.labels(), {photo: check.links for photo, check in checks.items()}
    misfiled = _misfiled(labels, checks)
    misfiled += _shared_things(labels, checks, {suspect.photo for suspect in misfiled})
    listed = {suspect.photo for suspect in misfiled}
    far = [
        Suspect(photo.id, photo.landmark, Reason.FAR_AWAY, None, _best(links.get(photo.id, [])))
        for _, photo in sorted(_far_away(catalogue), key=lambda found: -found[0])
        if photo.id not in listed
    ]
    listed |= {suspect.photo for suspect in far}
    alone = [each for each in _isolated(labels, links) if each.photo not in listed]
    return misfiled + far + _out_of_place(catalogue, alone)


def lone_views(catalogue: Catalogue, links: Links) -> list[str]:
    """The photos that match no other, suspect or not."""
    return sorted(each.photo for each in _isolated(catalogue.labels(), links))


def find_pairs(
    catalogue: Catalogue, links: Links, suspects: Sequence[Suspect]
) -> list[SuspectPair]:
    """Landmarks many of whose photos match each other's."""
    # A misfiled photo is no overlap, unless nearly all its landmark's photos point the same way.
    every = catalogue.labels()
    filed = Counter(every.values())
    moves = Counter((suspect.landmark, suspect.suggested) for suspect in suspects)
    misfiled = {
        suspect.photo
        for suspect in suspects
        if suspect.suggested
        and moves[suspect.landmark, suspect.suggested] < NEARLY_ALL * filed[suspect.landmark]
    }
    labels = {photo: landmark for photo in links.keys() - misfiled if (landmark := every[photo])}
    sizes = Counter(labels.values())
    crossing: dict[tuple[str, str], list[tuple[float, str, str]]] = defaultdict(list)
    for photo, landmark in labels.items():
        for link in links[photo]:
            if link.support >= CLEAR_SUPPORT and link.photo in labels:
                crossing[landmark, labels[link.photo]].append((link.support, photo, link.photo))
    pairs = [
        _pair(first, second, sizes, crossing)
        for first, second in list(crossing)
        if (sizes[first], first) < (sizes[second], second)
    ]
    return sorted(filter(None, pairs), key=lambda pair: (pair.reason, -pair.share, pair.key))


def _misfiled(labels: Labels, checks: Checks) -> list[Suspect]:
    """Those in which the recogniser sees another landmark, and not their own."""
    claims = sorted(
        (-probability, photo, landmark)
        for photo, check in checks.items()
        if labels[photo] not in check.shown
        for landmark, probability in list(check.shown.items())[:1]
    )
    claimed, suspects = {photo for _, photo, _ in claims}, []
    for _, photo, landmark in claims:
        # One photo's word is not enough, as either of the two may be the misfiled one.
        links = checks[photo].links
        witnesses = [it for it in links if labels[it.photo] == landmark and it.support > CHANCE]
        if len(evidence := _best([link for link in witnesses if link.photo not in claimed])) > 1:
            suspects.append(Suspect(photo, labels[photo], Reason.MISFILED, landmark, evidence))
    return suspects


def _shared_things(labels: Labels, checks: Checks, listed: set[str]) -> list[Suspect]:
    """One photo for each thing, beside photos of the other landmarks that have it too."""
    groups = DisjointSet(labels)
    for photo, check in checks.items():
        for link in check.things:
            if link.support >= CLEAR_SUPPORT and labels[link.photo] != labels[photo]:
                groups.merge(photo, link.photo)
    suspects = []
    for group in groups.subsets():
        things = {photo: checks[photo].things for photo in group & checks.keys()}
        ranked = sorted(things.keys() - listed, key=lambda it: (-len(things[it]), it))
        if len(group) > 1 and ranked:
            landmark, links = labels[ranked[0]], chain(*things.values())
            evidence = _best_of_each([it for it in links if labels[it.photo] != landmark], labels)
            suspects.append(Suspect(ranked[0], landmark, Reason.THING, None, evidence))
    return sorted(suspects, key=lambda suspect: suspect.photo)


def _best(links: Sequence[Link]) -> tuple[Link, ...]:
    return tuple(link for link in links[:EVIDENCE] if link.support > FAINT_SUPPORT)


def _best_of_each(links: Sequence[Link], labels: Labels) -> tuple[Link, ...]:
    """The strongest link to each landmark, strongest first."""
    strongest: dict[str | None, Link] = {}
    for link in sorted(links, key=lambda link: (-link.support, link.photo)):
        strongest.setdefault(labels[link.photo], link)
    return _best(list(strongest.values()))


def _far_away(catalogue: Catalogue) -> Iterator[tuple[float, Photo]]:
    for landmark_id, photos in catalogue.photos_by_landmark().items():
        place = catalogue.landmarks[landmark_id].place if landmark_id else None
        located = [photo for photo in photos if photo.tags.position]
        if not (place and located):
            continue
        positions = np.array([photo.tags.position for photo in located])
        distances, _ = distances_and_bearings(place.position, positions)
        limit = FAR_REACHES * max(USUAL_REACH_M, float(np.median(distances)))
        for photo, distance in zip(located, distances, strict=True):
            if distance - (photo.tags.accuracy_m or 0) > limit:
                yield distance, photo


def _isolated(labels: Labels, links: Links) -> list[Suspect]:
    """Photos that match no other, first those of landmarks where that is rare.

    Each one's evidence is typical photos of its landmark.
    """
    ties: Counter[str] = Counter()
    for photo, matches in links.items():
        for link in matches:
            if link.support > CHANCE:
                ties.update([photo, link.photo])
    members: dict[str, list[str]] = defaultdict(list)
    for photo in sorted(links, key=lambda photo: (-ties[photo], photo)):
        if landmark := labels[photo]:
            members[landmark].append(photo)
    ranked = []
    for landmark, photos in members.items():
        alone = [photo for photo in photos if not ties[photo]]
        for photo in alone if len(photos) > 1 else []:
            typical = tuple(Link(other, 0) for other in photos[:EVIDENCE] if other != photo)
            suspect = Suspect(photo, landmark, Reason.ISOLATED, None, typical)
            ranked.append((len(alone) / len(photos), photo, suspect))
    return [suspect for *_, suspect in sorted(ranked)]


def _out_of_place(catalogue: Catalogue, alone: Sequence[Suspect]) -> list[Suspect]:
    """Leave out landmarks with many unmatched photos: those are other sides, and worth keeping."""
    counts = Counter(each.landmark for each in alone)
    odd = {it for it in counts if counts[it] <= max(ODD_SHARE * len(catalogue.photo_ids_of(it)), 1)}
    return [each for each in alone if each.landmark in odd]


def _pair(
    first: str,
    second: str,
    sizes: Counter[str],
    crossing: Mapping[tuple[str, str], list[tuple[float, str, str]]],
) -> SuspectPair | None:
    across = sorted(crossing[first, second], reverse=True)
    best_of_each = {photo: other for _, photo, other in reversed(across)}
    if len(best_of_each) < max(min(LEAST_OVERLAP, sizes[first]), OVERLAP_SHARE * sizes[first]):
        return None
    strongest = list(dict.fromkeys(photo for _, photo, _ in across))[: EVIDENCE // 2]
    within = len(crossing.get((first, first), []))
    at_random = sizes[second] / (sizes[first] + sizes[second] - 1)
    share = len(best_of_each) / sizes[first]
    mixed = share > 0.5 and len(across) / (len(across) + within) >= DUPLICATE_MIXING * at_random
    reason = PairReason.DUPLICATES if mixed else PairReason.OVERLAP
    evidence = tuple((photo, best_of_each[photo]) for photo in strongest)
    return SuspectPair(first, second, reason, round(share, 2), evidence)
