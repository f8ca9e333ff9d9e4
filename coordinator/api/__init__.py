"""The HTTP API: a thin layer over `coordinator.actions`, with keys, limits and a queue."""
