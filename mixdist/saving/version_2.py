"""Format version 2: version 1, with how the result was made, mixtures and their alternatives."""

from mixdist.encoding.asinh import AsinhEncoder
from mixdist.encoding.bins import BinEncoder
from mixdist.engine.mixture import MixtureCosts, Normals
from mixdist.fitting.predictor import Predictor
from mixdist.saving import version_1
from mixdist.saving.codec import Format, fields, record
from mixdist.saving.values import VALUES
from mixdist.table.schema import Column
from mixdist.table.sources import Box, Dummies, Item

# Each of the `alternatives` is a mapping with these same fields.
RESULT = version_1.RESULT | fields("seed column_weights release alternatives", release="version")
MODELS = {
    "asinh": record(AsinhEncoder, version_1.NUMERIC | fields("unit")),  # before its base
    **version_1.MODELS,
    "column": record(
        Column, version_1.COLUMN | fields("places_unseen label missing_values source")
    ),
    "box": record(Box, fields("name mark")),
    "item": record(Item, fields("name separator text blank_is_no universal")),
    "dummies": record(Dummies, fields("names levels")),
    "bins": record(BinEncoder, version_1.BINS | fields("edges")),
    "predictor": record(Predictor, version_1.PREDICTOR | fields("pinned")),
    "normals": record(Normals, fields("means variances parents slopes noise caps weights")),
    "mixture_costs": record(MixtureCosts, fields("base by_slot parents normals")),
}
FORMAT = Format(RESULT, MODELS | VALUES, {})
