"""The formulas that serve arrays give the same in a graph."""

import numpy as np
import pytest

from viewcone.shared.config import DEFAULT, Scorer
from viewcone.shared.context.fit import suited
from viewcone.shared.features.dinov2 import grid_for
from viewcone.shared.features.runtime import open_session
from viewcone.shared.packs.references import covering
from viewcone.shared.packs.tracing import FLOAT, Graph
from viewcone.shared.packs.weighing import FITTED
from viewcone.shared.scoring.scorer import log_odds

SCORER = Scorer.model_validate_json(FITTED.read_bytes())
FORMULAS = {
    "grid": (1, lambda aspect: sum(grid_for(aspect / 100 + 0.01))),
    "fits": (5, lambda *given: sum(vars(suited(*given, DEFAULT.context)).values())),
    "scorer": (
        len(SCORER.signals),
        lambda *given: log_odds(
            {name: it / 300 for name, it in zip(SCORER.signals, given, strict=True)}, {"": SCORER}
        ),
    ),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("inputs", "formula"), FORMULAS.values(), ids=FORMULAS)
def test_a_graph_computes_what_numpy_does(seed, inputs, formula):
    values, graph = np.random.default_rng(seed).uniform(1, 300, (inputs, 50)), Graph()
    given = {f"input {at}": row.astype(np.float32) for at, row in enumerate(values)}
    result = formula(*(graph.input(name, FLOAT, [50]) for name in given))
    [found] = open_session(graph.model({"result": result}, [50]).SerializeToString(), False).run(
        None, given
    )
    assert found == pytest.approx(formula(*given.values()), rel=1e-3, abs=1e-3, nan_ok=True)


@pytest.mark.parametrize("seed", range(5))
def test_references_cover_every_side_however_unevenly_it_is_photographed(seed):
    random = np.random.default_rng(seed)
    sides = np.repeat(np.arange(6), [60, 20, 5, 3, 2, 2])
    vectors = random.normal(size=(6, 384))[sides] + 0.4 * random.normal(size=(len(sides), 384))
    chosen = covering(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), 10)
    assert len(set(chosen)) == 10 and set(sides[chosen]) == set(sides)
