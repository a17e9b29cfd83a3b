"""Latent classes and the default fit, from the DataFrame to the labels."""

from functools import partial

import mixdist as md
from benchmarks.quality.peers import one_hot, stepmix_model
from benchmarks.tables import planted
from benchmarks.timing import job, race, report


@job
def lca() -> None:
    table = planted(100_000, 10)
    model, cells = stepmix_model(table, 5, n_init=1, random_state=0)
    # The same model as StepMix's, and the same rule for stopping.
    algorithm = md.algorithm("lca", smoothing=0, tolerance=model.abs_tol)
    times, found = race(
        {
            "StepMix": lambda: model.fit(cells),
            "ours": lambda: md.fit(table, k=5, algorithm=algorithm, n_init=1),
        }
    )
    lead = -found["ours"].objective - model.score(cells) * len(table)
    note = f"log-likelihood {lead:+.2f} against StepMix's"
    report("lca, one start, 100,000 rows by 10, k = 5", times.pop("ours"), times, 20, note)


@job
def default() -> None:
    from sklearn.cluster import KMeans

    for categorical, numeric in ((20, 0), (15, 5)):
        table = planted(100_000, categorical, numeric)
        points = one_hot(table)  # not timed
        times, _ = race(
            {
                "KMeans": partial(KMeans(5, n_init=10, random_state=0).fit, points),
                "ours": partial(md.fit, table, k=5),
            }
        )
        work = f"the default fit, 100,000 rows by {categorical} + {numeric} numeric, k = 5"
        report(work, times.pop("ours"), times, 1)
