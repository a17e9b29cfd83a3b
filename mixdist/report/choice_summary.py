"""What a summary says of the choice among fits: likelihood, structure and criteria over k."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial

import pandas as pd

from mixdist.algorithms.mixture.outcome import MixtureClustering
from mixdist.errors import counted, listing
from mixdist.fitting.choosing import NEARLY_BEST, Choice
from mixdist.fitting.fit import Fit
from mixdist.fitting.likelihood import INFORMATION_CRITERIA
from mixdist.report.document import Section
from mixdist.report.formats import decimals, number, percent

_MOST_KS = 30
_MOST_NAMED = 5  # of the columns behind an alternative
_MOST_EFFECTS = 4
_EVIDENCE_HEADER = {
    "net_evidence": "net",
    "evidence": "evidence",
    "evidence_shuffled": "shuffled",
    "silhouette": "silhouette",
    "silhouette_shuffled": "shuffled",
}


def criterion_title(name: object) -> str:
    """A column of `criteria` as it is printed."""
    titles = INFORMATION_CRITERIA | {"log_likelihood": "log-likelihood", "g2": "G2"}
    return titles.get(str(name), str(name).replace("_", " "))


def objective_facts(choice: Choice) -> list[tuple[str, str]]:
    """The objective or, for a model, the log-likelihood and a criterion, and how the run ended."""
    found, figures = choice.fit.clustering, choice.fit.likelihood_figures
    run = [f"best of {found.starts} starts"] if found.starts > 1 else []
    if found.passes:
        outcome = "converged" if found.converged else "stopped"
        run.append(f"{outcome} after {counted(found.passes, 'iteration')}")
    ending = f" ({', '.join(run)})" if run else ""
    if not figures:
        return [("Objective", number(found.objective, 6) + ending)]
    wanted = choice.criterion, choice.fit.algorithm.definition.criterion, "bic"
    name = next(each for each in wanted if each in INFORMATION_CRITERIA)
    parameters = counted(figures["parameters"], "parameter")
    return [
        ("Log-likelihood", f"{figures['log_likelihood']:z,.2f}{ending}"),
        (criterion_title(name), f"{figures[name]:z,.2f} ({parameters})"),
    ]


def structure_facts(fit: Fit, shown: Mapping[Hashable, object]) -> list[tuple[str, str]]:
    """The relevant columns and the direct effects, if a latent class model selected them."""
    found = fit.clustering
    if not isinstance(found, MixtureClustering) or "relevant" not in found.details:
        return []
    relevant, effects = found.details["relevant"], found.details["direct_effects"].to_numpy()
    kept, others = ([shown[name] for name in relevant.index[at]] for at in (relevant, ~relevant))
    columns = f"{len(kept):,} of {counted(len(relevant), 'column')}: {listing(kept)}"
    if len(others) < len(kept):
        columns = f"all columns but {listing(others)}" if others else "all columns"
    pairs = [f"{shown[parent]!r} -> {shown[child]!r}" for parent, child in effects[:_MOST_EFFECTS]]
    linked = ", ".join(pairs) or "none"
    if len(effects) > _MOST_EFFECTS:
        linked += f' and {len(effects) - _MOST_EFFECTS:,} more, in details["direct_effects"]'
    return [("Relevant", columns), ("Direct effects", linked)][fit.k == 1 :]


def alternative_facts(choice: Choice, shown: Mapping[Hashable, object]) -> list[tuple[str, str]]:
    """A line for each alternative grouping, with the columns behind it. None is finished for it."""
    facts = []
    for place, each in enumerate(choice.fit.alternatives):
        names = [shown.get(name, name) for name in each.columns]
        line = f"by {listing(names, _MOST_NAMED)}; " * bool(names)
        facts.append((f"Alternative {place}", f"{line}see .alternatives[{place}]"))
    return facts


def criteria_section(criteria: pd.DataFrame, chosen: int) -> Section:
    """The criteria over k, whose first column decided: those of a likelihood, if there is one."""
    shown = criteria[(criteria.reset_index().index < _MOST_KS) | (criteria.index == chosen)]
    if "log_likelihood" in criteria:
        return _likelihood_section(shown, chosen)
    rows = [
        [str(k), *map(decimals, row), "chosen" * (k == chosen)]
        for k, row in shown[list(_EVIDENCE_HEADER)].iterrows()
    ]
    rule = f"; the smallest k within {NEARLY_BEST} of its maximum is chosen"
    footer = (
        "Evidence is the log ratio of the integrated classification likelihood to that of one "
        "cluster, in bits per row. Net evidence subtracts a penalty on the entropy of the cluster "
        f"sizes{rule * (criteria.columns[0] == 'net_evidence')}. Shuffled values "
        "come from permuting each column independently."
    )
    return Section("Choice of k", ["k", *_EVIDENCE_HEADER.values(), ""], rows, footer)


def _likelihood_section(criteria: pd.DataFrame, chosen: int) -> Section:
    # Large figures do without their decimal, so that the table keeps within 80 columns.
    large = partial(decimals, places=int(criteria["icl"].abs().max() < 10_000))
    whole, deciding = partial(decimals, places=0), criteria.columns[0]
    layout: dict[str, tuple[str, Callable[[float], str]]] = {
        "log_likelihood": ("log L", large),
        "parameters": ("par", whole),
        **{name: (title, large) for name, title in INFORMATION_CRITERIA.items()},
        "entropy": ("entropy", decimals),
        "smallest": ("least", partial(percent, places=1)),
        "g2": ("G2", large),
        "df": ("df", whole),
    }
    layout.setdefault(deciding, (criterion_title(deciding), decimals))
    layout = {name: each for name, each in layout.items() if name in criteria}
    rows = [
        [f"{k}{'*' * (k == chosen)}", *(show(row[name]) for name, (_, show) in layout.items())]
        for k, row in criteria.iterrows()
    ]
    title = "Choice of k"
    if "sampled_rows" in criteria:
        title += f", on a sample of {criteria['sampled_rows'].max():,} rows"
    footer = (
        f"* Chosen by {criterion_title(deciding)}. Lower is better for AIC, BIC, aBIC (sample-size "
        "adjusted BIC) and ICL. par is the number of free parameters, and least the share of the "
        "smallest class. Entropy is 1 if every row's class is certain."
    )
    if "g2" in criteria:
        footer += " G2 is the likelihood-ratio statistic against the saturated model."
    return Section(title, ["k", *(header for header, _ in layout.values())], rows, footer)
