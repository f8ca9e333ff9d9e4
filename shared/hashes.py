"""Ids that follow from content, so that the same photos give the same model anywhere."""

import hashlib
import json


def photo_id(data: bytes) -> str:
    """A photo is known by its content: the first 128 bits of its SHA-256."""
    return hashlib.sha256(data).hexdigest()[:32]


def digest(*inputs: object) -> str:
    """A stable name for values that JSON can hold."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:32]


def landmark_id(name: str, own_id: str | None = None, attempt: int = 0) -> str:
    return digest(name, own_id, attempt)[:12]
