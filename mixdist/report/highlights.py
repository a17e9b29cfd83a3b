"""The features that distinguish each cluster, taken from its profile."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from mixdist.diagnostics.centers import FEW_ANSWERED
from mixdist.report.document import MOST_CLUSTERS, Section
from mixdist.report.formats import label, number, percent
from mixdist.table.schema import Column, Schema

_MOST_FEATURES = 4
_MONTHS = 60 * 86_400  # over a range of more seconds, the time of day says nothing
_SMALL_EFFECT = 0.2  # by Cohen's convention


def with_mean_texts(profile: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """The profile with `mean_text` and `overall_text`: numeric means, formatted in their units."""
    is_numeric = (profile["kind"] == "numeric").to_numpy()
    columns = [schema.columns[name] for name in profile["column"][is_numeric]]
    texts = {}
    for name in ("mean", "overall"):
        text = texts[f"{name}_text"] = np.full(len(profile), "", dtype=object)
        text[is_numeric] = list(map(_in_unit, profile[name][is_numeric], columns))
    return profile.assign(**texts)


def without_sparse_estimates(profile: pd.DataFrame, sizes: pd.Series) -> pd.DataFrame:
    """The profile with NaN where, as for a center, too few of a cluster's values are observed."""
    keys = [profile["cluster"], pd.factorize(profile["column"], use_na_sentinel=False)[0]]
    n_observed = profile["count"].groupby(keys).transform("sum").to_numpy()
    is_sparse = n_observed < FEW_ANSWERED * sizes.to_numpy()[profile["cluster"]]
    return profile.assign(**{n: profile[n].mask(is_sparse) for n in ("share", "mean", "effect")})


def highlights(profile: pd.DataFrame, captions: Mapping[Hashable, str]) -> Section:
    """A table of each cluster's largest effects, from a profile `with_mean_texts`."""
    is_numeric = profile["kind"] == "numeric"
    strength = profile["effect"].mask(is_numeric, profile["effect"].abs())
    marked = profile.assign(strength=strength)[strength >= _SMALL_EFFECT]
    marked = marked.sort_values("strength", ascending=False, kind="stable")
    marked = marked.drop_duplicates(["cluster", "column"])
    k, rows = profile["cluster"].nunique(), []
    for cluster in range(min(k, MOST_CLUSTERS)):
        lines = marked[marked["cluster"] == cluster].head(_MOST_FEATURES).to_dict("records")
        for place, line in enumerate(lines):
            if line["kind"] == "numeric":
                values = ["(mean)", line["mean_text"], line["overall_text"]]
            else:
                values = [label(line["level"]), percent(line["share"]), percent(line["overall"])]
            first = "" if place else str(cluster)
            rows.append([first, captions[line["column"]], *values, f"{line['effect']:+.2f}"])
        if not lines:
            rows.append([str(cluster), "(nothing stands out)", "", "", "", ""])
    footer = (
        "The effect is Cohen's h for a level, and the standardized difference for a mean. These "
        "columns were used to form the clusters, so significance tests would not be valid."
    )
    if k > MOST_CLUSTERS:
        footer += f" See .profile() for all {k:,} clusters."
    header = ["cluster", "column", "level", "in cluster", "overall", "effect"]
    return Section("What distinguishes each cluster", header, rows, footer, words=(1, 2))


def _in_unit(value: float, column: Column) -> str:
    unit = column.unit
    if unit.sort == "numbers" or np.isnan(value):
        return number(value)
    time = unit.restore(np.array([value - unit.origin]))[0]
    is_long = unit.sort == "dates" and column.high - column.low > _MONTHS
    return label(time.date() if is_long else time)
