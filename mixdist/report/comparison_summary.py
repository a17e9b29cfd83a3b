"""The summary of a comparison."""

from typing import Any

import numpy as np
import pandas as pd

from mixdist.errors import counted
from mixdist.report.document import Document, Section
from mixdist.report.formats import decimals
from mixdist.version import __version__


def comparison_summary(
    table: pd.DataFrame,
    recommendation: pd.DataFrame,
    agreement: pd.DataFrame,
    notes: list[str],
    rows: int,
    runs: int,
    seed: int,
) -> Document:
    """A table for each algorithm and k, best fit first, each with its recommendation."""
    facts = [
        ("Rows", f"{rows:,}"),
        ("Runs", f"{runs} per method, on common seeds; means (SD) are shown" if runs > 1 else "1"),
        ("Seed", f"{seed} (mixdist {__version__})"),
    ]
    if len(between := agreement.to_numpy()[np.triu_indices(len(agreement), 1)]):
        ari = f"{np.median(between):z.2f} (range {between.min():z.2f} to {between.max():z.2f})"
        whose = "the first run's partitions" if runs > 1 else "partitions"
        facts.append(("Agreement", f"median ARI {ari} between {whose}"))
    facts += [
        ("Fit", "leave-one-out log-likelihood gain, in bits per row; higher is better"),
        # 0.6 is the rule of thumb in the manual of R's fpc::clusterboot.
        ("Stability", "mean bootstrap Jaccard; below 0.6 the clusters are unstable"),
    ]
    advice = {(line["algorithm"], line["k"]): line for line in recommendation.to_dict("records")}
    sections = [
        _section(f"{algorithm}, k = {k}", group, advice.get((algorithm, k)))
        for (algorithm, k), group in table.groupby(["algorithm", "k"], sort=False)
    ]
    failed = table[table["reason"] != ""].groupby("reason", sort=False)
    reasons = [f"Did not run ({', '.join(_names(group))}): {reason}" for reason, group in failed]
    title = f"Comparison of {counted(len(table), 'clustering')}"
    return Document(title, facts, sections, reasons + notes)


def _names(entries: pd.DataFrame) -> list[str]:
    return list(entries["measure"].fillna(entries["algorithm"]).unique())


def _section(title: str, entries: pd.DataFrame, advice: dict[Any, Any] | None) -> Section:
    scores = [name for name in ("ca", "ari", "nmi") if name in entries]
    header = ["measure", "fit", "stability", *map(str.upper, scores), *["rank"] * bool(scores)]
    rows = []
    for entry in entries.sort_values("fit", ascending=False, kind="stable").to_dict("records"):
        row = [entry["measure"] if isinstance(entry["measure"], str) else "(none)"]
        row += [decimals(entry["fit"]), decimals(entry["stability"], 2)]
        for name in scores:
            sd = entry[f"{name}_sd"]
            row.append(decimals(entry[name]) + ("" if np.isnan(sd) else f" ({sd:.2f})"))
        rows.append([*row, decimals(entry["mean_rank"], 1)] if scores else row)
    ran = int(entries["fit"].count())
    return Section(title, header, rows, _advice(advice, ran) if advice and ran > 1 else "")


def _advice(advice: dict[Any, Any], ran: int) -> str:
    best, tied = advice["measure"], advice["tied_with"]
    if len(tied) == ran - 1:
        return f"Recommended: any. {best} fits best, but the differences may be due to chance."
    if tied:
        return f"Recommended: {best}, though its lead over {', '.join(tied)} may be due to chance."
    return f"Recommended: {best}, which fits best by more than sampling error."
