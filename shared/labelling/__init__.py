"""Sorting a pile of unlabelled photos: which show one place, and which landmark that is."""
