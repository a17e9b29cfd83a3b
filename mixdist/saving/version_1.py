"""Format version 1: for each field of a file, the attribute that it stands for.

The keys are the file format, and never change. The values follow the code when it is renamed.
"""

from typing import Any

from mixdist.algorithms.hclust import Tree
from mixdist.algorithms.kprototypes import Blend
from mixdist.algorithms.predictor import Predictor
from mixdist.engine.costs import LookupCosts
from mixdist.engine.coupled import CoupledDistance
from mixdist.engine.distance import DistanceCosts, MemberCosts, NeverNan
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.lookup import LookupDistance
from mixdist.engine.rows import Rows
from mixdist.engine.softened import SoftenedCosts
from mixdist.measures.definition import MEASURES, Measure, Ratio
from mixdist.measures.fitted import FittedMeasure
from mixdist.measures.row_function import RowFunction
from mixdist.measures.view import BinnedView, LevelView, NumericView, View, edges_between
from mixdist.measures.warping import WarpedView
from mixdist.registry import Configured
from mixdist.report.outline import Outline, Section
from mixdist.saving.codec import Form, Format, record
from mixdist.saving.values import VALUES
from mixdist.table.quantities import Unit
from mixdist.table.schema import Column, Schema


class _ByName:
    """A loaded measure needs no code. A function of two rows is looked up when first used."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *rows: Any, **options: Any) -> Any:
        return MEASURES.configure(self.name)(*rows, **options)


class _Shown:
    """An option of which only the appearance is kept."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


def _measure(**declared: Any) -> Measure:
    return Measure(function=_ByName(declared["name"]), **declared)


def _bins(**saved: Any) -> BinnedView:
    return BinnedView(**saved, edges=edges_between(saved["lows"], saved["highs"]))


def _configured(method: Configured[Measure]) -> list[Any]:
    # Once the tables are learnt, options are only shown, and need not be values that can be saved.
    if method.definition.needs == "rows":
        return [method.definition, method.options]
    return [method.definition, {name: _Shown(repr(v)) for name, v in method.options.items()}]


RESULT = {
    "k": "k",
    "algorithm": "algorithm",
    "measure": "measure",
    "objective": "objective",
    "converged": "converged",
    "sizes": "sizes",
    "centers": "centers",
    "columns": "columns",
    "criteria": "criteria",
    "details": "_own_details",
    "notes": "notes",
    "labels": "_own_labels",
    "title": "_title",
    "predictor": "_predictor",
    "outline": "_outline",
    "profile": "_profile",
    "separation": "_separation",
    "tidy": "_tidy",
    "glance": "_glance",
    "confusion": "_confusion",
    "row_weights": "_row_weights",
    "learned": "_measure",
}
COLUMN = {
    "name": "name",
    "kind": "kind",
    "gaps": "gaps",
    "levels": "levels",
    "counts": "counts",
    "declared": "declared",
    "shown": "shown",
    "unit": "unit",
    "low": "low",
    "high": "high",
}
BINS = {"column": "column", "lows": "lows", "highs": "highs", "counts": "counts"}
PREDICTOR = {
    "schema": "schema",
    "view": "view",
    "sizes": "sizes",
    "costs": "costs",
    "numbering": "numbering",
}
_NUMERIC = {
    "column": "column",
    "low": "low",
    "span": "span",
    "variance": "variance",
    "mean": "mean",
    "mean_gap": "mean_gap",
    "step": "step",
    "is_flattened": "is_flattened",
}

# A subclass comes before its base.
MODELS = {
    "unit": record(Unit, {"sort": "sort", "origin": "origin", "zone": "zone"}),
    "column": record(Column, COLUMN),
    "schema": record(Schema, {"columns": "columns", "left_out": "left_out", "missing": "missing"}),
    "levels": record(LevelView, {"column": "column", "kept": "kept"}),
    "bins": record(BinnedView, BINS, _bins),
    "warped": record(WarpedView, _NUMERIC | {"knots": "knots", "heights": "heights"}),
    "scaled": record(NumericView, _NUMERIC),
    "view": record(View, {"columns": "columns"}),
    "rows": record(Rows, {"codes": "codes", "sizes": "sizes", "values": "values"}),
    "level_tables": record(LevelTables, {"tables": "tables"}),
    "lookup_distance": record(
        LookupDistance,
        {
            "tops": "tops",
            "slopes": "slopes",
            "bottoms": "bottoms",
            "scale": "scale",
            "root": "root",
            "ceiling": "ceiling",
        },
    ),
    "coupled_distance": record(
        CoupledDistance,
        {
            "pairs": "pairs",
            "firsts": "firsts",
            "starts": "starts",
            "chances": "chances",
            "same": "same",
        },
    ),
    "row_function": record(RowFunction, {"measure": "measure", "view": "view"}),
    "blend": record(
        Blend,
        {"categorical": "categorical", "numeric": "numeric", "gamma": "gamma", "root": "root"},
    ),
    "never_nan": record(NeverNan, {"distance": "distance", "fallback": "fallback"}, NeverNan.given),
    "lookup_costs": record(
        LookupCosts,
        {
            "by_slot": "by_slot",
            "centers": "centers",
            "scales": "scales",
            "squared": "squared",
            "base": "base",
            "offsets": "offsets",
        },
    ),
    "softened_costs": record(
        SoftenedCosts, {"levels": "levels", "numeric": "numeric", "root": "root", "share": "share"}
    ),
    "distance_costs": record(
        DistanceCosts, {"distance": "distance", "centers": "centers", "rounded": "rounded"}
    ),
    "member_costs": record(
        MemberCosts, {"distance": "distance", "members": "members", "starts": "starts"}
    ),
    "predictor": record(Predictor, PREDICTOR),
    "measure": record(
        Measure,
        {
            "name": "name",
            "needs": "needs",
            "combine": "combine",
            "ordered": "ordered",
            "numeric": "numeric",
            "keeps_constant": "keeps_constant",
            "compares_unseen": "compares_unseen",
            "column_weights": "column_weights",
            "coding": "coding",
        },
        _measure,
    ),
    "shown": record(_Shown, {"text": "text"}),
    "configured": Form(Configured, _configured, Configured),
    "ratio": record(Ratio, {"top": "top", "bottom": "bottom", "table": "table"}),
    "fitted_measure": record(
        FittedMeasure,
        {
            "method": "method",
            "learnt_on": "learnt_on",
            "terms": "terms",
            "weights": "weights",
            "findings": "findings",
            "ceiling": "ceiling",
            "own_distance": "own_distance",
        },
    ),
    "tree": record(Tree, {"linkage": "linkage", "leaves": "leaves", "weights": "weights"}),
    "section": record(
        Section,
        {
            "title": "title",
            "header": "header",
            "rows": "rows",
            "footer": "footer",
            "words": "words",
        },
    ),
    "outline": record(
        Outline, {"title": "title", "facts": "facts", "sections": "sections", "notes": "notes"}
    ),
}

# A file of this version did not say how it was made. Only one release wrote it.
FORMAT = Format(RESULT, MODELS | VALUES, {"seed": None, "column_weights": None, "version": "0.1.0"})
