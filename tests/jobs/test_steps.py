from pydantic import BaseModel

from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.jobs.steps import Step, missing_steps, ready_steps, stage
from viewcone.shared.pipelines.steps.features import in_batches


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


def test_one_more_photo_changes_one_batch():
    photos = [f"{number * 7919:032x}" for number in range(200)]
    before, after = in_batches(photos[:-1]), in_batches(photos)
    assert sorted(photo for batch in after for photo in batch) == photos
    assert sum(batch not in before for batch in after) == 1
