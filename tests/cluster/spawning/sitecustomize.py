"""On PYTHONPATH, this has Celery spawn its processes, as it does on macOS."""

from billiard import context

context._default_context._default_context = context._concrete_contexts["spawn"]
