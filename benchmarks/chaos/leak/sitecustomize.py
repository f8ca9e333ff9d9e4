"""With this folder on its path, a worker keeps some memory from each task of a training."""

import os

from celery.signals import task_postrun

_leaked: list[bytes] = []


@task_postrun.connect
def _leak(kwargs: dict[str, str], **_: object) -> None:
    if "train" in kwargs.get("queue", ""):
        _leaked.append(os.urandom(1000 * int(os.environ["CHAOS_LEAK_KB"])))
