"""What a method finds in the table once each column is shuffled on its own."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mixdist.diagnostics.silhouette import silhouettes
from mixdist.fitting.evidence import Evidence
from mixdist.fitting.fit import Fit
from mixdist.fitting.method import Method
from mixdist.fitting.resampling import Sampler, shuffled
from mixdist.stats.sample_sizes import SHUFFLED_ROWS
from mixdist.table.table import Table

_MOST_COPIES = 3  # a small table is shuffled several times, since one copy would be noisy


@dataclass(frozen=True, eq=False)
class Baseline:
    """The criteria that a fit's method reaches on copies of the table with shuffled columns.

    Every shuffled silhouette that users see comes from here, so all outputs agree. It runs
    with every summary, and so takes two starts and the algorithm's faster, rougher `hasty` options.
    """

    fit: Fit
    sampler: Sampler
    _widths: dict[int, float] = field(default_factory=dict, init=False)

    def silhouette(self, k: int) -> float:
        """The mean width of k clusters, or NaN if the copies do not allow them."""
        if k not in self._widths:
            self.criteria([k], with_evidence=False)
        return self._widths[k]

    def criteria(self, ks: list[int], *, with_evidence: bool = True) -> pd.DataFrame:
        """The `evidence` and the `silhouette` for each k, as means over the copies."""
        method, lines = Method.used_by(self.fit, most_starts=2).hastened(), []
        for copy in self._copies:
            fits = method.refit(copy, ks, self.fit.seed, self.fit.problem.workers)
            judge = Evidence(copy) if with_evidence else None
            for fit, widths in zip(fits, silhouettes(fits) if fits else [], strict=True):
                lines.append((fit.k, judge(fit.labels, fit.k) if judge else np.nan, widths.overall))
        found = pd.DataFrame(lines, columns=["k", "evidence", "silhouette"], dtype=float)
        found = found.groupby("k").mean().reindex(pd.Index(ks, name="k"))
        widths_by_k = zip(ks, found["silhouette"], strict=True)
        return found.assign(silhouette=[self._widths.setdefault(*each) for each in widths_by_k])

    @cached_property
    def _copies(self) -> list[Table]:
        rng = np.random.default_rng(self.fit.seed)
        table = self.sampler.draw(SHUFFLED_ROWS, rng)[0]
        copies = min(SHUFFLED_ROWS // len(table.weights), _MOST_COPIES)
        return [shuffled(table, rng) for _ in range(copies)]
