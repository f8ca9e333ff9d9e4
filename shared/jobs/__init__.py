"""The job engine: it keeps jobs' records, and builds the steps of their `plans` until they end."""
