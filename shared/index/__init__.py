"""Searching the reference photos for a query's features, and verifying the best matches."""
