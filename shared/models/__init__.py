"""Immutable models, and the one pointer that says which of them answers."""
