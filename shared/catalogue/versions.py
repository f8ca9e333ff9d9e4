"""Telling which earlier photo a new file is another version of."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from viewcone.shared.catalogue.offers import Offer, Reading
from viewcone.shared.catalogue.records import Trace

_MOST_NAMESAKES = 20  # of files that are gone, compared with one that is new
_PATH, _PICTURE, _NAME, _FINGERPRINT = range(4)


def new_versions(
    earlier: Mapping[str, Trace],
    new: Sequence[Offer],
    readings: Mapping[str, Reading],
    strictly: bool = False,
) -> dict[str, Offer]:
    """By earlier photo: the same picture, in a file of the same path, pixels, name or fingerprint.

    `strictly` is for photos that went long ago, whose names say less.
    """
    alike: dict[str | None, list[str]] = defaultdict(list)
    for id_, trace in earlier.items():
        for mark in filter(None, _marks(trace.source or "", trace.picture, trace.fingerprint)):
            alike[mark].append(id_)
    versions: dict[str, Offer] = {}
    paired: set[str] = set()
    for kind in (_PATH, _PICTURE, _NAME, _FINGERPRINT):
        for offer in new:
            reading = readings[offer.photo]
            marks = _marks(offer.source, offer.picture, reading.fingerprint)
            for id_ in alike[marks[kind]][:_MOST_NAMESAKES]:
                is_free = id_ not in versions and offer.photo not in paired
                closely = strictly and kind != _PATH
                if is_free and is_same_picture(earlier[id_].fingerprint, reading, closely):
                    versions[id_] = offer
                    paired.add(offer.photo)
    return versions


def is_same_picture(fingerprint: str | None, reading: Reading, closely: bool = False) -> bool:
    from viewcone.shared.features import copies  # it loads OpenCV

    if not (fingerprint and reading.fingerprint):
        return False
    bits = next(copies.differences([fingerprint], [reading.fingerprint]))[0]
    return bool(bits <= (copies.SAME_PICTURE if closely else copies.SAME_SCENE))


def _marks(source: str, picture: str | None, fingerprint: str | None) -> tuple[str | None, ...]:
    return source, picture, PurePosixPath(source).stem, fingerprint
