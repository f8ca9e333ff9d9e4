"""Telling when two files hold the same picture: resized, recompressed, turned or cropped."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from viewcone.shared.features.local import Features, LocalExtractor
from viewcone.shared.groups import runs_of

_SIDE = 32
_FREQUENCIES = 12  # along each axis
_BITS = _FREQUENCIES**2
# Of 144 bits. Unrelated pictures differ in about half.
SAME_PICTURE = 14
SAME_SCENE = 36  # as the frames of a burst are
_BLOCK = 256

_STRONGEST = 300  # features
_ALIKE = 0.95  # cosine
_COPY_SHARE = 0.15
# In a crop, most pairs that fit loosely fit tightly. From a step aside, about half do.
_LOOSE_PX, _TIGHT_PX, _TIGHT_SHARE = 1.0, 0.4, 0.6


def fingerprint(grey: np.ndarray) -> str:
    """The signs of a (height, width) picture's lowest spatial frequencies, in hexadecimal."""
    small = cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    waves = cv2.dct(small.astype(np.float32))[:_FREQUENCIES, :_FREQUENCIES]
    return np.packbits(waves > 0).tobytes().hex()


def differences(probes: Sequence[str], others: Sequence[str]) -> Iterator[np.ndarray]:
    """For each probe, the (others,) bits in which fingerprints differ, at the best quarter turn."""
    flat = _signs(others).reshape(-1, _BITS)
    for signs in map(_signs, runs_of(_BLOCK, probes)):
        agreement = np.max([way.reshape(-1, _BITS) @ flat.T for way in _every_way(signs)], axis=0)
        yield from (_BITS - agreement) / 2


def is_crop(first: Features, second: Features, extractor: LocalExtractor) -> bool:
    """Whether scaling and shifting alone put much of one picture exactly on the other."""
    if min(len(first.points), len(second.points)) < 2:
        return False
    strongest = extractor.vectors(first.descriptors[:_STRONGEST])
    cosines = strongest @ extractor.vectors(second.descriptors).T
    paired = np.flatnonzero(cosines.max(axis=1) > _ALIKE)
    needed = max(_COPY_SHARE * len(cosines), 8)
    if len(paired) < needed:
        return False
    ends = first.points[paired], second.points[cosines[paired].argmax(axis=1)]
    loose, tight = (
        cv2.estimateAffinePartial2D(*ends, ransacReprojThreshold=tolerance)[1].sum()
        for tolerance in (_LOOSE_PX, _TIGHT_PX)
    )
    return bool(loose >= needed and tight >= _TIGHT_SHARE * loose)


def _signs(fingerprints: Sequence[str]) -> np.ndarray:
    bits = np.unpackbits(np.frombuffer(bytes.fromhex("".join(fingerprints)), np.uint8))
    return bits.reshape(-1, _FREQUENCIES, _FREQUENCIES).astype(np.float32) * 2 - 1


def _every_way(signs: np.ndarray) -> Iterator[np.ndarray]:
    """A quarter turn is a transposition and a flip, and a flip negates the odd frequencies."""
    flip = np.resize(np.array([1, -1], np.float32), _FREQUENCIES)
    for _ in range(4):
        yield signs
        signs = signs.transpose(0, 2, 1) * flip
