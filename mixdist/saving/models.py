"""The forms in which the parts of a fitted model are saved.

These tags and lists of fields are the file format. If a class changes, its form must go on reading
what earlier releases wrote.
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
from mixdist.measures.view import BinnedView, LevelView, NumericView, View
from mixdist.measures.warping import WarpedView
from mixdist.registry import Configured
from mixdist.report.outline import Outline, Section
from mixdist.saving.codec import Form
from mixdist.table.quantities import Unit
from mixdist.table.schema import Column, Schema

_SPREAD = "column low span variance mean mean_gap step is_flattened"
_DECLARED = (
    "name needs combine ordered numeric keeps_constant compares_unseen column_weights coding"
)


def record(sort: Any, fields: str, build: Any = None) -> Form:
    """A class that is saved as some of its attributes, under their names."""
    names = fields.split()

    def built(saved: dict[str, Any]) -> Any:
        return (build or sort)(**{name: saved[name] for name in names})

    return Form(sort, lambda value: [{name: getattr(value, name) for name in names}], built)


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


def _configured(method: Configured[Measure]) -> list[Any]:
    # Once the tables are learnt, options are only shown, and need not be values that can be saved.
    if method.definition.needs == "rows":
        return [method.definition, method.options]
    return [method.definition, {name: _Shown(repr(v)) for name, v in method.options.items()}]


# A subclass comes before its base.
MODELS = {
    "unit": record(Unit, "sort origin zone"),
    "column": record(Column, "name kind gaps levels counts declared shown unit low high"),
    "schema": record(Schema, "columns left_out missing"),
    "levels": record(LevelView, "column kept"),
    "bins": record(BinnedView, "column lows highs counts"),
    "warped": record(WarpedView, f"{_SPREAD} knots heights"),
    "scaled": record(NumericView, _SPREAD),
    "view": record(View, "columns"),
    "rows": record(Rows, "codes sizes values"),
    "level_tables": record(LevelTables, "tables"),
    "lookup_distance": record(LookupDistance, "tops slopes bottoms scale root ceiling"),
    "coupled_distance": record(CoupledDistance, "pairs firsts starts chances same"),
    "row_function": record(RowFunction, "measure view"),
    "blend": record(Blend, "categorical numeric gamma root"),
    "never_nan": record(NeverNan, "distance fallback", NeverNan.given),
    "lookup_costs": record(LookupCosts, "by_slot centers scales squared base offsets"),
    "softened_costs": record(SoftenedCosts, "levels numeric root share"),
    "distance_costs": record(DistanceCosts, "distance centers rounded"),
    "member_costs": record(MemberCosts, "distance members starts"),
    "predictor": record(Predictor, "schema view sizes costs numbering"),
    "measure": record(Measure, _DECLARED, _measure),
    "shown": record(_Shown, "text"),
    "configured": Form(Configured, _configured, Configured),
    "ratio": record(Ratio, "top bottom table"),
    "fitted_measure": record(
        FittedMeasure, "method learnt_on terms weights findings ceiling own_distance"
    ),
    "tree": record(Tree, "linkage leaves weights"),
    "section": record(Section, "title header rows footer words"),
    "outline": record(Outline, "title facts sections notes"),
}
