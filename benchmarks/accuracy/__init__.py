"""Fitting the scorer, and measuring it on what each fit left out."""
