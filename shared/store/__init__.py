"""The store, which is the only truth: photos, catalogue, jobs and models."""
