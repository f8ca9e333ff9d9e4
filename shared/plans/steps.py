"""What is left of a build. A step is done when its key exists, so the store alone says."""

from collections.abc import Sequence
from typing import Any

from viewcone.shared.graph import Step, in_build_order
from viewcone.shared.store.store import Store


def missing_steps(store: Store, goals: Sequence[Step[Any]]) -> list[Step[Any]]:
    """The steps still to build, in order. The inputs of a finished step need not exist."""
    seen: set[str] = set()
    missing: set[str] = set()
    wanted = list(goals)
    while asked := {step.key for step in wanted} - seen:
        seen |= asked
        absent = asked - store.existing(asked)
        missing |= absent
        wanted = [need for step in wanted if step.key in absent for need in step.needs]
    return [step for step in in_build_order(goals) if step.key in missing]


def ready_steps(missing: Sequence[Step[Any]]) -> list[Step[Any]]:
    """Those missing steps that wait for no other."""
    absent = {step.key for step in missing}
    return [step for step in missing if not any(need.key in absent for need in step.needs)]
