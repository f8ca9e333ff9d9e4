"""Simulated visitors: what their feedback teaches a model, and what the field report finds."""
