import pytest
from pydantic import BaseModel

from viewcone.shared.graph import Step, stage
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.plans.steps import missing_steps, ready_steps
from viewcone.shared.store.parts import save_part


class Number(BaseModel):
    value: int


@stage("numbers", version=1)
def number(context: StepContext, value: int) -> Number:
    return Number(value=value)


@stage("sums", version=1)
def total(context: StepContext, terms: list[Step[Number]]) -> Number:
    return Number(value=sum(context.read(term).value for term in terms))


def waves(store, goal):
    """Build `goal`, and give the size of each wave that it took."""
    sizes = []
    while missing := missing_steps(store, [goal]):
        sizes.append(len(ready_steps(missing)))
        for step in ready_steps(missing):
            step.run(StepContext(store, "job"))
    return sizes


def test_only_what_depends_on_a_change_is_built_again(store):
    assert waves(store, total([number(1), total([number(2), number(3)])])) == [3, 1, 1]
    goal = total([number(4), total([number(2), number(3)])])
    assert waves(store, goal) == [1, 1]
    assert StepContext(store, "job").read(goal).value == 9


def test_what_a_finished_step_needed_is_not_missed(store):
    goal = total([number(1)])
    waves(store, goal)
    store.backend.delete(number(1).key)
    assert waves(store, goal) == []


def test_a_result_that_could_not_be_read_back_is_refused(store):
    with pytest.raises(TypeError, match="cannot return int"):
        save_part(store, "parts/count/" + "0" * 32, 42)
