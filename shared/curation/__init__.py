"""Keeping a catalogue trustworthy: audits, trials of models, and erasure."""
