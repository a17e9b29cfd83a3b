"""`Problem.memo` belongs to the algorithm."""

import mixdist as md
from tests.algorithms.tables import planted


def test_the_memo_holds_only_what_the_algorithm_put_there():
    seen = []

    def remembering(problem, k, rng):
        seen.append(dict(problem.memo))
        problem.memo["last"] = k
        return [row % k for row in range(len(problem))]

    md.register_algorithm("remembering")(remembering)
    md.fit(planted(40), k=[2, 3], algorithm="remembering")
    assert seen == [{}, {"last": 2}]
