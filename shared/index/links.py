"""A match between two reference photos, as audits report it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Link:
    """A reference photo that another one matches."""

    photo: str
    support: float  # the weighted number of features that agree
