"""What the coordinator and the workers both use."""
