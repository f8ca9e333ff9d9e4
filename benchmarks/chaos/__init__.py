"""The same jobs twice on real Redis, MinIO and workers: once undisturbed, once among faults."""
