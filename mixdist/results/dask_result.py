"""The result of `fit` on a Dask DataFrame."""

from functools import cached_property
from typing import Any, NoReturn

import pandas as pd

from mixdist.diagnostics.agreement import agreement
from mixdist.diagnostics.profile import ColumnSums, profile_table
from mixdist.distributed.parts import Parts
from mixdist.distributed.reading import column_name
from mixdist.distributed.tallies import column_sums, further_columns, lazy_labels
from mixdist.errors import MixdistError
from mixdist.results.cluster_result import ClusterResult
from mixdist.results.copies import handed_out
from mixdist.results.frames import unused
from mixdist.table.roles import Role, as_names


class DaskResult(ClusterResult):
    """`labels` is a lazy Dask Series. Sizes, scores and profiles count every row.

    Other diagnostics are those of the sample on which the starts were chosen.
    """

    @property
    def labels(self) -> Any:
        """Each row's cluster, not yet computed."""
        return lazy_labels(self._predictor, self._parts.frame, is_fitted=True)

    @handed_out
    def notes(self) -> list[str]:
        """What was done to the table, and what is doubtful."""
        sampled = (
            f"On Dask, starts, medians and diagnostics come from a sample of "
            f"{len(self._table.weights):,} rows, and the cuts of numeric columns from quantiles."
        )
        return [sampled, *super().notes]

    def score(self, truth: Any = None, *, average: str = "geometric") -> pd.Series:
        """As for any result, in two passes. `truth` is the name of a column."""
        if truth is None:
            return super().score(average=average)
        return agreement(self._classes(truth).to_numpy(), average)

    def profile(self, supplementary: Any = None) -> pd.DataFrame:
        """As for any result. `supplementary` are names of columns."""
        if supplementary is None:
            return super().profile()
        names = [self._name(name, "supplementary") for name in as_names(supplementary)]
        clustered = {column.name for column in self._table.schema.used}
        columns = further_columns(
            self._parts, [Role(name, named=True) for name in names if name not in clustered]
        )
        return profile_table(self._sums, *column_sums(self._parts, self._predictor, columns))

    def silhouette(self) -> NoReturn:
        """Refused: each row's width needs all rows together."""
        raise _by_row("silhouette()")

    def margins(self) -> NoReturn:
        """Refused on Dask."""
        raise _by_row("margins()")

    def augment(self, new: Any = None) -> Any:
        """The table, or `new` rows, with each row's `cluster`."""
        if new is not None:
            return super().augment(new)
        frame = self._parts.frame
        return frame.assign(**{unused("cluster", frame.columns): self.labels})

    @property
    def _parts(self) -> Parts:
        assert isinstance(self._table.parts, Parts)
        return self._table.parts

    @cached_property
    def _own_labels(self) -> None:
        return None

    @cached_property
    def _confusion(self) -> pd.DataFrame | None:
        return None if self._parts.truth is None else self._classes(self._parts.truth)

    @cached_property
    def _sums(self) -> list[ColumnSums]:
        return column_sums(self._parts, self._predictor, self._table.schema.used)[0]

    def _classes(self, truth: Any) -> pd.DataFrame:
        role = Role(self._name(truth, "truth"), "nominal", named=True)
        if not (columns := further_columns(self._parts, [role])):
            raise MixdistError("truth has no value in any row that was clustered.")
        (found,), _ = column_sums(self._parts, self._predictor, columns)
        index = pd.Index(found.column.levels, name=role.name, tupleize_cols=False)
        counts = pd.DataFrame(found.sums, index, pd.RangeIndex(self.k, name="cluster"))
        return counts.loc[counts.any(axis=1)]  # without the classes of dropped and empty rows

    def _name(self, given: Any, argument: str) -> Any:
        return column_name(pd.DataFrame(columns=self._parts.frame.columns), given, argument)


def _by_row(call: str) -> MixdistError:
    return MixdistError(
        f"{call} needs all rows together, so it cannot run on Dask. summary() and tidy() give the "
        "means over a sample."
    )
