from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from viewcone.shared.groups import ranks_within, runs_of, taking_turns

groups = st.lists(st.integers(0, 4), max_size=30)
quick = settings(derandomize=True, max_examples=50)


@quick
@given(st.integers(1, 9), groups)
def test_runs_keep_every_item_in_order(size, items):
    runs = runs_of(size, items)
    assert [item for run in runs for item in run] == items
    assert all(len(run) == size for run in runs[:-1])
    assert all(runs)


@quick
@given(groups)
def test_a_rank_counts_the_earlier_members_of_its_group(members):
    expected = [members[:index].count(group) for index, group in enumerate(members)]
    assert ranks_within(np.array(members)).tolist() == expected


@quick
@given(groups, st.integers(0, 99))
def test_no_group_gets_another_turn_while_one_is_waiting(members, seed):
    order = taking_turns(members, seed).tolist()
    assert sorted(order) == list(range(len(members)))
    left, taken = Counter(members), Counter()
    for index in order:
        assert taken[members[index]] == min(taken[group] for group in +left)
        taken[members[index]] += 1
        left[members[index]] -= 1
