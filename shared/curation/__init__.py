"""Keeping a catalogue trustworthy: audits, coverage, near-copies and trials of models."""
