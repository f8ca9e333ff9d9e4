"""What runs jobs: the Celery app with its thin tasks, and the local pool."""
