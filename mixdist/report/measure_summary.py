"""The summaries of a learnt measure and of its distances."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from mixdist.arrays import Floats
from mixdist.errors import counted
from mixdist.report.document import Document, Section
from mixdist.report.fit_summary import columns_section, count_by_kind
from mixdist.report.formats import number
from mixdist.stats.sample_sizes import QUARTILE_PAIRS


def measure_summary(
    measure: str, columns: pd.DataFrame, weights: Mapping[Hashable, float], notes: list[str]
) -> Document:
    """The summary of a learnt measure: its name, and how each column was used."""
    used = count_by_kind(columns.loc[columns["used"], "kind"])
    section = columns_section(columns, pd.Series(dtype=float), weights)
    return Document(f"The measure {measure}", [("Columns", used)], [section], notes)


def distances_summary(measure: Document, condensed: Floats, rows: int) -> Document:
    """The summary of distances: their quartiles, added to the summary of their `measure`."""
    sample, footer = condensed, ""
    if len(condensed) > QUARTILE_PAIRS:
        sample = condensed[np.random.default_rng(0).integers(len(condensed), size=QUARTILE_PAIRS)]
        footer = f"The quartiles and the mean are from a sample of {QUARTILE_PAIRS:,} pairs."
    pairs = counted(len(condensed), "pair")
    if undefined := np.count_nonzero(np.isnan(condensed)):
        pairs += f", of which {undefined:,} share no column"
    sections = list(measure.sections)
    if len(sample := sample[~np.isnan(sample)]):
        low, high = np.fmin.reduce(condensed), np.fmax.reduce(condensed)
        values = [low, *np.quantile(sample, [0.25, 0.5, 0.75]), high, sample.mean()]
        header = ["", "min", "25%", "median", "75%", "max", "mean"]
        sections.insert(0, Section("Distances", header, [["", *map(number, values)]], footer))
    facts = [("Rows", f"{rows:,} ({pairs})"), *measure.facts]
    title = f"Distances under {measure.title[0].lower()}{measure.title[1:]}"
    return replace(measure, title=title, facts=facts, sections=sections)
