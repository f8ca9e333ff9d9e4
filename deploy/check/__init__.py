"""Builds the image and runs both deployments, with no Docker engine and no registry."""
