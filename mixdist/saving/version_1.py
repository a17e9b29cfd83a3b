"""Format version 1: for each field of a file, the attribute that it stands for.

Tags and field names are the file format, and never change. When an attribute is renamed, give its
new name as a keyword of `fields`.
"""

from typing import Any

from mixdist.algorithms.centers.kprototypes import Blend
from mixdist.algorithms.hclust import Tree
from mixdist.encoding.bins import BinEncoder, edges_between
from mixdist.encoding.encoder import Encoder
from mixdist.encoding.levels import LevelEncoder
from mixdist.encoding.numeric import NumericEncoder, QuantileEncoder
from mixdist.engine.costs import LookupCosts
from mixdist.engine.coupled import CoupledDistance
from mixdist.engine.distance import DistanceCosts, MemberCosts, NeverNan
from mixdist.engine.level_tables import LevelTables
from mixdist.engine.lookup import LookupDistance
from mixdist.engine.rows import Rows
from mixdist.engine.softmax import SoftmaxCosts
from mixdist.fitting.predictor import Predictor
from mixdist.measures.definition import MEASURES, Measure, Ratio
from mixdist.measures.fitted import FittedMeasure
from mixdist.measures.row_function import RowFunction
from mixdist.registry import Configured
from mixdist.report.document import Document, Section
from mixdist.saving.codec import Form, Format, fields, record
from mixdist.saving.values import VALUES
from mixdist.table.quantities import Unit
from mixdist.table.schema import Column, Schema


class _ByName:
    """The function of a loaded measure, which is looked up in the registry if it is ever called."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *rows: Any, **options: Any) -> Any:
        return MEASURES.configure(self.name)(*rows, **options)


class _Shown:
    """A stand-in for a loaded measure's option, which keeps only how that was printed."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


def _measure(**declared: Any) -> Measure:
    return Measure(function=_ByName(declared["name"]), **declared)


def _bins(**saved: Any) -> BinEncoder:
    return BinEncoder(**saved, edges=edges_between(saved["lows"], saved["highs"]))


def _configured(method: Configured[Measure]) -> list[Any]:
    # Once the tables are learnt, options are only shown, and need not be values that can be saved.
    if method.definition.compares_rows:
        return [method.definition, method.options]
    return [method.definition, {name: _Shown(repr(v)) for name, v in method.options.items()}]


RESULT = fields(
    "k algorithm measure objective converged sizes centers columns criteria details notes labels "
    "title predictor outline profile separation tidy glance confusion row_weights learned",
    outline="summary",
)
COLUMN = fields("name kind gaps levels counts declared shown unit low high", gaps="n_missing")
BINS = fields("column lows highs counts")
PREDICTOR = fields("schema view sizes costs numbering", view="encoder", sizes="n_levels")
NUMERIC = fields(
    "column low span variance mean mean_gap step is_flattened", mean_gap="mean_difference"
)
_COUPLED = fields("pairs firsts starts chances same", chances="probabilities", same="p_match")
_MEASURE = fields(
    "name needs combine ordered numeric keeps_constant compares_unseen column_weights coding"
)
_FITTED = fields(
    "method learnt_on terms weights findings ceiling own_distance", method="configured"
)

# A subclass comes before its base.
MODELS = {
    "unit": record(Unit, fields("sort origin zone")),
    "column": record(Column, COLUMN),
    "schema": record(Schema, fields("columns left_out missing")),
    "levels": record(LevelEncoder, fields("column kept")),
    "bins": record(BinEncoder, BINS, _bins),
    "warped": record(QuantileEncoder, NUMERIC | fields("knots heights", heights="scores")),
    "scaled": record(NumericEncoder, NUMERIC),
    "view": record(Encoder, fields("columns")),
    "rows": record(Rows, fields("codes sizes values", sizes="n_levels")),
    "level_tables": record(LevelTables, fields("tables")),
    "lookup_distance": record(LookupDistance, fields("tops slopes bottoms scale root ceiling")),
    "coupled_distance": record(CoupledDistance, _COUPLED),
    "row_function": record(RowFunction, fields("measure view", view="encoder")),
    "blend": record(Blend, fields("categorical numeric gamma root")),
    "never_nan": record(NeverNan, fields("distance fallback"), NeverNan.given),
    "lookup_costs": record(LookupCosts, fields("by_slot centers scales squared base offsets")),
    "softened_costs": record(SoftmaxCosts, fields("levels numeric root share")),
    "distance_costs": record(DistanceCosts, fields("distance centers rounded")),
    "member_costs": record(MemberCosts, fields("distance members starts")),
    "predictor": record(Predictor, PREDICTOR),
    "measure": record(Measure, _MEASURE, _measure),
    "shown": record(_Shown, fields("text")),
    "configured": Form(Configured, _configured, Configured),
    "ratio": record(Ratio, fields("top bottom table")),
    "fitted_measure": record(FittedMeasure, _FITTED),
    "tree": record(Tree, fields("linkage leaves weights")),
    "section": record(Section, fields("title header rows footer words")),
    "outline": record(Document, fields("title facts sections notes")),
}

# A file of this version did not say how it was made. Only one release wrote it.
FORMAT = Format(RESULT, MODELS | VALUES, {"seed": None, "column_weights": None, "version": "0.1.0"})
