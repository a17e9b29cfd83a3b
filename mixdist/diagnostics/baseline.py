"""What a method finds in the table once each column is shuffled on its own."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mixdist.algorithms.fit import Fit
from mixdist.diagnostics.evidence import Evidence
from mixdist.diagnostics.resampling import Refitter, Sampler, shuffled
from mixdist.diagnostics.silhouette import mean_widths
from mixdist.table.table import Table

_ROWS = 1000
_MOST_COPIES = 3  # a small table is shuffled several times, since one copy would be noisy


@dataclass(frozen=True, eq=False)
class Baseline:
    """The one source of shuffled silhouettes, for the summary, the criteria and the diagnostics.

    It runs with every summary, so it takes two starts and the algorithm's hasty options.
    """

    fit: Fit
    sampler: Sampler
    seed: int
    _widths: dict[int, float] = field(default_factory=dict, init=False)

    def silhouette(self, k: int) -> float:
        """The mean width of k clusters, or NaN if the copies do not allow them."""
        if k not in self._widths:
            self.criteria([k], with_evidence=False)
        return self._widths[k]

    def criteria(self, ks: list[int], *, with_evidence: bool = True) -> pd.DataFrame:
        """The `evidence` and the `silhouette` for each k, as means over the copies."""
        refit = Refitter.of(self.fit, most_starts=2)
        refit, lines = replace(refit, method=refit.method.hastened()), []
        for copy in self._copies:
            fits = refit.each(copy, ks, self.seed, self.fit.problem.workers)
            judge = Evidence(copy) if with_evidence else None
            for fit, widths in zip(fits, mean_widths(fits, self.seed) if fits else [], strict=True):
                lines.append((fit.k, judge(fit.labels, fit.k) if judge else np.nan, widths.overall))
        found = pd.DataFrame(lines, columns=["k", "evidence", "silhouette"], dtype=float)
        found = found.groupby("k").mean().reindex(pd.Index(ks, name="k"))
        widths_by_k = zip(ks, found["silhouette"], strict=True)
        return found.assign(silhouette=[self._widths.setdefault(*each) for each in widths_by_k])

    @cached_property
    def _copies(self) -> list[Table]:
        rng = np.random.default_rng(self.seed)
        table = self.sampler.draw(_ROWS, rng)[0]
        copies = min(_ROWS // len(table.weights), _MOST_COPIES)
        return [shuffled(table, rng) for _ in range(copies)]
