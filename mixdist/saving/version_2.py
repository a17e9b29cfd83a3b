"""Format version 2: version 1, with how the result was made and three more rules of prediction."""

from mixdist.algorithms.predictor import Predictor
from mixdist.measures.view import BinnedView
from mixdist.saving import version_1
from mixdist.saving.codec import Format, record
from mixdist.saving.values import VALUES
from mixdist.table.schema import Column

RESULT = version_1.RESULT | {
    "seed": "seed",
    "column_weights": "column_weights",
    "release": "version",
}
MODELS = version_1.MODELS | {
    "column": record(Column, version_1.COLUMN | {"places_unseen": "places_unseen"}),
    "bins": record(BinnedView, version_1.BINS | {"edges": "edges"}),
    "predictor": record(Predictor, version_1.PREDICTOR | {"pinned": "pinned"}),
}
FORMAT = Format(RESULT, MODELS | VALUES, {})
